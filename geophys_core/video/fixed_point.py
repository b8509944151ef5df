"""Pillow's antialiased bicubic filter, bit for bit, for devices on which torch has no 8-bit one.

A filter in floating point breaks rounding ties another way, and on smooth renders that alone moves
member values by several percent.
"""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

PRECISION_BITS = 22


def resample(images: Tensor, axis: int, size: int, kept: slice) -> Tensor:
    """uint8 [n, height, width, 3] with one axis resized to `size`, and the `kept` part of that."""
    sources, weights = _taps(images.shape[axis], size, images.device)
    sources, weights = sources[:, kept], weights[:, kept]
    shape = [*images.shape[:axis], sources.shape[1], *images.shape[axis + 1 :]]
    total = images.new_full(shape, 1 << (PRECISION_BITS - 1), dtype=torch.int32)
    for source, weight in zip(sources, weights, strict=True):
        total.addcmul_(images.index_select(axis, source), weight.view(-1, *[1] * (3 - axis)))
    return total.bitwise_right_shift_(PRECISION_BITS).clamp_(0, 255).to(torch.uint8)


@lru_cache(maxsize=32)
def _taps(length: int, size: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The input pixel [taps, size] that each tap of each output pixel reads, and its weight."""
    scale = length / size
    stretch = max(scale, 1.0)
    centres = (np.arange(size) + 0.5) * scale
    first = np.maximum((centres - 2 * stretch + 0.5).astype(int), 0)
    stop = np.minimum((centres + 2 * stretch + 0.5).astype(int), length)
    sources = first + np.arange((stop - first).max())[:, None]
    x = np.abs((sources - centres + 0.5) * (1 / stretch))
    # Keys's cubic with a = -1/2.
    weights = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, (((x - 5) * x + 8) * x - 4) * -0.5)
    weights *= (x < 2) & (sources < stop)
    scaled = weights / weights.sum(0) * (1 << PRECISION_BITS)
    whole = (scaled + np.copysign(0.5, scaled)).astype(np.int32)
    return torch.from_numpy(sources.clip(max=length - 1)).to(device), torch.from_numpy(whole).to(
        device
    )
