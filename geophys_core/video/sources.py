"""What a video can be given as, and what is known of it before it is encoded."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.errors import GeoPhysError
from geophys_core.video.sampling import Cadence, Sampling, Selection

if TYPE_CHECKING:
    from torch import Tensor

VideoArray: TypeAlias = "Pixels | Tensor"
"""uint8 RGB [frames, height, width, 3]"""
Source: TypeAlias = "str | Path | VideoArray"
Status = Literal["ok", "still", "off_step", "too_short", "unreadable"]
MISSING = "missing"
"""The status of a video that a benchmark asks for, and that is not there."""


class Video(NamedTuple):
    source: "str | VideoArray"
    """An absolute path, or the frames themselves."""
    digest: str
    """The hash of a file's content. For frames in memory, a name that holds within one call."""
    frames: int
    fps: float
    """0 where none is known, as of arrays and images."""
    problem: str = ""
    """Why it is unreadable, if it is."""
    rate: float = 0.0
    """The rate to sample it at, where its own would not match the videos it is compared with."""
    repeat: float = 1.0
    phase: float = 0.0
    """With `repeat`, its `Cadence`."""

    def sampling(self, usual: Sampling) -> Sampling:
        return usual._replace(fps=self.rate) if self.rate else usual

    def selection(self, usual: Sampling) -> Selection:
        return self.sampling(usual).select(self.frames, self.clock, self.cadence)

    def step(self, usual: Sampling) -> float | None:
        """The seconds between the frames kept, if its rate is known."""
        return (
            round(self.selection(usual).stride / self.fps, 6) if self.fps and self.frames else None
        )

    @property
    def cadence(self) -> Cadence:
        return Cadence(self.repeat, self.phase)

    @property
    def clock(self) -> float:
        """Its rate. Videos with none are taken to share one, so their time counts in frames."""
        return self.fps or 1.0

    @property
    def timing(self) -> tuple[int, float]:
        """Its distinct frames, and their rate."""
        return self.cadence.distinct(self.frames), self.clock / self.repeat

    @property
    def in_memory(self) -> bool:
        return not isinstance(self.source, str)


def describe_array(array: VideoArray) -> Video:
    from geophys_core.video.repeats import find_cadence

    shape, dtype = tuple(getattr(array, "shape", ())), str(getattr(array, "dtype", ""))
    if len(shape) != 4 or shape[-1] != 3 or 0 in shape[1:] or not dtype.endswith("uint8"):
        found = f"{dtype} {list(shape)}" if shape else type(array).__name__
        raise GeoPhysError(
            f"a video is a path, or uint8 RGB of shape [frames, height, width, 3]; got {found}"
            + "".join(f". {advice}" for advice in _remedies(shape, dtype))
        )
    # Thinned first, since frames on a GPU are copied to be looked at.
    thinned = array[:, :: max(1, shape[1] // 256), :: max(1, shape[2] // 256)]
    on_host = (frame.cpu() if hasattr(frame, "cpu") else frame for frame in thinned)
    repeat, phase = find_cadence(map(np.ascontiguousarray, on_host))
    return Video(array, f"array{id(array)}", shape[0], 0.0, repeat=repeat, phase=phase)


def _remedies(shape: tuple[int, ...], dtype: str) -> Iterator[str]:
    if not shape:
        yield "For a list of frames, pass np.stack(frames)"
    if "float" in dtype:
        yield "Scale it to 0 to 255, round it and convert it to uint8"
    if len(shape) == 4 and shape[3] != 3 and 3 in shape[:2]:
        yield f"Put its colours last, with movedim({int(shape[1] == 3)}, -1) or np.moveaxis"
