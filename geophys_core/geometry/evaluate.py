"""Member values at one layer. What members share is computed once, for many videos at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.geometry.gram import GRAM_SIGNALS, distance_from_start, to_cosines
from geophys_core.geometry.members import CHANGE, UNUSED, WINDOWS, Member
from geophys_core.geometry.reductions import REDUCTIONS, ascending
from geophys_core.geometry.statistics import EPS, mean
from geophys_core.geometry.steps import STEP_SIGNALS, TOKEN_SIGNALS, Steps, per_unit_speed
from geophys_core.geometry.trajectories import POOLINGS, STORED_VARIANTS, Trajectories

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Fewer leave the time to NumPy's calls, and more no longer fit the processor's cache.
VIDEOS_AT_ONCE = 16

# Once glibc has freed one large block it keeps that much for reuse (mallopt(3)). Until then it
# hands each batch's scratch arrays back to the kernel, which costs a fifth of the time.
np.empty(2**25 - 2**13, np.uint8)


def member_values(
    videos: Sequence[Trajectories], members: Sequence[Member], slots: int | None = None
) -> Floats:
    """[videos, members], for videos of any lengths. No value depends on the other videos."""
    by_length = defaultdict(list)
    for row, video in enumerate(videos):
        by_length[video.frames].append(row)
    values = np.empty((len(videos), len(members)))
    for rows in by_length.values():
        for start in range(0, len(rows), VIDEOS_AT_ONCE):
            batch = rows[start : start + VIDEOS_AT_ONCE]
            values[batch] = Geometry([videos[row] for row in batch], slots).values(members)
    return values


class _PerToken(NamedTuple):
    """A signal of each token, before `post` reduces it."""

    signal: str
    tvar: str
    window: str


class _Schedule(NamedTuple):
    """The measurements in single windows that some members need, and where each finds its own."""

    reduced: dict[str, tuple[_PerToken, ...]]
    """By `post`. These come first."""
    others: list[Member]
    first: NDArray[np.intp]
    """[members]: the place of its measurement; for `chg`, of that on the first half."""
    changes: NDArray[np.intp]
    """Which of the members are `chg`."""
    last: NDArray[np.intp]
    """[changes]: the place of the measurement on the last half."""


@lru_cache(maxsize=256)
def _schedule(members: tuple[Member, ...]) -> _Schedule:
    changes = [at for at, member in enumerate(members) if member.window == CHANGE]
    first = [each._replace(window="first") if each.window == CHANGE else each for each in members]
    last = [members[at]._replace(window="last") for at in changes]
    by_post = defaultdict(list)
    for member in sorted({*first, *last}):
        by_post[member.post].append(member)
    others = by_post.pop(UNUSED, [])
    order = [member for group in (*by_post.values(), others) for member in group]
    places = {member: place for place, member in enumerate(order)}
    return _Schedule(
        {
            post: tuple(_PerToken(each.signal, each.tvar, each.window) for each in group)
            for post, group in by_post.items()
        },
        others,
        np.array([places[member] for member in first], np.intp),
        np.array(changes, np.intp),
        np.array([places[member] for member in last], np.intp),
    )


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
    """Evaluates members on `trajectories`, with windows cut from `slots` (default: its frames).

    Given a list of videos of one length, every result has a leading axis [videos], written `...`.
    """

    def __init__(
        self, trajectories: Trajectories | Sequence[Trajectories], slots: int | None = None
    ) -> None:
        self.videos = [trajectories] if isinstance(trajectories, Trajectories) else trajectories
        self.shape = () if isinstance(trajectories, Trajectories) else (len(trajectories),)
        self.slots = slots or self.videos[0].frames
        self.remembered: dict[Hashable, Any] = {}

    def value(self, member: Member) -> float:
        """Of a single video."""
        return float(self.values([member]).item())

    def values(self, members: Sequence[Member]) -> Floats:
        """[..., members]. Higher is less plausible; NaN abstains."""
        schedule = _schedule(tuple(members))
        parts = [REDUCTIONS[post](self._sorted(rows)) for post, rows in schedule.reduced.items()]
        parts += [np.asarray(self._unreduced(member))[None] for member in schedule.others]
        measured = np.concatenate(parts)
        values: Floats = measured[schedule.first]
        first, last = values[schedule.changes], measured[schedule.last]
        values[schedule.changes] = abs(last - first) / (abs(first) + abs(last) + 1e-12)
        return values.T

    def _frames_in(self, window: str) -> tuple[int, int]:
        low, high = WINDOWS[window]
        return round(low * self.slots), round(high * self.slots)

    def _unreduced(self, member: Member) -> Floats:
        """[...], for a member with no `post`, in one window."""
        signal, (start, stop) = member.signal, self._frames_in(member.window)
        if signal == "stillness":
            speeds, median = self._mean_token_speeds(member.tvar, member.window)
            return median / (REDUCTIONS["bottom10"](speeds) + EPS)
        if signal in STEP_SIGNALS:
            steps = self.pooled_steps(member.agg, member.norm)
            return STEP_SIGNALS[signal](steps.between(start, stop))
        gram = self.gram(member.agg, member.norm)[..., start:stop, start:stop]
        if signal == "drift_motion":
            _, median = self._mean_token_speeds(member.tvar, member.window)
            return distance_from_start(gram) / (median + EPS)
        return GRAM_SIGNALS[signal](gram)

    @_shared
    def gram(self, agg: str, norm: str) -> Floats:
        """[..., T, T]"""
        grams = np.array([video.gram[POOLINGS.index(agg)] for video in self.videos])
        grams = grams.reshape(*self.shape, *grams.shape[1:])
        return to_cosines(grams) if norm == "l2" else grams

    @_shared
    def pooled_steps(self, agg: str, norm: str) -> Steps:
        """Arrays of shape [..., steps]."""
        return Steps.from_gram(self.gram(agg, norm))

    @_shared
    def token_steps(self, tvar: str) -> Steps:
        """Float32 arrays [..., P, steps], padded to the slots. A step of length zero is missing."""
        squares, products = self._token_products("raw" if tvar == "spd" else tvar)
        if tvar == "spd":
            squares, products = per_unit_speed(squares, products, self.videos[0].frames - 1)
        if not squares.min(initial=1) > 0:
            squares = np.where(squares == 0, np.nan, squares)
        return Steps(squares, products)

    @_shared
    def _token_products(self, variant: str) -> tuple[NDArray[Any], NDArray[Any]]:
        place = STORED_VARIANTS.index(variant)
        return (
            self._time_major([video.step_squares[place] for video in self.videos], self.slots - 1),
            self._time_major([video.step_products[place] for video in self.videos], self.slots - 2),
        )

    def _time_major(self, arrays: list[NDArray[Any]], length: int) -> NDArray[Any]:
        """[..., P, length] from each video's [P, steps], padded with zeros.

        All tokens of one time are adjacent in memory, so windows are contiguous and sums vectorise.
        """
        tokens, steps = arrays[0].shape
        joined = np.empty((length, len(arrays), tokens), arrays[0].dtype)
        for place, array in enumerate(arrays):
            joined[:steps, place] = array.T
        joined[steps:] = 0
        return joined.transpose(1, 2, 0).reshape(*self.shape, tokens, length)

    @_shared
    def _token_window(self, tvar: str, window: str) -> Steps:
        return self.token_steps(tvar).between(*self._frames_in(window))

    @_shared
    def _token_values(self, row: _PerToken) -> Floats:
        """[..., P]"""
        return TOKEN_SIGNALS[row.signal](self._token_window(row.tvar, row.window))

    @_shared
    def _sorted(self, rows: tuple[_PerToken, ...]) -> Floats:
        """[rows, ..., P]"""
        return ascending(np.array([self._token_values(row) for row in rows]))

    @_shared
    def _mean_token_speeds(self, tvar: str, window: str) -> tuple[Floats, Floats]:
        """Sorted [..., P], and their median [...]."""
        speeds = ascending(mean(self._token_window(tvar, window).speeds))
        return speeds, REDUCTIONS["median"](speeds)
