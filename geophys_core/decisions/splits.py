"""Random halves of labelled pairs, with nothing on both sides that could give an answer away."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

SPLITS = 5
# A larger unit would leave the other half too small to fit on or to test.
LARGEST_SHARE = 0.75


def tied_units(keys: Sequence[Iterable[Hashable]]) -> NDArray[np.intp]:
    """[pairs]: the number of each pair's unit. Pairs that share a key, even by way of others, are
    one unit."""
    parent = list(range(len(keys)))

    def root(pair: int) -> int:
        while parent[pair] != pair:
            parent[pair] = parent[parent[pair]]
            pair = parent[pair]
        return pair

    first_with: dict[Hashable, int] = {}
    for pair, own in enumerate(keys):
        for key in own:
            earlier, later = sorted((root(first_with.setdefault(key, pair)), root(pair)))
            parent[later] = earlier
    return np.unique([root(pair) for pair in range(len(keys))], return_inverse=True)[1]


def can_be_halved(units: NDArray[np.intp]) -> bool:
    return bool(np.bincount(units).max() <= LARGEST_SHARE * len(units))


def training_halves(units: NDArray[np.intp], usable: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """[SPLITS, pairs]: whether a pair is fitted on, or else tested.

    Units come in a seeded random order, and each joins the side with fewer `usable` pairs.
    """
    sizes, random = np.bincount(units, usable), np.random.default_rng(0)
    fitted_on = np.zeros((SPLITS, len(sizes)), bool)
    for sides in fitted_on:
        lead = 0.0
        for unit in random.permutation(len(sizes)):
            sides[unit] = lead <= 0
            lead += sizes[unit] if sides[unit] else -sizes[unit]
    return fitted_on[:, units]
