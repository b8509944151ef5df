"""Write pairs for `geophys align`, in which a ball appears or vanishes behind a screen."""

import argparse
import csv
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pybullet
from make_clips import write_video
from numpy.typing import NDArray
from scenes import BALL_RADIUS, Scene, build_scene, pick_colour
from simulator import FRAME_COUNT, FRAMES_PER_SECOND, play, render
from violations import Violation, vanish

# In metres. The screen stands between the camera and the ball's path, along y = 0.
SCREEN_HALF_SIZE = (1.3, 0.03, 0.8)
SCREEN_Y = -0.7


def build_stage(seed: int) -> Scene:
    """A ball that rolls slowly across a room, and as the scene's one block, the screen."""
    random = Random(seed)
    # Every third of the simulator's scenes has nothing but a ball.
    scene = build_scene(3 * seed)
    speed = random.uniform(0.3, 0.6)
    start = (random.uniform(-0.1, 0.1) - speed, 0, BALL_RADIUS)
    pybullet.resetBasePositionAndOrientation(scene.ball, start, (0, 0, 0, 1))
    pybullet.resetBaseVelocity(scene.ball, (speed, 0, 0), (0, speed / BALL_RADIUS, 0))
    look = pybullet.createVisualShape(
        pybullet.GEOM_BOX, halfExtents=SCREEN_HALF_SIZE, rgbaColor=pick_colour(random, 0.5)
    )
    screen = pybullet.createMultiBody(0, baseVisualShapeIndex=look)
    return Scene(scene.ball, (screen,), scene.view_matrix)


def film(seed: int, highest_frame: int, *, with_ball: bool) -> NDArray[np.uint8]:
    """RGB frames, while the screen rises out of the floor and sinks back."""
    removal = None if with_ball else Violation(vanish, onset_frame=0)
    frames = []
    for frame, scene in enumerate(
        play(partial(build_stage, seed), removal, FRAME_COUNT, FRAMES_PER_SECOND)
    ):
        raised = np.cos(np.pi * (frame - highest_frame) / FRAME_COUNT) ** 2
        place = (0, SCREEN_Y, SCREEN_HALF_SIZE[2] * (2 * raised - 1))
        pybullet.resetBasePositionAndOrientation(scene.blocks[0], place, (0, 0, 0, 1))
        frames.append(render(scene.view_matrix))
    return np.stack(frames)


def write_scene(folder: Path, seed: int) -> list[tuple[str, str, int]]:
    """Write one pair of each condition. Returns their case, condition and reveal."""
    hidden = Random(-seed).randint(10, 14)
    full, empty = (film(seed, hidden, with_ball=each) for each in (True, False))
    ball_shows = (full != empty).any(axis=(1, 2, 3))
    if ball_shows[hidden] or not ball_shows[hidden:].any():
        raise ValueError(f"the screen of scene {seed} does not hide the ball and then show it")
    reveal = hidden + int(ball_shows[hidden:].argmax())
    rows = []
    # While the ball is hidden the two takes show the same picture, so the cut cannot be seen.
    for condition, before, after in (("vanish", full, empty), ("appear", empty, full)):
        case = f"{condition}_{seed:02d}"
        write_video(folder / case / "a_valid.mp4", before)
        invalid = np.concatenate([before[:hidden], after[hidden:]])
        write_video(folder / case / "b_invalid.mp4", invalid)
        rows.append((case, condition, reveal))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder to write")
    parser.add_argument("--scenes", type=int, default=6, help="pairs per condition (default: 6)")
    arguments = parser.parse_args()
    if arguments.scenes < 1:
        parser.error("--scenes must be at least 1")
    rows = [row for seed in range(arguments.scenes) for row in write_scene(arguments.out, seed)]
    with (arguments.out / "reveals.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([("case", "condition", "frame"), *rows])


if __name__ == "__main__":
    main()
