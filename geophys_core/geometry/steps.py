"""A trajectory's steps, and the signals that need nothing else.

Every function works along the last axis, so one pooled trajectory [steps] and all patch tokens
[P, steps] take the same path. A higher value is less plausible.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.geometry.gram import diagonal
from geophys_core.geometry.statistics import EPS, deviation, mean

LARGEST_COSINE = 1 - 1e-7
# arccos(x) / sqrt(1 - x) on [0, 1], highest power first (Abramowitz and Stegun, 4.4.46).
ARCCOS_SERIES = (
    *(-0.0012624911, 0.0066700901, -0.0170881256, 0.0308918810),
    *(-0.0501743046, 0.0889789874, -0.2145988016, 1.5707963050),
)


def _arccos(cosines: Floats) -> Floats:
    """For float32, a polynomial as exact as that type: NumPy vectorises its own only on AVX-512."""
    if cosines.itemsize > 4:
        return np.arccos(cosines)
    size = np.abs(cosines)
    acute = size * ARCCOS_SERIES[0]
    for coefficient in ARCCOS_SERIES[1:-1]:
        acute += coefficient
        acute *= size
    acute += ARCCOS_SERIES[-1]
    acute *= np.sqrt(np.subtract(1, size, out=size), out=size)
    # An obtuse angle is pi minus the acute one.
    acute -= np.multiply(cosines < 0, np.pi, dtype=cosines.dtype, out=size)
    return np.abs(acute, out=acute)


class Steps:
    """With v_t = z_(t+1) - z_t over T frames. Missing entries are NaN.

    Each array is computed when first read, in the precision and memory order of the products.
    """

    def __init__(self, squares: Floats, products: Floats) -> None:
        """From |v_t|² [..., T - 1] and <v_t, v_(t+1)> [..., T - 2]."""
        self._squares, self._products = squares, products

    @classmethod
    def from_gram(cls, gram: Floats) -> "Steps":
        """From a Gram matrix [..., T, T]."""
        own, following = diagonal(gram), diagonal(gram, 1)
        ahead = own[..., 1:] - following
        squares = ahead - (diagonal(gram, -1) - own[..., :-1])
        products = following[..., 1:] - diagonal(gram, 2) - ahead[..., :-1]
        return cls(np.maximum(squares, 0), products)

    @cached_property
    def speeds(self) -> Floats:
        """[..., T - 1]: |v_t|"""
        return np.sqrt(self._squares)

    @cached_property
    def angles(self) -> Floats:
        """[..., T - 2]: the angle between v_t and v_(t+1), in radians"""
        cosines = self._products / (self.speeds[..., :-1] * self.speeds[..., 1:] + EPS)
        return _arccos(cosines.clip(-LARGEST_COSINE, LARGEST_COSINE, out=cosines))

    @cached_property
    def accelerations(self) -> Floats:
        """[..., T - 2]: |v_(t+1) - v_t|"""
        change = self._squares[..., :-1] + self._squares[..., 1:] - 2 * self._products
        return np.sqrt(np.maximum(change, 0, out=change), out=change)

    def between(self, start: int, stop: int) -> "Steps":
        """The steps among the frames from `start` up to, not including, `stop`."""
        return _Window(self, start, stop)


class _Window(Steps):
    """Views of the whole clip's arrays, so that windows share them."""

    def __init__(self, whole: Steps, start: int, stop: int) -> None:
        self._whole = whole
        self._steps = slice(start, max(start, stop - 1))
        self._turns = slice(start, max(start, stop - 2))

    @cached_property
    def speeds(self) -> Floats:
        return self._whole.speeds[..., self._steps]

    @cached_property
    def angles(self) -> Floats:
        return self._whole.angles[..., self._turns]

    @cached_property
    def accelerations(self) -> Floats:
        return self._whole.accelerations[..., self._turns]


def per_unit_speed(
    squares: NDArray[Any], products: NDArray[Any], steps: int | None = None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The `spd` variant of raw squares [..., T - 1] and products [..., T - 2]: each token's steps
    in units of its mean step length. Padded arrays hold only `steps` real ones."""
    path = np.sqrt(squares).sum(-1, keepdims=True)
    scale = np.square(path / (steps or squares.shape[-1]) + 1e-8)
    return squares / scale, products / scale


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
    return mean(np.abs(steps.accelerations[..., 1:] - steps.accelerations[..., :-1]))


def path_so_far(steps: Steps) -> Floats:
    """The mean, over all step slots, of the path length so far. A missing step adds 0."""
    speeds = steps.speeds
    # A step is part of the path in its own slot and in every later one.
    return mean(np.fmax(speeds, 0) * np.arange(speeds.shape[-1], 0, -1, dtype=speeds.dtype))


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
