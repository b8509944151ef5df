"""Frames and motion masks, pixel for pixel as the official program has them."""

import os
import tempfile
from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from typing import Any

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange

from geophys_core.arrays import Mask, Pixels
from geophys_core.errors import GeoPhysError
from geophys_core.video.container import open_video
from geophys_core.video.faults import UnreadableVideoError

Size = tuple[int, int]
"""Width and height."""

BACKGROUND_WEIGHT = 0.3
SMALLEST_CHANGE = 11
SQUARE = np.ones((5, 5), np.uint8)
GREY_OF_LUMA = ((np.arange(256) - 16) * 255 // 219).clip(0, 255).astype(np.uint8)
# Clipping moves that grey by less than 25, so only a mean luma in this range can go either way.
DOUBTFUL_LUMA = (105, 150)
NEUTRAL_CHROMA = 128
HALF = 127


def read_frames(path: str, count: int, first: int = 0) -> Generator[Pixels]:
    """BGR [height, width, 3], from a file that `probe` has accepted. Each overwrites the last.

    OpenCV decodes, since it defines the metric: PyAV gives other pixels for 10-bit video and for
    odd sizes.
    """
    with open(path, "rb") as file:
        capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # type: ignore[call-overload]
        frame = None
        try:
            for number in range(first + count):
                if not capture.grab():
                    raise UnreadableVideoError(
                        f"only {number} of its frames decode"
                        if number
                        else "OpenCV, which defines the metric, cannot decode it; save it as H.264"
                    )
                if number >= first:
                    yield (frame := capture.retrieve(frame)[1])
        finally:
            capture.release()


def first_frame(path: str) -> Pixels:
    (frame,) = read_frames(path, 1)
    return frame


def resized(picture: Pixels, size: Size) -> Pixels:
    return np.asarray(cv2.resize(picture, size), np.uint8)


def motion_masks(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    """[height, width]: 255 where a frame departs from the running mean of the frames, else 0."""
    background = None
    for frame in frames:
        grey = cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (5, 5), 0)
        if background is None:
            background = grey.astype(np.float64)
        else:
            cv2.accumulateWeighted(grey, background, BACKGROUND_WEIGHT)
        change = cv2.absdiff(grey, cv2.convertScaleAbs(background))
        mask = cv2.threshold(change, SMALLEST_CHANGE - 1, 255, cv2.THRESH_BINARY)[1]
        opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, SQUARE)
        yield np.asarray(cv2.morphologyEx(opened, cv2.MORPH_CLOSE, SQUARE), np.uint8)


def through_codec(masks: Iterable[Pixels], fps: int, size: Size) -> Iterator[Mask]:
    """At the working size, after the official lossy file, whose noise decides many edge pixels."""
    with tempfile.TemporaryDirectory(prefix="geophys-") as folder:
        path, writer, count = os.path.join(folder, "masks.mp4"), cv2.VideoWriter(), 0
        try:
            for count, mask in enumerate(masks, start=1):
                height, width = mask.shape
                if count == 1 and not writer.open(
                    path,
                    cv2.CAP_FFMPEG,
                    cv2.VideoWriter.fourcc(*"mp4v"),
                    fps,
                    (width, height),
                    False,
                ):
                    raise UnreadableVideoError(f"OpenCV cannot write masks of {width}x{height}")
                writer.write(mask)
        finally:
            writer.release()
        try:
            yield from read_masks(path, count, size)
        except UnreadableVideoError:
            raise GeoPhysError(
                f"a mask written to {tempfile.gettempdir()} does not read back; make room there,"
                " or set TMPDIR"
            ) from None


def read_masks(path: str, count: int, size: Size) -> Iterator[Mask]:
    """[height, width] at the working size, from the blue channel."""
    decoded = 0
    with open_video(path) as (container, stream):
        stream.thread_count = 1
        for frame in islice(container.decode(stream), count):
            decoded += 1
            if (luma := _luma_if_grey(frame)) is not None:
                yield _mask_of_luma(luma, size)
            else:
                picture = frame.to_ndarray(format="bgr24", interpolation="BICUBIC", threads=1)
                yield resized(np.ascontiguousarray(picture[..., 0], np.uint8), size) > HALF
    if decoded < count:
        raise UnreadableVideoError(f"only {decoded} of its frames decode")


def planes_of(frame: VideoFrame) -> list[Pixels]:
    """Views [height, width] of an 8-bit planar frame."""
    buffers: tuple[Any, ...] = frame.planes
    return [
        np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
        for plane in buffers
    ]


def _luma_if_grey(frame: VideoFrame) -> Pixels | None:
    """[height, width], where the blue channel follows from it by GREY_OF_LUMA."""
    if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG or frame.height % 2:
        return None
    luma, chroma, _ = planes_of(frame)
    return luma if chroma.min() == chroma.max() == NEUTRAL_CHROMA else None


def _mask_of_luma(luma: Pixels, size: Size) -> Mask:
    if luma.shape != (4 * size[1], 4 * size[0]):
        return resized(np.asarray(cv2.LUT(luma, GREY_OF_LUMA), np.uint8), size) > HALF
    # At 4:1 a pixel is the rounded mean of four. Their luma decides all but a few at the edges.
    means = resized(luma, size)
    mask = means > DOUBTFUL_LUMA[1]
    rows, columns = np.divmod(np.flatnonzero((means >= DOUBTFUL_LUMA[0]) & ~mask), size[0])
    middles = luma.reshape(size[1], 4, size[0], 4)[rows, 1:3, columns, 1:3]
    mask[rows, columns] = (GREY_OF_LUMA[middles].sum((1, 2)) + 2) // 4 > HALF
    return mask
