"""Ways to break physics. Each changes the running world once, and the engine carries on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pybullet
from scenes import GRAVITY, Scene, Vector


@dataclass(frozen=True)
class Violation:
    """A change to the world, made just before the steps that lead to `onset_frame`."""

    apply: Callable[[Scene], None]
    onset_frame: int


def teleport(scene: Scene, jump: Vector = (-1.4, 0, 0)) -> None:
    """Move the ball, by default back along its path, keeping its velocity."""
    position, orientation = pybullet.getBasePositionAndOrientation(scene.ball)
    # Setting a pose clears the velocity, so it has to be put back.
    velocity, spin = pybullet.getBaseVelocity(scene.ball)
    pybullet.resetBasePositionAndOrientation(scene.ball, np.add(position, jump), orientation)
    pybullet.resetBaseVelocity(scene.ball, velocity, spin)


def vanish(scene: Scene) -> None:
    """Send the ball far behind the wall, where nothing sees or touches it."""
    pybullet.resetBasePositionAndOrientation(scene.ball, (0, 100, 1), (0, 0, 0, 1))


def pass_through(scene: Scene) -> None:
    """Let the ball cross the blocks without touching them."""
    for block in scene.blocks:
        pybullet.setCollisionFilterPair(scene.ball, block, -1, -1, enableCollision=False)


def over_bounce(scene: Scene) -> None:
    """Make the ball leave each bounce faster than it arrived."""
    pybullet.changeDynamics(scene.ball, -1, restitution=1.7)


def freeze(scene: Scene) -> None:
    """Stop the ball where it is, even on a slope or in the air."""
    pybullet.resetBaseVelocity(scene.ball, (0, 0, 0), (0, 0, 0))
    pybullet.changeDynamics(scene.ball, -1, mass=0)


def reverse_gravity(scene: Scene) -> None:
    """Make everything fall upwards, gently enough to stay in view."""
    pybullet.setGravity(0, 0, 0.25 * GRAVITY)


VIOLATIONS = {
    "teleport": Violation(teleport, onset_frame=13),
    "reverse_gravity": Violation(reverse_gravity, onset_frame=13),
    "over_bounce": Violation(over_bounce, onset_frame=13),
    # The ball reaches the blocks during this frame.
    "pass_through": Violation(pass_through, onset_frame=14),
    # These two can leave nothing moving, so they come late.
    "vanish": Violation(vanish, onset_frame=22),
    "freeze": Violation(freeze, onset_frame=24),
}
