"""How often the strongest event of `geophys explain` lies at a known violation."""

import argparse
import csv
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import geophys
from benchmarks.pasting import NONE, PASTED, Case, write_cases
from benchmarks.timing import print_table, scratch_folder
from geophys_core.datasets.folders import collect_videos
from geophys_core.geometry.events import NOTABLE

ROOT = Path(__file__).parents[1]
FRAMES_OFF, DISTANCE = 2, 0.1
OBJECTS_PER_CLIP = 5
BOTH = "dinov2-small,vonenet"
VARIANTS = ((BOTH, "direct"), ("dinov2-small", "direct"), ("vonenet", "direct"), (BOTH, "hf"))

Found = list[tuple[Case, Any]]
"""Each case with its strongest event, or None."""


def simulated_cases(folder: Path, half: str) -> list[Case]:
    with (folder / "labels.csv").open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["half"] == half]
    return [
        Case(
            folder / row["video"],
            row["violation"],
            int(row["frame"] or 0),
            [
                (float(row[f"{end}x"]), float(row[f"{end}y"]))
                for end in ("", "from_")
                if row[f"{end}x"]
            ],
        )
        for row in rows
    ]


def strongest_events(cases: Sequence[Case], encoders: str, prep: str) -> Found:
    events = geophys.explain([case.path for case in cases], encoders=encoders, prep=prep).events
    first = {event.video: event for event in events.drop_duplicates("video").itertuples()}
    return [(case, first.get(str(case.path))) for case in cases]


def in_time(case: Case, event: Any) -> bool:
    """Every frame of these clips is sampled."""
    return event is not None and abs(event.frame - case.frame) <= FRAMES_OFF


def is_hit(case: Case, event: Any) -> bool:
    """Either end of a teleport counts."""
    return in_time(case, event) and any(
        math.dist((event.x, event.y), place) <= DISTANCE for place in case.places
    )


def strengths(found: Found) -> list[float]:
    return [event.strength if event else 0.0 for _, event in found]


def share(truths: Sequence[bool]) -> str:
    return f"{sum(truths)} of {len(truths)}"


def report(cases: Sequence[Case]) -> None:
    found = {variant: strongest_events(cases, *variant) for variant in VARIANTS}
    rows = []
    for kind in sorted(
        {case.violation for case in cases}, key=lambda k: (k not in PASTED, not k, k)
    ):
        own = [each for each in found[VARIANTS[0]] if each[0].violation == kind]
        hits = share([is_hit(*each) for each in own]) if own[0][0].places else "-"
        timely = share([in_time(*each) for each in own]) if kind else "-"
        notable = share([each >= NOTABLE for each in strengths(own)])
        rows.append((kind or "none", hits, timely, notable, f"{median(strengths(own)):.2f}"))
    print_table(("Violation", "Time and place", "Time", "Notable", "Median strength"), rows)
    print()
    print_table(
        ("Encoders, prep", "Sudden: hit", "Sudden: notable", "None: notable", "None: as strong"),
        [(", ".join(variant), *_overall(each)) for variant, each in found.items()],
    )
    landed = [
        is_hit(case._replace(places=case.places[:1]), event)
        for case, event in found[VARIANTS[0]]
        if case.violation == "teleport"
    ]
    print(f"\nTeleports found where the object lands: {share(landed)}.\n")


def _overall(found: Found) -> list[str]:
    """The last is how often a clip with no violation matches a sudden one, over all such pairs."""
    sudden = [each for each in found if each[0].violation in PASTED]
    ordinary = strengths([each for each in found if each[0].violation == NONE])
    matched = [each >= other for each in ordinary for other in strengths(sudden)]
    return [
        share([is_hit(*each) for each in sudden]),
        share([each >= NOTABLE for each in strengths(sudden)]),
        share([each >= NOTABLE for each in ordinary]),
        f"{sum(matched) / len(matched):.1%}",
    ]


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.localisation", description=__doc__)
    parser.add_argument("--simulated", type=Path, help="What examples/make_benchmark.py wrote.")
    parser.add_argument("--half", default="reporting", choices=("tuning", "reporting"))
    parser.add_argument(
        "--clips",
        help="A folder of clips of 28 frames or more to paste objects into (default, without"
        " --simulated: examples/clips/models/faithful).",
    )
    options = parser.parse_args(arguments)
    if options.simulated:
        print(f"Simulated, the {options.half} half\n")
        report(simulated_cases(options.simulated, options.half))
    if options.clips or not options.simulated:
        folder = options.clips or str(ROOT / "examples/clips/models/faithful")
        print(f"Pasted into {folder}\n")
        sources = [Path(entry.path) for entry in collect_videos([folder])]
        with scratch_folder() as scratch:
            report(write_cases(scratch, sources, OBJECTS_PER_CLIP, seed=0))


if __name__ == "__main__":
    main(sys.argv[1:])
