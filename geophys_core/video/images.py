"""A folder of numbered images, which is one video."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from statistics import median_low

import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.files import is_litter, natural_order
from geophys_core.video.faults import UnreadableVideoError, check_frame_size

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF")
NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)\.(png|jpe?g|webp|bmp|tiff?)", re.IGNORECASE)
FEWEST_IMAGES = 2


def numbered_runs(names: Iterable[str]) -> list[list[str]]:
    """The images whose names differ only in their last number, each run in that number's order."""
    runs: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        if not is_litter(name) and (parts := NUMBERED.fullmatch(name)):
            runs.setdefault((parts[1], parts[3], parts[4].lower()), []).append(name)
    return [sorted(run, key=natural_order) for run in runs.values() if len(run) >= FEWEST_IMAGES]


def image_files(folder: str) -> list[str]:
    """All that may be its frames."""
    runs = sorted(numbered_runs(os.listdir(folder)))
    return [os.path.join(folder, name) for run in runs for name in run]


def frame_files(folder: str) -> list[str]:
    runs = sorted(numbered_runs(os.listdir(folder)))
    if not runs:
        raise UnreadableVideoError("it is a folder with no numbered images")
    if len(runs) > 1:
        raise UnreadableVideoError(
            f"it holds more than one run of images, from {runs[0][0]} and {runs[1][0]}; give each"
            " its own folder"
        )
    (names,) = runs
    numbers = [int(parts[2]) for parts in map(NUMBERED.fullmatch, names) if parts]
    gaps = [after - before for before, after in pairwise(numbers)]
    usual = median_low(gaps)
    for gap, (before, after) in zip(gaps, pairwise(names), strict=True):
        if gap != usual or not gap:
            raise UnreadableVideoError(f"its images are not evenly numbered: {before}, {after}")
    return [os.path.join(folder, name) for name in names]


def image_frames(folder: str, wanted: Container[int]) -> Iterator[Pixels | None]:
    """For each image, RGB [height, width, 3] if its place is wanted, else None."""
    shape = None
    for number, file in enumerate(frame_files(folder)):
        pixels = _read(file) if number in wanted else None
        if pixels is not None and pixels.shape != (shape := shape or pixels.shape):
            raise UnreadableVideoError(f"{os.path.basename(file)} has another size than the first")
        yield pixels


def _read(file: str) -> Pixels:
    from PIL import Image, ImageOps

    try:
        with Image.open(file, formats=FORMATS) as stored:
            check_frame_size(*stored.size)
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I;16"):  # Pillow would clip these at 255.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return np.array(image.convert("RGB"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        if getattr(error, "errno", None):
            raise  # The system's fault, which may pass, and not the image's.
        raise UnreadableVideoError(f"{os.path.basename(file)} is cut short or damaged") from error
