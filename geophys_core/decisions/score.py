"""The score of a video among reference videos."""

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import mean

SCORE_SIGNALS = ("curv", "angcons", "speedcv", "accel", "prederr")


def percentile_scores(signals: Floats, reference: Floats) -> Floats:
    """Scores [videos] from signals [videos, signals] and those of the reference [n, signals].

    Each signal becomes (number below + half the number equal) / n, and the score is their mean:
    0.5 is typical, and higher is less plausible.
    """
    percentiles = np.full(signals.shape, np.nan)
    for column, (values, others) in enumerate(zip(signals.T, reference.T, strict=True)):
        others = np.sort(others[~np.isnan(others)])
        if len(others):
            place = others.searchsorted(values, "left") + others.searchsorted(values, "right")
            percentiles[:, column] = np.where(np.isnan(values), np.nan, place / (2 * len(others)))
    return mean(percentiles)
