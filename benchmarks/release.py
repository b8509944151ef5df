"""Both of the paper's tables from synthetic stores of the release's shape: 5,100 videos, 15 GB.

The baseline computes each member on its own, in one process as the published program does. It is
timed on a share of the videos and scaled up.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.baseline_geometry import member_value
from benchmarks.timing import hardware, print_table, scratch_folder, time_process
from geophys_core.datasets.benchmarks import CANDIDATE_SET, PAIR_SETS, Candidate, Index, Pair
from geophys_core.datasets.score_table import read_score_table
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.steps import per_unit_speed
from geophys_core.machine import cpu_count
from geophys_core.published import SCORE_TABLE
from geophys_core.release.features import by_store
from geophys_core.release.layout import ReleasedStore
from geophys_core.tasks.configurations import members_for_set
from geophys_core.video.sampling import PREPS, SLOTS

LIKEPHYS_VIOLATIONS = (6, 6, 6, 6, 9, 7, 7, 7, 6, 8, 6, 6)
"""Per subgroup, for each of its groups."""
DISTINCT_CLIPS = 40
BASELINE_EVERY = 10
NO_TORCH = (
    "import sys; from geophys.cli import main; status = main();"
    " sys.exit('torch was imported' if 'torch' in sys.modules else status)"
)


def indices(fraction: float = 1) -> dict[str, Index]:
    """The three sets, with this share of their scenes."""

    def share(count: int) -> range:
        return range(max(2, round(count * fraction)))

    scenes = {
        "likephys": [
            (f"group_{group:02d}", str(sub), [(0, 1 + at) for at in range(violations)])
            for group, violations in enumerate(LIKEPHYS_VIOLATIONS)
            for sub in share(10)
        ],
        "intphys2": [(f"condition_{at % 4}", str(at), [(0, 1), (2, 3)]) for at in share(253)],
    }
    found = {}
    for name, listed in scenes.items():
        pairs: list[Pair] = []
        for group, sub, rows in listed:
            first = pairs[-1].ii + 1 if pairs else 0
            pairs += [Pair(group, sub, str(b), "0", first + a, first + b) for a, b in rows]
        found[name] = Index([f"{row}.mp4" for row in range(pairs[-1].ii + 1)], pairs)
    scenarios = list(read_score_table(SCORE_TABLE))
    roles = [(scenarios[at], number) for at in share(198) for number in range(16)]
    candidates = [Candidate(*role, row) for row, role in enumerate(roles)]
    found[CANDIDATE_SET] = Index([f"{at}.mp4" for at in range(len(roles))], candidates=candidates)
    return found


def synthetic_clip(
    random: np.random.Generator, tokens: int, atoms: int, repeats: bool
) -> dict[str, np.ndarray]:
    """One row of each array, from a noisy random walk. Repeated frames take the slower path."""
    shape = (SLOTS, tokens + 1, 8)
    walk = 3 + random.normal(size=shape).cumsum(0) * 0.3 + random.normal(size=shape)
    if repeats:
        walk[20:24] = walk[20]
    patches = walk[:, 1:]
    pooled = [patches.reshape(SLOTS, -1), patches.mean(1), walk[:, 0]][:atoms]
    row = {"gram": np.stack([each @ each.T for each in pooled])}
    unit = patches / np.linalg.norm(patches, axis=-1, keepdims=True)
    for variant, steps in (("raw", np.diff(patches, axis=0)), ("l2", np.diff(unit, axis=0))):
        row[f"t2_{variant}_sq"] = (steps**2).sum(-1).T
        row[f"t2_{variant}_dot"] = (steps[1:] * steps[:-1]).sum(-1).T
    row["t2_spd_sq"], row["t2_spd_dot"] = per_unit_speed(row["t2_raw_sq"], row["t2_raw_dot"])
    return row


def write_release(root: Path, sets: dict[str, Index], distinct: int = DISTINCT_CLIPS) -> None:
    """Each video of each store is one of `distinct` clips, a tenth of them with repeated frames."""
    random = np.random.default_rng(0)
    for backbone, record in ENCODERS.items():
        if record.stands_in_for:
            continue
        atoms = ["flat", "mean", "cls"][: 2 + record.has_cls]
        clips = [
            synthetic_clip(random, record.tokens, len(atoms), repeats=number % 10 == 0)
            for number in range(distinct)
        ]
        arrays = {name: np.array([clip[name] for clip in clips], "f4") for name in clips[0]}
        for name, index, prep in ((*each, prep) for each in sets.items() for prep in PREPS):
            folder = root / f"{name}_{backbone}_{prep}"
            folder.mkdir(parents=True)
            drawn = random.integers(distinct, size=len(index.videos))
            for file, array in arrays.items():
                np.save(folder / file, array[drawn, None])
            np.save(folder / "done", np.ones(len(drawn), bool))
            meta = {"layers": [record.readout], "atoms": atoms, "P": record.tokens}
            (folder / "meta.json").write_text(json.dumps(index.to_json() | meta))


def forget_pages(root: Path) -> None:
    """So that the next run reads from the disk."""
    for path in root.glob("*/*.npy"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def baseline_seconds(root: Path, name: str) -> float:
    """It is spared all start-up, reads a video's arrays once, and repeats no member."""
    members, seconds = members_for_set(name, None, None), 0.0
    for store, columns in by_store(name, members).items():
        released = ReleasedStore(str(root / store.folder))
        rows = range(0, released.videos, BASELINE_EVERY)
        started = time.perf_counter()
        for trajectories in filter(None, released.trajectories(rows, store.layer)):
            for column in columns:
                member_value(trajectories, members[column], SLOTS)
        seconds += (time.perf_counter() - started) * released.videos / len(rows)
    return seconds


def measure(root: Path) -> None:
    commands = {"detect": list(PAIR_SETS), "verify": [CANDIDATE_SET]}
    forget_pages(root)
    figures = {}
    for command, sets in commands.items():
        with scratch_folder() as folder:
            call = [sys.executable, "-c", NO_TORCH, command, "--stores", root]
            cold, warm = (time_process(call, cwd=folder) for _ in range(2))
        if "missing store" in warm.output or "Missing" in warm.output:
            raise RuntimeError(warm.output)
        baseline = sum(baseline_seconds(root, name) for name in sets)
        figures[command] = (cold.seconds, warm.seconds, baseline, max(cold[1], warm[1]))
    *times, memory = zip(*figures.values(), strict=True)
    figures["both"] = (*map(sum, times), max(memory))
    size = sum(path.stat().st_size for path in root.glob("*/*"))
    print(f"{size / 1e9:.1f} GB of stores, {hardware()}; torch was never imported.")
    print(f"The baseline ran on every {BASELINE_EVERY}th video. Ours used {cpu_count()} workers.")
    print_table(
        ("table", "from disk", "from memory", "baseline", "times as fast", "largest process"),
        [
            (
                name,
                *(f"{at:.1f} s" for at in (cold, warm, base)),
                f"{base / warm:.1f}",
                f"{mb:.0f} MB",
            )
            for name, (cold, warm, base, mb) in figures.items()
        ],
    )


def main(fraction: float = 1, folder: Path | None = None) -> None:
    with scratch_folder() as temporary:
        root = (folder or temporary / "readout").resolve()
        if not root.exists():
            write_release(root, indices(fraction))
        measure(root)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fraction", type=float, default=1, help="Of the release's videos.")
    parser.add_argument("--folder", type=Path, help="Keep the stores here, and use them again.")
    main(**vars(parser.parse_args()))
