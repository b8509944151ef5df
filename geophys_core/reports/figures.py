"""A figure with its 95% interval, as text."""

import math

from geophys_core.decisions.bootstrap import Estimate


def in_words(estimate: Estimate, sign: str = "") -> str:
    """`sign="+"` for a difference."""
    if not math.isfinite(estimate.value):
        return "-"
    value, low, high = (two_decimals(number, sign) for number in estimate)
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def two_decimals(number: float | None, sign: str = "") -> str:
    return "-" if number is None else f"{round(number, 2) + 0.0:{sign}.2f}"
