"""Signals that need a pooled trajectory's whole Gram matrix [T, T], with no frame missing.

A higher value is less plausible. Too few frames give NaN.
"""

import math
from collections.abc import Callable

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import EPS


def to_cosines(gram: Floats) -> Floats:
    """The Gram matrix of the same trajectory with each frame scaled to length 1."""
    lengths = np.sqrt(np.maximum(gram.diagonal(), EPS))
    cosines: Floats = gram / (lengths[:, None] * lengths)
    return cosines


def distance_from_start(gram: Floats) -> float:
    """The mean distance from the first frame, that frame included."""
    if not len(gram):
        return math.nan
    squares = gram.diagonal() + gram[0, 0] - 2 * gram[0]
    return float(np.sqrt(np.maximum(squares, 0)).mean())


def failure_to_return(gram: Floats) -> float:
    """1 - the cosine between the mean of the first five frames and that of the last five."""
    if len(gram) < 20:
        return math.nan
    lengths = math.sqrt(gram[:5, :5].mean() * gram[-5:, -5:].mean() + 1e-12)
    return float(1 - gram[:5, -5:].mean() / lengths)


def participation_ratio(gram: Floats) -> float:
    """(sum e)² / sum e² over the eigenvalues e of the centred matrix: the dimensions in use."""
    if len(gram) < 4:
        return math.nan
    centred = gram - gram.mean(0) - gram.mean(1, keepdims=True) + gram.mean()
    eigenvalues = np.maximum(np.linalg.eigvalsh(centred), 0)
    return float(eigenvalues.sum() ** 2 / ((eigenvalues**2).sum() + EPS))


def autoregression_residual(gram: Floats) -> float:
    """The mean squared error of predicting each frame from the three before it, by three
    weights shared over the clip."""
    if len(gram) < 6:
        return math.nan
    # Rows are the frames u-2, u-1, u and the predicted u+1, for u = 3 .. T-2.
    frames = np.arange(3, len(gram) - 1) + np.arange(-2, 2)[:, None]
    moments = gram[frames[:, None], frames[None, :]].sum(-1)
    normal, target = moments[:3, :3], moments[:3, 3]
    ridge = 1e-6 * np.trace(normal) / 3
    if ridge == 0:
        return math.nan
    weights = np.linalg.solve(normal + ridge * np.eye(3), target)
    residual = moments[3, 3] - 2 * weights @ target + weights @ normal @ weights
    return max(float(residual) / frames.shape[1], 0.0)


GRAM_SIGNALS: dict[str, Callable[[Floats], float]] = {
    "dstart": distance_from_start,
    "return": failure_to_return,
    "partratio": participation_ratio,
    "ar3": autoregression_residual,
}
