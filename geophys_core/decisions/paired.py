"""Comparing generators on the prompts that they share."""

import math
from collections.abc import Iterable, Mapping
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

FEWEST_SHARED = 3
MOST_FOLDERS_ALL_PAIRED = 6


class Difference(NamedTuple):
    first: str
    second: str
    prompts: int
    mean: float
    """Of first minus second."""
    low: float
    high: float
    """With `low`, Student's 95% interval."""


def paired_differences(scores: Mapping[str, Mapping[str, float]]) -> list[Difference]:
    """From each folder's scores by prompt. Of many folders, only neighbours in rank are paired."""
    pairs: Iterable[tuple[str, str]] = combinations(scores, 2)
    if len(scores) > MOST_FOLDERS_ALL_PAIRED:
        means = {folder: np.mean(list(each.values())) for folder, each in scores.items() if each}
        pairs = pairwise(sorted(means, key=means.__getitem__))
    differences = []
    for first, second in pairs:
        a, b = scores[first], scores[second]
        gaps = np.array([a[prompt] - b[prompt] for prompt in a if prompt in b])
        if (count := len(gaps)) >= FEWEST_SHARED:
            from scipy.special import stdtrit

            mean = float(gaps.mean())
            reach = float(stdtrit(count - 1, 0.975) * gaps.std(ddof=1)) / math.sqrt(count)
            differences.append(Difference(first, second, count, mean, mean - reach, mean + reach))
    return differences
