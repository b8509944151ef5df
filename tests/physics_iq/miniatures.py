"""A drawn benchmark of a few tiny scenes, and generated videos for it."""

import csv
import json
from pathlib import Path

import numpy as np

from benchmarks.physics_iq_baseline import write_masks
from tests.clips import write_video

DATA = "physics-IQ-benchmark-verified"
FPS = 4
SCENES = [
    "0001_perspective-left_trimmed-ball-ramp",
    "0002_perspective-center_trimmed-ball-ramp",
    "0003_perspective-left_trimmed-lit-candle",
]


def sliding(seed, frames=5 * FPS, height=48, width=64):
    """uint8 [frames, height, width, 3]: a block slides along; the seed sets its path."""
    random = np.random.default_rng(seed)
    clip = np.empty((frames, height, width, 3), np.uint8)
    clip[:] = np.linspace((20, 60, 90), (110, 70, 30), width)
    top, pace = random.uniform(0.2, 0.4), random.uniform(0.1, 0.13)
    for number, frame in enumerate(clip):
        left = pace * number % 0.7
        rows = slice(int(top * height), int((top + 0.4) * height))
        frame[rows, int(left * width) : int((left + 0.3) * width)] = (250, 220, 200)
    return clip


def real_path(scene, take, fps=FPS, data=DATA, mask=False):
    number, view, scenario = scene.split("_")
    folder, kind = (
        ("video-masks/real", "video-masks") if mask else ("split-videos/testing", "testing-videos")
    )
    name = f"{int(number) + 198 * (take - 1):04d}_{kind}_{fps}FPS_{view}_take-{take}_{scenario}.mp4"
    return Path(data, folder, f"{fps}FPS", name)


def write_data(scenes=SCENES, fps=FPS, data=DATA, masks=True, **size):
    for number, scene in enumerate(scenes):
        for take in (1, 2):
            video = real_path(scene, take, fps, data)
            write_video(video, sliding([number, take], 5 * fps, **size), fps, preset="ultrafast")
            if masks:
                (mask := real_path(scene, take, fps, data, mask=True)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                write_masks(video, mask, fps)
    return Path(data)


def write_generated(path, seed, frames=5 * FPS, fps=FPS):
    return write_video(path, sliding(seed, frames), fps, preset="ultrafast")


def write_model(folder, seed=0, scenes=SCENES, **options):
    for number, scene in enumerate(scenes):
        write_generated(Path(folder, f"{scene}.mp4"), [number, 3 + seed], **options)
    return Path(folder)


def rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def counts(out="out"):
    return json.loads(Path(out, "run.json").read_text())["counts"]


def snapshot(*folders):
    """Every name in them, and every file's content."""
    paths = (path for folder in folders for path in Path(folder).rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in paths}
