"""`geophys calibrate` on 1,000 pairs with four encoders, once their stores exist.

The sweeps would fill 68 GB, so each is a hard link to one of a few random walks of the true
shapes. They hold no signal, so the splits disagree on the layers, which is the slow case.
"""

import argparse
import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import hardware, print_table, scratch_folder, time_process
from geophys_core.encoders.registry import ENCODERS
from geophys_core.stores.cache import Cache
from geophys_core.stores.identity import SETTLING_NANOSECONDS
from geophys_core.stores.plan import clips_of
from geophys_core.stores.store import Store, write_store
from geophys_core.tasks.calibrate import CalibrateTask

METRICS = ("accuracy", "curvature")
DISTINCT_SWEEPS = 40
DISTINCT_WALKS = 100


def prepare(folder: Path, pairs: int) -> None:
    from tests.clips import draw, write_video
    from tests.walks import random_walk

    for number in range(2 * pairs):
        path = folder / "cases" / f"{number // 2:04}" / f"{number % 2}.mp4"
        write_video(path, draw(number, 60, 16, 16), preset="ultrafast")
    time.sleep(SETTLING_NANOSECONDS / 1e9)
    options = {"pairs": folder / "cases", "stores": folder / "stores", "metric": "curvature"}
    task = CalibrateTask.parse(options)
    ((videos, sampling, kinds),) = task.demands(task.runtime())
    random = np.random.default_rng(0)
    for backbone in task.backbones:
        record = ENCODERS[backbone]
        walks = [random_walk(random, 60, record.tokens) for _ in range(DISTINCT_WALKS)]
        sweeps = [str(folder / f"{backbone}{number}.h5") for number in range(DISTINCT_SWEEPS)]
        for sweep in sweeps:
            layers = {layer: walks[random.integers(len(walks))] for layer in record.layers}
            write_store(sweep, Store(layers, 10.0), {})
        for kind in (kind for kind in kinds if kind.backbone == backbone):
            for clip in clips_of(videos, sampling):
                path = task.cache.store_path(kind, clip)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                os.link(random.choice(sweeps), path)


def _megabytes_below() -> float:
    """The resident memory of all the processes that this one started."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def measure(folder: Path, metric: str) -> tuple[str, ...]:
    shutil.rmtree(Cache(str(folder / "stores")).folder("values"), ignore_errors=True)
    command = [sys.executable, "-m", "geophys", "calibrate", "--pairs", "cases", "--metric", metric]
    command += ["--size", "20", "--stores", "stores"]
    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(time_process, command, folder)
        while not first.done():
            peak = max(peak, _megabytes_below())
            time.sleep(0.1)
    run = first.result()
    assert not json.loads((folder / "calibration.json.run.json").read_text())["counts"][
        "stores_written"
    ]
    again = time_process(command, folder)
    memory = f"{max(peak, run.megabytes) / 1000:.2f} GB"
    return f"`{metric}`", f"{run.seconds:.0f} s", memory, f"{again.seconds:.0f} s"


def report(folder: Path, metrics: tuple[str, ...]) -> None:
    rows = [measure(folder, metric) for metric in metrics]
    print_table(("Metric", "Time", "Peak memory, all processes", "Again, from saved values"), rows)


def main() -> None:
    with scratch_folder() as folder:
        prepare(folder, 1000)
        report(folder, METRICS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where the pairs and stores are, or will be.")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--metrics", nargs="*", choices=METRICS, default=METRICS)
    given = parser.parse_args()
    if not (given.folder / "cases").exists():
        prepare(given.folder, given.pairs)
    print(hardware())
    report(given.folder, given.metrics)
