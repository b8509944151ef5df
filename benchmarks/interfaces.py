"""Each task through Python, the command line and the workflow, on inputs that cost little else."""

import json
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import yaml

import geophys
from benchmarks.inputs import Scene
from benchmarks.timing import print_table, scratch_folder, time_process
from geophys_core.stores.identity import SETTLING_NANOSECONDS
from tests.physics_iq.miniatures import DATA, write_data, write_model

GEOPHYS = (sys.executable, "-m", "geophys")
SNAKEMAKE = (Path(sys.executable).with_name("snakemake"), "-s", geophys.snakefile())
COLUMNS = ("First run, rerun", "Videos", "Python", "Command", "Workflow")
CASES = "[sorted(map(str, case.iterdir())) for case in sorted(Path('clips').iterdir())]"


@contextmanager
def _clips(videos: int) -> Iterator[Path]:
    """A folder with clips/<case>/<side>.mp4, linked as models/<side>/<case>.mp4 too."""
    with scratch_folder() as folder:
        for n in range(videos):
            case, side = f"{n // 2:03}", str(n % 2)
            clip = Scene(600 + n, 144, 256).write(folder / "clips" / case / f"{side}.mp4", 6)
            (folder / "models" / side).mkdir(parents=True, exist_ok=True)
            (folder / "models" / side / f"{case}.mp4").symlink_to(clip)
        time.sleep(SETTLING_NANOSECONDS / 1e9)
        yield folder


def _through_each_door(
    folder: Path, task: str, job: Mapping[str, object], call: str, out: str | None = None
) -> list[str]:
    """Each door starts from its own copy of the cache `ready`, if there is one."""
    (folder / "job.yaml").write_text(yaml.safe_dump({"jobs": {task: {"task": task, **job}}}))
    flags = ["--out", out] if out else []
    for key, value in job.items():
        is_positional = (task, key) == ("explain", "videos")
        flags += [f"--{key}"] * (not is_positional) + (
            value if isinstance(value, list) else [value]
        )
    doors = (
        [sys.executable, "-c", f"import geophys; from pathlib import Path; geophys.{call}"],
        [*GEOPHYS, task, *map(str, flags)],
        [*SNAKEMAKE, "--configfile", "job.yaml"],
    )
    cells = []
    for door, command in enumerate(doors):
        cache = folder / "stores" / f"{task}{door}"
        if (folder / "ready").exists():
            shutil.copytree(folder / "ready", cache)
        env = {"GEOPHYS_STORES": str(cache)}
        first, again = (time_process(command, folder, env).seconds for _ in range(2))
        cells.append(f"{first:.1f} s, {again:.1f} s")
    return cells


def tables() -> None:
    """Short clips through one block of `dinov2-small`, so that the interface is what is timed."""
    member = {"backbone": "dinov2-small", "layer": 1, "prep": "direct", "agg": "mean", "scale": 1}
    members = [member | {"signal": signal} for signal in ("curv", "accel", "prederr")]
    tasks = {
        "score": ({"backbone": "dinov2-small", "layer": "1"}, "rate('clips'"),
        "pairs": ({"config": "members.json"}, f"compare({CASES}"),
        "select": ({"config": "members.json"}, f"pick({CASES}"),
    }
    rows = []
    for videos in (10, 200):
        with _clips(videos) as folder:
            (folder / "members.json").write_text(json.dumps({"members": members}))
            for task, (options, call) in tasks.items():
                job = {"videos": "clips", **options}
                cells = _through_each_door(folder, task, job, f"{call}, **{options})")
                rows.append((f"`{task}`", videos, *cells))
    print_table(COLUMNS, rows)


def analyses() -> None:
    """From stores that exist already."""
    small = {"encoders": "dinov2-small"}
    jobs: dict[str, dict[str, object]] = {
        "explain": {"videos": "clips", "show": 2, **small},
        "calibrate": {"pairs": "clips", **small},
        "layers": {"pairs": "clips", **small},
        "align": {"pairs": "clips", "backbone": "dinov2-small", "reveal": 0.1},
        "study": {"videos": ["models/0", "models/1"]},
        "audit": {"higher-is-better": "metric.csv", "votes": "votes.csv"},
    }
    rows = []
    for videos in (10, 60):
        with _clips(videos) as folder:
            sweep = ("--backbone", "dinov2-small", "--layers", "all", "--stores", "ready")
            time_process([*GEOPHYS, "extract", "--videos", "clips", *sweep], folder)
            _write_metric_and_votes(folder, videos // 2)
            rows += [_analysis_row(folder, task, job, videos) for task, job in jobs.items()]
    with scratch_folder() as folder:
        write_data(data=folder / DATA)
        write_model(folder / "model")
        time.sleep(SETTLING_NANOSECONDS / 1e9)
        videos = len(list((folder / "model").iterdir()))
        rows.append(_analysis_row(folder, "physics-iq", {"videos": "model", "data": DATA}, videos))
    print_table(COLUMNS, rows)


def _analysis_row(
    folder: Path, task: str, job: Mapping[str, object], videos: int
) -> tuple[object, ...]:
    function = "fit" if task == "calibrate" else task.replace("-", "_")
    ending = ".json" * (task == "calibrate")
    keywords = {key.replace("-", "_"): value for key, value in job.items()}
    call = f"{function}(out='called/{task}{ending}', **{keywords})"
    return f"`{task}`", videos, *_through_each_door(folder, task, job, call, f"run/{task}{ending}")


def _write_metric_and_votes(folder: Path, scenes: int) -> None:
    random = np.random.default_rng(0)
    values = (f"s{scene},{model},{random.random()}\n" for scene in range(scenes) for model in "xy")
    (folder / "metric.csv").write_text("scene,model,value\n" + "".join(values))
    votes = (f"s{vote % scenes},x,y,{random.choice(['x', 'y'])}\n" for vote in range(20 * scenes))
    (folder / "votes.csv").write_text("scene,model_a,model_b,winner\n" + "".join(votes))
