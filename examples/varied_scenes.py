"""The benchmark's scenes: seeded layouts, shapes, sizes, colours, lights and cameras.

Units are as in `scenes`. The thrown object always travels along +x; the camera stands on either
side of its path, so that in the picture it goes left, right, nearer or farther.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pybullet
import pybullet_data
from scenes import GRAVITY, Scene, Vector, pick_colour

MESHES = Path(pybullet_data.getDataPath())


@dataclass(frozen=True)
class Camera:
    """Angles are in degrees. A camera that orbits turns about its target by `orbit` a frame."""

    target: Vector
    distance: float
    yaw: float
    pitch: float
    orbit: float
    field_of_view: float

    def view_matrix(self, frame: int) -> Sequence[float]:
        return pybullet.computeViewMatrixFromYawPitchRoll(
            self.target, self.distance, self.yaw + self.orbit * frame, self.pitch, 0, 2
        )


@dataclass(frozen=True)
class VariedScene(Scene):
    """`ball` is the thrown object, whatever its shape, and `blocks` are whatever is in its way."""

    spare: int
    """A body that waits out of sight, in case it has to appear."""
    room: tuple[int, int]
    """The floor and the back wall."""
    camera: Camera
    light: Vector


def build_varied_scene(seed: int, layout: str) -> VariedScene:
    """Build one of `LAYOUTS` in the connected world, without its textures."""
    random = Random(seed)
    pybullet.setGravity(0, 0, -GRAVITY)
    field_of_view = random.uniform(32, 52)
    camera = Camera(
        target=(random.uniform(-0.3, 0.3), 0, random.uniform(0.8, 1.2)),
        distance=random.uniform(2.3, 2.9) / math.tan(math.radians(field_of_view / 2)),
        yaw=random.uniform(-40, 40) + random.choice((0, 180)),
        pitch=random.uniform(-35, -8),
        orbit=random.choice((-1, 0, 0, 0, 0, 0, 0, 1)) * random.uniform(0.2, 0.5),
        field_of_view=field_of_view,
    )
    behind = 1 if camera.yaw < 90 else -1
    room = (
        _add_body(random, (13, 13, 0.5), (0, 0, -0.5), saturation=0.3),
        _add_body(random, (13, 0.1, 13), (0, 4.5 * behind, 0), saturation=0.3),
    )
    for _ in range(random.randint(0, 3)):
        size = (random.uniform(0.2, 0.6), random.uniform(0.2, 0.5), random.uniform(0.2, 0.9))
        place = (random.uniform(-3, 3), behind * random.uniform(2.8, 3.8), size[2])
        _add_body(random, size, place, saturation=0.5)
    ball, blocks = LAYOUTS[layout](random)
    if random.random() < 0.4:
        # A second object that moves, and obeys physics.
        way = random.choice((-1, 1))
        place = (-1.5 * way, behind * random.uniform(1.5, 2), random.uniform(0.5, 1.8))
        _add_mover(random, random.uniform(0.2, 0.35), place, way * random.uniform(0.6, 1.6))
    spare = _add_mover(random, _radius(random), (0, -100, 1), 0)
    light = (random.uniform(-5, 5), -behind * random.uniform(2, 5), random.uniform(4, 7))
    return VariedScene(ball, blocks, tuple(camera.view_matrix(0)), spare, room, camera, light)


def _throw(random: Random) -> tuple[int, tuple[int, ...]]:
    start = (-1.4, 0, random.uniform(1.2, 2))
    return _add_mover(random, _radius(random), start, random.uniform(0.9, 1.6)), ()


def _ramp(random: Random) -> tuple[int, tuple[int, ...]]:
    radius, slope = _radius(random), math.radians(random.uniform(10, 17))
    # The slab is sunk into the floor, and its top face passes through (0.6, 0, 0).
    centre = (0.6 - 1.3 * math.cos(slope) - 0.3 * math.sin(slope), 0, 1.3 * math.sin(slope) - 0.3)
    _add_body(random, (1.3, 0.6, 0.3), centre, saturation=0.5, tilt=slope)
    start = (-1.6, 0, 2.2 * math.tan(slope) + radius / math.cos(slope) + 0.02)
    return _add_mover(random, radius, start, random.uniform(0, 0.3), rolls=True), ()


def _tower(random: Random) -> tuple[int, tuple[int, ...]]:
    radius, x = _radius(random), random.uniform(-0.2, 0.6)
    size = (random.uniform(0.1, 0.2), random.uniform(0.2, 0.35), random.uniform(0.2, 0.3))
    blocks = tuple(
        _add_body(random, size, (x, 0, (2 * level + 1) * size[2]), saturation=0.7, mass=0.5)
        for level in range(random.randint(2, 4))
    )
    return _add_mover(random, radius, (-1.6, 0, radius), random.uniform(1.6, 2.4), True), blocks


def _barrier(random: Random) -> tuple[int, tuple[int, ...]]:
    radius, height = _radius(random), random.uniform(0.6, 0.9)
    place = (random.uniform(0, 0.8), 0, height)
    barrier = _add_body(random, (0.06, random.uniform(0.4, 0.6), height), place, saturation=0.5)
    start = (-1.6, 0, random.choice((radius, random.uniform(0.8, 1.5))))
    return _add_mover(random, radius, start, random.uniform(1.4, 2.2), True), (barrier,)


def _table(random: Random) -> tuple[int, tuple[int, ...]]:
    radius, height, length = _radius(random), random.uniform(0.9, 1.2), random.uniform(0.9, 1.3)
    top = _add_body(random, (length, 0.55, 0.05), (-0.5, 0, height), saturation=0.5)
    for x in (-0.45 - length, length - 0.55):
        _add_body(random, (0.05, 0.08, height / 2), (x, 0.47, height / 2), saturation=0.2)
        _add_body(random, (0.05, 0.08, height / 2), (x, -0.47, height / 2), saturation=0.2)
    start = (-1.3, 0, height + radius + random.uniform(0.4, 1))
    return _add_mover(random, radius, start, random.uniform(0.6, 1.4)), (top,)


LAYOUTS = {"throw": _throw, "ramp": _ramp, "tower": _tower, "barrier": _barrier, "table": _table}


def _radius(random: Random) -> float:
    return random.uniform(0.2, 0.45)


def _add_mover(
    random: Random, radius: float, position: Vector, speed: float, rolls: bool = False
) -> int:
    """Add a ball, a capsule or, unless it has to roll, a box, spinning as if it rolled along +x."""
    shape = random.choice(
        ("ball", "ball", "capsule") if rolls else ("ball", "capsule", "box", "box")
    )
    if shape == "box":
        size = (radius * random.uniform(0.6, 1), 0.8 * radius, radius * random.uniform(0.6, 1))
        body = _add_body(random, size, position, 0.9, mass=2, tilt=random.uniform(0, math.pi))
    else:
        if shape == "ball":
            solid = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=radius)
            look = _mesh("textured_sphere_smooth.obj", (radius,) * 3)
        else:
            length = radius * random.uniform(0.5, 1.2)
            solid = pybullet.createCollisionShape(pybullet.GEOM_CAPSULE, radius, height=length)
            look = pybullet.createVisualShape(pybullet.GEOM_CAPSULE, radius, length=length)
        on_its_side = pybullet.getQuaternionFromEuler((math.pi / 2, 0, 0))
        body = pybullet.createMultiBody(2, solid, look, position, on_its_side)
        pybullet.changeVisualShape(body, -1, rgbaColor=pick_colour(random, 0.9))
    pybullet.changeDynamics(
        body,
        -1,
        restitution=random.uniform(0.6, 0.85),
        lateralFriction=0.6,
        linearDamping=0,
        angularDamping=0,
        # Contacts handled before the surfaces touch would swallow the bounce.
        contactProcessingThreshold=0,
    )
    pybullet.resetBaseVelocity(body, (speed, 0, 0), (0, speed / radius, 0))
    return body


def _add_body(
    random: Random,
    half_size: Vector,
    position: Vector,
    saturation: float,
    *,
    mass: float = 0,
    tilt: float = 0,
) -> int:
    """Add a box that can take a texture, fixed in place if `mass` is zero."""
    body: int = pybullet.createMultiBody(
        mass,
        pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half_size),
        _mesh("cube.obj", [2 * half for half in half_size]),
        position,
        pybullet.getQuaternionFromEuler((0, tilt, 0)),
    )
    colour = pick_colour(random, saturation * random.uniform(0.3 if mass == 0 else 0.9, 1))
    pybullet.changeVisualShape(body, -1, rgbaColor=colour)
    if mass == 0:
        # Bullet multiplies the coefficients of touching bodies, so ones leave them to the objects.
        pybullet.changeDynamics(body, -1, restitution=1, lateralFriction=1)
    return body


def _mesh(name: str, scale: Sequence[float]) -> int:
    shape: int = pybullet.createVisualShape(
        pybullet.GEOM_MESH, fileName=str(MESHES / name), meshScale=scale
    )
    return shape
