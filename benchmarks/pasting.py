"""Sudden violations with a known time and place, pasted into real clips from a seed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from geophys_core.arrays import Floats, Pixels
from geophys_core.video.container import probe
from geophys_core.video.decode import decode
from geophys_core.video.playable import playable, shrunk
from geophys_core.video.sampling import Sampling

FRAMES = 24
LONGEST_SIDE = 480
FRAMES_SKIPPED = 4
NONE, TIME_JUMP = "", "time jump"
PASTED = ("appear", "vanish", "teleport")


class Case(NamedTuple):
    path: Path
    violation: str
    frame: int = 0
    places: Sequence[tuple[float, float]] = ()
    """(x, y) as fractions of the picture. A teleport has two: where it lands, where it left."""


def write_cases(folder: Path, sources: Sequence[Path], per_source: int, seed: int) -> list[Case]:
    """Of each source: an untouched excerpt, one that skips frames, and `per_source` with an
    object. An excerpt has the time step at which the whole clip would be measured."""
    folder.mkdir(parents=True, exist_ok=True)
    cases = []
    for number, source in enumerate(sources):
        count, fps = probe(str(source))
        selection = Sampling().select(count, fps)
        pictures = decode(str(source), selection.indices)
        frames = np.stack([shrunk(each, LONGEST_SIDE) for each in pictures if each])
        pasted = [PASTED[(number * per_source + each) % 3] for each in range(per_source)]
        for place, violation in enumerate([NONE, TIME_JUMP, *pasted]):
            random = np.random.default_rng([seed, number, place])
            start = random.integers(len(frames) - FRAMES - FRAMES_SKIPPED + 1)
            onset = int(random.integers(4, FRAMES - 4))
            times = np.arange(FRAMES)
            clip = frames[start + times + FRAMES_SKIPPED * (times >= onset) * (place == 1)]
            places = _paste(clip, violation, onset, random) if violation in PASTED else ()
            path = folder / f"{number}_{place}.mp4"
            path.write_bytes(playable(clip, fps / selection.stride, quality=20))
            cases.append(Case(path, violation, onset, places))
    return cases


def _paste(
    clip: Pixels, violation: str, onset: int, random: np.random.Generator
) -> list[tuple[float, float]]:
    """Draw a shaded, mottled ball or box into [frames, height, width, 3]. Half of them drift."""
    height, width = clip.shape[1:3]
    radius = random.uniform(0.04, 0.09) * min(height, width)
    before, after = random.uniform(0.12, 0.88, (2, 2))
    while violation == "teleport" and np.hypot(*(after - before)) < 0.25:
        after = random.uniform(0.12, 0.88, 2)
    drift = random.uniform(-0.012, 0.012, 2) * random.integers(2)
    texture = random.uniform(20, 235, 3) + cv2.resize(random.normal(0, 20, (6, 6, 3)), (64, 64))
    roundness = random.choice([2, 8])
    for time, frame in enumerate(clip):
        if violation != ("vanish" if time >= onset else "appear"):
            centre = (after if time >= onset else before) + drift * (time - onset)
            _draw(frame, centre * (width, height), radius, roundness, texture)
    ends = {"appear": [after], "vanish": [before], "teleport": [after, before]}[violation]
    return [(float(x), float(y)) for x, y in ends]


def _draw(frame: Pixels, centre: Floats, radius: float, roundness: int, texture: Floats) -> None:
    rows, columns = np.indices(frame.shape[:2])
    x, y = (columns - centre[0]) / radius, (rows - centre[1]) / radius
    near = (abs(x) < 1.2) & (abs(y) < 1.2)
    x, y = x[near], y[near]
    reach = (abs(x) ** roundness + abs(y) ** roundness) ** (1 / roundness)
    cover = np.clip((1 - reach) * radius + 0.5, 0, 1)[:, None]
    colour = texture[(32 + 26 * y).astype(int), (32 + 26 * x).astype(int)]
    lit = colour * (1.1 - 0.3 * np.hypot(x + 0.4, y + 0.4))[:, None]
    frame[near] = np.clip(cover * lit + (1 - cover) * frame[near], 0, 255)
