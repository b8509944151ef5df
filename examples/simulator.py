"""Turn a seed and a violation into video frames, with PyBullet and its software renderer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
import pybullet
from numpy.typing import NDArray
from scenes import Scene, Vector, build_scene
from violations import VIOLATIONS, Violation

FRAME_COUNT = 32
FRAMES_PER_SECOND = 16
FRAME_SIZE = 256
STEPS_PER_FRAME = 30

AnyScene = TypeVar("AnyScene", bound=Scene)


@dataclass(frozen=True)
class Clip:
    """A simulated video.

    Attributes:
        frames: RGB pixels, shape (FRAME_COUNT, FRAME_SIZE, FRAME_SIZE, 3).
        violation_frame: Index of the first frame that differs from the plausible twin,
            or None if the clip is plausible.
    """

    frames: NDArray[np.uint8]
    violation_frame: int | None


def simulate(seed: int, violation: str | None) -> Clip:
    """Film the scene of `seed`, broken by the named entry of `VIOLATIONS` if one is given."""
    violation_frame = None if violation is None else _find_violation_frame(seed, violation)
    frames = np.stack([render(scene.view_matrix) for scene in _play(seed, violation)])
    return Clip(frames, violation_frame)


def play(
    build: Callable[[], AnyScene], violation: Violation | None, frame_count: int, fps: int
) -> Iterator[AnyScene]:
    """Run a fresh world, pausing at each frame so that the caller can look at it."""
    pybullet.connect(pybullet.DIRECT)
    try:
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=1 / (fps * STEPS_PER_FRAME), deterministicOverlappingPairs=1
        )
        scene = build()
        for frame in range(frame_count):
            if violation is not None and frame == violation.onset_frame:
                violation.apply(scene)
            for _ in range(STEPS_PER_FRAME):
                pybullet.stepSimulation()
            yield scene
    finally:
        pybullet.disconnect()


def _play(seed: int, violation: str | None) -> Iterator[Scene]:
    change = None if violation is None else VIOLATIONS[violation]
    return play(lambda: build_scene(seed), change, FRAME_COUNT, FRAMES_PER_SECOND)


def _find_violation_frame(seed: int, violation: str) -> int:
    """Compare with the plausible twin, since a broken contact shows only at the next impact."""
    differs = _track_bodies(seed, violation) != _track_bodies(seed, None)
    departed_frames = np.flatnonzero(differs.any(axis=(1, 2)))
    if departed_frames.size == 0:
        raise ValueError(f"{violation!r} changes nothing with seed {seed}; choose another scene.")
    return int(departed_frames[0])


def _track_bodies(seed: int, violation: str | None) -> NDArray[np.float64]:
    """Return the positions of the ball and blocks in metres, shape (FRAME_COUNT, bodies, 3)."""
    return np.array(
        [
            [
                pybullet.getBasePositionAndOrientation(body)[0]
                for body in (scene.ball, *scene.blocks)
            ]
            for scene in _play(seed, violation)
        ]
    )


def render(
    view_matrix: Sequence[float],
    field_of_view: float = 38,
    light: Vector = (-2, -4, 6),
    size: int = 2 * FRAME_SIZE,
) -> NDArray[np.uint8]:
    """Return the camera's RGB view, shape (FRAME_SIZE, FRAME_SIZE, 3).

    It is drawn at `size` and shrunk: the renderer has no anti-aliasing, and jagged edges would
    flicker as objects move.
    """
    _, _, rgba, _, _ = pybullet.getCameraImage(
        size,
        size,
        view_matrix,
        projection_matrix(field_of_view),
        lightDirection=light,
        renderer=pybullet.ER_TINY_RENDERER,
        flags=pybullet.ER_NO_SEGMENTATION_MASK,
    )
    samples = np.reshape(rgba, (size, size, 4))[..., :3].astype(np.float32)
    shrunk = cv2.resize(samples, (FRAME_SIZE, FRAME_SIZE), interpolation=cv2.INTER_AREA)
    return shrunk.round().astype(np.uint8)


def projection_matrix(field_of_view: float) -> Sequence[float]:
    """16 numbers, column by column, for a square picture that spans this many degrees."""
    return pybullet.computeProjectionMatrixFOV(field_of_view, aspect=1, nearVal=0.5, farVal=30)
