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


def percentile(ascending: Floats, percent: float) -> Floats:
    """[..., n] -> [...], interpolated linearly, of sorted values with the missing ones last."""
    if not math.isnan(np.add.reduce(ascending[..., -1], None)):
        exact = (ascending.shape[-1] - 1) * percent / 100
        below, above = ascending[..., math.floor(exact)], ascending[..., math.ceil(exact)]
        return np.asarray(below + (above - below) * (exact % 1))
    place = np.maximum(np.count_nonzero(ascending == ascending, -1) - 1, 0) * percent / 100
    around = np.stack([np.floor(place), np.ceil(place)], -1).astype(np.intp)
    below, above = np.moveaxis(np.take_along_axis(ascending, around, -1), -1, 0)
    return np.asarray(below + (above - below) * (place % 1))
