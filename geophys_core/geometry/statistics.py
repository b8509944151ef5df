"""Statistics that skip missing values (NaN) and are missing when nothing is left.

NumPy's own `nan*` functions warn in that case and take several times as long on small arrays.
"""

import math

import numpy as np

from geophys_core.arrays import Floats

EPS = 1e-9


def mean(values: Floats) -> Floats:
    """[..., n] -> [...]"""
    total = np.add.reduce(values, -1)
    # A missing value shows in its sum, which is far cheaper to search than the values are.
    if values.shape[-1] and not math.isnan(np.add.reduce(total, None) if total.ndim else total):
        return np.asarray(total / values.shape[-1])
    present = values == values
    with np.errstate(invalid="ignore"):
        total = np.where(present, values, 0).sum(-1)
        return np.asarray(total / present.sum(-1, dtype=total.dtype))


def deviation(values: Floats) -> Floats:
    """[..., n] -> [...], in the population form."""
    return np.sqrt(mean(np.square(values - mean(values)[..., None])))


def percentile(ascending: Floats, percent: float) -> float:
    """The linearly interpolated percentile of sorted values [n] of which none is missing."""
    if not len(ascending):
        return math.nan
    place = (len(ascending) - 1) * percent / 100
    below, above = ascending[math.floor(place)], ascending[math.ceil(place)]
    return float(below + (above - below) * (place % 1))
