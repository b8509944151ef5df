"""Which frames of a video are measured."""

import math
from typing import Literal, NamedTuple, get_args

Protocol = Literal["whole-clip", "published"]
Prep = Literal["direct", "hf"]
PREPS = get_args(Prep)

SLOTS = 60
FEWEST_FRAMES = 4
MOST_FRAMES = 300


class Selection(NamedTuple):
    """Every `stride`-th frame, from the first, until `kept` are taken."""

    stride: int
    kept: int

    @property
    def indices(self) -> range:
        return range(0, self.stride * self.kept, self.stride)


class Sampling(NamedTuple):
    protocol: Protocol = "whole-clip"
    fps: float | None = None

    @property
    def published(self) -> bool:
        return self.protocol == "published"

    @property
    def slots(self) -> int | None:
        """What windows are cut from: 60 slots, or (None) the frames kept."""
        return SLOTS if self.published else None

    def select(self, frames: int, source_fps: float) -> Selection:
        """The frames to keep. A rate in `fps` gives the nearest whole stride, which has none of
        the jitter of resampling."""
        if self.fps:
            stride = round(source_fps / self.fps)
        else:
            stride = frames // SLOTS if self.published else math.ceil((frames - 1) / SLOTS)
        stride = max(1, stride)
        kept = math.ceil(frames / stride)
        return Selection(stride, kept if self.fps and not self.published else min(kept, SLOTS))
