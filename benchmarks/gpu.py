"""Checks a GPU's values against the CPU's, then times it beside the baseline. Downloads nothing.

Weights are seeded and of the true shapes. Exits with 1 if the values are out of bounds.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

import geophys
from benchmarks.inputs import Scene, write_pairs, write_weights
from benchmarks.timing import hardware, print_table, scratch_folder, seconds_of, time_process

MEDIAN_BOUND, HIGH_BOUND = 0.002, 0.03
CANDIDATES = 16


def check_values(clips: list[Path], folder: Path) -> bool:
    """Files are resized on the CPU and tensors on the GPU, so both are checked."""
    videos = {"file": clips[0], "tensor": torch.from_numpy(Scene(1).array(30))}
    rows, within = [], True
    for name, video in videos.items():
        expected = geophys.measure(video, device="cpu", stores=folder / "on_cpu")
        on_gpu = video.cuda() if isinstance(video, torch.Tensor) else video
        found = geophys.measure(on_gpu, device="cuda", stores=folder / "on_gpu")
        within &= found["value"].isna().equals(expected["value"].isna())
        relative = (found["value"] / expected["value"] - 1).abs().dropna()
        for encoder, values in [*relative.groupby(expected["backbone"]), ("all", relative)]:
            median, high = np.percentile(values, [50, 95])
            rows.append((name, encoder, f"{median:.3%}", f"{high:.2%}"))
        within &= median < MEDIAN_BOUND and high < HIGH_BOUND
    print_table(("GPU against CPU", "Encoder", "Median difference", "95th percentile"), rows)
    return within


@contextmanager
def sampling_use() -> Iterator[list[int]]:
    """The percentage of time in which a kernel ran, as nvidia-smi samples it."""
    card = f"--id=GPU-{torch.cuda.get_device_properties().uuid}"
    query = ("--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "--loop-ms=100")
    samples: list[int] = []
    with subprocess.Popen(["nvidia-smi", card, *query], stdout=subprocess.PIPE) as monitor:
        try:
            yield samples
        finally:
            monitor.terminate()
        samples += map(int, monitor.communicate()[0].split())


def time_files(clips: list[Path], folder: Path, baseline_videos: int) -> None:
    pairs, count = list(zip(clips[::2], clips[1::2], strict=True)), len(clips)
    with sampling_use() as use:
        loaded = seconds_of(lambda: geophys.compare(pairs, stores=folder / "loaded")) / count
    print(
        f"Models loaded: {loaded:.3f} s a video, with the GPU busy {np.mean(use):.0f}% of the time."
    )
    command = [sys.executable, "-m", "geophys", "pairs", "--videos", folder / "pairs"]
    command += ["--stores", folder / "cold", "--out", folder / "verdicts.csv"]
    cold = time_process(command).seconds
    # Two sizes of run separate the baseline's start-up from its cost per video.
    baseline = [sys.executable, "-m", "benchmarks.baseline", "--device", "cuda"]
    few, more = (time_process([*baseline, *clips[:n]]).seconds for n in (1, 1 + baseline_videos))
    each = (more - few) / baseline_videos
    whole = few + each * (count - 1)
    rows = [
        ("A video, models loaded", f"{each:.2f} s", f"{loaded:.3f} s", f"{each / loaded:.1f}x"),
        (
            f"`geophys pairs` on {count}, as a process",
            f"{whole:.0f} s (extrapolated)",
            f"{cold:.1f} s",
            f"{whole / cold:.1f}x",
        ),
    ]
    print_table(("Four encoders, both preps, 720p", "Baseline", "GeoPhys", "Ratio"), rows)


def time_pick() -> None:
    clip = torch.from_numpy(Scene(2).array(120)).cuda()
    candidates = [clip.roll(40 * number, dims=2) for number in range(1, 1 + CANDIDATES)]
    geophys.pick(candidates[:2])
    torch.cuda.reset_peak_memory_stats()
    seconds = np.median([seconds_of(lambda: geophys.pick(candidates)) for _ in range(3)])
    gigabytes = (torch.cuda.max_memory_allocated() - (1 + CANDIDATES) * clip.numel()) / 1e9
    print(
        f"`pick` on {CANDIDATES} tensors: {seconds:.2f} s and {gigabytes:.1f} GB, models included."
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--videos", type=int, default=200, help="An even number. Default: 200.")
    parser.add_argument("--baseline-videos", type=int, default=6, help="Default: 6.")
    given = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("torch finds no CUDA GPU here")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {hardware()}\n")
    with scratch_folder() as folder:
        weights = write_weights(folder / "weights", ["dinov2", "dinov3", "cornet", "vonenet"])
        os.environ["GEOPHYS_WEIGHTS"] = str(weights)
        clips = write_pairs(folder / "pairs", given.videos, seed=1000)
        within = check_values(clips, folder)
        print(f"The values are {'within' if within else 'OUT OF'} bounds.\n")
        time_pick()
        time_files(clips, folder, given.baseline_videos)
    return int(not within)


if __name__ == "__main__":
    sys.exit(main())
