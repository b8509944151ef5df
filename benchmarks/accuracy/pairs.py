"""The simulated pairs, the ways to judge them, and intervals for the outcome."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import beta

import geophys
from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate, resample, resampled_mean

MAKE_BENCHMARK = Path(__file__).parents[2] / "examples" / "make_benchmark.py"
QUICK_ENCODERS = ("dinov2-small", "vonenet")


class Pair(NamedTuple):
    kind: str
    scene: str
    plausible: Path
    implausible: Path


def read_pairs(folder: Path, half: str, scenes: int | None = None) -> list[Pair]:
    """A half's pairs, or those of its first scenes. The benchmark is rendered if it is absent."""
    if not (folder / "labels.csv").exists():
        subprocess.run([sys.executable, MAKE_BENCHMARK, "--out", folder], check=True)
    pairs = [
        Pair(each["group"], each["sub"], folder / each["valid"], folder / each["invalid"])
        for each in json.loads((folder / f"{half}.json").read_text(encoding="utf-8"))
    ]
    kept = list(dict.fromkeys(pair.scene for pair in pairs))[:scenes]
    return [pair for pair in pairs if pair.scene in kept]


def clips_of(pairs: Sequence[Pair]) -> list[Path]:
    return list(dict.fromkeys(clip for pair in pairs for clip in pair[2:]))


def verdict_credit(pairs: Sequence[Pair], encoders: Sequence[str], **options: str) -> Floats:
    """[pairs]: 1 where the verdict is right, 0 where it is wrong and 0.5 where it is undecided."""
    verdicts = geophys.compare([pair[2:] for pair in pairs], encoders=encoders, **options)
    return np.array(
        [
            0.5 if verdict["status"] != "ok" else verdict["implausible"] == str(pair.implausible)
            for pair, verdict in zip(pairs, verdicts, strict=True)
        ],
        np.float64,
    )


def pick_credit(pairs: Sequence[Pair], encoders: Sequence[str], config: str) -> Floats:
    """[pairs]. A tie goes to the first candidate, so each pair is offered in both orders."""
    offers = [order for pair in pairs for order in (pair[2:], pair[:1:-1])]
    picks = np.reshape(geophys.pick(offers, config, encoders=encoders), (-1, 2))
    return (picks == [0, 1]).mean(1)


def scores(clips: Sequence[Path], reference: Sequence[Path], backbone: str) -> dict[Path, float]:
    """NaN for a clip that gets no score."""
    rated = geophys.rate(clips, reference, backbone)
    return dict(zip(clips, np.array([each["score"] for each in rated], float), strict=True))


def score_credit(pairs: Sequence[Pair], score: dict[Path, float]) -> Floats:
    """[pairs]: 1 where the implausible clip scores higher, and 0.5 for a tie or no score."""
    gaps = [round(score[pair.implausible] - score[pair.plausible], 9) for pair in pairs]
    return (1 + np.sign(np.nan_to_num(gaps))) / 2


def over_scenes(values: Floats, pairs: Sequence[Pair]) -> Estimate:
    """The mean of values [pairs]. Pairs of one scene share a clip, so scenes are resampled."""
    return Estimate.of(resampled_mean(resample([pair.scene for pair in pairs]), values))


def proportion(credit: Floats) -> Estimate:
    """With Jeffreys' interval, for independent pairs too few to resample."""
    share = float(credit.mean())
    low, high = beta.interval(0.95, credit.sum() + 0.5, (1 - credit).sum() + 0.5)
    return Estimate(share, min(low, share), max(high, share))


def percent(share: Estimate) -> str:
    return "{:.0f} ({:.0f} to {:.0f})".format(*(100 * each for each in share))


def signed(change: Estimate) -> str:
    interval = "" if np.isnan(change.low) else f" ({change.low:+.2f} to {change.high:+.2f})"
    return f"{change.value:+.2f}{interval}"
