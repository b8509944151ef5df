"""Resizing frames to the encoders' 224x224, as Pillow's antialiased bicubic filter does."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from geophys_core.video.crop import kept, resized_sides
from geophys_core.video.fixed_point import resample


class Frames(NamedTuple):
    """A clip ready for the encoders, with repeated frames held once."""

    distinct: Tensor
    """uint8 [U, 224, 224, 3]"""
    order: list[int]
    """[T]: the row of `distinct` shown at each time."""


def preprocess(images: Tensor, prep: str, pixel_aspect: float = 1.0) -> Tensor:
    """uint8 [n, height, width, 3] -> uint8 [n, 224, 224, 3], on the same device."""
    height, width = resized_sides(prep, images.shape[1], images.shape[2] * pixel_aspect)
    rows, columns = kept(height), kept(width)
    if not has_8_bit_filter(images.device):
        return resample(resample(images, 2, width, columns), 1, height, rows)
    resized = interpolate(
        images.permute(0, 3, 1, 2), (height, width), mode="bicubic", antialias=True
    )
    return resized.permute(0, 2, 3, 1)[:, rows, columns]


def has_8_bit_filter(device: torch.device) -> bool:
    return device.type == "cpu"


def without_repeats(images: Tensor) -> Frames:
    """From uint8 [T, 224, 224, 3]."""
    words = images.flatten(1).view(torch.int64)
    rows: list[int] = []
    order: list[int] = []
    rows_by_checksum: dict[int, list[int]] = {}
    for time, checksum in enumerate(words.sum(1).tolist()):
        alike = rows_by_checksum.setdefault(checksum, [])
        row = next((row for row in alike if torch.equal(words[rows[row]], words[time])), len(rows))
        if row == len(rows):
            rows.append(time)
            alike.append(row)
        order.append(row)
    return Frames(images if len(rows) == len(order) else images[rows], order)
