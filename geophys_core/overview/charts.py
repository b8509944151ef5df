"""The report's plots, as SVG."""

import io
import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate
from geophys_core.errors import printable
from geophys_core.geometry.steps import Steps
from geophys_core.overview.blocks import Picture, Timeline
from geophys_core.overview.grids import without_home
from geophys_core.reports.plots import COLOURS, GREY, new_figure, plain_text
from geophys_core.reports.tables import as_unicode

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_INTERVALS = 24
LONGEST_LABEL = 64
SIGNALS = ("speed", "turning angle", "acceleration")
LANE_HEIGHT = 0.68
"""The share of its lane that a signal's line may fill; its name stands above."""
MARGIN = 0.03


class Trace(NamedTuple):
    times: Sequence[float]
    """Of the T frames measured: seconds, or frame numbers where there is no rate."""
    unit: str
    steps: Steps
    source: str

    @property
    def signals(self) -> tuple[Floats, Floats, Floats]:
        """[T - 1], [T - 2] and [T - 2]. Each begins at the second frame."""
        return self.steps.speeds, self.steps.angles, self.steps.accelerations


def interval_plot(
    estimates: Sequence[tuple[str, Estimate]], measure: str, aside: str, reference: float | None
) -> Picture:
    """A row for each named estimate, the first on top, and a dashed line at `reference`."""
    shown = estimates[:MOST_INTERVALS]
    axis = measure + " with its 95% interval" * any(math.isfinite(each.low) for _, each in shown)
    cut = f"the first {len(shown)} of {len(estimates)}" * (len(shown) < len(estimates))
    axis = "; ".join(filter(None, (axis, aside, cut)))
    height = 0.4 * len(shown) + 0.55
    figure, ((axes,),) = new_figure((5.2, height))
    figure.set_layout_engine(None)
    axes.set_position((0.02, 0.5 / height, 0.96, 1 - 0.55 / height))
    for row, (name, (value, low, high)) in enumerate(shown):
        axes.axhline(row, color="0.9", linewidth=0.6, zorder=0)
        axes.plot([low, high], [row, row], color=COLOURS[0], linewidth=2, alpha=0.55)
        axes.plot(value, row, "o", color=COLOURS[0], markersize=6)
        place = axes.get_yaxis_transform()
        axes.text(
            0,
            row - 0.2,
            _label(name),
            transform=place,
            fontsize=9,
            zorder=3,
            bbox={"color": "white", "pad": 0},
        )
    if reference is not None:
        axes.axvline(reference, color="0.7", linestyle="--", linewidth=0.8, zorder=1)
    axes.set(ylim=(len(shown) - 0.6, -0.65), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=6)
    axes.tick_params(labelsize=8, colors=GREY)
    axes.set_xlabel(axis, fontsize=8.5, color=GREY)
    return Picture(_svg(figure), "image/svg+xml", axis, 640)


def timelines(traces: Sequence[Trace]) -> list[Timeline]:
    """Speed, angle and acceleration in three lanes, on scales that all `traces` share."""
    if not traces:
        return []
    speed, _, acceleration = (
        max(float(signal.max()) for signal in lane) or 1.0
        for lane in zip(*(trace.signals for trace in traces), strict=True)
    )
    # Building axes takes longer than drawing them, so one figure serves every clip.
    figure, ((axes,),) = new_figure((3.6, 1.7))
    figure.set_layout_engine(None)
    axes.set_position((MARGIN, 0.125, 1 - 2 * MARGIN, 0.865))
    axes.set(ylim=(-0.05, len(SIGNALS)), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10], prune="lower")
    axes.tick_params(labelsize=7.5, colors=GREY, length=2, pad=2)
    floors = range(len(SIGNALS))[::-1]
    lines, across = [], axes.get_yaxis_transform()
    for name, floor, colour in zip(SIGNALS, floors, COLOURS, strict=False):
        axes.axhline(floor, color="0.85", linewidth=0.6)
        axes.text(0.012, floor + 0.76, name, color=colour, fontsize=7.5, transform=across)
        lines += axes.plot([], [], "o-", color=colour, linewidth=1.1, markersize=4, clip_on=False)

    drawn = []
    for trace in traces:
        times, peaks = np.array(trace.times), []
        lanes = zip(lines, floors, trace.signals, (speed, math.pi, acceleration), strict=True)
        for line, floor, signal, top in lanes:
            line.set_data(times[1 : len(signal) + 1], floor + LANE_HEIGHT * signal / top)
            line.set_markevery([peak := int(signal.argmax())])
            peaks.append(peak + 1)
        axes.set_xlim(0, times[-1])
        axes.xaxis.set_major_formatter("{x:g}" + trace.unit)
        places = MARGIN + (1 - 2 * MARGIN) * times / times[-1]
        drawn.append(Timeline(_svg(figure), places.round(4).tolist(), peaks, trace.source))
    return drawn


def _label(name: str) -> str:
    text = printable(as_unicode(without_home(name))).replace("\n", " ")
    return plain_text(text if len(text) <= LONGEST_LABEL else f"…{text[1 - LONGEST_LABEL :]}")


def _svg(figure: "Figure") -> bytes:
    from matplotlib import rc_context

    file = io.BytesIO()
    # Text stays text, so the browser's fonts draw the characters that Matplotlib's lack.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "geophys"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()
