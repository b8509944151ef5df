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
from geophys_core.arrays import Floats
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
    """Blurring both sides alike is the best that bringing clips to one sharpness could do."""
    pairs = read_pairs(folder, half)
    scenes = list({pair.scene: pair for pair in pairs}.values())
    clips, sharp = clips_of(pairs), [pair.plausible for pair in scenes]
    rows = []
    with scratch_folder() as scratch:
        light, heavy = degraded(sharp, BLURS[0], scratch), degraded(clips, BLURS[1], scratch)
        for name, members in FORMS.items():
            score = _scores(members, clips, [*light.values(), *heavy.values()], scratch)
            among_blurred = _scores(members, list(heavy.values()), [], scratch)
            alike = {clip: among_blurred[copy] for clip, copy in heavy.items()}
            accuracies = [over_scenes(score_credit(pairs, each), pairs) for each in (score, alike)]
            moves = [moves_of(score, sharp, copies) for copies in (light, heavy)]
            means = [signed(over_scenes(each, scenes)) for each in moves]
            spread = f"{moves[1].min():+.2f}, {moves[1].max():+.2f}"
            rows.append([name, *map(percent, accuracies), *means, spread, (moves[1] < 0).sum()])
    print(f"The {half} half: {len(pairs)} pairs. The moves are of {len(sharp)} plausible clips.\n")
    columns = ["Form", "% right", "% right, both blurred", *(f"Moved by {blur}" for blur in BLURS)]
    print_table([*columns, "Extremes, heavy", "Better, heavy"], rows)


def generated_clips(folder: Path) -> None:
    """The same forms on a generator's clips, <folder>/<scenario>/*.mp4."""
    clips = sorted(folder.glob("*/*.mp4"))
    if not clips:
        print(f"Not run: {folder} holds no <scenario>/*.mp4.")
        return
    changes = (*BLURS, "heavy blur + CRF 23", "CRF 40")
    rows = []
    with scratch_folder() as scratch:
        changed = [degraded(clips, change, scratch) for change in changes]
        others = [copy for copies in changed for copy in copies.values()]
        for name, members in FORMS.items():
            score = _scores(members, clips, others, scratch)
            rows.append([name, *(_summary(moves_of(score, clips, copies)) for copies in changed)])
    print(f"{len(clips)} clips: mean move (lowest, highest); how many score better.\n")
    print_table(["Form", *changes], rows)


def moves_of(score: dict[Path, float], clips: list[Path], copies: dict[Path, Path]) -> Floats:
    """[clips]; negative where the copy scores better."""
    return np.round([score[copies[clip]] - score[clip] for clip in clips], 9)


def _summary(moves: Floats) -> str:
    return f"{moves.mean():+.2f} ({moves.min():+.2f}, {moves.max():+.2f}); {(moves < 0).sum()}"


def _scores(
    members: list[dict[str, str]], reference: list[Path], others: list[Path], scratch: Path
) -> dict[Path, float]:
    config = scratch / "members.json"
    config.write_text(json.dumps({"members": members}), encoding="utf-8")
    clips = reference + others
    values = geophys.measure(clips, config)["value"].to_numpy().reshape(len(clips), -1)
    return dict(zip(clips, percentile_scores(values, values[: len(reference)]), strict=True))
