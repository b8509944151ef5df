"""Changes to a clip that leave its physics alone."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.video.playable import playable

LOSSLESS = 0


class Footage(NamedTuple):
    frames: list[Pixels]
    """Each [height, width, 3]."""
    fps: float
    quality: int = LOSSLESS
    """The CRF to write it with."""

    @classmethod
    def read(cls, path: Path) -> "Footage":
        with av.open(path) as file:
            frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
            return cls(frames, float(file.streams.video[0].average_rate))

    def each(self, change: Callable[[Pixels], Pixels]) -> "Footage":
        return self._replace(frames=list(map(change, self.frames)))


def blurred(clip: Footage, share: float) -> Footage:
    """By a Gaussian whose deviation is this share of the picture's height."""
    return clip.each(lambda frame: cv2.GaussianBlur(frame, (0, 0), share * len(frame)))


def _shrunk(clip: Footage) -> Footage:
    return clip.each(
        partial(cv2.resize, dsize=None, fx=3 / 8, fy=3 / 8, interpolation=cv2.INTER_AREA)
    )


def _shaken(clip: Footage) -> Footage:
    """Each frame is shifted at random, with a deviation of 0.5% of the picture's height."""
    height, width, _ = clip.frames[0].shape
    random = np.random.default_rng(zlib.crc32(clip.frames[0].tobytes()))

    def shifted(frame: Pixels) -> Pixels:
        # Whole pixels, as interpolation would blur as well.
        shift = np.column_stack([np.eye(2), random.normal(0, 0.005 * height, 2).round()])
        return cv2.warpAffine(frame, shift, (width, height), borderMode=cv2.BORDER_REFLECT)

    return clip.each(shifted)


CHANGES: dict[str, Callable[[Footage], Footage]] = {
    "light blur": partial(blurred, share=0.005),
    "heavy blur": partial(blurred, share=0.015),
    "CRF 23": lambda clip: clip._replace(quality=23),
    "CRF 40": lambda clip: clip._replace(quality=40),
    "3/8 of the resolution": _shrunk,
    "half the frame rate": lambda clip: Footage(clip.frames[::2], clip.fps / 2),
    "half speed": lambda clip: clip._replace(fps=clip.fps / 2),
    "camera shake": _shaken,
}


def degraded(clips: list[Path], change: str, folder: Path) -> dict[Path, Path]:
    """Each clip's copy, written below `folder`. `change` joins keys of `CHANGES` by " + "."""
    copies = {}
    for clip in clips:
        copy = copies[clip] = folder / change.replace("/", "-") / clip.parent.name / clip.name
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            footage = Footage.read(clip)
            for step in change.split(" + "):
                footage = CHANGES[step](footage)
            copy.write_bytes(playable(*footage))
    return copies
