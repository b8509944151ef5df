"""Comparing generators on the prompts that they share."""

import math
import os
from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate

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


def mean_with_interval(values: Floats) -> Estimate:
    """Student's 95% interval, of the values [n] that are not NaN."""
    present = values[~np.isnan(values)]
    count = len(present)
    mean, reach = float(present.mean()) if count else math.nan, math.nan
    if count > 1:
        from scipy.special import stdtrit

        reach = float(stdtrit(count - 1, 0.975) * present.std(ddof=1)) / math.sqrt(count)
    return Estimate(mean, mean - reach, mean + reach)


def paired_differences(videos: Iterable[tuple[str, str, float]]) -> list[Difference]:
    """From each video's folder, name and score. A name without its extension is a prompt. Of many
    folders, only neighbours in rank are paired."""
    scores: dict[str, dict[str, float]] = {}
    for folder, name, score in videos:
        if not math.isnan(score):
            scores.setdefault(folder, {})[os.path.splitext(name)[0]] = score
    pairs: Iterable[tuple[str, str]] = combinations(scores, 2)
    if len(scores) > MOST_FOLDERS_ALL_PAIRED:
        means = {folder: np.mean(list(each.values())) for folder, each in scores.items()}
        pairs = pairwise(sorted(means, key=means.__getitem__))
    differences = []
    for first, second in pairs:
        a, b = scores[first], scores[second]
        gaps = np.array([a[prompt] - b[prompt] for prompt in a if prompt in b])
        if len(gaps) >= FEWEST_SHARED:
            differences.append(Difference(first, second, len(gaps), *mean_with_interval(gaps)))
    return differences
