"""Putting speeds and recordings on one clock, in whole steps from the reveal."""

import math
from collections.abc import Sequence

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.lags import Course

ROUNDING = 1e-6


def held(times: Floats, speeds: Floats) -> Course:
    """From the times of a clip's frames [T], in steps, and the speeds between them [T - 1].

    A speed holds from just after its first frame up to its second. Unlike interpolation, that
    lets nothing of the reveal into the times before it.
    """
    steps = np.arange(math.floor(times[0] + ROUNDING), math.floor(times[-1] + ROUNDING)) + 1
    ends = np.searchsorted(times[1:-1], steps - ROUNDING)
    return Course(int(steps[0]), speeds[ends])


def shared_part(courses: Sequence[Course]) -> Course:
    """[courses, steps], over the times that all of them have."""
    start, stop = max(each.start for each in courses), min(each.stop for each in courses)
    return Course(start, np.array([each.between(start, stop).values for each in courses]))


def binned(times: Floats, values: Floats) -> Course:
    """From samples at `times` [n], in steps: the mean of those nearest to each whole step.

    A step with none is interpolated.
    """
    nearest = np.floor(times + 0.5).astype(int)
    steps, bins, counts = np.unique(nearest, return_inverse=True, return_counts=True)
    means = np.bincount(bins, values) / counts
    return Course(int(steps[0]), np.interp(np.arange(steps[0], steps[-1] + 1), steps, means))
