"""Renders the simulated benchmark if need be, and prints the tables of docs/accuracy.md."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.accuracy import blur, configurations, float16, matching, robustness

PARTS = {
    "configurations": partial(configurations.accuracy_by_kind, choices=configurations.QUICK),
    "large": partial(configurations.accuracy_by_kind, choices=configurations.LARGE),
    "float16": float16.changed_decisions,
    "robustness": robustness.one_side_changed,
    "blur-tuning": partial(blur.other_forms, half="tuning"),
    "blur-reporting": partial(blur.other_forms, half="reporting"),
    "generated": lambda _: blur.generated_clips(options.generated),
    "matching-tuning": partial(matching.simulated, half="tuning"),
    "matching-reporting": partial(matching.simulated, half="reporting"),
    "matching-generated": lambda _: matching.generated(options.generated),
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}. Default: all.")
parser.add_argument(
    "--clips",
    type=Path,
    default=Path("results/simulated"),
    metavar="DIR",
    help="Where the benchmark is, or is to be rendered (default: results/simulated).",
)
parser.add_argument(
    "--generated",
    type=Path,
    default=Path("../shared/videos/candidates"),
    metavar="DIR",
    help="A generator's clips, as <scenario>/*.mp4 (default: ../shared/videos/candidates).",
)
options = parser.parse_args()
if unknown := set(options.parts) - PARTS.keys():
    parser.error(f"unknown part {min(unknown)}; the parts are {', '.join(PARTS)}")
for part in options.parts or PARTS:
    print(f"\n## {part}\n", flush=True)
    PARTS[part](options.clips)
