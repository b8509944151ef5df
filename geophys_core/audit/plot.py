"""Agreement by score gap: a panel for each metric, and a line for each question."""

import textwrap
from typing import TYPE_CHECKING

from geophys_core.audit.examination import Examination
from geophys_core.reports.plots import GREY, line_style, new_figure, plain_text
from geophys_core.reports.tables import as_unicode

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ACROSS = 3
NUDGE = 0.08


def plot_agreement(found: Examination) -> "Figure":
    across = min(MOST_ACROSS, len(found.metrics))
    down = -(-len(found.metrics) // across)
    size = (1.4 + 3.8 * across, 3.2 * down + 0.25 * len(found.questions))
    figure, grid = new_figure(size, down, across, sharey=True)
    for axes, metric in zip(grid.flat, found.metrics, strict=False):
        series = [
            [
                row
                for row in each.agreements
                if row.metric == metric.name and row.gap_from is not None
            ]
            for each in found.questions
        ]
        for number, (question, rows) in enumerate(zip(found.questions, series, strict=True)):
            places = [
                place + NUDGE * (number - (len(series) - 1) / 2) for place in range(len(rows))
            ]
            values, lows, highs = zip(*(row.percent for row in rows), strict=True)
            style = line_style(number)
            label = _label(question.text or "votes", 45 * across)
            axes.plot(places, values, label=f" {label}", clip_on=False, **style)
            axes.vlines(places, lows, highs, color=style["color"], linewidth=1)
        ticks = [
            f"{rows[0].over.removeprefix('gap ')}\nn = {', '.join(str(row.votes) for row in rows)}"
            for rows in zip(*series, strict=True)
        ]
        axes.set_xticks(range(len(ticks)), ticks, fontsize=7)
        axes.axhline(50, color=GREY, linewidth=0.8, linestyle=":")
        axes.annotate(
            "chance",
            (1, 50),
            xycoords=("axes fraction", "data"),
            ha="right",
            va="top",
            fontsize=7,
            color=GREY,
        )
        axes.set(xlim=(-0.5, len(ticks) - 0.5), ylim=(0, 100))
        axes.set_xlabel("Gap between the two clips' scores")
        axes.set_title(_label(metric.name, 40), fontsize=10, pad=10)
    for axes in grid[:, 0]:
        axes.set_ylabel("Agreement with votes (%);\nany bars: 95% interval")
    for axes in grid.flat[len(found.metrics) :]:
        axes.remove()
    if any(question.text for question in found.questions):
        handles = grid[0, 0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", frameon=False, fontsize=8)
    return figure


def _label(text: str, width: int) -> str:
    return plain_text(textwrap.fill(as_unicode(text), width, max_lines=2, placeholder=" ..."))
