"""Member values of one video at one layer. What members share is computed once."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.geometry.gram import GRAM_SIGNALS, distance_from_start, to_cosines
from geophys_core.geometry.members import CHANGE, PER_TOKEN, WINDOWS, Member
from geophys_core.geometry.reductions import REDUCTIONS, TokenValues
from geophys_core.geometry.statistics import EPS, mean
from geophys_core.geometry.steps import STEP_SIGNALS, TOKEN_SIGNALS, Steps, per_unit_speed
from geophys_core.geometry.trajectories import POOLINGS, STORED_VARIANTS, Trajectories

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Once glibc has freed one large block it keeps that much for reuse (mallopt(3)). Until then it
# hands each video's scratch arrays back to the kernel, which costs a fifth of the time.
np.empty(2**23, np.uint8)


def _shared(
    method: Callable[Concatenate["Geometry", Arguments], Result],
) -> Callable[Concatenate["Geometry", Arguments], Result]:
    """Remember results on the instance: `functools.cache` would keep every video alive."""

    @wraps(method)
    def remembering(self: "Geometry", /, *args: Arguments.args, **kw: Arguments.kwargs) -> Result:
        key = (method, args)
        if key not in self.remembered:
            self.remembered[key] = method(self, *args, **kw)
        result: Result = self.remembered[key]
        return result

    return remembering


class Geometry:
    """Evaluates members on `trajectories`, with windows cut from `slots` (default: its frames)."""

    def __init__(self, trajectories: Trajectories, slots: int | None = None) -> None:
        self.trajectories = trajectories
        self.slots = slots or trajectories.frames
        self.remembered: dict[Hashable, Any] = {}

    def value(self, member: Member) -> float:
        """Higher is less plausible; NaN abstains."""
        if member.window != CHANGE:
            return self._in_window(member, member.window)
        first, last = self._in_window(member, "first"), self._in_window(member, "last")
        return abs(last - first) / (abs(first) + abs(last) + 1e-12)

    def _in_window(self, member: Member, window: str) -> float:
        low, high = WINDOWS[window]
        start, stop = round(low * self.slots), round(high * self.slots)
        signal = member.signal
        if signal == "stillness":
            speeds = self._mean_token_speeds(member.tvar, start, stop)
            return REDUCTIONS["median"](speeds) / (REDUCTIONS["bottom10"](speeds) + EPS)
        if member.agg == PER_TOKEN:
            return REDUCTIONS[member.post](self._token_values(signal, member.tvar, start, stop))
        if signal in STEP_SIGNALS:
            steps = self.pooled_steps(member.agg, member.norm)
            return float(STEP_SIGNALS[signal](steps.between(start, stop)))
        gram = self.gram(member.agg, member.norm)[start:stop, start:stop]
        if signal == "drift_motion":
            speeds = self._mean_token_speeds(member.tvar, start, stop)
            return distance_from_start(gram) / (REDUCTIONS["median"](speeds) + EPS)
        return GRAM_SIGNALS[signal](gram)

    @_shared
    def gram(self, agg: str, norm: str) -> Floats:
        """[T, T]"""
        gram: Floats = self.trajectories.gram[POOLINGS.index(agg)]
        return to_cosines(gram) if norm == "l2" else gram

    @_shared
    def pooled_steps(self, agg: str, norm: str) -> Steps:
        """Arrays of shape [steps]."""
        return Steps.from_gram(self.gram(agg, norm))

    @_shared
    def token_steps(self, tvar: str) -> Steps:
        """Float32 arrays [P, steps], padded to the slots. A step of length zero is missing."""
        squares, products = self._token_products("raw" if tvar == "spd" else tvar)
        if tvar == "spd":
            squares, products = per_unit_speed(squares, products)
        if empty_slots := self.slots - self.trajectories.frames:
            padding = np.zeros((len(squares), empty_slots), squares.dtype, order="F")
            squares, products = np.hstack([squares, padding]), np.hstack([products, padding])
        if not squares.min(initial=1) > 0:
            squares = np.where(squares == 0, np.nan, squares)
        return Steps.from_products(squares, products)

    @_shared
    def _token_products(self, variant: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """With tokens adjacent in memory: windows are then contiguous, and sums vectorise."""
        place = STORED_VARIANTS.index(variant)
        return (
            np.asfortranarray(self.trajectories.step_squares[place]),
            np.asfortranarray(self.trajectories.step_products[place]),
        )

    @_shared
    def _token_values(self, signal: str, tvar: str, start: int, stop: int) -> TokenValues:
        return TokenValues(TOKEN_SIGNALS[signal](self.token_steps(tvar).between(start, stop)))

    @_shared
    def _mean_token_speeds(self, tvar: str, start: int, stop: int) -> TokenValues:
        return TokenValues(mean(self.token_steps(tvar).between(start, stop).speeds))
