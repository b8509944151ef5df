"""Which frames of a video are measured."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

Protocol = Literal["whole-clip", "published"]
Prep = Literal["direct", "hf"]
PREPS = get_args(Prep)

SLOTS = 60
FEWEST_FRAMES = 4
MOST_FRAMES = 300


class Cadence(NamedTuple):
    """Where a frame-rate conversion has repeated frames, distinct frame j is the file's frame
    floor(j * repeat + phase)."""

    repeat: float = 1.0
    phase: float = 0.0

    def distinct(self, frames: int) -> int:
        return math.ceil((frames - self.phase) / self.repeat)


NO_REPEATS = Cadence()


class Selection(NamedTuple):
    """Every `stride`-th frame, from the first, until `kept` are taken."""

    stride: float
    """A whole number, unless repeats come unevenly, as when 24 fps is shown at 30."""
    kept: int
    phase: float = 0.0

    @property
    def indices(self) -> Sequence[int]:
        if isinstance(self.stride, int):
            return range(0, self.stride * self.kept, self.stride)
        return [int(place * self.stride + self.phase) for place in range(self.kept)]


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

    def select(self, frames: int, source_fps: float, cadence: Cadence = NO_REPEATS) -> Selection:
        """The frames to keep. A rate in `fps` gives the nearest whole stride, which has none of
        the jitter of resampling."""
        if cadence.repeat != 1 and not self.published:
            distinct = self.select(cadence.distinct(frames), source_fps / cadence.repeat)
            spacing = distinct.stride * cadence.repeat
            if math.isclose(spacing, round(spacing)):
                return Selection(round(spacing), distinct.kept)
            return Selection(spacing, distinct.kept, cadence.phase)
        if self.fps:
            stride = round(source_fps / self.fps)
        else:
            stride = frames // SLOTS if self.published else math.ceil((frames - 1) / SLOTS)
        stride = max(1, stride)
        kept = math.ceil(frames / stride)
        return Selection(stride, kept if self.fps and not self.published else min(kept, SLOTS))
