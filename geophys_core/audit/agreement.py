"""How often a metric prefers the clip that people prefer, for the votes on one question."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats, Mask
from geophys_core.audit.leaderboard import UNFLAGGED
from geophys_core.audit.metrics import Metric
from geophys_core.audit.sample import SceneSample
from geophys_core.audit.votes import Vote
from geophys_core.decisions.bootstrap import Estimate

ALL_VOTES, OTHER_RATERS = "all votes", "other raters"
COLUMNS = (
    *("question", "metric", "over", "gap_from", "gap_below", "votes", "agreement", "low", "high"),
    *("metric_ties", "people_ties"),
)
DISAGREEMENT_COLUMNS = (
    *("question", "metric", "scene", "people_prefer", "metric_prefers"),
    *("votes_against_metric", "votes_with_metric", "ties"),
    *("people_choice_score", "metric_choice_score", "gap"),
)
MOST_DISAGREEMENTS = 50
LEANING = {"a": 1, "b": -1, "tie": 0}


class Agreement(NamedTuple):
    metric: str
    over: str
    gap_from: float | None
    gap_below: float | None
    votes: int
    """Those that name a winner."""
    percent: Estimate
    metric_ties: int | None = None
    people_ties: int | None = None

    @property
    def row(self) -> tuple[object, ...]:
        return *self[:5], *self.percent, *self[6:]


def advantages(metric: Metric, votes: Sequence[Vote]) -> Floats:
    """[votes]: by how much the metric prefers model_a. NaN where a clip has no score."""
    values = {video: each.value for video, each in metric.by_video().items()}
    a = np.array([values.get((vote.model_a, vote.scene), math.nan) for vote in votes])
    b = np.array([values.get((vote.model_b, vote.scene), math.nan) for vote in votes])
    return np.where(abs(a - b) <= metric.resolution, 0.0, metric.sign * (a - b))


def gap_edges(metric: Metric, votes: Sequence[Vote]) -> tuple[float, ...]:
    """The metric's own, or else the quartiles of its gaps, to two digits."""
    gaps = abs(advantages(metric, votes))
    if metric.gaps or np.isnan(gaps).all():
        return metric.gaps
    quartiles = np.nanpercentile(gaps, [25, 50, 75])
    return tuple(sorted({float(f"{each:.2g}") for each in quartiles} - {0}))


def agreements(
    metrics: Sequence[Metric], votes: Sequence[Vote], sample: SceneSample
) -> list[Agreement]:
    """A tied vote is left out, and a tie in the metric earns half. Each metric has its `gaps`."""
    blocks = sample.blocks([vote.scene for vote in votes])
    leanings = np.array([LEANING[vote.side] for vote in votes])
    found: list[Agreement] = []
    credits = {}
    for metric in metrics:
        advantage = advantages(metric, votes)
        credit = np.where(leanings == 0, np.nan, 50 + 50 * np.sign(advantage) * leanings)
        credits[metric.name] = credit
        for over, start, end, among in _subsets(metric, votes, abs(advantage)):
            counted = among & (leanings != 0)
            percent = Estimate.of(sample.mean(blocks[counted], credit[counted]))
            ties = int((counted & (advantage == 0)).sum()), int((among & ~counted).sum())
            found.append(
                Agreement(metric.name, over, start, end, int(counted.sum()), percent, *ties)
            )
    for first, second in combinations(credits, 2):
        gain = credits[first] - credits[second]
        if count := int((~np.isnan(gain)).sum()):
            percent = Estimate.of(sample.mean(blocks, gain))
            found.append(Agreement(first, f"minus {second}", None, None, count, percent))
    return [*found, *_between_raters(votes, sample)]


def _subsets(
    metric: Metric, votes: Sequence[Vote], gaps: Floats
) -> Iterator[tuple[str, float | None, float | None, Mask]]:
    scored = ~np.isnan(gaps)
    yield ALL_VOTES, None, None, scored
    if flagged := metric.flagged:
        yield UNFLAGGED, None, None, scored & [vote.scene not in flagged for vote in votes]
    # 0.3 - 0.1 falls short of 0.2 by a rounding error.
    gaps = gaps * (1 + 1e-9)
    for start, end in pairwise([0.0, *metric.gaps, math.inf]):
        among = (gaps >= start) & (gaps < end)
        if end == math.inf:
            yield f"gap {start:g} or more", start, None, among
        else:
            yield f"gap {start:g} to {end:g}", start, end, among


def _ballots(votes: Sequence[Vote]) -> dict[tuple[str, str, str], list[tuple[str, int]]]:
    """By scene and pair of models: each vote's rater, and its leaning to the first of the two."""
    ballots = defaultdict(list)
    for vote in votes:
        first, second = sorted(vote[1:3])
        leaning = LEANING[vote.side] * (1 if first == vote.model_a else -1)
        ballots[vote.scene, first, second].append((vote.rater, leaning))
    return ballots


def _between_raters(votes: Sequence[Vote], sample: SceneSample) -> list[Agreement]:
    """For each vote, the share of other raters who chose the same in that matchup."""
    scenes, shares = [], []
    for (scene, *_), ballots in _ballots(votes).items():
        decided = Counter(each for each in ballots if each[0] and each[1])
        totals = Counter(leaning for _, leaning in decided.elements())
        for rater, leaning in decided.elements():
            same, opposite = (totals[each] - decided[rater, each] for each in (leaning, -leaning))
            if same + opposite:
                scenes.append(scene)
                shares.append(100 * same / (same + opposite))
    if not shares:
        return []
    percent = Estimate.of(sample.mean(sample.blocks(scenes), np.array(shares)))
    return [Agreement(OTHER_RATERS, ALL_VOTES, None, None, len(shares), percent)]


def disagreements(metric: Metric, votes: Sequence[Vote]) -> list[tuple[object, ...]]:
    """Matchups that most votes give to the metric's loser, in the order of DISAGREEMENT_COLUMNS.

    They are ranked by the gap times the majority, as a share of one more than all their votes, so
    that five votes to none count for more than one to none.
    """
    readings = metric.by_video()
    found = []
    for (scene, *pair), ballots in _ballots(votes).items():
        counts = Counter(leaning for _, leaning in ballots)
        if counts[1] == counts[-1] or any((model, scene) not in readings for model in pair):
            continue
        lead = 1 if counts[1] > counts[-1] else -1
        theirs, ours = (readings[model, scene] for model in pair[::lead])
        if (gap := metric.sign * (ours.value - theirs.value)) > metric.resolution:
            tally = counts[lead], counts[-lead], counts[0]
            row = (
                metric.name,
                scene,
                theirs.model,
                ours.model,
                *tally,
                theirs.value,
                ours.value,
                gap,
            )
            found.append((gap * (tally[0] - tally[1]) / (len(ballots) + 1), row))
    found.sort(key=lambda each: (-each[0], each[1]))
    return [row for _, row in found[:MOST_DISAGREEMENTS]]
