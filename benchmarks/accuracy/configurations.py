"""Accuracy of each shipped configuration, overall and by kind of violation."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy.pairs import (
    QUICK_ENCODERS,
    Pair,
    clips_of,
    over_scenes,
    percent,
    pick_credit,
    proportion,
    read_pairs,
    score_credit,
    scores,
    verdict_credit,
)
from benchmarks.timing import print_table
from geophys_core.arrays import Floats
from geophys_core.datasets.benchmarks import PAIR_SETS
from geophys_core.tasks.configurations import SHIPPED

SCENES_FOR_LARGE = 6


def quick_encoders(folder: Path) -> None:
    choices = [QUICK_ENCODERS[:1], QUICK_ENCODERS[1:], QUICK_ENCODERS]
    _report(read_pairs(folder, "reporting"), choices)


def large_encoder(folder: Path) -> None:
    choices = [["dinov2-small"], ["dinov2"], QUICK_ENCODERS, ["dinov2", "vonenet"]]
    _report(read_pairs(folder, "reporting", SCENES_FOR_LARGE), choices)


def _report(pairs: Sequence[Pair], choices: Sequence[Sequence[str]]) -> None:
    kind_of = np.array([pair.kind for pair in pairs])
    kinds = sorted(set(kind_of))
    rows = [
        [
            name,
            ",".join(encoders),
            percent(over_scenes(credit, pairs)),
            *(percent(proportion(credit[kind_of == kind])) for kind in kinds),
        ]
        for encoders in choices
        for name, credit in _credits(pairs, encoders)
    ]
    print(f"Percent right of {len(pairs)} pairs, with 95% intervals.\n")
    print_table(["Judge", "Encoders", "All", *kinds], rows)


def _credits(pairs: Sequence[Pair], encoders: Sequence[str]) -> Iterator[tuple[str, Floats]]:
    for config in SHIPPED:
        if config.endswith("_detection"):
            for dataset in PAIR_SETS:
                credit = verdict_credit(pairs, encoders, config=config, dataset=dataset)
                yield f"{config}, {dataset}", credit
        else:
            yield config, pick_credit(pairs, encoders, config)
    if len(encoders) == 1:
        clips = clips_of(pairs)
        yield "score", score_credit(pairs, scores(clips, clips, encoders[0]))
