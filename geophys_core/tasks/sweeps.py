"""From signals at every layer to the tables and plots of `layers`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from geophys_core.arrays import Floats, Mask
from geophys_core.datasets.benchmarks import CANDIDATE_SET, PAIR_SETS, Index
from geophys_core.decisions.bootstrap import Estimate
from geophys_core.decisions.gaps import Resampler, accuracies, gaps
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.members import Member
from geophys_core.reports import depth
from geophys_core.reports.figures import in_words
from geophys_core.reports.plots import plot_files
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.tasks.analysis import Findings
from geophys_core.tasks.pairs import scenes
from geophys_core.tasks.tabulating import LongTable, Results
from geophys_core.video.sampling import PREPS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SET_TITLES = {"": "", **PAIR_SETS, CANDIDATE_SET: "Physics-IQ candidates"}
PLOTS = ("signals", "straightening", "gap", "accuracy")
MOST_FOLDERS_APART = 6


def _stem(*parts: str) -> str:
    return "_".join(filter(None, ("layers", *parts)))


FILE_NAMES = (
    *("layers.csv", "layers_straightening.csv", "layers_gaps.csv"),
    *plot_files(_stem(*parts) for parts in product(PLOTS, SET_TITLES, ENCODERS, PREPS)),
)

SIGNAL_COLUMNS = ("video", "backbone", "layer", "prep", "signal", "value")
STRAIGHTENING_COLUMNS = (*SIGNAL_COLUMNS[:4], "curvature", "pixel_curvature", "change")
GAP_COLUMNS = (
    *("dataset", "backbone", "layer", "prep", "signal", "pairs"),
    *("gap", "gap_low", "gap_high", "accuracy", "accuracy_low", "accuracy_high"),
)


@dataclass(frozen=True)
class Sweep:
    """One set of videos through the layers of one encoder, at one prep."""

    dataset: str
    """The released set; empty for a user's videos."""
    index: Index
    members: Sequence[Member]
    """Layer by layer, each with the same signals."""
    values: Floats
    """[videos, members]; all NaN for a video that is left out."""
    folders: Sequence[str] = ()
    """Of each video, where they are not pairs."""
    pixels: Floats | None = None
    """[videos]: the raw pixels' curvature."""

    @property
    def backbone(self) -> str:
        return self.members[0].backbone

    @cached_property
    def layers(self) -> list[str]:
        return list(dict.fromkeys(member.layer for member in self.members))

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        """By signal, its place at each layer."""
        columns: dict[str, list[int]] = {}
        for column, member in enumerate(self.members):
            columns.setdefault(member.signal, []).append(column)
        return columns

    @cached_property
    def usable(self) -> Mask:
        return np.asarray(~np.isnan(self.values).all(1))

    @cached_property
    def series(self) -> dict[str, list[int]]:
        """The rows of the videos that each line of a plot stands for, by its label."""
        series: dict[str, list[int]] = {}
        if self.index.pairs:
            series["plausible"] = sorted({pair.vi for pair in self.index.pairs})
            series["implausible"] = sorted({pair.ii for pair in self.index.pairs})
        for row, folder in enumerate(self.folders):
            series.setdefault(folder, []).append(row)
        if not 1 < len(series) <= MOST_FOLDERS_APART:
            series = {"all videos": list(range(len(self.values)))}
        kept = {name: [row for row in rows if self.usable[row]] for name, rows in series.items()}
        return {f"{name} (n = {len(rows)})": rows for name, rows in kept.items() if rows}

    @cached_property
    def contrast(self) -> tuple[int, list[Estimate], list[Estimate]]:
        """The pairs with both videos usable, and each member's gap and accuracy on them."""
        pairs = [each for each in self.index.pairs if self.usable[each.vi] and self.usable[each.ii]]
        if not pairs:
            return 0, [], []
        deltas = np.array([self.values[pair.ii] - self.values[pair.vi] for pair in pairs])
        resampler = Resampler(scenes(pairs))
        return len(pairs), gaps(deltas, resampler), accuracies(deltas, resampler)

    def straightening(self) -> Floats:
        """[videos, layers]: curvature minus that of the raw pixels."""
        assert self.pixels is not None
        return self.values[:, self.columns["curv"]] - self.pixels[:, None]

    def plot(self, kind: str) -> "Figure":
        axis = depth.Depth(SET_TITLES[self.dataset], self.members[0], self.layers)
        if kind == "straightening":
            return depth.plot_straightening(axis, self.straightening(), self.series)
        if kind == "signals":
            signals = {name: self.values[:, at] for name, at in self.columns.items()}
            return depth.plot_signals(axis, signals, self.series)
        pairs, by_gap, by_accuracy = self.contrast
        found = np.array(by_gap if kind == "gap" else by_accuracy)
        draw = depth.plot_gaps if kind == "gap" else depth.plot_accuracies
        return draw(axis, {name: found[at] for name, at in self.columns.items()}, pairs)


