"""Whether another form of the score loses its reward for blur and keeps its accuracy."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import geophys
from benchmarks.accuracy.degrading import degraded
from benchmarks.accuracy.pairs import (
    clips_of,
    over_scenes,
    percent,
    read_pairs,
    score_credit,
    signed,
)
from benchmarks.timing import print_table, scratch_folder
from geophys_core.decisions.score import SCORE_SIGNALS, percentile_scores

BLURS = ("light blur", "heavy blur")
TRAJECTORY = {"backbone": "dinov2-small", "layer": "6", "prep": "direct"}


def _members(signals: Sequence[str] = SCORE_SIGNALS, **fields: str) -> list[dict[str, str]]:
    return [{**TRAJECTORY, "agg": "mean", **fields, "signal": signal} for signal in signals]


FORMS = {
    "the score": _members(),
    "without `accel`": _members([signal for signal in SCORE_SIGNALS if signal != "accel"]),
    "frames of length 1": _members(norm="l2"),
    "`cls` token": _members(agg="cls"),
    "`flat` tokens": _members(agg="flat"),
    "each token": _members(agg="tok", tvar="raw", post="all"),
    "each token, in its own steps": _members(agg="tok", tvar="spd", post="all"),
    **{f"`{signal}` alone": _members([signal]) for signal in SCORE_SIGNALS},
}


def other_forms(folder: Path, half: str) -> None:
    pairs = read_pairs(folder, half)
    scenes = list({pair.scene: pair for pair in pairs}.values())
    clips, sharp = clips_of(pairs), [pair.plausible for pair in scenes]
    rows = []
    with scratch_folder() as scratch:
        blurred = [degraded(sharp, blur, scratch) for blur in BLURS]
        copies = [copy for each in blurred for copy in each.values()]
        for name, members in FORMS.items():
            score = _scores(members, clips, copies, scratch)
            moves = ([score[each[clip]] - score[clip] for clip in sharp] for each in blurred)
            accuracy = percent(over_scenes(score_credit(pairs, score), pairs))
            rows.append(
                [name, accuracy, *(signed(over_scenes(np.array(m), scenes)) for m in moves)]
            )
    print(f"The {half} half: {len(pairs)} pairs, and {len(sharp)} plausible clips blurred.\n")
    print_table(["Form", "% right", *(f"Moved by {blur}" for blur in BLURS)], rows)


def _scores(
    members: list[dict[str, str]], reference: list[Path], others: list[Path], scratch: Path
) -> dict[Path, float]:
    config = scratch / "members.json"
    config.write_text(json.dumps({"members": members}), encoding="utf-8")
    clips = reference + others
    values = geophys.measure(clips, config)["value"].to_numpy().reshape(len(clips), -1)
    return dict(zip(clips, percentile_scores(values, values[: len(reference)]), strict=True))
