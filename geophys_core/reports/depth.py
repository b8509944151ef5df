"""Plots of signals against an encoder's depth."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.members import CHANGE, PER_TOKEN, UNUSED, Member
from geophys_core.reports.plots import GREY, line_style, new_figure, plain_text
from geophys_core.reports.tables import as_unicode

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

RADIANS, FEATURES, RATIO = "rad", "feature units", "ratio"
SIGNAL_WORDS = {
    "curv": ("mean angle", RADIANS),
    "angcons": ("s.d. of angles", RADIANS),
    "speedstd": ("s.d. of speeds", FEATURES),
    "speedcv": ("s.d. / mean speed", RATIO),
    "accel": ("mean acceleration²", f"{FEATURES}²"),
    "prederr": ("prediction error", RATIO),
    "jerk": ("jerk", FEATURES),
    "dstart": ("distance from start", FEATURES),
    "return": ("failure to return", "1 \N{MINUS SIGN} cosine"),
    "partratio": ("participation ratio", "dimensions"),
    "ar3": ("AR(3) residual", f"{FEATURES}²"),
    "stillness": ("stillness", RATIO),
    "drift_motion": ("drift / token speed", RATIO),
}
QUARTILES = "Lines: medians over videos. Shaded: interquartile ranges."
MOST_TICKS = 8
LONGEST_LABEL = 64

Lines = Mapping[str, Floats]
"""By label: [layers, 3], a value with the low and high edges of its band."""
Series = Mapping[str, Sequence[int]]
"""By label: the rows of its videos."""


class Depth(NamedTuple):
    """What a figure is of."""

    dataset: str
    member: Member
    """Any of its members, for what they share."""
    layers: Sequence[str]

    def title(self) -> str:
        member = self.member
        trajectory = f"{member.agg} trajectory"
        if member.agg == PER_TOKEN:
            trajectory = f"{member.tvar} tokens" + f", {member.post}" * (member.post != UNUSED)
        parts = [self.dataset, member.backbone, f"{member.prep} prep", trajectory]
        parts += ["l2-normalised"] * (member.norm != UNUSED)
        parts += [f"window {member.window}"] * (member.window != "full")
        return ", ".join(filter(None, parts))

    def unit(self, signal: str) -> str:
        if self.member.window == CHANGE:
            return "relative change"
        return RATIO if self.member.post == "cv" else SIGNAL_WORDS[signal][1]


def quartiles(values: Floats) -> Floats:
    """[videos, layers] -> [layers, 3]: the median, then the lower and upper quartiles."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanpercentile(values, [50, 25, 75], axis=0)).T


def plot_signals(depth: Depth, signals: Mapping[str, Floats], series: Series) -> "Figure":
    """From each signal's values [videos, layers]."""
    figure, panels = _panels(depth, list(signals))
    for axes, (signal, values) in zip(panels, signals.items(), strict=True):
        _draw(axes, depth, {name: quartiles(values[rows]) for name, rows in series.items()})
        axes.set_ylabel(f"{SIGNAL_WORDS[signal][0]}\n({depth.unit(signal)})")
        drawn = np.array([line.get_ydata() for line in axes.lines])
        # Features grow a hundredfold with depth, which would flatten all but the last layers.
        if drawn.size and drawn.min() > 0 and drawn.max() > 30 * drawn.min():
            axes.set_yscale("log")
    return _finished(figure, panels, depth, QUARTILES)


def plot_straightening(depth: Depth, changes: Floats, series: Series) -> "Figure":
    """From curvature minus that of the raw pixels [videos, layers]."""
    figure, (axes,) = _panels(depth, [""])
    _draw(axes, depth, {name: quartiles(changes[rows]) for name, rows in series.items()})
    _reference(axes, 0, "raw pixels; below is straighter")
    axes.set_ylabel(f"curvature \N{MINUS SIGN} pixel curvature ({depth.unit('curv')})")
    return _finished(figure, [axes], depth, QUARTILES)


def plot_gaps(depth: Depth, gaps: Lines, pairs: int) -> "Figure":
    label = f"mean / s.d. of implausible \N{MINUS SIGN} plausible (n = {pairs})"
    return _plot_contrast(depth, gaps, label, "gap (s.d.)", (0, "no difference"))