def tabulate(sweeps: Sequence[Sweep], findings: Findings) -> Results:
    with_pixels = [sweep for sweep in sweeps if sweep.pixels is not None]
    with_pairs = [sweep for sweep in sweeps if sweep.contrast[0]]
    tables = {"layers": LongTable(SIGNAL_COLUMNS, partial(_signal_rows, sweeps))}
    if with_pixels:
        rows = partial(_straightening_rows, with_pixels)
        tables["layers_straightening"] = LongTable(STRAIGHTENING_COLUMNS, rows)
    if with_pairs:
        tables["layers_gaps"] = LongTable(GAP_COLUMNS, partial(_gap_rows, with_pairs))
    plots = {
        _stem(kind, sweep.dataset, sweep.backbone, sweep.members[0].prep): partial(sweep.plot, kind)
        for kind, drawn in zip(PLOTS, (sweeps, with_pixels, with_pairs, with_pairs), strict=True)
        for sweep in drawn
    }
    summary = [*_describe(sweeps), *findings.summary]
    return Results(tables, plots, findings._replace(summary=summary))


def _signal_rows(sweeps: Sequence[Sweep]) -> Iterator[Sequence[object]]:
    for sweep in sweeps:
        for video, values in zip(sweep.index.videos, sweep.values, strict=True):
            for member, value in zip(sweep.members, values.tolist(), strict=True):
                yield video, *member[:4], value


def _straightening_rows(sweeps: Sequence[Sweep]) -> Iterator[Sequence[object]]:
    for sweep in sweeps:
        assert sweep.pixels is not None
        for row, pixels in enumerate(sweep.pixels.tolist()):
            for column in sweep.columns["curv"]:
                own = float(sweep.values[row, column])
                yield sweep.index.videos[row], *sweep.members[column][:3], own, pixels, own - pixels


def _gap_rows(sweeps: Sequence[Sweep]) -> Iterator[Sequence[object]]:
    for sweep in sweeps:
        pairs, by_gap, by_accuracy = sweep.contrast
        for member, gap, accuracy in zip(sweep.members, by_gap, by_accuracy, strict=True):
            yield sweep.dataset, *member[:4], pairs, *gap, *accuracy


def _describe(sweeps: Sequence[Sweep]) -> Summary:
    """The first signal, which is the curvature unless others were asked for."""
    signal = sweeps[0].members[0].signal
    rows = []
    for sweep in sweeps:
        pairs, by_gap, by_accuracy = sweep.contrast
        medians = depth.quartiles(sweep.values[:, sweep.columns[signal]])[:, 0].tolist()
        has_pixels = sweep.pixels is not None and signal == "curv"
        changes = depth.quartiles(sweep.straightening())[:, 0].tolist() if has_pixels else []
        for place, column in enumerate(sweep.columns[signal]):
            member = sweep.members[column]
            rows.append(
                (
                    *(sweep.dataset or None, member.backbone, member.prep, member.layer),
                    *(medians[place], changes[place] if changes else None),
                    in_words(by_gap[column], "+") if pairs else None,
                    in_words(by_accuracy[column]) if pairs else None,
                )
            )
    headings = ("set", "encoder", "prep", "layer", f"median {signal}", "minus the pixels'")
    columns = zip((*headings, "gap", "accuracy, %"), *rows, strict=True)
    filled = [column for column in columns if any(cell is not None for cell in column[1:])]
    shown, *body = zip(*filled, strict=True)
    return [Table(shown, body)]
