"""Frames that a frame-rate conversion has repeated, found by their regular rhythm.

A repeat is no step at all, which would pass for a violent stop and start. A real freeze has no
such rhythm, so it stays in the clip.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from geophys_core.arrays import Floats, Mask, Pixels
from geophys_core.video.sampling import NO_REPEATS, Cadence

MOST_FRAMES_EXAMINED = 240
LONGEST_PERIOD = 30
# In the file's frames for each distinct one: from 25 fps shown at 30, to 7.5 shown at 60.
LEAST_REPEAT, MOST_REPEAT = 1.2, 8
FEWEST_RUNS = 5
BLOCKS_A_SIDE, BLOCKS_THAT_COUNT = 64, 8
CODEC_NOISE = 6.0
"""In levels of 255: a smaller change shows neither motion nor a repeat."""


def find_cadence(frames: Iterable[Pixels]) -> Cadence:
    """From RGB frames [height, width, 3]. Of an ordinary clip only the first few are read."""
    changes: list[float] = []
    for change in _changes(islice(frames, MOST_FRAMES_EXAMINED)):
        changes.append(change)
        latest = changes[-MOST_REPEAT:]
        if len(latest) == MOST_REPEAT and min(latest) > max(CODEC_NOISE / 2, 0.35 * max(latest)):
            return NO_REPEATS
    return _fitted(np.array(changes))


def _changes(frames: Iterable[Pixels]) -> Iterator[float]:
    """From each frame to the next, where the picture changes most."""
    for before, after in pairwise(map(_blocks, frames)):
        yield float(np.sort(cv2.absdiff(before, after), None)[-BLOCKS_THAT_COUNT:].mean())


def _blocks(frame: Pixels) -> cv2.typing.MatLike:
    # Sixteen samples stand for a block: averaging all its pixels would cost more than decoding.
    samples = cv2.cvtColor(cv2.resize(frame, (4 * BLOCKS_A_SIDE,) * 2), cv2.COLOR_RGB2GRAY)
    return cv2.resize(samples, (BLOCKS_A_SIDE,) * 2, interpolation=cv2.INTER_AREA)


def _fitted(changes: Floats) -> Cadence:
    """From the change [n - 1] that each frame after the first brings."""
    if not (changes >= CODEC_NOISE).any():
        return NO_REPEATS
    nearby = sliding_window_view(np.pad(changes, MOST_REPEAT), 2 * MOST_REPEAT + 1).max(1)
    moving = nearby >= CODEC_NOISE
    sizes = np.log((changes[moving] + 1) / (nearby[moving] + 1))
    best, found = 0.0, None
    for period, distinct in _rhythms(len(changes) + 1):
        # Frame i shows the original's frame (i * distinct + shift) // period.
        shown = (np.arange(len(changes) + 1) * distinct + np.arange(period)[:, None]) // period
        is_new = np.diff(shown) > 0
        centred = is_new[:, moving] - is_new[:, moving].mean(1, keepdims=True)
        fits = centred @ sizes / np.sqrt((centred**2).sum(1) + 1e-9)
        if fits.max() > best + 1e-9:
            shift = int(fits.argmax())
            best, found = fits[shift], (period, distinct, shift, is_new[shift])
    if found is None or not _repeats_hold(changes, found[3], period=found[0]):
        return NO_REPEATS
    period, distinct, shift, _ = found
    if distinct == 1:
        return Cadence(float(period))
    # The half keeps floor() clear of rounding error.
    return Cadence(period / distinct, (max(distinct - 1 - shift, 0) + 0.5) / distinct)


def _rhythms(frames: int) -> Iterator[tuple[int, int]]:
    """Periods that fit twice, the simplest first, and the number of distinct frames in each."""
    for period in range(2, min(LONGEST_PERIOD, frames // 2) + 1):
        for distinct in range(math.ceil(period / MOST_REPEAT), period):
            if math.gcd(period, distinct) == 1 and period / distinct >= LEAST_REPEAT:
                yield period, distinct


def _repeats_hold(changes: Floats, is_new: Mask, period: int) -> bool:
    """Whether nearly every supposed repeat changes far less than the new frames either side."""
    new, repeats = np.flatnonzero(is_new), np.flatnonzero(~is_new)
    run = new.searchsorted(repeats)
    around = changes[new[np.stack([run - 1, run]).clip(0, len(new) - 1)]].min(0)
    telling = np.maximum(around, changes[repeats]) >= CODEC_NOISE
    shares = changes[repeats][telling] / np.maximum(around[telling], 1e-9)
    runs = len(set(run[telling]))
    if runs < FEWEST_RUNS:
        return False
    # A longer period has more ways to fit by chance, so it needs more repeats or clearer ones.
    clear = shares.max() < 0.5 and np.median(shares) < 0.1
    many = runs >= period + 3 and np.mean(shares < 0.5) >= 0.8 and np.median(shares) < 0.3
    return bool(clear or many)
