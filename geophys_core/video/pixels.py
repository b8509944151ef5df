"""The trajectory of a video's raw pixels, as the encoders are shown them. Needs no torch."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from geophys_core.arrays import Floats, Pixels
from geophys_core.video.crop import SIDE, kept, resized_sides
from geophys_core.video.decode import Picture, decode


def prepared(picture: Picture, prep: str) -> Pixels:
    """uint8 [224, 224, 3], by the filter that `preprocess` imitates."""
    rows, columns = picture.pixels.shape[:2]
    height, width = resized_sides(prep, rows, columns * picture.pixel_aspect)
    resized = Image.fromarray(picture.pixels).resize((width, height), Image.Resampling.BICUBIC)
    return np.array(np.asarray(resized)[kept(height), kept(width)])


def pixel_gram(path: str, indices: Sequence[int], prep: str) -> Floats:
    """[T, T]: inner products of those frames' 8-bit values. They are whole numbers, and exact."""
    frames = np.array([prepared(each, prep) for each in decode(path, set(indices)) if each])
    gram = np.zeros((len(frames), len(frames)))
    # A band of rows at a time, as a whole clip in float64 would take up to 360 MB.
    for top in range(0, SIDE if len(frames) else 0, 16):
        band = frames[:, top : top + 16].reshape(len(frames), -1).astype(np.float64)
        gram += band @ band.T
    return gram
