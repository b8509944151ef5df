"""A trajectory drawn in two dimensions, from its Gram matrix alone."""

import numpy as np

from geophys_core.arrays import Floats


def principal_plane(gram: Floats) -> tuple[Floats, float]:
    """From [T, T]: each frame's first two principal components [T, 2], and the share of the
    variance that they hold. The first frame is put left of and below the centre."""
    centred = gram - gram.mean(0) - gram.mean(1, keepdims=True) + gram.mean()
    variances, directions = np.linalg.eigh(centred)
    variances = np.maximum(variances[::-1], 0)
    points = directions[:, ::-1][:, :2] * np.sqrt(variances[:2])
    total = variances.sum()
    return points * np.where(points[0] > 0, -1, 1), variances[:2].sum() / total if total else 1.0
