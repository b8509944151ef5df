"""Signals [...] that need a pooled trajectory's whole Gram matrix [..., T, T], no frame missing.

A higher value is less plausible. Too few frames give NaN.
"""

from collections.abc import Callable

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import EPS, mean


def diagonal(gram: Floats, offset: int = 0) -> Floats:
    """[..., T - |offset|]: the entries (t, t + offset)."""
    return gram.diagonal(offset, -2, -1)


def _missing(gram: Floats) -> Floats:
    return np.full(gram.shape[:-2], np.nan)


def to_cosines(gram: Floats) -> Floats:
    """The Gram matrix of the same trajectory with each frame scaled to length 1."""
    lengths = np.sqrt(np.maximum(diagonal(gram), EPS))
    cosines: Floats = gram / (lengths[..., :, None] * lengths[..., None, :])
    return cosines


def distance_from_start(gram: Floats) -> Floats:
    """The mean distance from the first frame, that frame included."""
    if not gram.shape[-1]:
        return _missing(gram)
    squares = diagonal(gram) + gram[..., 0, :1] - 2 * gram[..., 0, :]
    return mean(np.sqrt(np.maximum(squares, 0)))


def failure_to_return(gram: Floats) -> Floats:
    """1 - the cosine between the mean of the first five frames and that of the last five."""
    if gram.shape[-1] < 20:
        return _missing(gram)
    corners = (gram[..., :5, :5], gram[..., -5:, -5:], gram[..., :5, -5:])
    first, last, across = (mean(mean(corner)) for corner in corners)
    return 1 - across / np.sqrt(first * last + 1e-12)


def participation_ratio(gram: Floats) -> Floats:
    """(sum e)² / sum e² over the eigenvalues e of the centred matrix: the dimensions in use."""
    if gram.shape[-1] < 4:
        return _missing(gram)
    means = mean(gram)
    centred = gram - means[..., None, :] - (means - mean(means)[..., None])[..., None]
    eigenvalues = np.maximum(np.linalg.eigvalsh(centred), 0)
    return np.asarray(eigenvalues.sum(-1) ** 2 / (np.square(eigenvalues).sum(-1) + EPS))


def autoregression_residual(gram: Floats) -> Floats:
    """The mean squared error of predicting each frame from the three before it, by three
    weights shared over the clip."""
    if gram.shape[-1] < 6:
        return _missing(gram)
    # Rows are the frames u-2, u-1, u and the predicted u+1, for u = 3 .. T-2.
    frames = np.arange(3, gram.shape[-1] - 1) + np.arange(-2, 2)[:, None]
    moments = np.ascontiguousarray(gram[..., frames[:, None], frames[None, :]]).sum(-1)
    normal, target = moments[..., :3, :3], moments[..., :3, 3:]
    ridge = 1e-6 * diagonal(normal).sum(-1) / 3
    ridged = normal + np.where(ridge == 0, 1, ridge)[..., None, None] * np.eye(3)
    weights = np.linalg.solve(ridged, target)
    explained = (weights * (2 * target - normal @ weights))[..., 0].sum(-1)
    residual = np.maximum(moments[..., 3, 3] - explained, 0) / frames.shape[1]
    return np.where(ridge == 0, np.nan, residual)


GRAM_SIGNALS: dict[str, Callable[[Floats], Floats]] = {
    "dstart": distance_from_start,
    "return": failure_to_return,
    "partratio": participation_ratio,
    "ar3": autoregression_residual,
}
