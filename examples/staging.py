"""Choose scenes and violations that the camera can see, by simulating them without drawing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import pybullet
from numpy.typing import NDArray
from scenes import GRAVITY, Vector
from simulator import FRAME_SIZE, play, projection_matrix
from varied_scenes import LAYOUTS, VariedScene, build_varied_scene
from violations import VIOLATIONS, Violation, teleport

FRAME_COUNT = 24
FRAMES_PER_SECOND = 12
KINDS = (
    "teleport",
    "vanish",
    "appear",
    "pass_through",
    "over_bounce",
    "freeze",
    "reverse_gravity",
)
# The kinds that need a collision, and the layouts that have it.
COLLISIONS = {
    "pass_through": ("tower", "barrier", "table"),
    "over_bounce": ("throw", "barrier", "table"),
}
FIRST_ONSET, LAST_ONSET = 5, 18
# As shares of the picture's side. The margin keeps an object inside the `hf` prep's crop.
MARGIN, SHORTEST_JUMP, LEAST_DEPARTURE = 0.1, 0.15, 0.06
# In metres of height: the energy that an over-bounce must add.
LEAST_GAIN = 0.5
TRIES_PER_VIOLATION = 6


class Label(NamedTuple):
    """Where a violation first shows. Places are fractions of the picture, from its top left."""

    frame: int
    x: float
    y: float
    from_x: float | None = None
    from_y: float | None = None
    """With `from_x`, where a teleported object is in the plausible twin."""


@dataclass(frozen=True)
class Take:
    """A scene, and what happens in it."""

    seed: int
    layout: str
    violation: Violation | None = None

    def play(self) -> Iterator[VariedScene]:
        build = partial(build_varied_scene, self.seed, self.layout)
        return play(build, self.violation, FRAME_COUNT, FRAMES_PER_SECOND)


class Track(NamedTuple):
    """One body as the camera sees it."""

    places: NDArray[np.float64]
    """Of its centre, as fractions of the picture, shape (FRAME_COUNT, 2)."""
    seen: NDArray[np.bool_]
    """Its centre is within the margins, with nothing in front, shape (FRAME_COUNT,)."""
    overlaps: NDArray[np.bool_]
    """It is partly inside another body, shape (FRAME_COUNT,)."""
    energy: NDArray[np.float64]
    """The height in metres that its centre could reach, shape (FRAME_COUNT,)."""


def stage(random: Random, kinds: Sequence[str]) -> tuple[Take, dict[str, tuple[Take, Label]]]:
    """Draw scenes until one shows all of `kinds`. Returns its plausible take, and one per kind."""
    able = [
        name for name in LAYOUTS if all(name in COLLISIONS.get(kind, LAYOUTS) for kind in kinds)
    ]
    # Layouts that can show fewer kinds get fewer chances, so they are favoured when they do.
    weights = [3 ** sum(name not in names for names in COLLISIONS.values()) for name in able]
    (layout,) = random.choices(able, weights)
    # Collisions are the hardest to stage, so trying them first gives up on a scene soonest.
    kinds = sorted(kinds, key=lambda kind: kind not in COLLISIONS)
    while True:
        plausible = Take(random.getrandbits(32), layout)
        if broken := _stage_violations(random, plausible, kinds):
            return plausible, broken


def _stage_violations(
    random: Random, plausible: Take, kinds: Sequence[str]
) -> dict[str, tuple[Take, Label]] | None:
    twin = _track(plausible)
    if twin.seen.mean() < 0.9:
        return None
    broken = {}
    for kind in kinds:
        for _ in range(TRIES_PER_VIOLATION):
            take = replace(plausible, violation=_draw_violation(random, kind))
            if label := _label(kind, take, twin):
                broken[kind] = take, label
                break
        else:
            return None
    return broken


def _draw_violation(random: Random, kind: str) -> Violation:
    onset = random.randint(FIRST_ONSET, LAST_ONSET)
    if kind == "teleport":
        length, angle = random.uniform(0.9, 1.9), random.uniform(0, 2 * math.pi)
        jump = (length * math.cos(angle), 0, length * math.sin(angle))
        return Violation(partial(teleport, jump=jump), onset)
    if kind == "appear":
        place = (random.uniform(-1.8, 1.8), random.uniform(-1.3, 1.3), random.uniform(0.5, 2))
        return Violation(partial(_appear, place=place), onset)
    return Violation(VIOLATIONS[kind].apply, onset)


def _appear(scene: VariedScene, place: Vector) -> None:
    _, orientation = pybullet.getBasePositionAndOrientation(scene.spare)
    pybullet.resetBasePositionAndOrientation(scene.spare, place, orientation)


def _label(kind: str, take: Take, twin: Track) -> Label | None:
    """None if a viewer could miss the violation, or if it brings one of another kind with it."""
    onset = take.violation.onset_frame
    if kind == "vanish":
        return Label(onset, *twin.places[onset]) if twin.seen[onset - 1 : onset + 3].all() else None
    track = _track(take, spare=kind == "appear")
    if kind == "appear":
        clear = track.seen[onset : onset + 3].all() and not track.overlaps[onset]
        return Label(onset, *track.places[onset]) if clear else None
    apart = np.linalg.norm(track.places - twin.places, axis=1)
    frame = int(np.argmax(apart >= 1 / FRAME_SIZE))
    if not (onset <= frame <= LAST_ONSET and track.seen[frame - 1] and twin.seen[frame]):
        return None
    if kind == "teleport":
        clear = track.seen[frame : frame + 3].all() and not track.overlaps[frame]
        far = apart[frame] >= SHORTEST_JUMP
        return Label(frame, *track.places[frame], *twin.places[frame]) if clear and far else None
    if kind == "over_bounce" and track.energy[frame + 1] - track.energy[frame - 1] < LEAST_GAIN:
        return None
    plain = apart[frame : frame + 5].max() >= LEAST_DEPARTURE
    # An object that passes through something is hidden by it for a moment.
    if plain and track.seen[frame : frame + 5].sum() >= 3:
        return Label(frame, *track.places[frame])
    return None


def _track(take: Take, *, spare: bool = False) -> Track:
    views = [
        _look(scene, frame, scene.spare if spare else scene.ball)
        for frame, scene in enumerate(take.play())
    ]
    return Track(*map(np.array, zip(*views, strict=True)))


def _look(scene: VariedScene, frame: int, body: int) -> tuple[object, ...]:
    """One frame of each field of `Track`."""
    view = np.reshape(scene.camera.view_matrix(frame), (4, 4)).T
    projection = np.reshape(projection_matrix(scene.camera.field_of_view), (4, 4)).T
    centre, _ = pybullet.getBasePositionAndOrientation(body)
    right, up, _, depth = projection @ view @ (*centre, 1)
    place = 0.5 + np.array([right, -up]) / (2 * depth)
    in_front = pybullet.rayTest(np.linalg.inv(view)[:3, 3], centre)[0][0]
    seen = in_front == body and np.abs(place - 0.5).max() <= 0.5 - MARGIN
    others = (other for other in range(pybullet.getNumBodies()) if other != body)
    overlaps = any(pybullet.getClosestPoints(body, other, -0.02) for other in others)
    speed = math.hypot(*pybullet.getBaseVelocity(body)[0])
    return place, seen, overlaps, centre[2] + speed**2 / (2 * GRAVITY)
