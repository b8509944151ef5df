"""What a GPU's float16 does to decisions, imitated on the CPU with DINOv2-large."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import geophys
from benchmarks.accuracy.pairs import Pair, clips_of, read_pairs
from benchmarks.accuracy.robustness import SCENES
from benchmarks.timing import print_table, scratch_folder
from geophys_core.arrays import Floats
from tests.rounding import rounding_as_on

ENCODER = "dinov2"


def changed_decisions(folder: Path) -> None:
    pairs = read_pairs(folder, "reporting", SCENES)
    exact = _decisions(pairs, None)
    with scratch_folder() as stores, rounding_as_on("cuda", ENCODER):
        rounded = _decisions(pairs, stores)
    moves = np.abs(rounded.pop("scores") - exact.pop("scores"))
    rows = [(name, each.size, (each != rounded[name]).sum()) for name, each in exact.items()]
    print_table(("Decisions", "Number", "Changed"), rows)
    print(f"{len(moves)} scores moved by {moves.mean():.3f} on average, {moves.max():.3f} at most.")


def _decisions(pairs: Sequence[Pair], stores: Path | None) -> dict[str, Floats]:
    couples, clips = [pair[2:] for pair in pairs], clips_of(pairs)
    verdicts = geophys.compare(couples, encoders=ENCODER, stores=stores, device="cpu")
    members = geophys.measure(clips, encoders=ENCODER, stores=stores, device="cpu")
    values = dict(zip(clips, members["value"].to_numpy().reshape(len(clips), -1), strict=True))
    rated = geophys.rate(clips, backbone=ENCODER, stores=stores, device="cpu")
    return {
        "Members' votes": np.nan_to_num([np.sign(values[b] - values[a]) for a, b in couples]),
        "Verdicts": np.array([each["implausible"] for each in verdicts]),
        "Picks": np.array(geophys.pick(couples, encoders=ENCODER, stores=stores, device="cpu")),
        "scores": np.array([each["score"] for each in rated], float),
    }
