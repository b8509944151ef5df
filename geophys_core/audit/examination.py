"""A whole audit: from metrics and votes to its tables."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from geophys_core.audit import agreement, leaderboard, ranking, votes
from geophys_core.audit.agreement import Agreement
from geophys_core.audit.leaderboard import Board
from geophys_core.audit.metrics import Metric
from geophys_core.audit.ranking import Ranking
from geophys_core.audit.sample import SceneSample
from geophys_core.audit.votes import Vote
from geophys_core.decisions.bootstrap import Estimate
from geophys_core.errors import GeoPhysError
from geophys_core.reports.tables import Table

COLUMNS = {
    "leaderboard": leaderboard.COLUMNS,
    "scenes": leaderboard.SCENE_COLUMNS,
    "agreement": agreement.COLUMNS,
    "ranking": ranking.COLUMNS,
    "correlation": ranking.CORRELATION_COLUMNS,
    "disagreements": agreement.DISAGREEMENT_COLUMNS,
    "unmatched": ("metric", "reason", "name", "votes"),
    "votes_read": votes.COLUMNS,
}


class Unmatched(NamedTuple):
    metric: str
    reason: str
    name: str
    votes: int


class Correlation(NamedTuple):
    metric: str
    over: str
    group: int
    models: int
    spearman: Estimate


class Question(NamedTuple):
    """What the votes on one question show."""

    text: str
    votes: list[Vote]
    agreements: list[Agreement]
    rankings: list[Ranking]
    correlations: list[Correlation]
    disagreements: list[tuple[object, ...]]


class Examination(NamedTuple):
    metrics: list[Metric]
    still: str
    boards: list[Board]
    questions: list[Question]
    unmatched: list[Unmatched]

    def tables(self) -> dict[str, Table]:
        """Those that have rows, named as in COLUMNS."""
        rows: dict[str, list[Sequence[object]]] = {name: [] for name in COLUMNS}
        for board in self.boards:
            rows["leaderboard"] += board.rows()
        for metric in self.metrics:
            rows["scenes"] += leaderboard.scene_rows(metric, self.still)
        rows["unmatched"] += self.unmatched
        for question in self.questions:
            text = question.text
            rows["agreement"] += [(text, *each.row) for each in question.agreements]
            for group, ranked in enumerate(question.rankings, start=1):
                rows["ranking"] += [(text, group, *each.row) for each in ranked.placings()]
            rows["correlation"] += [(text, *each[:-1], *each[-1]) for each in question.correlations]
            rows["disagreements"] += [(text, *row) for row in question.disagreements]
            rows["votes_read"] += [vote.row for vote in question.votes]
        return {name: Table(COLUMNS[name], each) for name, each in rows.items() if each}


def examine(metrics: Sequence[Metric], cast: Sequence[Vote], still: str) -> Examination:
    """The names in `metrics` and in the votes `cast` are joined already."""
    scenes = [each.scene for metric in metrics for each in metric.readings]
    sample = SceneSample(list(dict.fromkeys([*scenes, *(vote.scene for vote in cast)])))
    unmatched = [each for metric in metrics for each in _unmatched(metric, cast)]
    if cast and sum(each.votes for each in unmatched) == len(cast) * len(metrics):
        known = metrics[0].readings[0]
        raise GeoPhysError(
            f"no vote is on two clips that a metric scores ({unmatched[0].reason}:"
            f" {unmatched[0].name}); {metrics[0].name} has names such as {known.model} and"
            f" {known.scene}"
        )
    if cast:
        metrics = [replace(each, gaps=agreement.gap_edges(each, cast)) for each in metrics]
    boards = [
        each for metric in metrics for each in leaderboard.leaderboards(metric, still, sample)
    ]
    questions = [
        _question(text, asked, metrics, boards, sample)
        for text, asked in votes.by_question(cast).items()
    ]
    return Examination(list(metrics), still, boards, questions, unmatched)


def _question(
    text: str,
    asked: list[Vote],
    metrics: Sequence[Metric],
    boards: Sequence[Board],
    sample: SceneSample,
) -> Question:
    rankings = ranking.rankings(asked, sample)
    correlations = [
        Correlation(board.name, board.over, group, *ranking.rank_correlation(ranked, board))
        for board in boards
        for group, ranked in enumerate(rankings, start=1)
    ]
    differing = [row for metric in metrics for row in agreement.disagreements(metric, asked)]
    agreements = agreement.agreements(metrics, asked, sample)
    return Question(text, asked, agreements, rankings, correlations, differing)


def _unmatched(metric: Metric, cast: Sequence[Vote]) -> Iterator[Unmatched]:
    """The votes that the metric cannot be held against, each under its first reason."""
    readings = metric.by_video()
    models, scenes = ({video[part] for video in readings} for part in (0, 1))

    def faults(vote: Vote) -> Iterator[tuple[str, str]]:
        yield from (("unknown model", model) for model in vote[1:3] if model not in models)
        if vote.scene not in scenes:
            yield "unknown scene", vote.scene
        for model in vote[1:3]:
            reading = readings.get((model, vote.scene))
            if reading is None or math.isnan(reading.value):
                status = f" ({reading.status})" if reading and reading.status else ""
                yield f"no score{status}", f"{model}: {vote.scene}"

    first = Counter(filter(None, (next(faults(vote), None) for vote in cast)))
    return (Unmatched(metric.name, *fault, count) for fault, count in first.most_common())
