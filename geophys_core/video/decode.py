"""Decoding a video to 8-bit RGB, as a player shows it."""

import os
from collections.abc import Container, Generator
from typing import NamedTuple

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from geophys_core.arrays import Pixels
from geophys_core.video.container import open_video
from geophys_core.video.faults import UnreadableVideoError, check_frame_size
from geophys_core.video.images import image_frames
from geophys_core.video.signatures import is_animated_webp
from geophys_core.video.webp import webp_frames


class Picture(NamedTuple):
    pixels: Pixels
    """[height, width, 3]"""
    pixel_aspect: float
    """A pixel's displayed width over its height."""


class _Orientation(NamedTuple):
    transposed: bool = False
    mirrored: bool = False
    upside_down: bool = False


def decode(
    path: str, wanted: Container[int], threads: int = 1
) -> Generator[Picture | None, None, None]:
    """One item for every frame that decodes: its picture if its number is wanted, else None."""
    if os.path.isdir(path):
        for pixels in image_frames(path, wanted):
            yield None if pixels is None else Picture(pixels, 1.0)
        return
    if is_animated_webp(path):
        for number, (image, _) in enumerate(webp_frames(path)):
            yield Picture(np.array(image.convert("RGB")), 1.0) if number in wanted else None
        return
    with open_video(path) as (container, stream):
        stream.thread_type = "AUTO"
        stream.thread_count = threads
        aspect = float(stream.sample_aspect_ratio or 1)
        reformatter = VideoReformatter()
        orientation = _Orientation()
        for number, frame in enumerate(container.decode(stream)):
            if frame.is_corrupt:
                raise UnreadableVideoError(f"frame {number} is damaged")
            if number == 0:
                orientation = _orientation(frame)
            if number not in wanted:
                yield None
                continue
            check_frame_size(frame.width * aspect, frame.height)
            rgb = reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
            yield _upright(np.asarray(rgb, np.uint8), aspect, orientation)


def _orientation(frame: VideoFrame) -> _Orientation:
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return _Orientation()
    # FFmpeg's display matrix shows the stored (x, y) at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(side_data, np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return _Orientation(True, c < 0, b < 0)
    return _Orientation(False, a < 0, d < 0)


def _upright(pixels: Pixels, aspect: float, orientation: _Orientation) -> Picture:
    image: cv2.typing.MatLike = pixels
    if orientation.transposed:
        image, aspect = cv2.transpose(image), 1 / aspect
    if orientation.mirrored:
        image = cv2.flip(image, 1)
    if orientation.upside_down:
        image = cv2.flip(image, 0)
    return Picture(np.asarray(image, np.uint8), aspect)
