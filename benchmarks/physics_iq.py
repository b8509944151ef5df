"""`geophys physics-iq` on two drawn 4K scenes, beside a baseline that works as the official does.

`python -m benchmarks.physics_iq [FOLDER]` keeps the drawn files in FOLDER for the next run.
"""

import csv
import json
import os
import resource
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from benchmarks.physics_iq_baseline import write_masks
from benchmarks.timing import print_table, scratch_folder, time_process
from geophys_core.physics_iq.scores import QUANTITIES

FPS, MODELS = 24, 16
REAL_SIZE, GENERATED_SIZE = (3840, 2160), (1280, 720)
VIEWS = ("perspective-left", "perspective-center")
SCENARIO = "trimmed-drawn-balls"
DATA = "physics-IQ-benchmark-verified"


def draw(path: Path, size: tuple[int, int], scene: int, seed: int) -> None:
    """Balls that bounce before a textured wall, under a sensor's noise. `seed` bends the paths."""
    width, height = size
    fixed, own = np.random.default_rng(scene), np.random.default_rng([scene, seed])
    coarse, fine = fixed.uniform(60, 190, (9, 16, 3)), fixed.normal(0, 7, (270, 480, 1))
    wall = cv2.resize(coarse, (480, 270), interpolation=cv2.INTER_CUBIC) + fine
    wall = cv2.resize(wall.clip(0, 255).astype(np.uint8), size)
    grain = own.integers(0, 5, (height + 64, width, 3), np.uint8)
    paces = fixed.uniform(0.6, 1.6, (4, 2)) * own.normal(1, 0.03, (4, 2))
    colours = fixed.integers(0, 256, (4, 3)).tolist()
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"crf": "20", "preset": "veryfast"})
        stream.width, stream.height = size
        for number in range(5 * FPS):
            frame = cv2.add(wall, grain[(shift := own.integers(64)) : shift + height])
            for (across, up), colour in zip(paces * number / FPS, colours, strict=True):
                x, y = 0.5 - 0.4 * np.cos(across), 0.85 - 0.7 * abs(np.cos(2 * up))
                cv2.circle(frame, (int(x * width), int(y * height)), height // 16, colour, -1)
            planes = cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())


def prepare(folder: Path) -> None:
    if (folder / "drawn").exists():
        return
    (masks := folder / DATA / f"video-masks/real/{FPS}FPS").mkdir(parents=True, exist_ok=True)
    for scene, view in enumerate(VIEWS, start=1):
        for take in (1, 2):
            name = f"{scene + 198 * (take - 1):04d}_{{}}_{FPS}FPS_{view}_take-{take}_{SCENARIO}.mp4"
            video = folder / DATA / f"split-videos/testing/{FPS}FPS" / name.format("testing-videos")
            draw(video, REAL_SIZE, scene, take)
            write_masks(video, masks / name.format("video-masks"), FPS)
        for model in range(MODELS):
            video = folder / f"model-{model:02d}/{scene:04d}_{view}_{SCENARIO}.mp4"
            draw(video, GENERATED_SIZE, scene, 3 + model)
    (folder / "drawn").touch()


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def cost_of(command: Sequence[str | Path]) -> Cost:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, megabytes, output = time_process([sys.executable, "-m", *command])
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return Cost(seconds, spent, megabytes, output)


def compare(folder: Path, scratch: Path) -> None:
    models = sorted(folder.glob("model-*"))
    baseline = cost_of(["benchmarks.physics_iq_baseline", folder / DATA, models[0], str(FPS)])
    rows = []

    def add_row(name: str, cost: Cost, models: int, scored: int) -> None:
        wall, processor = (spent / models / len(VIEWS) for spent in cost[:2])
        gains = [
            f"{theirs * models / ours:.1f}"
            for theirs, ours in zip(baseline[:2], cost[:2], strict=True)
        ]
        times = (f"{wall:.2f}", gains[0], f"{processor:.2f}", gains[1])
        rows.append((name, scored, *times, f"{cost.megabytes:.0f}"))

    def run(name: str, videos: Sequence[Path], stores: str, *flags: str) -> None:
        command = ["geophys", "physics-iq", "--videos", *videos, "--data", folder / DATA, *flags]
        cost = cost_of([*command, "--stores", scratch / stores, "--out", scratch / "out"])
        counts = json.loads((scratch / "out/run.json").read_text())["counts"]
        add_row(name, cost, len(videos), counts["scenes_scored"])

    add_row("Baseline, one model", baseline, 1, len(VIEWS))
    run("One model", models[:1], "one")
    with (scratch / "out/scenes.csv").open() as file:
        ours = [[float(row[name]) for name in QUANTITIES] for row in csv.DictReader(file)]
    run("A second model, later", models[1:2], "one")
    run("One model, one worker", models[:1], "serial", "--workers", "1")
    copies = [Path(shutil.copytree(model, scratch / model.name)) for model in models]
    run(f"{MODELS} models", copies, "many")
    draw(min(copies[0].iterdir()), GENERATED_SIZE, 1, 99)
    run(f"{MODELS} models again, one video replaced", copies, "many")
    columns = ("Run", "Videos scored", "Wall s", "Times as fast", "Processor s", "Times less")
    print_table((*columns, "Peak MB"), rows)
    print("\nSeconds are per scene and model, start-up included.")
    difference = np.abs(np.subtract(ours, json.loads(baseline.output))).max()
    print(f"Largest difference from the baseline in any quantity: {difference:.1e}")
    for stores in ("one", "many"):
        files = (scratch / stores).glob("v*/physics-iq/**/*.*")
        print(f"Cache {stores}: {sum(map(os.path.getsize, files)) / 1e3:.0f} kB")


def main(keep: str | None = None) -> None:
    with scratch_folder() as scratch:
        folder = Path(keep).resolve() if keep else scratch / "drawn"
        prepare(folder)
        compare(folder, scratch)


if __name__ == "__main__":
    main(*sys.argv[1:])
