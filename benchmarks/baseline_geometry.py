"""Member values the way the published program gets them: everything again for each member."""

import warnings

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.geometry.evaluate import Geometry
from geophys_core.geometry.members import CHANGE, PER_TOKEN, WINDOWS, Member
from geophys_core.geometry.reductions import REDUCTIONS, ascending
from geophys_core.geometry.statistics import EPS
from geophys_core.geometry.steps import STEP_SIGNALS
from geophys_core.geometry.trajectories import STORED_VARIANTS, Trajectories


def member_value(trajectories: Trajectories, member: Member, slots: int | None = None) -> float:
    """Computes all the signals of the member's trajectory and window, and keeps one."""
    if member.window == CHANGE:
        first, last = (
            member_value(trajectories, member._replace(window=half), slots)
            for half in ("first", "last")
        )
        return abs(last - first) / (abs(first) + abs(last) + 1e-12)
    if member.agg == PER_TOKEN and member.signal != "stillness":
        signals = _token_signals(trajectories, member, slots or trajectories.frames)
        return float(REDUCTIONS[member.post](ascending(signals[member.signal])))
    others = [member._replace(signal=each) for each in STEP_SIGNALS if member.agg != PER_TOKEN]
    return float(Geometry(trajectories, slots).values([member, *others])[0])


def _token_signals(trajectories: Trajectories, member: Member, slots: int) -> dict[str, Floats]:
    """Each signal's value [P] per token, in float32 with NumPy's own `nan*` functions."""
    variant = STORED_VARIANTS.index("raw" if member.tvar == "spd" else member.tvar)
    squares, products = trajectories.step_squares[variant], trajectories.step_products[variant]
    if member.tvar == "spd":
        scale = (np.sqrt(squares).mean(-1, keepdims=True) + 1e-8) ** 2
        squares, products = squares / scale, products / scale
    padding = ((0, 0), (0, slots - trajectories.frames))
    start, stop = (round(edge * slots) for edge in WINDOWS[member.window])
    squares = np.pad(squares, padding)[:, start : stop - 1]
    products = np.pad(products, padding)[:, start : stop - 2]
    squares = np.where(squares == 0, np.nan, squares)
    speeds = np.sqrt(squares)
    cosines = products / (speeds[:, :-1] * speeds[:, 1:] + EPS)
    angles = np.arccos(np.clip(cosines, -1 + 1e-7, 1 - 1e-7))
    changes = np.sqrt(np.maximum(squares[:, :-1] + squares[:, 1:] - 2 * products, 0))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return {
            "curv": np.nanmean(angles, 1),
            "angcons": np.nanstd(angles, 1),
            "speedstd": np.nanstd(speeds, 1),
            "speedcv": np.nanstd(speeds, 1) / (np.nanmean(speeds, 1) + EPS),
            "accel": np.nanmean(changes**2, 1),
            "prederr": np.nanmean(changes / (speeds[:, :-1] + EPS), 1),
            "jerk": np.nanmean(np.abs(np.diff(changes, axis=1)), 1),
            "dstart": np.nancumsum(speeds, 1).mean(1),
        }
