"""When and where two clips that begin alike stop showing the same thing."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from geophys_core.arrays import Floats, Pixels

BLOCKS = 48
# In 8-bit levels of a block's mean colour. A lossy copy of a clip stays below it.
LEAST_DIFFERENCE = 30


class Parting(NamedTuple):
    place: int
    """Among the frames compared."""
    x: float
    y: float


def parting(first: Iterable[Pixels], second: Iterable[Pixels]) -> Parting | None:
    """Of frames [height, width, 3]: the first that differ, and where they differ most. None if
    they are alike until the shorter clip ends."""
    for place, (a, b) in enumerate(zip(first, second, strict=False)):
        difference = np.abs(_blocks(a) - _blocks(b)).max(-1)
        if difference.max() > LEAST_DIFFERENCE:
            row, column = divmod(int(cv2.blur(difference**2, (3, 3)).argmax()), BLOCKS)
            return Parting(place, (column + 0.5) / BLOCKS, (row + 0.5) / BLOCKS)
    return None


def _blocks(frame: Pixels) -> Floats:
    return np.asarray(cv2.resize(frame, (BLOCKS, BLOCKS), interpolation=cv2.INTER_AREA), np.float64)
