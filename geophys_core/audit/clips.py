"""A study's copies of the clips of one scene, alike in size, rate and length.

Each of the three would tell a rater which generator made a clip.
"""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.errors import GeoPhysError
from geophys_core.files import replacing
from geophys_core.video.decode import Picture, decode
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.playable import playable, shrunk
from geophys_core.video.sources import Video

# People judge these copies, so they get more bits than a preview does.
QUALITY = 20


class Excerpt(NamedTuple):
    video: Video
    start: float
    seconds: float


def write_copies(
    excerpts: Mapping[Path, Excerpt], wanted: Container[Path], fps: float, longest_side: int
) -> None:
    """A file's name stands for its content, so one that is there already is kept."""
    missing = {path: excerpts[path] for path in excerpts if path in wanted and not path.exists()}
    if not missing:
        return
    shapes = [_shape(each.video, longest_side) for each in excerpts.values()]
    height, width = np.max(shapes, 0).tolist()
    for path, excerpt in missing.items():
        with _reading(excerpt.video):
            copy = playable(_frames(excerpt, fps, height, width), fps, QUALITY)
        with replacing(path) as partial:
            partial.write_bytes(copy)


@contextmanager
def _reading(video: Video) -> Iterator[None]:
    try:
        yield
    except UnreadableVideoError as error:
        raise GeoPhysError(f"{video.source}: {error}; replace or remove it") from None


def _shape(video: Video, longest_side: int) -> tuple[int, ...]:
    with _reading(video):
        for picture in filter(None, decode(str(video.source), [0])):
            return shrunk(picture, longest_side).shape[:2]
        raise UnreadableVideoError("no frame of it decodes")


def _frames(excerpt: Excerpt, fps: float, height: int, width: int) -> Iterator[Pixels]:
    """At each tick of `fps`, the frame that a player would be showing."""
    video = excerpt.video
    times = excerpt.start + (np.arange(max(1, round(excerpt.seconds * fps))) + 0.5) / fps
    repeats = np.bincount(np.minimum(times * video.fps, video.frames - 1).astype(int))
    pictures = decode(str(video.source), set(np.flatnonzero(repeats).tolist()))
    for count in repeats.tolist():
        picture = next(pictures, None)
        if count and picture is None:
            raise UnreadableVideoError("some of its frames do not decode")
        if picture is not None:
            yield from [_boxed(picture, height, width)] * count


def _boxed(picture: Picture, height: int, width: int) -> Pixels:
    """[height, width, 3]: as large as fits, between black bars."""
    tall, wide = picture.pixels.shape[0], picture.pixels.shape[1] * picture.pixel_aspect
    scale = min(height / tall, width / wide)
    tall, wide = max(1, round(tall * scale)), max(1, round(wide * scale))
    top, left = (height - tall) // 2, (width - wide) // 2
    box = np.zeros((height, width, 3), np.uint8)
    box[top : top + tall, left : left + wide] = cv2.resize(
        picture.pixels, (wide, tall), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    return box
