"""The correlation of two time courses by lag, and a permutation test of its peak."""

from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats

PERMUTATIONS = 1999
FEWEST_SHARED_STEPS = 8
LEVEL = 0.05


class Course(NamedTuple):
    """Values at evenly spaced times."""

    start: int
    """The time of the first value, in steps."""
    values: Floats
    """[..., steps]"""

    @property
    def stop(self) -> int:
        return self.start + int(self.values.shape[-1])

    @property
    def steps(self) -> range:
        return range(self.start, self.stop)

    def between(self, start: int, stop: int) -> "Course":
        """As much as it has of the times from `start` up to, not including, `stop`."""
        start = max(start, self.start)
        return Course(start, self.values[..., start - self.start : max(start, stop) - self.start])


class LagSearch(NamedTuple):
    lags: list[int]
    """In steps. At a positive lag the trace follows the model."""
    correlations: Floats
    """[lags]: Pearson's r; NaN where either course is constant."""
    peak: int
    """The place of the largest |r|."""
    p: float
    """How often a trace with no relation to the model reaches that |r| at any lag."""
    threshold: float
    """The |r| that `p` = LEVEL takes."""

    @property
    def found(self) -> bool:
        return self.p <= LEVEL


def usable_lags(model: Course, trace: Course, most: int) -> list[int]:
    """Those up to `most` either way at which the trace covers enough of the model's course."""

    def shared(lag: int) -> int:
        return len(trace.between(model.start + lag, model.stop + lag).steps)

    # A short overlap reaches a large r by chance, and would win the search.
    overlaps = {lag: shared(lag) for lag in range(-most, most + 1)}
    enough = max(FEWEST_SHARED_STEPS, max(overlaps.values()) / 2)
    return [lag for lag, steps in overlaps.items() if steps >= enough]


def search_lags(
    model: Course, trace: Course, lags: list[int], searches: int = 1, seed: int = 0
) -> LagSearch | None:
    """None if a course is constant. `p` allows for as many `searches`, by Bonferroni's rule."""
    trace = trace.between(model.start + lags[0], model.stop + lags[-1])
    correlations = _correlations(model, trace, lags)
    if np.isnan(correlations).all():
        return None
    unrelated = trace._replace(values=surrogates(trace.values, seed))
    # Each surrogate gets the same search, so the test pays for having looked at every lag.
    by_chance = np.nan_to_num(np.abs(_correlations(model, unrelated, lags))).max(-1)
    peak = int(np.nanargmax(np.abs(correlations)))
    as_large = int((by_chance >= abs(correlations[peak]) - 1e-9).sum(1).max())
    p = min(1.0, searches * (1 + as_large) / (1 + PERMUTATIONS))
    threshold = float(np.quantile(by_chance, 1 - LEVEL / searches, axis=1).max())
    return LagSearch(lags, correlations, peak, p, threshold)


def surrogates(values: Floats, seed: int) -> Floats:
    """[n] -> [2, PERMUTATIONS, n]: two kinds of series like it, of which a peak must beat both.

    Random signs on its cosine transform keep its spectrum, but smear out spikes. Its own values,
    permuted into the rank order of those series, keep the spikes, but lose some autocorrelation.
    A Fourier transform would join the two ends, and so take a drift for a jump. Circular shifts
    are too few: those within the search meet the peak again.
    """
    from scipy.fft import dct, idct

    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (PERMUTATIONS, len(values)))
    flipped = idct(dct(values, norm="ortho") * signs, norm="ortho")
    return np.array([flipped, np.sort(values)[flipped.argsort(1).argsort(1)]])


def _correlations(model: Course, trace: Course, lags: list[int]) -> Floats:
    """[..., lags], for a trace [..., steps]. NaN where a course varies by rounding alone."""
    shifted = np.full((len(trace.steps), len(lags)), np.nan)
    for column, lag in enumerate(lags):
        part = model.between(trace.start - lag, trace.stop - lag)
        shifted[part.start + lag - trace.start :, column][: len(part.steps)] = part.values
    shared = ~np.isnan(shifted)
    x = np.nan_to_num(shifted - np.nanmean(shifted, 0))
    y = trace.values - trace.values.mean(-1, keepdims=True)
    x_spread, y_spread = (x**2).sum(0), y**2 @ shared - (y @ shared) ** 2 / shared.sum(0)
    varies = (x_spread > 1e-20 * (model.values**2).sum()) & (y_spread > 1e-12 * (y**2 @ shared))
    correlations: Floats = y @ x / np.sqrt(np.where(varies, x_spread * y_spread, np.nan))
    return correlations
