"""The four metrics between two videos of one scene. Pure NumPy."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats, Mask

DECIMALS = 4


class Motion(NamedTuple):
    bits: NDArray[np.uint8]
    """[frames, pixels / 8]: each frame's mask, packed."""
    counts: NDArray[np.uint16]
    """[pixels]: in how many frames each is set."""

    @classmethod
    def of(cls, masks: Iterable[Mask]) -> "Motion":
        """From at least one mask."""
        rest = map(np.ravel, masks)
        first = next(rest)
        bits, counts = [np.packbits(first)], first.astype(np.uint16)
        for mask in rest:
            bits.append(np.packbits(mask))
            counts += mask
        return cls(np.stack(bits), counts)


class Comparison(NamedTuple):
    spatial_iou: float
    weighted_spatial_iou: float
    spatiotemporal_iou: list[float]
    mse: list[float]
    """Both for each frame, unrounded."""

    @property
    def metrics(self) -> list[float]:
        """Frames are rounded before they are averaged, so an MSE below 0.00005 counts as none."""
        by_frame = (self.spatiotemporal_iou, self.mse)
        means = [np.mean([round(value, DECIMALS) for value in values]) for values in by_frame]
        return [self.spatial_iou, self.weighted_spatial_iou, *map(float, means)]


def compare(a: Motion, b: Motion, mse: list[float]) -> Comparison:
    """An IoU is 1 where neither video moves."""
    fewer, more = np.minimum(a.counts, b.counts), np.maximum(a.counts, b.counts)
    both, either = (
        np.bitwise_count(bits).sum(1, dtype=np.uint32)
        for bits in (a.bits & b.bits, a.bits | b.bits)
    )
    return Comparison(
        _share(np.count_nonzero(fewer), np.count_nonzero(more)),
        _share(fewer.sum(), more.sum()),
        list(map(_share, both, either)),
        mse,
    )


def _share(part: int | np.integer[Any], whole: int | np.integer[Any]) -> float:
    return int(part) / int(whole) if whole else 1.0


class SceneResult(NamedTuple):
    take_1: Comparison
    take_2: Comparison
    """It enters no score."""
    between_takes: Comparison
    no_motion: bool
    """In take 1, with which models are compared."""

    @property
    def identical_takes(self) -> bool:
        return not any(self.between_takes.mse)

    @property
    def quantities(self) -> Floats:
        """[8], in the order of `scores.QUANTITIES`."""
        return np.array([*self.take_1.metrics, *self.between_takes.metrics])

    @classmethod
    def from_json(cls, saved: list[Any]) -> "SceneResult":
        take_1, take_2, between_takes = (Comparison(*each) for each in saved[:3])
        return cls(take_1, take_2, between_takes, saved[3])
