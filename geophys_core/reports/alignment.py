"""The tables, words and plot of `align`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import FEWEST_CLUSTERS, Estimate
from geophys_core.decisions.lags import LEVEL, Course, LagSearch
from geophys_core.geometry.members import UNUSED, Member
from geophys_core.reports.plots import COLOURS, GREY, new_figure, plain_text
from geophys_core.reports.tables import Table, as_unicode
from geophys_core.reports.terminal import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PERIODS = ("before", "after", "change")
MOST_CONDITIONS_DRAWN = 12
MINUS = "\N{MINUS SIGN}"


class Condition(NamedTuple):
    name: str
    pairs: int
    course: Course
    """[3, steps]: the mean speed, valid minus invalid, and the edges of its 95% band."""
    valid: Floats
    invalid: Floats
    """[steps]: the mean speed of each."""
    means: Sequence[Estimate]
    """Of that difference, in the order of PERIODS."""
    trace: Course | None = None
    search: LagSearch | None = None


class Alignment(NamedTuple):
    member: Member
    step: float
    """In seconds."""
    is_locked: bool
    """To a reveal, as against the clips' start."""
    conditions: Sequence[Condition]
    eeg_unit: str

    def seconds(self, steps: Sequence[int]) -> list[float]:
        return [round(each * self.step, 9) for each in steps]


def tables(found: Alignment) -> dict[str, Table]:
    """By file name, without its ending."""
    courses, means, lags, peaks = [], [], [], []
    for each in found.conditions:
        columns = np.vstack([each.course.values, each.valid, each.invalid]).T.tolist()
        for time, row in zip(found.seconds(each.course.steps), columns, strict=True):
            courses.append((time, each.name, *row))
        for period, mean in zip(PERIODS, each.means, strict=True):
            means.append((each.name, each.pairs, period, *mean))
        if search := each.search:
            rows = list(zip(found.seconds(search.lags), search.correlations.tolist(), strict=True))
            lags += [(each.name, *row) for row in rows]
            peaks.append((each.name, *rows[search.peak], search.threshold, search.p, search.found))
    named = {
        "align": Table(
            ("seconds", "condition", "value", "low", "high", "valid", "invalid"), courses
        ),
        "align_means": Table(("condition", "pairs", "period", "value", "low", "high"), means),
        "align_lags": Table(("condition", "lag", "r"), lags),
        "align_peaks": Table(("condition", "lag", "r", "threshold", "p", "found"), peaks),
    }
    return {stem: table for stem, table in named.items() if table.rows}


def describe(found: Alignment) -> Summary:
    rows = [(each.name, each.pairs, *map(_in_words, each.means)) for each in found.conditions]
    summary: Summary = [
        f"Speed of {_trajectory(found.member)}, valid minus invalid, with 95% intervals:",
        Table(("condition", "pairs", *PERIODS), rows).head(),
    ]
    if any(math.isnan(each.means[1].low) for each in found.conditions):
        summary.append(f"An interval needs {FEWEST_CLUSTERS} scenes in a condition.")
    if len(found.conditions) > MOST_CONDITIONS_DRAWN:
        summary.append(f"The plot shows the first {MOST_CONDITIONS_DRAWN} conditions.")
    for each in found.conditions:
        if search := each.search:
            lag, r = _peak(found, search)
            verdict = f"the EEG matches at a lag of {lag:+.3g} s" if search.found else "no match"
            best = "" if search.found else f"at best, at {lag:+.3g} s, "
            last = len(search.lags) - 1
            edge = search.found and last > 0 and search.peak in (0, last)
            summary.append(
                f"{each.name}: {verdict} ({best}r = {r:.2f}, p = {search.p:.2g})."
                + " That is the last lag tried, so the true one may lie beyond." * edge
            )
        elif each.trace:
            summary.append(f"{each.name}: no correlation, as the model or the EEG is constant.")
    return summary


def _in_words(estimate: Estimate) -> str:
    """By significant digits, since speeds have no natural scale."""
    if math.isnan(estimate.value):
        return "-"
    value, low, high = (f"{number:+.3g}" for number in estimate)
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def _trajectory(member: Member) -> str:
    pooling = member.agg + ", l2" * (member.norm != UNUSED)
    return f"{member.backbone} layer {member.layer} ({pooling})"


