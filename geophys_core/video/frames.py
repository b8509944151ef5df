"""From a file or an array to the encoders' input, in one pass for all selections and preps."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor

from geophys_core.video.crop import SIDE
from geophys_core.video.decode import decode
from geophys_core.video.preprocess import Frames, preprocess, without_repeats
from geophys_core.video.sampling import Selection
from geophys_core.video.sources import VideoArray

View = tuple[Selection, str]
"""The frames to keep, and their prep."""

FRAMES_PER_RESIZE = 30


def read_file(path: str, views: Collection[View], threads: int) -> tuple[dict[View, Frames], int]:
    """The views of a file, and the number of frames that it decoded to."""
    # NumPy holds the frames: torch would start a team of threads for each copy.
    images = {view: np.zeros((view[0].kept, SIDE, SIDE, 3), np.uint8) for view in views}
    places = {view: {number: at for at, number in enumerate(view[0].indices)} for view in views}
    wanted = set[int]().union(*places.values())
    count = 0
    for count, picture in enumerate(decode(path, wanted, threads), start=1):
        if picture is None:
            continue
        pixels = torch.from_numpy(np.ascontiguousarray(picture.pixels))[None]
        for view, kept in images.items():
            if (at := places[view].get(count - 1)) is not None:
                kept[at] = preprocess(pixels, view[1], picture.pixel_aspect).numpy()[0]
    return {view: without_repeats(torch.from_numpy(kept)) for view, kept in images.items()}, count


def read_array(array: VideoArray, views: Collection[View]) -> dict[View, Frames]:
    """The views of uint8 [frames, height, width, 3], resized on the device that holds it."""
    frames = {}
    for selection, prep in views:
        starts = range(0, selection.kept, FRAMES_PER_RESIZE)
        chunks = (_take(array, selection.indices[at : at + FRAMES_PER_RESIZE]) for at in starts)
        images = torch.cat([preprocess(chunk, prep) for chunk in chunks])
        frames[selection, prep] = without_repeats(images.contiguous())
    return frames


def _take(array: VideoArray, numbers: Sequence[int]) -> Tensor:
    if isinstance(numbers, range):  # A slice copies nothing.
        taken = array[numbers.start : numbers.stop : numbers.step]
    else:
        taken = array[list(numbers)]
    if isinstance(taken, Tensor):
        return taken
    return torch.from_numpy(np.require(taken, requirements=["C", "W"]))
