"""What the workflow costs at 1,000, 10,000 and 100,000 videos.

    python -m benchmarks.scale

The videos, the planner and Snakemake are real. A STAND-IN takes the encoders' place for the videos
that are there at the start: their stores are hard links to an empty file, and their member values
are random. The video that is then added goes through real encoders.
"""

import argparse
import json
import os
import shutil
import struct
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml

import geophys
from benchmarks.timing import Timing, hardware, print_table, time_process
from geophys_core.published import read_tsv
from geophys_core.stores.cache import Cache
from geophys_core.stores.identity import SETTLING_NANOSECONDS, identify
from geophys_core.stores.plan import clips_of
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.values import CLIPS_PER_TABLE, save_rows
from geophys_core.tasks.select import SelectTask
from tests.clips import write_clip

SIZES = (1_000, 10_000, 100_000)
CANDIDATES = 10
# The default members for pairs, in eight stores a video as theirs are, on weights open to anyone.
SMALL_LAYER_FOR = {"dinov2": "6", "dinov3": "9", "cornet": "3"}


def members() -> list[dict[str, str]]:
    listed = read_tsv("detection_geophys_plus_likephys")
    for member in listed:
        if layer := SMALL_LAYER_FOR.get(member["backbone"]):
            member.update(backbone="dinov2-small", layer=layer)
    return listed


def write_videos(folder: Path, count: int) -> None:
    """One clip, made `count` different files by a number in an MP4 padding box."""
    clip = write_clip(folder.parent / "clip.mp4", seed=0).read_bytes()
    for number in range(count):
        scenario = folder / f"scenario_{number // CANDIDATES:06d}"
        scenario.mkdir(parents=True, exist_ok=True)
        padding = struct.pack(">I4sQ", 16, b"free", number)
        (scenario / f"candidate_{number % CANDIDATES:03d}.mp4").write_bytes(clip + padding)
    time.sleep(SETTLING_NANOSECONDS / 1e9)


def fill_with_stand_in(task: SelectTask) -> None:
    runtime, random = task.runtime(), np.random.default_rng(0)
    recipe, cache = Recipe.of(task.members(), task.sampling, runtime), runtime.cache
    videos = identify([entry.path for entry in task.entries()], cache, Counter())
    clips = list(clips_of(videos, task.sampling))
    for start in range(0, len(clips), CLIPS_PER_TABLE):
        batch = clips[start : start + CLIPS_PER_TABLE]
        with tempfile.NamedTemporaryFile(dir=cache.root) as empty:
            for path in (cache.store_path(kind, clip) for kind in recipe.kinds for clip in batch):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                os.link(empty.name, path)
        rows = random.uniform(10, 20, (len(batch), len(recipe.members) + 1))
        save_rows(dict(zip(batch, rows, strict=True)), recipe, cache)


def snakemake(folder: Path, *arguments: str) -> Timing:
    return time_process(["snakemake", "-s", geophys.snakefile(), *arguments], cwd=folder)


def prepare(folder: Path, count: int) -> None:
    if (folder / "results" / "job" / "picks.csv").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    write_videos(folder / "videos", count)
    (folder / "members.json").write_text(json.dumps({"members": members()}))
    places = {"videos": "videos", "config": "members.json", "stores": "stores"}
    fill_with_stand_in(SelectTask.parse({key: folder / name for key, name in places.items()}))
    (folder / "config").mkdir()
    settings = {"stores": places.pop("stores"), "jobs": {"job": {"task": "select", **places}}}
    (folder / "config" / "config.yaml").write_text(yaml.safe_dump(settings))
    snakemake(folder)


def measure(folder: Path) -> list[Timing]:
    snakemake(folder, "-n")  # Warms the file cache.
    with tempfile.TemporaryDirectory() as bare:
        shutil.copytree(
            Cache(str(folder / "stores")).folder("videos"), Cache(bare).folder("videos")
        )
        unencoded = snakemake(folder, "-n", "--config", f"stores={bare}", f"results={bare}/results")
    idle = [unencoded, snakemake(folder, "-n"), snakemake(folder)]
    scenario = folder / "videos" / "scenario_000000"
    number = len(os.listdir(scenario))
    write_clip(scenario / f"candidate_{number:03d}.mp4", seed=number)
    added = [snakemake(folder, "-n"), snakemake(folder)]
    counts = json.loads((folder / "results" / "job" / "run.json").read_bytes())["counts"]
    work = [counts[key] for key in ("videos_decoded", "stores_written", "values_computed")]
    if work != [1, 8, 1]:
        raise RuntimeError(f"adding one video did other work than its own: {counts}")
    return idle + added


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="What the workflow costs at scale.")
    parser.add_argument("--videos", type=int, nargs="+", default=SIZES)
    parser.add_argument("--folder", type=Path, help="Keep the data here, and reuse it.")
    parser.add_argument("--prepare", action="store_true", help="Write the data and stop.")
    options = parser.parse_args(arguments)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for count in options.videos:
            folder = Path(options.folder or scratch, str(count)).resolve()
            prepare(folder, count)
            timings = [] if options.prepare else measure(folder)
            cells = (f"{each.seconds:.1f} s, {each.megabytes:.0f} MB" for each in timings)
            rows.append([f"{count:,}", *cells])
    if not options.prepare:
        print(f"{hardware()}; {len(members())} members; a stand-in filled the stores\n")
        idle = ("dry run, nothing stored", "dry run, all stored", "no-op")
        print_table(("videos", *idle, "one more: dry run", "one more: run"), rows)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
