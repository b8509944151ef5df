"""A heat map laid over a clip, and clips set side by side."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from geophys_core.arrays import Floats, Pixels
from geophys_core.geometry.events import NOTABLE

# One scale for every clip, so that an ordinary clip stays pale.
HOTTEST = 2 * NOTABLE
MOST_COVER = 0.55
GAP = 8


@cache
def _colours() -> Floats:
    """[256, 3]: from purple to orange."""
    levels = np.linspace(90, 190, 256).astype(np.uint8)[:, None]
    return np.asarray(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[:, 0, ::-1], np.float64)


def with_heat(frame: Pixels, heat: Floats) -> Pixels:
    """[height, width, 3] under a heat map [GRID, GRID] that spans it."""
    level = np.clip(heat / HOTTEST, 0, 1)
    cover = MOST_COVER * np.clip(1.6 * level - 0.25, 0, 1)
    size = frame.shape[1::-1]
    tint = cv2.resize(_colours()[(255 * level).astype(int)].astype(np.uint8), size)
    weight = cv2.resize(cover.astype(np.float32), size)
    return np.asarray(cv2.blendLinear(tint, frame, weight, 1 - weight), np.uint8)


def side_by_side(clips: Sequence[Sequence[Pixels]]) -> list[Pixels]:
    """At the height of the lowest, with even sides. A shorter clip holds its last frame."""
    height = min(clip[0].shape[0] for clip in clips)
    widths = [2 * max(1, round(height * each[0].shape[1] / each[0].shape[0] / 2)) for each in clips]
    gap = np.full((height, GAP, 3), 255, np.uint8)
    joined: list[Pixels] = []
    for time in range(max(map(len, clips))):
        panes = [
            cv2.resize(clip[min(time, len(clip) - 1)], (width, height), None, 0, 0, cv2.INTER_AREA)
            for clip, width in zip(clips, widths, strict=True)
        ]
        joined.append(
            np.hstack([part for pane in panes for part in (gap, pane)][1:], dtype=np.uint8)
        )
    return joined
