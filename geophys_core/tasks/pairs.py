"""A verdict on each pair."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from geophys_core.datasets.benchmarks import Pair, VideoSet
from geophys_core.datasets.folders import Entry
from geophys_core.datasets.pairs import case_videos, describe_order, listed_pairs
from geophys_core.decisions.splits import tied_units
from geophys_core.decisions.vote import accuracy, cell_numbers, vote
from geophys_core.geometry.members import Member
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.tasks.base import Outcome, Task
from geophys_core.tasks.configurations import (
    DEFAULT_FOR_PAIRS,
    Configuration,
    load_configuration,
    require_scales,
)
from geophys_core.tasks.measuring import Measurements
from geophys_core.tasks.options import DATA_ROOT_HELP, ConfiguredOptions, UserPath
from geophys_core.video.time_step import Comparison


class Verdict(NamedTuple):
    implausible: int | None
    """0 for the pair's first video, 1 for its second, None if undecided."""
    confidence: float

    @property
    def status(self) -> str:
        return "undecided" if self.implausible is None else "ok"

    def named(self, pair: Sequence[object]) -> tuple[object, object]:
        """The implausible one and the plausible one."""
        if self.implausible is None:
            return None, None
        return pair[self.implausible], pair[1 - self.implausible]


def consecutive_pairs(videos: int) -> Iterable[Comparison]:
    return ([[first, first + 1]] for first in range(0, videos, 2))


def scenes(pairs: Sequence[Pair]) -> list[int]:
    """Pairs that share a scene or a video are not independent, and get one number."""
    return list(map(int, tied_units([(pair[:2], pair.vi, pair.ii) for pair in pairs])))


class PairOptions(ConfiguredOptions):
    @cached_property
    def configuration(self) -> Configuration:
        return require_scales(load_configuration(self, DEFAULT_FOR_PAIRS), self.config)

    def members(self) -> Sequence[Member]:
        return self.configuration.members

    def verdicts(self, measured: Measurements) -> list[Verdict]:
        """Videos 0 and 1 are the first pair, 2 and 3 the next."""
        deltas = (measured.values[1::2] - measured.values[::2]).T
        scales = np.array(self.configuration.scales, dtype=np.float64)
        cells = cell_numbers(self.members())
        votes, confidence = vote(deltas, scales, cells, published=self.sampling.published)
        both_ok = (np.array(measured.status) == "ok").reshape(-1, 2).all(1)
        return [
            Verdict(int(each > 0), sure) if ok and each else Verdict(None, 0.0)
            for each, sure, ok in zip(votes.tolist(), confidence.tolist(), both_ok, strict=True)
        ]


class PairsTask(PairOptions, Task):
    """Say which video of each pair is the less plausible one."""

    table_name = "verdicts.csv"
    columns = ("case", "judged_implausible", "judged_plausible", "confidence", "status")

    videos: UserPath | None = Field(
        None, description="A folder of <case>/ folders with two videos each."
    )
    pairs: UserPath | None = Field(
        None, description="In place of --videos: a JSON list of labelled pairs, as the authors'."
    )
    data_root: UserPath | None = Field(None, description=DATA_ROOT_HELP)
    labelled: bool = Field(
        False, description="The first video in sorted order is the plausible one: print accuracy."
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.videos) == bool(self.pairs):
            raise ValueError("give --videos, or else --pairs")
        if self.data_root and not self.pairs:
            raise ValueError("--data-root goes with --pairs")
        return self

    @cached_property
    def listed(self) -> VideoSet:
        return listed_pairs(self.pairs or "", self.data_root)

    def entries(self) -> list[Entry]:
        if self.videos:
            return case_videos(self.videos, labelled=self.labelled)
        _, index, paths = self.listed
        return [
            Entry("/".join(pair[:4]), index.videos[row], paths[row])
            for pair in index.pairs
            for row in (pair.vi, pair.ii)
        ]

    def comparisons(self, entries: Sequence[Entry]) -> Iterable[Comparison]:
        return consecutive_pairs(len(entries))

    def other_inputs(self) -> object:
        return self.configuration

    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome:
        verdicts = self.verdicts(measured)
        rows = [
            (a.group, *verdict.named((a.name, b.name)), verdict.confidence, verdict.status)
            for a, b, verdict in zip(entries[::2], entries[1::2], verdicts, strict=True)
        ]
        table = Table(self.columns, rows)
        undecided = sum(verdict.implausible is None for verdict in verdicts)
        summary: Summary = [table.head(), f"Pairs: {len(rows)}. Undecided: {undecided}."]
        if self.labelled or self.pairs:
            right = sum(verdict.implausible == 1 for verdict in verdicts)
            summary.append(
                f"Accuracy: {(right + undecided / 2) / len(rows):.1%} ({right} of {len(rows)}"
                f" right, {undecided} undecided counted as half)."
            )
        if self.labelled and self.videos:
            summary += describe_order(self.videos, [entries[0].path])
        if self.pairs:
            credit = np.array([0.5 if each is None else each for each, _ in verdicts], np.float64)
            macro, micro = accuracy(credit, [pair.group for pair in self.listed.roles.pairs])
            summary.append(f"Macro / micro: {macro:.2f} / {micro:.2f}.")
        return Outcome(table, summary)
