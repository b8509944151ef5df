"""Encoding on a CPU, beside the baseline and the machine's best matrix multiply."""

import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

import geophys
from benchmarks import baseline
from benchmarks.inputs import Scene, write_pairs, write_weights
from benchmarks.timing import print_table, scratch_folder, seconds_of, time_process
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import fetch_weights
from geophys_core.geometry.members import Member
from geophys_core.tasks.pairs import PairOptions

FRAMES = 60
COLUMNS = ("Case", "Baseline", "GeoPhys", "Ratio", "Share of the matrix-multiply rate")


def matrix_multiply_rate() -> float:
    """The best float32 GFLOP/s of MKL and oneDNN, on a ViT's widest product at three sizes."""
    weight, best = torch.randn(4096, 1024), 0.0
    for rows in (768, 1536, 3072):
        inputs, outputs = torch.randn(rows, 1024), torch.empty(rows, 4096)
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
        products = (
            partial(torch.mm, inputs, weight.T, out=outputs),
            partial(torch.ops.mkldnn._linear_pointwise, inputs, packed, None, "none", [], ""),
        )
        seconds = min(seconds_of(product) for product in products for _ in range(8))
        best = max(best, 2 * rows * weight.numel() / seconds / 1e9)
    return best


def _one_store(folder: Path, backbone: str) -> tuple[Path, list[Member]]:
    """A configuration of the default members that read one encoder's `direct` store."""
    members = [each for each in PairOptions(encoders=[backbone]).members() if each.prep == "direct"]
    path = folder / f"{backbone}.json"
    path.write_text(json.dumps({"members": [each._asdict() | {"scale": 1} for each in members]}))
    return path, members


def _row(case: str, theirs: Sequence[float], ours: Sequence[float], share: float) -> list[str]:
    """From seconds, each followed by megabytes where a whole process was timed."""
    cells = [
        f"{seconds:.1f} s" + "".join(f", {each / 1000:.2f} GB" for each in memory)
        for seconds, *memory in (theirs, ours)
    ]
    return [case, *cells, f"{theirs[0] / ours[0]:.2f}x", f"{share:.0%}"]


def _loaded_seconds(folder: Path, backbone: str, clips: Sequence[Path]) -> tuple[float, float]:
    """Seconds a clip for the baseline and for us, from file to store, with the models loaded."""
    config, members = _one_store(folder, backbone)
    network = baseline.load_network(backbone, members[0].layer, None, "cpu")
    with torch.no_grad():
        frames = (baseline.read_frames(str(clip), "direct") for clip in clips)
        theirs = seconds_of(lambda: [baseline.reduce(network(each * 2 - 1)) for each in frames])
    options = {"config": config, "device": "cpu", "stores": folder / "loaded"}
    geophys.measure(Scene(0, 64, 64).array(FRAMES), **options)
    return theirs / len(clips), seconds_of(lambda: geophys.measure(clips, **options)) / len(clips)


def dinov2() -> None:
    fetch_weights(["dinov2"])
    with scratch_folder() as folder:
        clip = Scene(100).write(folder / "clip.mp4", FRAMES)
        config, _ = _one_store(folder, "dinov2")
        rate = matrix_multiply_rate()
        theirs = time_process(
            [sys.executable, "-m", "benchmarks.baseline", clip, "--config", config]
        )
        script = (
            "import geophys, sys;"
            "table = geophys.measure(*sys.argv[1:3], stores=sys.argv[3], device='cpu');"
            "print(table['value'].tolist())"
        )
        ours = time_process([sys.executable, "-c", script, clip, config, folder / "stores"])
        options = {"config": config, "device": "cpu", "stores": folder / "loaded"}
        geophys.measure(Scene(0, 64, 64).array(6), **options)
        loaded = seconds_of(lambda: geophys.measure(clip, **options))
    gflop = FRAMES * ENCODERS["dinov2"].gflop_per_frame
    case = "`dinov2`, one prep of a 60-frame clip"
    rows = [
        _row(f"{case}, as a process", theirs[:2], ours[:2], gflop / ours.seconds / rate),
        [f"{case}, model loaded", "", f"{loaded:.1f} s", "", f"{gflop / loaded / rate:.0%}"],
    ]
    print_table(COLUMNS, rows)
    (expected,) = json.loads(theirs.output).values()
    difference = np.median(np.abs(np.array(json.loads(ours.output)) / expected - 1))
    print(f"Best rate: {rate:.0f} GFLOP/s. Median difference from the baseline: {difference:.3%}.")


def vone_block() -> None:
    with scratch_folder() as folder:
        clips = [Scene(200 + n).write(folder / f"{n}.mp4", FRAMES) for n in range(3)]
        rate = matrix_multiply_rate()
        theirs, ours = _loaded_seconds(folder, "vonenet", clips)
    share = FRAMES * ENCODERS["vonenet"].gflop_per_frame / ours / rate
    print_table(COLUMNS, [_row("The VOne block, file to store, loaded", [theirs], [ours], share)])


def four_encoders() -> None:
    fetch_weights(["dinov2", "vonenet"])
    with scratch_folder() as folder:
        clips = write_pairs(folder / "pairs", 2, seed=300)
        flags = [
            "--weights",
            write_weights(folder / "weights", ["dinov3", "cornet"]),
            "--device",
            "cpu",
        ]
        rate = matrix_multiply_rate()
        theirs = time_process([sys.executable, "-m", "benchmarks.baseline", *clips, *flags])
        command = ["pairs", "--videos", "pairs", "--stores", "stores", *flags]
        ours = time_process([sys.executable, "-m", "geophys", *command], cwd=folder)
    stores = {member[:3] for member in PairOptions().members()}
    gflop = len(clips) * FRAMES * sum(ENCODERS[store[0]].gflop_per_frame for store in stores)
    case = "`geophys pairs`, four encoders, one pair, as a process"
    print_table(COLUMNS, [_row(case, theirs[:2], ours[:2], gflop / ours.seconds / rate)])
    print(f"Best rate: {rate:.0f} GFLOP/s.")


def pick_on_arrays() -> None:
    """As in a sampling loop: the models are loaded, and nothing is cached."""
    rows = []
    for encoders in ("dinov2-small", "vonenet", "dinov2-small,vonenet"):
        pick = partial(geophys.pick, encoders=encoders, device="cpu")
        pick([Scene(seed, 64, 64).array(FRAMES) for seed in range(2)])
        cells = []
        for count, frames in ((2, 16), (4, FRAMES)):
            candidates = [Scene(700 + seed).array(frames) for seed in range(count)]
            cells.append(f"{seconds_of(partial(pick, candidates)):.1f} s")
        rows.append((f"`{encoders}`", *cells))
    print_table(("Encoders", "2 candidates of 16 frames", f"4 of {FRAMES} frames"), rows)
