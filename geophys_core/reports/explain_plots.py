"""The figures of an explanation. Each shows one clip, or the two of a pair."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.geometry.events import NOTABLE
from geophys_core.geometry.plane import principal_plane
from geophys_core.geometry.steps import Steps
from geophys_core.reports.explained import SIDES, ExplainedClip
from geophys_core.reports.heat import with_heat
from geophys_core.reports.plots import COLOURS, GREY, line_style, new_figure
from geophys_core.video.parting import Parting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 8.0
STRIP_FRAMES = 5
FRAME_LABEL = "Frame of the video"


def event_figure(
    clips: Sequence[ExplainedClip], footage: Sequence[Sequence[Pixels]], parted: Parting | None
) -> "Figure":
    """The frames around the strongest event of any clip, over each frame's greatest heat."""
    strongest = max(clips, key=lambda clip: clip.strength)
    moment = strongest.events[0].place if strongest.events else 0
    shapes = [min(each[0].shape[0] / each[0].shape[1], 1.5) for each in footage]
    heights = [*(0.91 * WIDTH / STRIP_FRAMES * shape for shape in shapes), 1.3]
    figure, grid = new_figure(
        (WIDTH, sum(heights) + 0.2 * len(clips) + 1), len(heights), height_ratios=heights
    )
    curve = grid[-1, 0]
    for number, clip in enumerate(clips):
        _film_strip(grid[number, 0], clip, footage[number], moment)
        if len(clips) > 1:
            grid[number, 0].set_ylabel(SIDES[number], color=COLOURS[number], weight="bold")
        heat = clip.heat.max((1, 2))
        curve.plot(clip.frames[1:], heat[1:], label=SIDES[number], **line_style(number))
    curve.axhline(NOTABLE, color=GREY, linewidth=0.8, linestyle=":", label="notable")
    _mark_parting(curve, clips, parted)
    curve.set(xlabel=FRAME_LABEL, ylabel="Strength")
    curve.set_ylim(0, 1.15 * max(NOTABLE, strongest.strength))
    curve.locator_params("x", integer=True)
    handles = curve.get_legend_handles_labels()[0][len(clips) == 1 :]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _film_strip(axes: Any, clip: ExplainedClip, footage: Sequence[Pixels], moment: int) -> None:
    start = max(0, min(moment - STRIP_FRAMES // 2, len(footage) - STRIP_FRAMES))
    places = range(start, min(start + STRIP_FRAMES, len(footage)))
    for slot, place in enumerate(places):
        frame = with_heat(footage[place], clip.heat[place])
        axes.imshow(frame, extent=(slot + 0.01, slot + 0.99, 1, 0))
    for event in clip.events:
        if event.place in places and event.strength >= NOTABLE:
            x = event.place - start + 0.01 + 0.98 * event.x
            axes.plot(x, event.y, "o", markersize=26, fillstyle="none", color="white")
    axes.set(xlim=(0, STRIP_FRAMES), ylim=(1, 0), yticks=[])
    axes.set_aspect(0.98 * footage[0].shape[0] / footage[0].shape[1])
    axes.set_xticks(np.arange(len(places)) + 0.5, [f"frame {clip.frames[at]}" for at in places])
    axes.tick_params(length=0, labelsize=9)
    axes.spines[:].set_visible(False)


def timeline_figure(clips: Sequence[ExplainedClip], parted: Parting | None) -> "Figure":
    """Speed, turning angle and acceleration, with a column for each encoder."""
    encoders = list(clips[0].grams)
    figure, grid = new_figure((max(WIDTH, 2.8 * len(encoders)), 4.6), 3, len(encoders), sharex=True)
    for column, encoder in zip(grid.T, encoders, strict=True):
        for number, clip in enumerate(clips):
            steps, frames = Steps.from_gram(clip.grams[encoder]), clip.frames
            # A step stands at the frame that it leads to, and a turn at the frame between two.
            column[0].plot(frames[1:], steps.speeds, label=SIDES[number], **line_style(number))
            column[1].plot(frames[1:-1], np.degrees(steps.angles), **line_style(number))
            column[2].plot(frames[1:-1], steps.accelerations, **line_style(number))
        for axes in column:
            _mark_parting(axes, clips, parted)
            for event in clips[0].events[:1] if len(clips) == 1 else ():
                frame = clips[0].frames[event.place]
                axes.axvline(frame, color=COLOURS[1], linewidth=1, label="strongest event")
            axes.set_ylim(0, 1.1 * axes.dataLim.ymax or 1)
        column[0].set_title(encoder, fontsize=10)
        column[1].set(ylim=(0, 180), yticks=[0, 90, 180])
        column[2].set_xlabel(FRAME_LABEL)
        column[2].locator_params("x", integer=True)
    for axes, label in zip(grid[:, 0], ("Speed", "Turn (degrees)", "Acceleration"), strict=True):
        axes.set_ylabel(label)
    figure.align_ylabels()
    if handles := grid[0, 0].get_legend_handles_labels()[0][len(clips) == 1 :]:
        figure.legend(handles=handles, loc="outside upper right", ncols=3, frameon=False)
    return figure


def _mark_parting(axes: Any, clips: Sequence[ExplainedClip], parted: Parting | None) -> None:
    if parted and parted.place:
        frame = clips[0].frames[parted.place]
        axes.axvline(frame, color="0.85", linewidth=5, zorder=0, label="they part")


def trajectory_figure(clips: Sequence[ExplainedClip]) -> "Figure":
    """Each clip in its own plane: stores hold no products between the frames of two clips."""
    encoders = list(clips[0].grams)
    size = (max(WIDTH, 2.8 * len(encoders)), 2.7 * len(clips) + 0.4)
    figure, grid = new_figure(size, len(clips), len(encoders))
    last = max(clip.frames[-1] for clip in clips)
    for row, clip, side in zip(grid, clips, SIDES, strict=False):
        for axes, encoder in zip(row, encoders, strict=True):
            points, share = principal_plane(clip.grams[encoder])
            axes.plot(*points.T, color="0.75", linewidth=1, zorder=1)
            dots = axes.scatter(*points.T, c=clip.frames, s=14, vmin=0, vmax=last, zorder=3)
            for event in clip.events[:1]:
                step = points[event.place - 1 : event.place + 1]
                axes.plot(*step.T, color=COLOURS[1], linewidth=2.5, label="strongest event")
            name = f"{side}, {encoder}" if len(clips) > 1 else encoder
            axes.set_title(f"{name}\n{share:.0%} of the variance", fontsize=10)
            axes.set(xticks=[], yticks=[])
            axes.set_aspect("equal", "datalim")
            axes.spines[:].set(visible=True, color="0.85")
    bar = figure.colorbar(dots, ax=grid, label=FRAME_LABEL, aspect=20 * len(clips))
    bar.ax.locator_params("y", integer=True)
    if handles := [each for axes in grid.flat for each in axes.get_legend_handles_labels()[0]]:
        figure.legend(handles=handles[:1], loc="outside upper right", frameon=False)
    return figure
