"""What a verifier's pick is worth among N of a scenario's K candidates, drawn at random."""

import math

import numpy as np

from geophys_core.arrays import Floats


def expected_best_of_n(truth: Floats, scores: Floats) -> Floats:
    """[scenarios, K]: for N = 1 to K, the mean true score of the pick over all subsets of N.

    Both arguments are [scenarios, K]. The lowest score wins, the first on a tie, and NaN comes
    last. The candidate in place i (from 0) wins C(K - 1 - i, N - 1) of the C(K, N) subsets.
    """
    count = truth.shape[1]
    chances = [
        [math.comb(count - 1 - place, n - 1) / math.comb(count, n) for n in range(1, count + 1)]
        for place in range(count)
    ]
    ranked = np.take_along_axis(truth, scores.argsort(1, kind="stable"), 1)
    return ranked @ np.array(chances, np.float64)
