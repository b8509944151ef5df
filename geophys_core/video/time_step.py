"""Signals depend on the time between frames, so clips that are compared share one time step."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from geophys_core.errors import GeoPhysError
from geophys_core.video.sampling import FEWEST_FRAMES, MOST_FRAMES, Sampling
from geophys_core.video.sources import Status, Video

TOLERANCE = 0.1
SHARE_OF_EACH_FOLDER = 0.95
COMMONEST_RATES = 16
MOST_STEPS_TRIED = 2000

Comparison = Sequence[Sequence[int]]
"""The places of videos that are compared with each other, folder by folder."""
Timing = tuple[int, float]
"""A video's distinct frames and their rate."""


def meets(seconds: Any, step: float) -> Any:
    """Whether a step, or each of an array of steps, is close enough to `step`."""
    return abs(seconds / step - 1) <= TOLERANCE + 1e-6


def require_rates(videos: Iterable[Video], purpose: str) -> None:
    for video in videos:
        if not (video.fps or video.problem):
            name, option = (
                ("an array", "source_fps") if video.in_memory else (video.source, "--source-fps")
            )
            raise GeoPhysError(f"{purpose} needs the frame rate of {name}; pass {option}")


def obstacle(video: Video, sampling: Sampling) -> tuple[Status, str] | None:
    """The status and its reason, if what is known before decoding rules the video out."""
    if video.problem:
        return "unreadable", video.problem
    rate = video.sampling(sampling).fps
    if sampling.fps and not video.fps:
        require_rates([video], "fps")
    stride, kept, _ = video.selection(sampling)
    if kept < FEWEST_FRAMES and not video.rate:
        return "too_short", f"{kept} frames to measure; {FEWEST_FRAMES} are needed"
    if kept > MOST_FRAMES and not video.rate:
        name = "a video" if video.in_memory else video.source
        raise GeoPhysError(
            f"at {rate:g} fps {name} keeps {kept} frames, and the limit is {MOST_FRAMES}; lower"
            " --fps, or leave it out"
        )
    if rate and not meets(stride / video.clock, 1 / rate):
        return "off_step", f"no whole stride takes its {video.timing[1]:g} fps to {rate:.3g} fps"
    if not FEWEST_FRAMES <= kept <= MOST_FRAMES:
        return "off_step", f"at the others' {rate:.3g} fps it would keep {kept} frames"
    return None


def on_common_steps(
    videos: Sequence[Video], comparisons: Iterable[Comparison], sampling: Sampling
) -> list[Video]:
    """The videos, with a `rate` on each one whose own step does not suit its comparison."""
    result = list(videos)
    if sampling.published or sampling.fps:
        return result
    for comparison in comparisons:
        folders = [
            [at for at in folder if not videos[at].problem and videos[at].frames >= FEWEST_FRAMES]
            for folder in comparison
        ]
        places = [at for folder in folders for at in folder]
        if untimed := sum(not videos[at].fps for at in places):
            if len({videos[at].timing[0] for at in places}) == 1:
                continue
            if untimed < len(places):
                require_rates((videos[at] for at in places), "comparing clips of different lengths")
        timings = (Counter(videos[at].timing for at in each) for each in folders)
        step = _common_step(tuple(tuple(sorted(each.items())) for each in timings if each))
        for at in places if step else ():
            result[at] = on_step(videos[at], step)
    return result


def on_step(video: Video, step: float) -> Video:
    """With a `rate`, unless its own step will do or it cannot be measured anyway."""
    if video.frames < FEWEST_FRAMES or meets(_own_step(video.timing), step):
        return video
    return video._replace(rate=1 / step)


@lru_cache(maxsize=4096)
def _own_step(timing: Timing) -> float:
    return Sampling().select(*timing).stride / timing[1]


@lru_cache(maxsize=4096)
def _common_step(folders: tuple[tuple[tuple[Timing, int], ...], ...]) -> float:
    """In seconds, from how many clips of each timing each folder has; 0 if their own steps agree.

    It is the smallest step, no finer than the lower median of their own, that nearly all of each
    folder can meet with a whole stride. Of the steps that close to it, the best met is taken.
    """
    rows = [(at, *timing, n) for at, folder in enumerate(folders) for timing, n in folder]
    own = [_own_step((frames, fps)) for _, frames, fps, _ in rows]
    if not own or meets(max(own), min(own)):
        return 0.0
    folder_of, frames, fps, clips = map(np.array, zip(*rows, strict=True))
    lower_median = float(np.sort(np.repeat(own, clips))[(clips.sum() - 1) // 2])
    rates: Counter[float] = Counter()
    for _, _, rate, n in rows:
        rates[rate] += n
    longest = float((frames / fps).max()) / (FEWEST_FRAMES - 1)
    commonest = [rate for rate, _ in rates.most_common(COMMONEST_RATES)]

    enough: list[tuple[float, float]] = []
    most, fallback = 0, lower_median
    for step in _steps_to_try(lower_median, longest, commonest):
        if enough and not meets(step, enough[0][1]):
            break
        strides = np.maximum(1, np.round(step * fps))
        kept, seconds = np.ceil(frames / strides), strides / fps
        as_it_is = meets(np.array(own), step)
        met = as_it_is | (meets(seconds, step) & (kept >= FEWEST_FRAMES) & (kept <= MOST_FRAMES))
        shares = np.bincount(folder_of, clips * met) / np.bincount(folder_of, clips)
        if shares.min() >= SHARE_OF_EACH_FOLDER:
            error = np.abs(np.where(as_it_is, own, seconds) / step - 1)
            enough.append((round(float(np.average(error, weights=clips * met)), 3), step))
        elif clips[met].sum() > most:
            most, fallback = clips[met].sum(), step
    return min(enough)[1] if enough else fallback


def _steps_to_try(finest: float, coarsest: float, rates: Sequence[float]) -> Iterator[float]:
    """`finest`, then in rising order the steps that a whole stride gives at one of `rates`."""

    def at(rate: float) -> Iterator[float]:
        return (stride / rate for stride in range(int(finest * rate) + 1, int(coarsest * rate) + 1))

    return islice(heapq.merge([finest], *map(at, rates)), MOST_STEPS_TRIED)
