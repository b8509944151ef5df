"""Means over pairs, and how well a signal tells their videos apart, with bootstrap intervals."""

from collections.abc import Hashable, Sequence

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate, resample

MOST_CLUSTERS = 1000


class Resampler:
    """Draws whole clusters of items. Beyond MOST_CLUSTERS they are dealt into that many batches,
    which estimates the same spread in bounded memory."""

    def __init__(self, clusters: Sequence[Hashable]) -> None:
        numbers: dict[Hashable, int] = {}
        cluster_of = [numbers.setdefault(cluster, len(numbers)) for cluster in clusters]
        dealt = np.random.default_rng(0).permutation(len(numbers)) % MOST_CLUSTERS
        self.batch_of = dealt[cluster_of]
        self.weights = resample(range(min(len(numbers), MOST_CLUSTERS)))

    def means(self, values: Floats) -> Floats:
        """[items, columns] -> [columns, draws], the sample itself first. NaN is left out."""
        totals = np.zeros((2, self.weights.shape[1], values.shape[1]))
        np.add.at(totals[0], self.batch_of, np.nan_to_num(values))
        np.add.at(totals[1], self.batch_of, ~np.isnan(values))
        with np.errstate(invalid="ignore"):
            means: Floats = (self.weights @ totals[0] / (self.weights @ totals[1])).T
        return means

    def estimates(self, values: Floats) -> list[Estimate]:
        """The mean of each column of [items, columns]."""
        return list(map(Estimate.of, self.means(values)))


def gaps(deltas: Floats, resampler: Resampler) -> list[Estimate]:
    """Mean over deviation, for each column of implausible minus plausible [pairs, columns].

    Missing with fewer than two pairs, which have no deviation.
    """
    means = resampler.means(deltas)
    deviations = np.sqrt(np.maximum(resampler.means(deltas**2) - means**2, 0))
    draws = means / (deviations + 1e-12)
    draws[(~np.isnan(deltas)).sum(0) < 2] = np.nan
    return list(map(Estimate.of, draws))


def accuracies(deltas: Floats, resampler: Resampler) -> list[Estimate]:
    """In percent, how often each column of [pairs, columns] is positive.

    A tie or a missing value counts half; a column with no value at all has no accuracy.
    """
    percent = 50 + 50 * np.sign(np.nan_to_num(deltas))
    percent[:, np.isnan(deltas).all(0)] = np.nan
    return resampler.estimates(percent)
