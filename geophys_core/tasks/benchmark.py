"""Anyone's verifier on the Physics-IQ candidates, from its picks or its scores."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from geophys_core.arrays import Floats
from geophys_core.datasets.score_table import (
    PICK,
    SCENARIO,
    Scores,
    check_scenarios,
    picks_in,
    read_score_table,
    scores_in,
)
from geophys_core.datasets.sheets import Sheet, read_sheet
from geophys_core.decisions.best_of_n import expected_best_of_n
from geophys_core.decisions.bootstrap import Estimate
from geophys_core.errors import GeoPhysError
from geophys_core.published import SCORE_TABLE
from geophys_core.reports import selection
from geophys_core.reports.curve import Curves, Point, curve_table, describe_curves, plot_curves
from geophys_core.reports.selection import ALL, FIRST, ORACLE, RANDOM, SCORE, Figure, Scoreboard
from geophys_core.reports.tables import Table, write_csv
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.options import UserPath
from geophys_core.tasks.output import checked_table, named_paths, refuse_to_replace

TABLE_NAME = "benchmark.csv"
VERIFIER, SECOND = "verifier", "second verifier"


class _Verifier(NamedTuple):
    picks: list[int]
    scores: Floats | None
    """[scenarios, candidates]; the lowest wins."""
    remarks: list[str]


class Result(NamedTuple):
    figures: list[Figure]
    curves: Curves
    remarks: list[str]

    @property
    def table(self) -> Table:
        return Table(selection.COLUMNS, [each.row for each in self.figures])


class Benchmark(Command):
    picks: UserPath | None = Field(
        None, description="A table with the columns scenario_id and chosen_candidate."
    )
    scores: UserPath | None = Field(
        None,
        description="A table of scenario_id,cand_000,cand_001,... or of"
        " scenario_id,candidate,score. The lowest score wins.",
    )
    highest_wins: bool = Field(False, description="The highest of --scores wins.")
    against: UserPath | None = Field(
        None, description="A second verifier's picks or scores, to compare with."
    )
    against_highest_wins: bool = Field(False, description="The highest score of --against wins.")
    gt: UserPath | None = Field(
        None, description="The candidates' true scores (default: the paper's table)."
    )
    out: UserPath | None = Field(
        None,
        description=f"The CSV to write, or a folder for it (default: {TABLE_NAME}). The curve's"
        " table and plot go beside it.",
    )

    @model_validator(mode="after")
    def _one_verifier(self) -> Self:
        if bool(self.picks) == bool(self.scores):
            raise ValueError("give the verifier's --picks or its --scores, one of the two")
        if self.against_highest_wins and not self.against:
            raise ValueError("--against-highest-wins needs --against")
        return self

    def evaluate(self) -> Result:
        true_scores = read_score_table(self.gt or SCORE_TABLE)
        scenarios = sorted(true_scores)
        truth = _matrix(true_scores, scenarios, max(map(len, true_scores.values())), self.gt or "")
        if not np.isfinite(truth).all():
            row, candidate = np.argwhere(~np.isfinite(truth))[0]
            raise GeoPhysError(
                f"{self.gt} has no score for candidate {candidate} of {scenarios[row]}; every"
                f" scenario needs all {truth.shape[1]}"
            )

        sheet = read_sheet(self.picks or self.scores or "", SCENARIO)
        read = _from_picks if self.picks else _from_scores
        verifiers = {VERIFIER: read(sheet, scenarios, truth.shape[1], self.highest_wins)}
        if self.against:
            sheet = read_sheet(self.against, SCENARIO)
            is_picks = sheet.find(*PICK) is not None and sheet.find("score") is None
            read = _from_picks if is_picks else _from_scores
            verifiers[SECOND] = read(sheet, scenarios, truth.shape[1], self.against_highest_wins)

        rows, board = np.arange(len(scenarios)), Scoreboard(scenarios)
        earned = {name: truth[rows, each.picks] for name, each in verifiers.items()}
        earned |= {FIRST: truth[:, 0], RANDOM: truth.mean(1), ORACLE: truth.max(1)}
        orders = {name: each.scores for name, each in verifiers.items()} | {ORACLE: -truth}
        curves = {
            name: _curve(expected_best_of_n(truth, scores), board)
            for name, scores in orders.items()
            if scores is not None
        }
        remarks = [remark for each in verifiers.values() for remark in each.remarks]
        return Result(board.figures(earned, SECOND if self.against else None), curves, remarks)

    def write(self, result: Result) -> list[str]:
        """Returns the paths of the figures, the curve's table and its plot."""
        out = self.out
        if out and Path(out).suffix.lower() != ".csv":
            out = os.path.join(out, TABLE_NAME)
        table = checked_table(out, TABLE_NAME, selection.COLUMNS, self)
        paths = [table, *(f"{table[:-4]}_best_of_n.{ending}" for ending in ("csv", "png"))]
        refuse_to_replace(paths, named_paths(self))
        write_csv(paths[0], result.table)
        write_csv(paths[1], curve_table(result.curves))
        plot_curves(paths[2], result.curves)
        return paths

    def run(self) -> int:
        result = self.evaluate()
        paths = self.write(result)
        show(
            [
                *selection.describe_figures(result.figures, {}),
                *("", describe_curves(result.curves), "", selection.INTERVALS),
                *result.remarks,
                f"Wrote {', '.join(paths)}",
            ]
        )
        return 0

    def call(self) -> dict[str, Any]:
        """What `geophys.benchmark` returns. Files are written only where `out` is given."""
        result = self.evaluate()
        if self.out:
            self.write(result)
        score = next(each for each in result.figures if each[:3] == (VERIFIER, SCORE, ALL))
        return {
            **dict(zip(("score", "low", "high"), score.estimate, strict=True)),
            "figures": result.table.frame(),
            "curve": curve_table(result.curves).frame(),
            "remarks": result.remarks,
        }


