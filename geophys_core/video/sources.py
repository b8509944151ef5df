"""What a video can be given as, and what is known of it before it is encoded."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from geophys_core.arrays import Pixels
from geophys_core.errors import GeoPhysError
from geophys_core.video.sampling import Sampling, Selection

if TYPE_CHECKING:
    from torch import Tensor

VideoArray: TypeAlias = "Pixels | Tensor"
"""uint8 RGB [frames, height, width, 3]"""
Source: TypeAlias = "str | Path | VideoArray"
Status = Literal["ok", "still", "off_step", "too_short", "unreadable"]


class Video(NamedTuple):
    source: "str | VideoArray"
    """An absolute path, or the frames themselves."""
    digest: str
    """The hash of a file's content. For frames in memory, a name that holds within one call."""
    frames: int
    fps: float
    problem: str = ""
    """Why it is unreadable, if it is."""
    rate: float = 0.0
    """The rate to sample it at, where its own would not match the videos it is compared with."""

    def sampling(self, usual: Sampling) -> Sampling:
        return usual._replace(fps=self.rate) if self.rate else usual

    def selection(self, usual: Sampling) -> Selection:
        return self.sampling(usual).select(self.frames, self.fps)

    @property
    def in_memory(self) -> bool:
        return not isinstance(self.source, str)


def describe_array(array: VideoArray, fps: float | None) -> Video:
    shape, dtype = tuple(getattr(array, "shape", ())), str(getattr(array, "dtype", ""))
    if len(shape) != 4 or shape[-1] != 3 or 0 in shape[1:] or not dtype.endswith("uint8"):
        found = f"{dtype} {list(shape)}" if shape else type(array).__name__
        raise GeoPhysError(
            f"a video is a path, or uint8 RGB of shape [frames, height, width, 3]; got {found}."
            " For a list of frames, pass np.stack(frames)"
        )
    return Video(array, f"array{id(array)}", shape[0], fps or 0.0)
