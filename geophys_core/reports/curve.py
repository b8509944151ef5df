"""The best-of-N curve: the expected true score of a pick among N candidates."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from geophys_core.decisions.bootstrap import Estimate
from geophys_core.reports.figures import in_words, two_decimals
from geophys_core.reports.plots import COLOURS, GREY, new_figure, save_figure
from geophys_core.reports.selection import ORACLE, RANDOM
from geophys_core.reports.tables import Table


class Point(NamedTuple):
    score: Estimate
    gain: Estimate
    """Over a random candidate. Paired, so free of how much the scenarios themselves differ."""


Curves = Mapping[str, Sequence[Point]]
"""By picker, the oracle among them, for N = 1, 2, ..."""

COLUMNS = ("picker", "n", "value", "low", "high", "gain", "gain_low", "gain_high")


def curve_table(curves: Curves) -> Table:
    rows = [
        (picker, n, *point.score, *point.gain)
        for picker, curve in curves.items()
        for n, point in enumerate(curve, 1)
    ]
    return Table(COLUMNS, rows)


def describe_curves(curves: Curves) -> Table:
    columns: list[list[object]] = [["best of N", *range(1, len(curves[ORACLE]) + 1)]]
    for picker, curve in curves.items():
        columns.append([picker, *(two_decimals(point.score.value) for point in curve)])
        if picker != ORACLE:
            columns.append(["minus random", *(in_words(point.gain, "+") for point in curve)])
    headings, *rows = zip(*columns, strict=True)
    return Table(headings, rows)


def plot_curves(path: str | Path, curves: Curves) -> None:
    from matplotlib.ticker import MaxNLocator

    figure, ((axes,),) = new_figure((6, 4))
    random, counts = curves[ORACLE][0].score.value, range(1, len(curves[ORACLE]) + 1)
    colours = iter(COLOURS)
    for picker, curve in curves.items():
        values = [point.score.value for point in curve]
        label = f"{picker} ({values[-1]:.2f})"
        if picker == ORACLE:
            axes.plot(counts, values, "--", color=GREY, label=label)
            continue
        colour = next(colours)
        axes.plot(counts, values, "o-", color=colour, markersize=3.5, label=label)
        low, high = ([random + point.gain[edge] for point in curve] for edge in (1, 2))
        axes.fill_between(counts, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set_title("Shaded: 95% interval of the gain over random", loc="right", size=8)
    axes.plot(counts, [random] * len(counts), ":", color=GREY, label=f"{RANDOM} ({random:.2f})")
    axes.set(xlabel="candidates to pick from, N", ylabel="expected Physics-IQ score")
    axes.set_title("Best of N", loc="left")
    axes.xaxis.set_major_locator(MaxNLocator(16, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.margins(x=0.02)
    figure.legend(frameon=False, loc="outside lower center", ncols=2)
    save_figure(figure, Path(path).with_suffix(""), ["png"])