def _curve(expected: Floats, board: Scoreboard) -> list[Point]:
    """From [scenarios, K]. The best of one is a random candidate."""
    draws = [board.mean(at_n) for at_n in expected.T]
    return [Point(Estimate.of(each), Estimate.of(each - draws[0])) for each in draws]


def _matrix(scores: Scores, scenarios: list[str], count: int, path: str) -> Floats:
    """[scenarios, count]"""
    check_scenarios(scores, dict.fromkeys(scenarios), path)
    for name in scenarios:
        if len(scores[name]) != count or not count:
            raise GeoPhysError(
                f"{path} has {len(scores[name])} scores for {name}, which has {count} candidates"
            )
    return np.array([scores[name] for name in scenarios])


def _from_picks(sheet: Sheet, scenarios: list[str], count: int, highest_wins: bool) -> _Verifier:
    if highest_wins:
        raise GeoPhysError(f"{sheet.path} holds picks, so there is no highest score to win")
    picks = picks_in(sheet)
    check_scenarios(picks, dict.fromkeys(scenarios), sheet.path)
    for name, pick in picks.items():
        if pick >= count:
            raise GeoPhysError(
                f"{sheet.path} picks candidate {pick} of {name}; they count from 0 to {count - 1}"
            )
    return _Verifier([picks[name] for name in scenarios], None, [])


def _from_scores(sheet: Sheet, scenarios: list[str], count: int, highest_wins: bool) -> _Verifier:
    scores = _matrix(scores_in(sheet), scenarios, count, sheet.path) * (-1 if highest_wins else 1)
    empty = np.isnan(scores)
    if empty.all(1).any():
        raise GeoPhysError(f"{sheet.path} has no score for {scenarios[empty.all(1).argmax()]}")
    remarks = [f"{sheet.path}: the {'highest' if highest_wins else 'lowest'} score wins."]
    if empty.any():
        remarks.append(f"{sheet.path}: {empty.sum()} candidates have no score, and come last.")
    if tied := int(((scores == np.nanmin(scores, 1, keepdims=True)).sum(1) > 1).sum()):
        remarks.append(
            f"{sheet.path}: {tied} scenarios have a tie, which the first candidate wins."
        )
    return _Verifier(scores.argsort(1, kind="stable")[:, 0].tolist(), scores, remarks)