def plot_accuracies(depth: Depth, accuracies: Lines, pairs: int) -> "Figure":
    label = f"pairs whose implausible video is higher (n = {pairs})"
    figure = _plot_contrast(depth, accuracies, label, "accuracy (%)", (50, "chance"))
    for axes in figure.axes:
        axes.set(ylim=(-4, 104), yticks=range(0, 101, 25))
    return figure


def _plot_contrast(
    depth: Depth, signals: Lines, label: str, quantity: str, reference: tuple[float, str]
) -> "Figure":
    figure, panels = _panels(depth, list(signals))
    for axes, (signal, line) in zip(panels, signals.items(), strict=True):
        _draw(axes, depth, {label: line})
        _reference(axes, *reference)
        axes.set_title(SIGNAL_WORDS[signal][0], loc="right", size=8, color=GREY)
        axes.set_ylabel(quantity)
    has_band = any(np.isfinite(line[:, 1]).any() for line in signals.values())
    note = "Shaded: 95% bootstrap intervals." if has_band else "Too few scenes for an interval."
    return _finished(figure, panels, depth, note)


def _panels(depth: Depth, titles: Sequence[str]) -> tuple["Figure", list["Axes"]]:
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = math.ceil(len(titles) / columns)
    size = (5.4, 4.0) if len(titles) == 1 else (2.9 * columns, 2.0 * rows + 1)
    figure, grid = new_figure(size, rows, columns)
    for spare in grid.flat[len(titles) :]:
        spare.remove()
    panels = list(grid.flat[: len(titles)])
    places = _places(depth)
    ticked = slice(None, None, -math.ceil(len(places) / MOST_TICKS))
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left", size=10)
        axes.set_xticks(places[ticked], [_tick(layer) for layer in depth.layers[ticked]])
        axes.set(xlabel="layer", xlim=(places[0] - 0.5, places[-1] + 0.5))
        axes.tick_params(labelsize=8)
        axes.xaxis.label.set_size(9)
        axes.yaxis.label.set_size(9)
    return figure, panels


def _tick(layer: str) -> str:
    return layer.replace("_", "\n")


def _places(depth: Depth) -> list[int]:
    """True to depth where a released store holds only some layers."""
    return [ENCODERS[depth.member.backbone].layers.index(layer) for layer in depth.layers]


def _draw(axes: "Axes", depth: Depth, lines: Lines) -> None:
    for number, (label, line) in enumerate(lines.items()):
        # With one layer there are no lines to follow, so the series stand side by side.
        aside = 0.15 * (number - (len(lines) - 1) / 2) * (len(depth.layers) == 1)
        places = np.add(_places(depth), aside)
        style, (values, low, high) = line_style(number), line.T
        shown = label if len(label) <= LONGEST_LABEL else f"…{label[-LONGEST_LABEL:]}"
        # The space keeps Matplotlib from hiding a folder whose name starts with an underscore.
        axes.plot(places, values, label=f" {plain_text(as_unicode(shown))}", **style)
        if len(places) == 1:
            axes.vlines(places, low, high, color=style["color"], alpha=0.25, linewidth=9)
        else:
            axes.fill_between(places, low, high, color=style["color"], alpha=0.12, linewidth=0)
            # In grey, only the dashes of its edges say whose band it is.
            edges = {"edgecolor": style["color"], "linestyle": style["linestyle"], "linewidth": 0.4}
            axes.fill_between(places, low, high, facecolor="none", **edges)
    if not any(np.isfinite(line).any() for line in lines.values()):
        axes.text(0.5, 0.7, "not defined", ha="center", color=GREY, transform=axes.transAxes)


def _reference(axes: "Axes", level: float, label: str) -> None:
    axes.axhline(level, color=GREY, linestyle=":", linewidth=1, label=f" {label}")


def _finished(figure: "Figure", panels: Sequence["Axes"], depth: Depth, note: str) -> "Figure":
    figure.suptitle(depth.title(), size=10)
    handles, labels = panels[0].get_legend_handles_labels()
    fitting = int(figure.get_figwidth() / (0.6 + 0.065 * max(map(len, labels), default=0)))
    figure.legend(
        handles,
        labels,
        title=note,
        loc="outside lower center",
        ncols=max(1, fitting),
        frameon=False,
        fontsize=9,
        title_fontsize=8,
    )
    return figure
