"""The best-of-N curve: the expected true score of a pick among N candidates."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from geophys_core.decisions.bootstrap import Estimate
from geophys_core.files import replacing
from geophys_core.reports.figures import in_words
from geophys_core.reports.selection import ORACLE, RANDOM
from geophys_core.reports.tables import Table

Curves = Mapping[str, Sequence[Estimate]]
"""By picker, for N = 1, 2, ..."""

CURVE_COLUMNS = ("picker", "n", "value", "low", "high")
REFERENCE_LINES = {ORACLE: "--", RANDOM: ":"}
COLOURS = ("#0072B2", "#D55E00")


def curve_table(curves: Curves) -> Table:
    rows = [
        (picker, n, *point) for picker, curve in curves.items() for n, point in enumerate(curve, 1)
    ]
    return Table(CURVE_COLUMNS, rows)


def describe_curves(curves: Curves) -> Table:
    shown = {picker: curve for picker, curve in curves.items() if picker != RANDOM}
    points = enumerate(zip(*shown.values(), strict=True), 1)
    return Table(("best of N", *shown), [(n, *map(in_words, each)) for n, each in points])


def plot_curves(path: str | Path, curves: Curves) -> None:
    # A bare Figure needs no display, and leaves the caller's pyplot state alone.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6, 4), dpi=200, layout="constrained")
    axes = figure.subplots()
    colours = iter(COLOURS)
    for picker, curve in curves.items():
        counts, (values, lows, highs) = range(1, len(curve) + 1), zip(*curve, strict=True)
        label = f"{picker} ({values[-1]:.2f})"
        if picker in REFERENCE_LINES:
            axes.plot(counts, values, REFERENCE_LINES[picker], color="0.35", label=label)
        else:
            colour = next(colours)
            axes.plot(counts, values, "o-", color=colour, markersize=3.5, label=label)
            axes.fill_between(counts, lows, highs, color=colour, alpha=0.13, linewidth=0)
    axes.set(xlabel="candidates to pick from, N", ylabel="expected Physics-IQ score")
    shaded = curves.keys() - REFERENCE_LINES.keys()
    axes.set_title("Best of N" + ", with 95% intervals" * bool(shaded), loc="left")
    axes.xaxis.set_major_locator(MaxNLocator(16, integer=True))
    axes.margins(x=0.02)
    axes.grid(axis="y", color="0.92")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    with replacing(path) as partial:
        figure.savefig(partial, format="png")
