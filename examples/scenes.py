"""Seeded rigid-body scenes, built in the connected PyBullet world.

Units are metres, kilograms and seconds, and z points up. Every ball travels along +x. The objects
are large so that motion under real gravity is slow enough to follow at 16 frames a second.
"""

import colorsys
import math
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pybullet
import pybullet_data

Vector = tuple[float, float, float]
Colour = tuple[float, float, float, float]

GRAVITY = 9.81
BALL_RADIUS = 0.4
FLOOR_TILE_SIZE = 1.5


@dataclass(frozen=True)
class Scene:
    """The PyBullet ids of the bodies that can move, and the camera's 16-number view matrix."""

    ball: int
    blocks: tuple[int, ...]
    view_matrix: tuple[float, ...]


def build_scene(seed: int) -> Scene:
    """Build a bounce, ramp or blocks scene (`seed % 3`), with its own colours and camera."""
    random = Random(seed)
    pybullet.setGravity(0, 0, -GRAVITY)
    _add_room(random)
    layouts = (_bouncing_ball, _ball_on_ramp, _ball_and_blocks)
    return layouts[seed % len(layouts)](random)


def _bouncing_ball(random: Random) -> Scene:
    ball = _add_ball(random, position=(-1.35, 0, random.uniform(1.5, 1.7)), speed=1.45)
    return Scene(ball, blocks=(), view_matrix=_aim_camera(random, height=1.3))


def _ball_on_ramp(random: Random) -> Scene:
    slope = math.radians(random.uniform(13, 15))
    half_length, half_thickness, ball_offset = 1.3, 0.3, 1.0
    # The slab is sunk into the floor so that its top face meets the floor without a step.
    foot_x = 0.6
    centre = (
        foot_x - half_length * math.cos(slope) - half_thickness * math.sin(slope),
        0,
        half_length * math.sin(slope) - half_thickness * math.cos(slope),
    )
    _add_box((half_length, 0.6, half_thickness), centre, pick_colour(random, 0.45), tilt=slope)
    run = half_length + ball_offset
    start = (
        foot_x - run * math.cos(slope) + BALL_RADIUS * math.sin(slope),
        0,
        run * math.sin(slope) + BALL_RADIUS * math.cos(slope),
    )
    ball = _add_ball(random, position=start, speed=0)
    return Scene(ball, blocks=(), view_matrix=_aim_camera(random, height=0.8))


def _ball_and_blocks(random: Random) -> Scene:
    ball = _add_ball(random, position=(-1.6, 0, BALL_RADIUS), speed=random.uniform(1.9, 2.0))
    half_size = (0.16, 0.3, 0.3)
    blocks = tuple(
        _add_box(half_size, (0.65, 0, (2 * level + 1) * 0.3), pick_colour(random, 0.7), mass=0.3)
        for level in range(3)
    )
    return Scene(ball, blocks, view_matrix=_aim_camera(random, height=0.8))


def _add_room(random: Random) -> None:
    """Add a chequered floor and a back wall, which give the eye a fixed frame of reference."""
    floor = pybullet.createMultiBody(0, pybullet.createCollisionShape(pybullet.GEOM_PLANE))
    # Bullet multiplies the coefficients of touching bodies, so ones leave them to the objects.
    pybullet.changeDynamics(floor, -1, restitution=1, lateralFriction=1)
    light = pick_colour(random, 0.12)
    dark = (0.8 * light[0], 0.8 * light[1], 0.8 * light[2], 1.0)
    for column in range(-5, 6):
        for row in range(-3, 3):
            tile = pybullet.createVisualShape(
                pybullet.GEOM_BOX,
                halfExtents=(FLOOR_TILE_SIZE / 2, FLOOR_TILE_SIZE / 2, 0.01),
                rgbaColor=dark if (column + row) % 2 else light,
            )
            position = (column * FLOOR_TILE_SIZE, row * FLOOR_TILE_SIZE, -0.005)
            pybullet.createMultiBody(0, baseVisualShapeIndex=tile, basePosition=position)
    _add_box((9, 0.1, 3), (0, 2.5 * FLOOR_TILE_SIZE, 3), pick_colour(random, 0.2))


def _add_ball(random: Random, *, position: Vector, speed: float) -> int:
    """Add a ball that moves along +x at `speed`, with the spin of rolling at that speed."""
    # The built-in sphere is drawn with visible facets, so a finer mesh stands in for it.
    appearance = pybullet.createVisualShape(
        pybullet.GEOM_MESH,
        fileName=str(Path(pybullet_data.getDataPath()) / "sphere_smooth.obj"),
        meshScale=(BALL_RADIUS,) * 3,
        rgbaColor=pick_colour(random, 0.9),
    )
    ball: int = pybullet.createMultiBody(
        2.0,
        pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=BALL_RADIUS),
        appearance,
        position,
    )
    pybullet.changeDynamics(
        ball,
        -1,
        restitution=0.8,
        lateralFriction=0.6,
        linearDamping=0,
        angularDamping=0,
        # Contacts handled before the surfaces touch would swallow the bounce.
        contactProcessingThreshold=0,
    )
    pybullet.resetBaseVelocity(ball, (speed, 0, 0), (0, speed / BALL_RADIUS, 0))
    return ball


def _add_box(
    half_size: Vector, position: Vector, colour: Colour, *, mass: float = 0, tilt: float = 0
) -> int:
    """Add a box, fixed in place if `mass` is zero and turned about y by `tilt` radians."""
    box: int = pybullet.createMultiBody(
        mass,
        pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half_size),
        pybullet.createVisualShape(pybullet.GEOM_BOX, halfExtents=half_size, rgbaColor=colour),
        position,
        pybullet.getQuaternionFromEuler((0, tilt, 0)),
    )
    return box


def _aim_camera(random: Random, *, height: float) -> tuple[float, ...]:
    return tuple(
        pybullet.computeViewMatrixFromYawPitchRoll(
            cameraTargetPosition=(0.1, 0, height),
            distance=6.5,
            yaw=random.uniform(-15, 15),
            pitch=random.uniform(-20, -12),
            roll=0,
            upAxisIndex=2,
        )
    )


def pick_colour(random: Random, saturation: float) -> Colour:
    return (*colorsys.hsv_to_rgb(random.random(), saturation, 0.95), 1.0)
