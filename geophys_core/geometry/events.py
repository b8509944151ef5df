"""When and where a clip changes more suddenly than the motion around it explains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from geophys_core.arrays import Floats
from geophys_core.geometry.trajectories import STORED_VARIANTS, Trajectories

GRID = 48
"""Cells on each side of a heat map."""
BLUR = 0.04
"""A Gaussian's deviation, as a fraction of what an encoder sees."""
STEPS_APART, CELLS_APART = 2, 8
MOST_EVENTS = 5
NOTABLE = 1
"""Few plausible clips reach this strength."""

Box = tuple[float, float, float, float]
"""Top, bottom, left and right, as fractions of the picture."""
WHOLE: Box = (0.0, 1.0, 0.0, 1.0)


class View(NamedTuple):
    """What one encoder made of a clip."""

    trajectories: Trajectories
    box: Box = WHOLE
    """What its patches cover."""
    unit: float = 1.0
    """The surprise that counts as a strength of 1."""


class Event(NamedTuple):
    place: int
    """Among the frames measured: the first that shows the change."""
    x: float
    y: float
    strength: float


def surprise(trajectories: Trajectories) -> Floats:
    """[T - 1, side, side]: by how much each patch's step is longer than the longest step of it
    and its eight neighbours just before or just after, whichever is the calmer.

    Something that moves disturbs nearby patches both before and after. Something that appears has
    a calm past, and something that vanishes a calm future. Tokens have length 1, so that steps
    compare between patches and between clips.
    """
    squares = trajectories.step_squares[STORED_VARIANTS.index("l2")]
    side = math.isqrt(len(squares))
    steps = np.sqrt(squares, dtype=np.float64).T.reshape(-1, side, side)
    nearby = _largest_within(_largest_within(steps, 1, axis=1), 1, axis=2)
    # Two steps each way, so that one repeated frame does not pass for calm.
    padded = np.pad(nearby, ((2, 2), (0, 0), (0, 0)))
    longer_of_two = np.maximum(padded[:-1], padded[1:])
    before, after = longer_of_two[:-3], longer_of_two[3:]
    expected = np.minimum(before, after)
    expected[:2], expected[-2:] = after[:2], before[-2:]
    excess: Floats = np.maximum(steps - expected, 0)
    return excess


def heat_map(views: Sequence[View]) -> Floats:
    """[T, GRID, GRID] over the whole picture: the encoders' mean surprise at the step into each
    frame, blurred. It is 0 in the first frame, and where no encoder looked."""
    total = np.zeros((views[0].trajectories.frames, GRID, GRID))
    seen = np.zeros((GRID, GRID))
    for trajectories, (top, bottom, left, right), unit in views:
        patches = surprise(trajectories) / unit
        rows = _spread(patches.shape[1], top, bottom)
        columns = _spread(patches.shape[2], left, right)
        total[1:] += rows @ patches @ columns.T
        seen += np.outer(rows.any(1), columns.any(1))
    return total / np.maximum(seen, 1)


def find_events(heat: Floats) -> list[Event]:
    """The highest separate peaks of a heat map [T, GRID, GRID], strongest first."""
    around = _largest_within(heat, STEPS_APART, axis=0)
    around = _largest_within(_largest_within(around, CELLS_APART, axis=1), CELLS_APART, axis=2)
    peaks = np.where(heat == around, heat, 0)
    events: list[Event] = []
    while len(events) < MOST_EVENTS and (strength := float(peaks.max())) > 0:
        place, row, column = map(int, np.unravel_index(peaks.argmax(), peaks.shape))
        events.append(Event(place, (column + 0.5) / GRID, (row + 0.5) / GRID, strength))
        # Clears the equal heights of a plateau too.
        reaches = ((place, STEPS_APART), (row, CELLS_APART), (column, CELLS_APART))
        peaks[tuple(slice(max(0, at - reach), at + reach + 1) for at, reach in reaches)] = 0
    return events


def _spread(patches: int, start: float, stop: float) -> Floats:
    """[GRID, patches]: Gaussian weights that take a line of patches, which lies between two
    fractions of the picture, to the cells of a heat map. Cells outside get none."""
    cells = (np.arange(GRID) + 0.5) / GRID
    centres = start + (np.arange(patches) + 0.5) / patches * (stop - start)
    weights = np.exp(-0.5 * ((cells[:, None] - centres) / (BLUR * (stop - start))) ** 2)
    weights[(cells < start) | (cells > stop)] = 0
    spread: Floats = weights / weights.sum(1).max()
    return spread


def _largest_within(values: Floats, reach: int, axis: int) -> Floats:
    padding = [(reach, reach) if each == axis else (0, 0) for each in range(values.ndim)]
    windows = sliding_window_view(np.pad(values, padding), 2 * reach + 1, axis)
    largest: Floats = windows.max(-1)
    return largest
