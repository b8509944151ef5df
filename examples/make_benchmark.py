"""Render the labelled benchmark: scenes that each pair one plausible clip with several others."""

import argparse
import csv
import json
import tempfile
from pathlib import Path
from random import Random

import cv2
import numpy as np
import pybullet
from joblib import Parallel, delayed
from make_clips import write_video
from numpy.typing import NDArray
from simulator import FRAME_SIZE, render
from staging import FRAMES_PER_SECOND, KINDS, Label, Take, stage
from textures import texture
from varied_scenes import VariedScene

HALVES = ("tuning", "reporting")
SCENES = 60
COLUMNS = ("video", "half", "scene", "violation", *Label._fields)


def half_and_kinds(scene: int, seed: int) -> tuple[str, list[str]]:
    """Two scenes in a row share out the seven kinds, and the halves take turns at such twos."""
    kinds = Random(f"kinds {seed} {scene // 2}").sample(KINDS, len(KINDS))
    return HALVES[scene // 2 % 2], kinds[scene % 2 :: 2]


def film(take: Take, first_frame: int = 0) -> NDArray[np.uint8]:
    """RGB frames from `first_frame` on, shape (time, FRAME_SIZE, FRAME_SIZE, 3)."""
    frames = []
    for frame, scene in enumerate(take.play()):
        if frame == first_frame:
            _paint(scene, take.seed)
        if frame >= first_frame:
            view, angle = scene.camera.view_matrix(frame), scene.camera.field_of_view
            frames.append(render(view, angle, scene.light, size=FRAME_SIZE * 3 // 2))
    return np.stack(frames)


def _paint(scene: VariedScene, seed: int) -> None:
    # PyBullet takes textures only from files.
    with tempfile.TemporaryDirectory() as folder:
        for body in (*scene.room, scene.ball, scene.spare, *scene.blocks):
            file = str(Path(folder, f"{body}.bmp"))
            cv2.imwrite(file, texture(seed + body, repeats=24 if body in scene.room else 4))
            pybullet.changeVisualShape(body, -1, textureUniqueId=pybullet.loadTexture(file))


def write_scene(folder: Path, number: int, seed: int) -> list[dict[str, object]]:
    """Write one scene's clips below `folder`, and return their rows of `labels.csv`."""
    half, kinds = half_and_kinds(number, seed)
    plausible, broken = stage(Random(f"scene {seed} {number}"), kinds)
    scene = f"scene_{number:02}_{plausible.layout}"

    def write(name: str, frames: NDArray[np.uint8]) -> dict[str, object]:
        video = f"{half}/{scene}/{name}.mp4"
        write_video(folder / video, frames, FRAMES_PER_SECOND)
        return {"video": video, "half": half, "scene": scene}

    twin = film(plausible)
    rows = [write("plausible", twin)]
    for kind, (take, label) in sorted(broken.items()):
        row = write(kind, np.concatenate([twin[: label.frame], film(take, label.frame)]))
        place = {key: round(value, 4) for key, value in label._asdict().items() if value}
        rows.append({**row, "violation": kind, **place})
    return rows


def write_benchmark(folder: Path, scenes: int = SCENES, seed: int = 0) -> None:
    """Write the clips, each half's pair list, and last of all `labels.csv`."""
    jobs = (delayed(write_scene)(folder, number, seed) for number in range(scenes))
    rows = [row for written in Parallel(n_jobs=-1)(jobs) for row in written]
    for half in HALVES:
        pairs = [
            {
                "group": row["violation"],
                "sub": row["scene"],
                "viol": row["violation"],
                "idx": "00",
                "valid": f"{half}/{row['scene']}/plausible.mp4",
                "invalid": row["video"],
            }
            for row in rows
            if row["half"] == half and "violation" in row
        ]
        (folder / f"{half}.json").write_text(json.dumps(pairs, indent=1) + "\n", encoding="utf-8")
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument(
        "--scenes",
        type=int,
        default=SCENES,
        help=f"every four give each half one pair of each kind (default: {SCENES})",
    )
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other scenes")
    options = parser.parse_args()
    if options.scenes < 3:
        parser.error("--scenes must be at least 3, so that each half has a scene")
    write_benchmark(options.out, options.scenes, options.seed)


if __name__ == "__main__":
    main()
