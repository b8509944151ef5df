"""Real videos at a frame rate that the data does not ship, made as the official program does."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.physics_iq.data import FILMED_FPS, SECONDS
from geophys_core.physics_iq.frames import read_frames

# x264's output depends on how many frames it works on at once.
ENCODER_THREADS = 2
ROWS_AT_ONCE = 16


def blended(path: str, fps: int) -> Iterator[Pixels]:
    """BGR frames, each a mix of the two nearest of the 30 fps video. First and last are kept."""
    available, count = SECONDS * FILMED_FPS, SECONDS * fps
    with closing(read_frames(path, available)) as decoded:
        frames = map(np.copy, decoded)
        before, after, place = next(frames), next(frames), 0
        for number in range(count):
            position = number * (available - 1) / (count - 1)
            while place < math.floor(position):
                before, after, place = after, next(frames, after), place + 1
            yield _mixed(before, after, position - place)


def _mixed(before: Pixels, after: Pixels, share: float) -> Pixels:
    """In float32, truncated. A band at a time stays in the processor's cache."""
    mixed = np.empty_like(before)
    for top in range(0, len(mixed), ROWS_AT_ONCE):
        rows = slice(top, top + ROWS_AT_ONCE)
        mixed[rows] = np.float32(1 - share) * before[rows] + np.float32(share) * after[rows]
    return mixed


def convert(path: str, fps: int, to: Path) -> None:
    """With x264's defaults, which are what OpenCV's writer uses where it has that encoder."""
    with to.open("wb") as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, {"crf": "23"})
        stream.thread_type, stream.thread_count = "FRAME", ENCODER_THREADS
        for number, pixels in enumerate(blended(path, fps)):
            height, width = (side - side % 2 for side in pixels.shape[:2])
            if number == 0:
                stream.height, stream.width = height, width
            frame = av.VideoFrame.from_ndarray(pixels[:height, :width], format="bgr24")
            planar = frame.reformat(format="yuv420p", interpolation="BICUBIC", threads=1)
            container.mux(stream.encode(planar))
        container.mux(stream.encode())
