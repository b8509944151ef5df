"""Small H.264 copies of videos, which every browser plays and which carry no metadata."""

import io
from collections.abc import Iterable
from fractions import Fraction

import av
import cv2
import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.video.decode import Picture


def shrunk(picture: Picture, longest_side: int) -> Pixels:
    """[height, width, 3] with square pixels and even sides, none above `longest_side`."""
    height, width = picture.pixels.shape[0], picture.pixels.shape[1] * picture.pixel_aspect
    scale = min(1.0, longest_side / max(height, width))
    size = [2 * max(1, round(side * scale / 2)) for side in (width, height)]
    return np.asarray(cv2.resize(picture.pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def playable(frames: Iterable[Pixels], fps: float, quality: int = 26) -> bytes:
    """An MP4 of RGB frames [height, width, 3] with even sides. `quality` is x264's CRF."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        options = {"crf": str(quality), "preset": "veryfast"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        stream.pix_fmt = "yuv420p"
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.height, stream.width = pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return file.getvalue()
