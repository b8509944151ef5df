"""Real videos at the working size, converting to colour only the rows that shrinking reads.

At exactly 4:1, `cv2.resize` reads the middle two rows of every four. Each of those has a chroma row
of its own, so together they are a 4:2:2 picture of half the height.
"""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from geophys_core.arrays import Pixels
from geophys_core.physics_iq.frames import Size, planes_of, read_frames, resized
from geophys_core.video.container import open_video

# Of the result at a time, so that they stay in the processor's cache.
MOST_ROWS = 64


def read_pictures(path: str, first: Pixels, count: int) -> Iterator[Pixels]:
    """BGR [height, width, 3], as OpenCV decodes and resizes them. `first` is its own first one."""
    size, decoded = (first.shape[1], first.shape[0]), 0
    with closing(_quartered(path, size)) as quick:
        for picture in islice(quick, count):
            # The shortcut rests on how FFmpeg converts colours, so it has to prove itself.
            if decoded == 0 and not np.array_equal(picture, first):
                break
            decoded += 1
            yield picture
    if decoded < count:
        yield from (resized(frame, size) for frame in read_frames(path, count - decoded, decoded))


def _quartered(path: str, size: Size) -> Generator[Pixels]:
    """Each picture overwrites the last. It stops at a frame that is not 4:2:0 at 4:1."""
    width, height = size
    rows = max(count for count in range(1, MOST_ROWS + 1) if height % count == 0)
    band, reformatter = VideoFrame(4 * width, 2 * rows, "yuv422p"), VideoReformatter()
    picture = np.empty((height, width, 3), np.uint8)
    band_luma, *band_chromas = planes_of(band)
    with open_video(path) as (container, stream):
        stream.thread_count = 1
        for frame in container.decode(stream):
            kind = (frame.format.name, frame.width, frame.height, frame.rotation)
            if kind != ("yuv420p", 4 * width, 4 * height, 0):
                return
            band.colorspace, band.color_range = frame.colorspace, frame.color_range
            luma, *chromas = planes_of(frame)
            for top in range(0, height, rows):
                fours = luma[4 * top : 4 * (top + rows)]
                band_luma[0::2], band_luma[1::2] = fours[1::4], fours[2::4]
                for band_chroma, chroma in zip(band_chromas, chromas, strict=True):
                    band_chroma[:] = chroma[2 * top : 2 * (top + rows)]
                colour = reformatter.reformat(band, format="bgr24", threads=1).to_ndarray()
                cv2.resize(colour, (width, rows), picture[top : top + rows])
            yield picture
