"""Each metric's ranking of the models, beside a still frame."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.audit.metrics import Metric, Reading
from geophys_core.audit.sample import SceneSample
from geophys_core.decisions.bootstrap import Estimate

ALL, UNFLAGGED = "all scenes", "without flagged scenes"
UNKNOWN = Estimate(math.nan, math.nan, math.nan)
COLUMNS = (
    *("metric", "better", "over", "rank", "model", "scenes", "score", "low", "high"),
    *("minus_still", "minus_still_low", "minus_still_high", "below_still", "note"),
)
SCENE_COLUMNS = (
    "metric",
    "scene",
    "identical_takes",
    "no_motion",
    "still_score",
    "models_below_still",
)


class Standing(NamedTuple):
    model: str
    scenes: int
    draws: Floats
    """[draws] of its score."""
    minus_still: Estimate
    """On the scenes that both have."""
    note: str

    @property
    def score(self) -> float:
        return float(self.draws[0])


class Board(NamedTuple):
    name: str
    metric: Metric
    over: str
    standings: list[Standing]
    """The best first."""
    still: str

    def rank(self, standing: Standing) -> int | None:
        if math.isnan(standing.score):
            return None
        return 1 + sum(self._is_worse(standing.score - each.score) for each in self.standings)

    def below_still(self, standing: Standing) -> bool | None:
        gap = standing.minus_still.value
        return None if math.isnan(gap) else self._is_worse(gap)

    def _is_worse(self, gap: float) -> bool:
        return self.metric.sign * gap < -self.metric.resolution

    def rows(self) -> Iterator[tuple[object, ...]]:
        better = "higher" if self.metric.higher_is_better else "lower"
        for each in self.standings:
            yield (
                *(self.name, better, self.over, self.rank(each), each.model, each.scenes),
                *(*Estimate.of(each.draws), *each.minus_still, self.below_still(each), each.note),
            )


Scorer = Callable[[Sequence[Reading]], Floats]


def leaderboards(metric: Metric, still: str, sample: SceneSample) -> list[Board]:
    def mean(readings: Sequence[Reading]) -> Floats:
        values = np.array([each.value for each in readings])
        return sample.mean(sample.blocks([each.scene for each in readings]), values)

    def pooled(readings: Sequence[Reading]) -> Floats:
        if not (readings and metric.pooled):
            return mean([])
        blocks = sample.blocks([each.scene for each in readings])
        parts = np.array([each.parts for each in readings]).T
        return metric.pooled.of_means(np.stack([sample.mean(blocks, each) for each in parts], 1))

    scorers = {metric.name: mean} | ({metric.pooled.name: pooled} if metric.pooled else {})
    subsets = {ALL: set[str]()} | ({UNFLAGGED: metric.flagged} if metric.flagged else {})
    return [
        Board(name, metric, over, _standings(metric, still, scorer, without), still)
        for name, scorer in scorers.items()
        for over, without in subsets.items()
    ]


def _standings(metric: Metric, still: str, score: Scorer, without: set[str]) -> list[Standing]:
    models = {
        model: [each for each in readings if each.scene not in without]
        for model, readings in metric.by_model().items()
    }
    held = {each.scene: each for each in models.get(still, []) if not math.isnan(each.value)}
    standings = []
    for model, readings in models.items():
        scored = [each for each in readings if not math.isnan(each.value)]
        shared = [each for each in scored if each.scene in held and model != still]
        gap = UNKNOWN
        if shared:
            gap = Estimate.of(score(shared) - score([held[each.scene] for each in shared]))
        lacking = Counter(each.status or "empty" for each in readings if math.isnan(each.value))
        note = ", ".join(f"{count} {status}" for status, count in lacking.items())
        standings.append(
            Standing(model, len(scored), score(scored), gap, note and f"no score: {note}")
        )
    if still not in models:
        standings.append(Standing(still, 0, score([]), UNKNOWN, metric.without_still))
    return sorted(standings, key=lambda each: np.nan_to_num(-metric.sign * each.score, nan=np.inf))


def scene_rows(metric: Metric, still: str) -> list[tuple[object, ...]]:
    """In the order of SCENE_COLUMNS."""
    held = {each.scene: each.value for each in metric.by_model().get(still, [])}
    below = Counter(
        each.scene
        for each in metric.readings
        if metric.sign * (each.value - held.get(each.scene, math.nan)) < -metric.resolution
    )
    return [
        (
            *(metric.name, scene, *metric.flags.get(scene, (None, None)), held.get(scene)),
            None if math.isnan(held.get(scene, math.nan)) else below[scene],
        )
        for scene in dict.fromkeys(each.scene for each in metric.readings)
    ]
