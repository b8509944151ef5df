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

QUICK = (QUICK_ENCODERS[:1], QUICK_ENCODERS[1:], QUICK_ENCODERS)
LARGE = (("dinov2",), ("dinov2", "vonenet"))


def accuracy_by_kind(folder: Path, choices: Sequence[Sequence[str]]) -> None:
    pairs = read_pairs(folder, "reporting")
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
