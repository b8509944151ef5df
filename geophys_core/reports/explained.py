"""What an explanation shows: its clips and, for a pair, the verdict."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats, Pixels
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.events import Event
from geophys_core.reports.tables import Table
from geophys_core.video.decode import Picture, decode
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.playable import shrunk
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video

LONGEST_SIDE = 480
UNTIMED_PLAYING_RATE = 12.0
SIDES = ("first", "second")
VOTE_COLUMNS = ("encoder", "signal", "against_first", "against_second", "judged_implausible")

Name = str | int
"""A path as it was given, or an array's position."""


def title(name: Name) -> str:
    return name if isinstance(name, str) else f"video {name}"


def pictures(video: Video, sampling: Sampling) -> Iterator[Picture]:
    """The frames that are measured."""
    indices = video.selection(sampling).indices
    if not isinstance(video.source, str):
        for frame in (video.source[index] for index in indices):
            yield Picture(np.ascontiguousarray(frame.cpu() if hasattr(frame, "cpu") else frame), 1)
        return
    try:
        with closing(decode(video.source, set(indices))) as decoded:
            yield from filter(None, decoded)
    except UnreadableVideoError as error:
        raise GeoPhysError(f"{video.source} changed after it was measured: {error}") from None


@dataclass(frozen=True)
class ExplainedClip:
    name: Name
    video: Video
    sampling: Sampling
    heat: Floats
    """[T, GRID, GRID]"""
    events: list[Event]
    grams: dict[str, Floats]
    """[T, T] of each encoder's `mean` trajectory."""

    @property
    def strength(self) -> float:
        return self.events[0].strength if self.events else 0.0

    @property
    def frames(self) -> list[int]:
        """[T]: the numbers, in the original, of the frames measured."""
        return list(self.video.selection(self.sampling).indices)

    @property
    def playing_rate(self) -> float:
        """Of the frames measured, so that they play in real time."""
        step = self.video.step(self.sampling)
        return 1 / step if step else UNTIMED_PLAYING_RATE

    def seconds(self, frame: int) -> float | None:
        return round(frame / self.video.fps, 3) if self.video.fps else None

    def footage(self) -> list[Pixels]:
        """The frames measured, small and with square pixels."""
        frames = [shrunk(each, LONGEST_SIDE) for each in pictures(self.video, self.sampling)]
        if len(frames) != len(self.heat):
            raise GeoPhysError(f"{title(self.name)} changed after it was measured")
        return frames


class PairVerdict(NamedTuple):
    implausible: int | None
    """0 for the first clip, 1 for the second, None if undecided."""
    confidence: float
    votes: Table
    """A row for each encoder and signal, with VOTE_COLUMNS."""