def _peak(found: Alignment, search: LagSearch) -> tuple[float, float]:
    return search.lags[search.peak] * found.step, float(search.correlations[search.peak])


def plot(found: Alignment) -> "Figure":
    """A row for each condition: the model's course and, with EEG, the trace and the lags."""
    drawn = found.conditions[:MOST_CONDITIONS_DRAWN]
    columns = 3 if any(each.trace for each in drawn) else 1
    size = (10.0 if columns == 3 else 5.6, 2.3 * len(drawn) + 1)
    figure, grid = new_figure(size, len(drawn), columns)
    for each, (model, *others) in zip(drawn, grid, strict=True):
        _draw_model(model, found, each)
        if each.trace:
            others[0].sharex(model)
            _draw_trace(others[0], found, each.trace)
        if each.search:
            _draw_lags(others[1], found, each.search)
        for spare in others[bool(each.trace) + bool(each.search) :]:
            spare.set_axis_off()
    legend: dict[str, Any] = {}
    for axes in grid.flat:
        axes.tick_params(labelsize=8)
        axes.xaxis.label.set_size(9)
        axes.yaxis.label.set_size(9)
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    figure.suptitle(f"Speed of {_trajectory(found.member)}", size=10)
    figure.legend(
        list(legend.values()),
        list(legend),
        loc="outside lower center",
        ncols=5,
        frameon=False,
        fontsize=8,
    )
    return figure


def _time_axis(axes: "Axes", found: Alignment) -> None:
    axes.axhline(0, color="0.7", linewidth=0.6, zorder=1)
    axes.axvline(0, color="0.7", linewidth=0.6, zorder=1)
    origin = "the reveal" if found.is_locked else "the clip's start"
    axes.set_xlabel(f"time from {origin} (s)")


def _draw_model(axes: "Axes", found: Alignment, condition: Condition) -> None:
    course, step = condition.course, found.step
    seconds, (values, low, high) = found.seconds(course.steps), course.values
    axes.plot(seconds, values, "o-", color=COLOURS[0], markersize=2.5, label="model, mean of pairs")
    if np.isfinite(low).any():
        band = "95% bootstrap band"
        axes.fill_between(seconds, low, high, color=COLOURS[0], alpha=0.2, linewidth=0, label=band)
    if found.is_locked:
        means = [mean.value for mean in condition.means[:2]]
        starts, stops = [seconds[0], -step / 2], [-step / 2, seconds[-1]]
        label = "means before and after"
        axes.hlines(means, starts, stops, "k", "--", linewidth=1, label=label, zorder=3)
    _time_axis(axes, found)
    axes.set_ylabel(f"speed, valid {MINUS} invalid\n(feature units per {step * 1000:.3g} ms)")
    name = plain_text(as_unicode(condition.name))
    axes.set_title(f"{name} (n = {condition.pairs})", loc="left", size=10)


def _draw_trace(axes: "Axes", found: Alignment, trace: Course) -> None:
    seconds, label = found.seconds(trace.steps), "EEG, mean per step"
    axes.plot(seconds, trace.values, "s-", color=COLOURS[1], markersize=2.5, label=label)
    _time_axis(axes, found)
    axes.set_ylabel(f"EEG ({plain_text(as_unicode(found.eeg_unit))})")


def _draw_lags(axes: "Axes", found: Alignment, search: LagSearch) -> None:
    lag, r = _peak(found, search)
    axes.plot(found.seconds(search.lags), search.correlations, "k^-", markersize=3, linewidth=1)
    axes.plot(lag, r, "o", color="k", fillstyle="none", markersize=9)
    label = f"|r| needed for p = {LEVEL}"
    for level in (-search.threshold, search.threshold):
        axes.axhline(level, color=GREY, linestyle=":", linewidth=1, label=label)
    axes.set(xlabel="lag of the EEG behind the model (s)", ylabel="Pearson's r", ylim=(-1.1, 1.1))
    words = f"peak at {lag:+.3g} s: r = {r:.2f}, p = {search.p:.2g}"
    axes.set_title(words.replace("-", MINUS), loc="right", size=8)
