"""The `post` field: from one value per patch token to one value."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import EPS, percentile


class TokenValues:
    """One value per token [P], sorted once for all the reductions that read it."""

    def __init__(self, values: Floats) -> None:
        ascending = values.astype(np.float64)
        ascending.sort()
        self.missing = int(np.isnan(values).sum()) if math.isnan(ascending[-1]) else 0
        self.present: Floats = ascending[: len(values) - self.missing]


def _mean(values: Floats) -> float:
    return float(np.add.reduce(values)) / len(values) if len(values) else math.nan


def _percentile(percent: float, tokens: TokenValues) -> float:
    return percentile(tokens.present, percent)


def _deviation(tokens: TokenValues) -> float:
    return math.sqrt(_mean((tokens.present - _mean(tokens.present)) ** 2))


def _self_weighted_mean(tokens: TokenValues) -> float:
    return float((tokens.present**2).sum() / (tokens.present.sum() + EPS))


def _band(percent: int, tokens: TokenValues) -> float:
    low, high = _percentile(percent, tokens), _percentile(100 - percent, tokens)
    return _mean(tokens.present[(tokens.present >= low) & (tokens.present <= high)])


def _bottom(count: int, tokens: TokenValues) -> float:
    return _mean(tokens.present[:count])


def _top(count: int, tokens: TokenValues) -> float:
    # Missing values sort last, so they take up places among the top ones.
    return _mean(tokens.present[::-1][: max(count - tokens.missing, 0)])


REDUCTIONS: dict[str, Callable[[TokenValues], float]] = {
    "all": lambda tokens: _mean(tokens.present),
    "median": partial(_percentile, 50),
    "iqr": lambda tokens: _percentile(75, tokens) - _percentile(25, tokens),
    "min": partial(_percentile, 0),
    "max": partial(_percentile, 100),
    "std": _deviation,
    "cv": lambda tokens: _deviation(tokens) / (_mean(tokens.present) + EPS),
    "wmean": _self_weighted_mean,
    **{f"band{percent}": partial(_band, percent) for percent in (10, 25)},
    **{f"bottom{count}": partial(_bottom, count) for count in (5, 10, 25, 50, 100)},
    **{f"top{count}": partial(_top, count) for count in (5, 10, 25, 50, 100)},
}
