"""The pick among candidates: normalise each member over them, add up, take the smallest.

Each rule maps values [members, candidates], NaN where missing, to the same shape.
"""

from collections.abc import Callable

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import EPS, deviation, mean

LARGEST_Z = 30
MAD_TO_DEVIATION = 1.4826


def rank_in_order(values: Floats) -> Floats:
    """Rank over K - 1, missing last, with tied values ranked in the order they come."""
    ranks = values.argsort(-1, kind="stable").argsort(-1)
    return ranks / max(values.shape[-1] - 1, 1)


def mean_rank(values: Floats) -> Floats:
    """Rank over K - 1, missing last, with tied values sharing their mean rank."""
    values = np.where(np.isnan(values), np.inf, values)
    backwards = rank_in_order(values[:, ::-1])[:, ::-1]
    return (rank_in_order(values) + backwards) / 2


def z_by_deviation(values: Floats) -> Floats:
    """(x - mean) / deviation"""
    return _bounded((values - mean(values)[:, None]) / (deviation(values)[:, None] + EPS))


def z_by_median(values: Floats) -> Floats:
    """(x - median) / (1.4826 median absolute deviation)"""
    centred = values - _median(values)
    return _bounded(centred / (MAD_TO_DEVIATION * _median(np.abs(centred)) + EPS))


def _median(values: Floats) -> Floats:
    """[members, candidates] -> [members, 1], skipping missing values."""
    present = (~np.isnan(values)).sum(-1, keepdims=True)
    middle = np.hstack([(present - 1) // 2, present // 2])
    median: Floats = np.take_along_axis(np.sort(values), middle, -1).mean(-1, keepdims=True)
    return median


def _bounded(z: Floats) -> Floats:
    return np.nan_to_num(np.clip(z, -LARGEST_Z, LARGEST_Z))


FUSIONS: dict[str, Callable[[Floats], Floats]] = {
    "rank": mean_rank,
    "sumz_scale": z_by_deviation,
    "sumz_mad": z_by_median,
}


def fuse(values: Floats, fusion: str, *, published: bool) -> Floats:
    """Fused scores [candidates] from values [members, candidates]. The lowest is the pick."""
    rule = rank_in_order if published and fusion == "rank" else FUSIONS[fusion]
    # Rounded, so that equal sums of ranks tie exactly and the first of them wins.
    fused: Floats = rule(values).sum(0).round(10)
    return fused
