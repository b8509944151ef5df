"""Statistics that skip missing values (NaN) and are missing when nothing is left.

NumPy's own `nan*` functions warn in that case and take several times as long on small arrays.
"""

import math

import numpy as np

from geophys_core.arrays import Floats

EPS = 1e-9


def mean(values: Floats) -> Floats:
    """[..., n] -> [...]"""
    missing = np.isnan(values)
    with np.errstate(invalid="ignore"):
        if not missing.any():
            return np.asarray(values.sum(-1) / values.shape[-1])
        return np.asarray(np.where(missing, 0.0, values).sum(-1) / (~missing).sum(-1))


def deviation(values: Floats) -> Floats:
    """[..., n] -> [...], in the population form."""
    return np.sqrt(mean((values - mean(values)[..., None]) ** 2))


def percentile(ascending: Floats, percent: float) -> float:
    """The linearly interpolated percentile of sorted values [n] of which none is missing."""
    if not len(ascending):
        return math.nan
    place = (len(ascending) - 1) * percent / 100
    below, above = ascending[math.floor(place)], ascending[math.ceil(place)]
    return float(below + (above - below) * (place % 1))
