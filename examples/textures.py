"""Seeded grey patterns, which the renderer multiplies by a body's colour."""

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 512
PATTERNS = ("plain", "chequers", "stripes", "dots", "clouds", "planks")


def texture(seed: int, repeats: float) -> NDArray[np.uint8]:
    """One of `PATTERNS`, about `repeats` times across, shape (SIDE, SIDE, 3)."""
    random = np.random.default_rng(seed)
    repeats = max(2, round(repeats * random.uniform(0.6, 1.4)))
    down, across = np.mgrid[:SIDE, :SIDE].astype(np.float32) * repeats / SIDE

    def noise(rows: int, columns: int) -> NDArray[np.floating]:
        coarse = random.random((rows, columns), np.float32)
        return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)

    match random.choice(PATTERNS):
        case "plain":
            ink = np.zeros_like(down)
        case "chequers":
            ink = (np.floor(down) + np.floor(across)) % 2
        case "stripes":
            ink = np.floor(1.5 * across + random.choice([0, 1.5]) * down) % 2
        case "dots":
            ink = np.hypot(down % 1 - 0.5, across % 1 - 0.5) < 0.3
        case "clouds":
            ink = sum(noise(octave * repeats, octave * repeats) for octave in (1, 2, 5)) / 1.5 - 0.5
        case _:
            shades = random.random(2 * repeats)
            ink = 0.6 * shades[(2 * down).astype(int)] + 0.4 * noise(10 * repeats, repeats)
    grey = 255 * (1 - random.uniform(0.25, 0.55) * np.clip(ink, 0, 1).astype(np.float32))
    return cv2.cvtColor(cv2.blur(grey, (2, 2)).astype(np.uint8), cv2.COLOR_GRAY2RGB)
