"""The `post` field: from one value per patch token [..., P] to one value [...].

Each reduction takes its values in `ascending` order.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import EPS, deviation, mean, percentile


def ascending(values: Floats) -> Floats:
    """In float64, sorted along the last axis, with missing values last."""
    return np.sort(values).astype(np.float64, order="C")


def _self_weighted_mean(tokens: Floats) -> Floats:
    # No signal is negative, so this only turns missing values into 0.
    present = np.fmax(tokens, 0)
    return np.asarray(np.square(present).sum(-1) / (present.sum(-1) + EPS))


def _band(percent: int, tokens: Floats) -> Floats:
    low, high = (percentile(tokens, edge)[..., None] for edge in (percent, 100 - percent))
    return mean(np.where((tokens >= low) & (tokens <= high), tokens, np.nan))


def _bottom(count: int, tokens: Floats) -> Floats:
    return mean(tokens[..., :count])


def _top(count: int, tokens: Floats) -> Floats:
    """Missing values take up places among the top ones."""
    return mean(tokens[..., -count:])


REDUCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "all": mean,
    "median": partial(percentile, percent=50),
    "iqr": lambda tokens: percentile(tokens, 75) - percentile(tokens, 25),
    "min": partial(percentile, percent=0),
    "max": partial(percentile, percent=100),
    "std": deviation,
    "cv": lambda tokens: deviation(tokens) / (mean(tokens) + EPS),
    "wmean": _self_weighted_mean,
    **{f"band{percent}": partial(_band, percent) for percent in (10, 25)},
    **{f"bottom{count}": partial(_bottom, count) for count in (5, 10, 25, 50, 100)},
    **{f"top{count}": partial(_top, count) for count in (5, 10, 25, 50, 100)},
}
