"""Turn a seed and a violation into video frames, with PyBullet and its software renderer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pybullet
from numpy.typing import NDArray
from scenes import Scene, build_scene
from violations import VIOLATIONS

FRAME_COUNT = 32
FRAMES_PER_SECOND = 16
FRAME_SIZE = 256
STEPS_PER_FRAME = 30
# The renderer has no anti-aliasing, and jagged edges would flicker as objects move.
SUPERSAMPLING = 2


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
    frames = np.stack([_render(scene) for scene in _play(seed, violation)])
    return Clip(frames, violation_frame)


def _play(seed: int, violation: str | None) -> Iterator[Scene]:
    """Run a fresh world, pausing at each frame so that the caller can look at it."""
    pybullet.connect(pybullet.DIRECT)
    try:
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=1 / (FRAMES_PER_SECOND * STEPS_PER_FRAME), deterministicOverlappingPairs=1
        )
        scene = build_scene(seed)
        for frame in range(FRAME_COUNT):
            if violation is not None and frame == VIOLATIONS[violation].onset_frame:
                VIOLATIONS[violation].apply(scene)
            for _ in range(STEPS_PER_FRAME):
                pybullet.stepSimulation()
            yield scene
    finally:
        pybullet.disconnect()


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


def _render(scene: Scene) -> NDArray[np.uint8]:
    """Return the camera's RGB view, shape (FRAME_SIZE, FRAME_SIZE, 3)."""
    size = FRAME_SIZE * SUPERSAMPLING
    _, _, rgba, _, _ = pybullet.getCameraImage(
        size,
        size,
        scene.view_matrix,
        pybullet.computeProjectionMatrixFOV(fov=38, aspect=1, nearVal=0.5, farVal=30),
        lightDirection=(-2, -4, 6),
        renderer=pybullet.ER_TINY_RENDERER,
        flags=pybullet.ER_NO_SEGMENTATION_MASK,
    )
    samples = np.reshape(rgba, (FRAME_SIZE, SUPERSAMPLING, FRAME_SIZE, SUPERSAMPLING, 4))
    pixels: NDArray[np.uint8] = samples[..., :3].mean(axis=(1, 3)).round().astype(np.uint8)
    return pixels
