"""Seeded percentile bootstrap intervals. Items that are not independent are drawn together."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats

RESAMPLES = 10_000
# With fewer, an interval would be far too narrow.
FEWEST_CLUSTERS = 5


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, its 95% interval; NaN where there is too little to resample."""

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        """From a statistic of the sample itself, followed by that of each resample."""
        resampled = draws[1:][np.isfinite(draws[1:])]
        low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (math.nan,) * 2
        return cls(float(draws[0]), float(low), float(high))


def resample(clusters: Sequence[Hashable], seed: int = 0) -> Floats:
    """[1 + RESAMPLES, items]: how often each item is drawn. The first row is the sample itself.

    With too few clusters to resample, the other rows are NaN.
    """
    numbers: dict[Hashable, int] = {}
    cluster_of = [numbers.setdefault(cluster, len(numbers)) for cluster in clusters]
    count = len(numbers)
    drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
    weights = np.vstack([np.ones(count), drawn if count >= FEWEST_CLUSTERS else drawn * np.nan])
    return weights[:, cluster_of]


def resampled_mean(weights: Floats, values: Floats) -> Floats:
    """[draws], from weights [draws, items] and values [items]. NaN values are left out."""
    with np.errstate(invalid="ignore"):
        return weights @ np.nan_to_num(values) / (weights @ ~np.isnan(values))


class Accuracies(NamedTuple):
    """In percent."""

    macro: Estimate
    micro: Estimate
    groups: dict[str, Estimate]


class PairSample:
    """Resamples the scenes within each group, as macro accuracy takes the groups as given."""

    def __init__(self, groups: Sequence[str], scenes: Sequence[Hashable]) -> None:
        self.places = {name: np.flatnonzero(np.equal(groups, name)) for name in sorted(set(groups))}
        self.weights = {
            name: resample([scenes[place] for place in places.tolist()], seed=int(places[0]))
            for name, places in self.places.items()
        }

    def accuracies(self, credit: Floats) -> Accuracies:
        """From each pair's credit [pairs], between 0 and 1."""
        right = np.stack([self.weights[name] @ credit[at] for name, at in self.places.items()])
        drawn = np.stack([weights.sum(1) for weights in self.weights.values()])
        shares = 100 * right / drawn
        return Accuracies(
            Estimate.of(shares.mean(0)),
            Estimate.of(100 * right.sum(0) / drawn.sum(0)),
            dict(zip(self.places, map(Estimate.of, shares), strict=True)),
        )
