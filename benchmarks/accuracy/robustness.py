"""What a change that leaves the physics alone does to the default verdict and to the score."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy.degrading import CHANGES, degraded
from benchmarks.accuracy.pairs import (
    QUICK_ENCODERS,
    Pair,
    clips_of,
    over_scenes,
    percent,
    read_pairs,
    score_credit,
    scores,
    signed,
    verdict_credit,
)
from benchmarks.timing import print_table, scratch_folder

SCENES = 8


def one_side_changed(folder: Path) -> None:
    pairs = read_pairs(folder, "reporting", SCENES)
    cases = [(change, "plausible") for change in CHANGES] + [("heavy blur", "implausible")]
    with scratch_folder() as scratch:
        rows = [["none", "", *_accuracies(pairs, pairs), "", ""]]
        rows += [[*case, *_figures(pairs, *case, scratch)] for case in cases]
    print(f"{len(pairs)} pairs of {SCENES} scenes.\n")
    accuracies = ["Verdict, % right", "Score, % right"]
    print_table(["Change", "Side", *accuracies, "Verdict prefers the copy", "Score moves by"], rows)


def _figures(pairs: Sequence[Pair], change: str, side: str, scratch: Path) -> list[str]:
    originals = {getattr(pair, side): pair for pair in pairs}
    copies = degraded(list(originals), change, scratch)
    changed = [pair._replace(**{side: copies[getattr(pair, side)]}) for pair in pairs]
    duels = [
        pair._replace(plausible=copies[clip], implausible=clip) for clip, pair in originals.items()
    ]
    score = scores(clips_of(duels), clips_of(pairs), QUICK_ENCODERS[0])
    moves = np.array([score[copy] - score[clip] for clip, copy in copies.items()])
    return [
        *_accuracies(changed, pairs),
        f"{verdict_credit(duels, QUICK_ENCODERS).sum():g} of {len(duels)}",
        signed(over_scenes(moves, duels)),
    ]


def _accuracies(pairs: Sequence[Pair], unchanged: Sequence[Pair]) -> list[str]:
    score = scores(clips_of(pairs), clips_of(unchanged), QUICK_ENCODERS[0])
    credits = verdict_credit(pairs, QUICK_ENCODERS), score_credit(pairs, score)
    return [percent(over_scenes(credit, pairs)) for credit in credits]
