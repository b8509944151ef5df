"""Resampling scenes. Every figure of an audit comes from the same draws, so they are paired."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.audit.names import key
from geophys_core.decisions.bootstrap import FEWEST_CLUSTERS, resample
from geophys_core.published import event_of

Places = NDArray[np.intp]

# More events are dealt at random into this many blocks, which are as independent as the events.
MOST_BLOCKS = 500


class SceneSample:
    """The views of one Physics-IQ event are drawn together."""

    def __init__(self, scenes: Sequence[str]) -> None:
        events = {scene: event_of(key(scene)) for scene in scenes}
        order = list(dict.fromkeys(events.values()))
        if len(order) > MOST_BLOCKS:
            order = [order[place] for place in np.random.default_rng(0).permutation(len(order))]
        numbers = {name: number % MOST_BLOCKS for number, name in enumerate(order)}
        self.block = {scene: numbers[name] for scene, name in events.items()}
        self.weights = resample(range(min(len(order), MOST_BLOCKS)))
        """[draws, blocks]. The first draw is the sample itself."""

    def blocks(self, scenes: Sequence[str]) -> Places:
        return np.array([self.block[scene] for scene in scenes], np.intp)

    def mean(self, blocks: Places, values: Floats) -> Floats:
        """[draws], from the block and value of each item. NaN values are left out."""
        known, count = ~np.isnan(values), self.weights.shape[1]
        sizes = np.bincount(blocks[known], minlength=count)
        sums = np.bincount(blocks[known], values[known], count)
        with np.errstate(invalid="ignore"):
            means: Floats = self.weights @ sums / (self.weights @ sizes)
        if not can_resample(blocks[known]):
            means[1:] = np.nan
        return means


def can_resample(blocks: Places) -> bool:
    return len(np.unique(blocks)) >= FEWEST_CLUSTERS
