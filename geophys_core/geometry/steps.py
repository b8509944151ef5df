"""A trajectory's steps, and the signals that need nothing else.

Every function works along the last axis, so one pooled trajectory [steps] and all patch tokens
[P, steps] take the same path. A higher value is less plausible.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.statistics import EPS, deviation, mean

LARGEST_COSINE = 1 - 1e-7


@dataclass(frozen=True)
class Steps:
    """With v_t = z_(t+1) - z_t over T frames. Missing entries are NaN."""

    speeds: Floats
    """[..., T - 1]: |v_t|"""
    angles: Floats
    """[..., T - 2]: the angle between v_t and v_(t+1), in radians"""
    accelerations: Floats
    """[..., T - 2]: |v_(t+1) - v_t|"""

    @classmethod
    def from_products(cls, squares: Floats, products: Floats) -> "Steps":
        """From |v_t|² [..., T - 1] and <v_t, v_(t+1)> [..., T - 2]."""
        speeds = np.sqrt(squares)
        cosines = products / (speeds[..., :-1] * speeds[..., 1:] + EPS)
        change = squares[..., :-1] + squares[..., 1:] - 2 * products
        return cls(
            speeds,
            np.arccos(np.clip(cosines, -LARGEST_COSINE, LARGEST_COSINE)),
            np.sqrt(np.maximum(change, 0)),
        )

    @classmethod
    def from_gram(cls, gram: Floats) -> "Steps":
        """From a Gram matrix [T, T]."""
        step_gram = np.diff(np.diff(gram, axis=0), axis=1)
        return cls.from_products(np.maximum(step_gram.diagonal(), 0), step_gram.diagonal(1))

    def between(self, start: int, stop: int) -> "Steps":
        """The steps among the frames from `start` up to, not including, `stop`."""
        turns = slice(start, max(start, stop - 2))
        return Steps(
            self.speeds[..., start : max(start, stop - 1)],
            self.angles[..., turns],
            self.accelerations[..., turns],
        )


def curvature(steps: Steps) -> Floats:
    """The mean turning angle."""
    return mean(steps.angles)


def angle_inconsistency(steps: Steps) -> Floats:
    """The deviation of the turning angles."""
    return deviation(steps.angles)


def speed_deviation(steps: Steps) -> Floats:
    """The deviation of the speeds."""
    return deviation(steps.speeds)


def speed_variation(steps: Steps) -> Floats:
    """The deviation of the speeds over their mean."""
    return deviation(steps.speeds) / (mean(steps.speeds) + EPS)


def acceleration(steps: Steps) -> Floats:
    """The mean squared acceleration."""
    return mean(steps.accelerations**2)


def prediction_error(steps: Steps) -> Floats:
    """The mean error of a constant-velocity prediction, relative to the step before it."""
    return mean(steps.accelerations / (steps.speeds[..., :-1] + EPS))


def jerk(steps: Steps) -> Floats:
    """The mean absolute change in the size of the acceleration."""
    return mean(np.abs(np.diff(steps.accelerations, axis=-1)))


def path_so_far(steps: Steps) -> Floats:
    """The mean, over all step slots, of the path length so far. A missing step adds 0."""
    return mean(np.nancumsum(steps.speeds, axis=-1))


StepSignal = Callable[[Steps], Floats]

STEP_SIGNALS: dict[str, StepSignal] = {
    "curv": curvature,
    "angcons": angle_inconsistency,
    "speedstd": speed_deviation,
    "speedcv": speed_variation,
    "accel": acceleration,
    "prederr": prediction_error,
    "jerk": jerk,
}

TOKEN_SIGNALS: dict[str, StepSignal] = {**STEP_SIGNALS, "dstart": path_so_far}
