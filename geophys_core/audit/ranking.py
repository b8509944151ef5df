"""The Bradley-Terry ranking of the models by their votes on one question."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.audit.leaderboard import Board
from geophys_core.audit.sample import Places, SceneSample, can_resample
from geophys_core.audit.votes import Vote
from geophys_core.decisions.bootstrap import Estimate

COLUMNS = (
    *("question", "group", "rank", "model", "strength", "low", "high"),
    *("wins", "losses", "ties", "note"),
)
CORRELATION_COLUMNS = ("question", "metric", "over", "group", "models", "spearman", "low", "high")
# Each resample is a fit of its own.
RESAMPLES = 1000
FEWEST_TO_CORRELATE = 3
DECIMALS = 6
SHARE_OF_A = {"a": 1.0, "b": 0.0, "tie": 0.5}


class Placing(NamedTuple):
    rank: int
    model: str
    strength: Estimate
    tally: tuple[int, int, int]
    note: str

    @property
    def row(self) -> tuple[object, ...]:
        return self.rank, self.model, *self.strength, *self.tally, self.note


class Ranking(NamedTuple):
    """Of models that votes link, directly or through others."""

    models: list[str]
    draws: Floats
    """[draws, models]: a difference of strengths is the log-odds of winning."""
    tallies: list[tuple[int, int, int]]
    """Wins, losses and ties."""
    notes: list[str]
    """Why the votes do not bound a model's strength, where they do not."""

    def placings(self) -> Iterator[Placing]:
        strengths = self.draws[0]
        for place in np.argsort(-strengths, kind="stable").tolist():
            estimate = Estimate.of(self.draws[: 1 if self.notes[place] else None, place])
            rank = 1 + int((strengths > strengths[place]).sum())
            yield Placing(
                rank, self.models[place], estimate, self.tallies[place], self.notes[place]
            )


def bradley_terry(wins: Floats, start: Floats | None = None) -> Floats:
    """Strengths [models], from how often each model beat each other one [models, models].

    Each model also ties once with a model of strength 0, which keeps the strength of one that never
    lost finite. The maximum is found by Newton's method, with steps halved until they gain.
    """

    def likelihood(strengths: Floats) -> float:
        imagined = np.logaddexp(strengths / 2, -strengths / 2).sum()
        return float(-(wins * np.logaddexp(0, strengths - strengths[:, None])).sum() - imagined)

    games = wins + wins.T
    strengths = np.zeros(len(wins)) if start is None else start
    reached = likelihood(strengths)
    while True:
        chance = (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2
        against_zero = (1 + np.tanh(strengths / 2)) / 2
        slope = (wins - games * chance).sum(1) + 0.5 - against_zero
        spread = games * chance * chance.T
        curvature = np.diag(spread.sum(1) + against_zero * (1 - against_zero)) - spread
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-9:
            return strengths + step
        while (gained := likelihood(strengths + step)) < reached:
            step /= 2
        if gained == reached:
            return strengths + step
        strengths, reached = strengths + step, gained


def rankings(votes: Sequence[Vote], sample: SceneSample) -> list[Ranking]:
    """One for each group of linked models, the largest first."""
    from scipy.sparse.csgraph import connected_components

    models, a, b = _numbered(votes)
    met = np.zeros((len(models), len(models)))
    met[a, b] = 1
    count, group = connected_components(met, directed=False)
    groups = [
        [votes[at] for at in np.flatnonzero(group[a] == each).tolist()] for each in range(count)
    ]
    return sorted((_ranking(each, sample) for each in groups), key=lambda each: -len(each.models))


def _numbered(votes: Sequence[Vote]) -> tuple[list[str], Places, Places]:
    models = sorted({model for vote in votes for model in vote[1:3]})
    numbers = {model: number for number, model in enumerate(models)}
    a, b = np.array([(numbers[vote.model_a], numbers[vote.model_b]) for vote in votes]).T
    return models, a, b


def _ranking(votes: Sequence[Vote], sample: SceneSample) -> Ranking:
    from scipy.sparse.csgraph import connected_components

    models, a, b = _numbered(votes)
    count, blocks = len(models), sample.blocks([vote.scene for vote in votes])
    share = np.array([SHARE_OF_A[vote.side] for vote in votes])
    cells, shares = (
        np.concatenate([a * count + b, b * count + a]),
        np.concatenate([share, 1 - share]),
    )
    blocks = np.tile(blocks, 2)

    def wins(weights: Floats) -> Floats:
        sums = np.bincount(cells, shares * weights[blocks], count**2)
        return np.asarray(sums, float).reshape(count, count)

    won = wins(sample.weights[0])
    draws = np.full((1 + RESAMPLES, count), np.nan)
    draws[0] = bradley_terry(won)
    for draw in range(1, len(draws)) if can_resample(blocks) else ():
        draws[draw] = bradley_terry(wins(sample.weights[draw]), draws[0])

    # The votes bound a difference only between models that beat each other, if through others.
    circle = connected_components(won, connection="strong")[1]
    sizes = np.bincount(circle)
    core = (circle == sizes.argmax()) & (sizes.max() > 1)
    draws -= draws[:, core if core.any() else slice(None)].mean(1, keepdims=True)
    tallies, notes = [], []
    for number in range(count):
        own = shares[cells // count == number]
        tallies.append((int((own == 1).sum()), int((own == 0).sum()), int((own == 0.5).sum())))
        notes.append("" if core[number] else _unbounded(*tallies[-1]))
    return Ranking(models, draws.round(DECIMALS) + 0.0, tallies, notes)


def _unbounded(wins: int, losses: int, ties: int) -> str:
    if ties or (wins and losses):
        return "its votes against some models all went one way"
    return "never lost" if wins else "never won"


def rank_correlation(ranking: Ranking, board: Board) -> tuple[int, Estimate]:
    """The number of models that both rank, and Spearman's correlation: 1 is the same order."""
    scores = {each.model: each.draws for each in board.standings if not math.isnan(each.score)}
    shared = [place for place, model in enumerate(ranking.models) if model in scores]
    if len(shared) < FEWEST_TO_CORRELATE:
        return len(shared), Estimate(math.nan, math.nan, math.nan)
    people = ranking.draws[:, shared]
    metric = np.stack([scores[ranking.models[place]][: len(people)] for place in shared], 1)
    first, second = _centred_ranks(people), _centred_ranks(board.metric.sign * metric)
    with np.errstate(invalid="ignore"):
        draws = (first * second).sum(1) / np.sqrt((first**2).sum(1) * (second**2).sum(1))
    return len(shared), Estimate.of(draws)


def _centred_ranks(values: Floats) -> Floats:
    """[draws, models]. Equal values share a rank, and a NaN spoils its whole draw."""
    return np.stack([np.sign(each[:, None] - values).sum(1) for each in values.T], 1)
