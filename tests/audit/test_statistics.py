"""Agreement and rankings, on simulated votes and on ones small enough to count by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from scipy.stats import spearmanr

import geophys
from benchmarks import simulated_votes as simulated
from geophys_core.audit.ranking import bradley_terry
from geophys_core.audit.sample import MOST_BLOCKS, SceneSample
from geophys_core.decisions.bootstrap import Estimate
from tests.audit.tables import write_metric, write_votes


def audited(values, votes, **options):
    metric, votes = write_metric("m.csv", values), write_votes("v.csv", votes)
    return geophys.audit(higher_is_better=metric, votes=votes, **options)


def test_simulated_votes_give_back_the_planted_agreement_and_ranking():
    overall = simulated.simulate(Path(), seed=0)
    found = geophys.audit(
        higher_is_better="simulated_metric.csv", votes="simulated_votes.csv", gaps=simulated.GAPS
    )
    rows = found["agreement"].query("question == @simulated.BY_GAP and metric != 'other raters'")
    planted = np.array([overall, *simulated.AGREEMENT_BY_GAP])
    assert (abs(rows.agreement - planted) < 0.75 * (rows.high - rows.low)).all()
    whole = rows.iloc[0]
    assert whole.agreement == pytest.approx(overall, abs=2)
    # The textbook error of a mean over clusters, which two raters who vote alike do not shrink.
    votes = pd.read_csv("simulated_votes.csv").query(
        "question == @simulated.BY_GAP and winner != 'tie'"
    )
    values = pd.read_csv("simulated_metric.csv").set_index(["scene", "model"]).value.to_dict()
    agrees = 100 * np.array(
        [values[s, won] == max(values[s, a], values[s, b]) for s, a, b, won in votes.values[:, :4]]
    )
    by_scene = pd.Series(agrees - agrees.mean()).groupby(votes.scene.values).sum()
    assert whole.agreement == pytest.approx(agrees.mean())
    assert whole.high - whole.low == pytest.approx(
        3.92 * np.linalg.norm(by_scene) / len(votes), rel=0.03
    )

    ranking = found["ranking"].query("question == @simulated.BY_STRENGTH")
    assert list(ranking.model) == list(simulated.STRENGTHS)
    assert list(ranking.strength) == pytest.approx(list(simulated.STRENGTHS.values()), abs=0.15)
    assert ((ranking.low < ranking.strength) & (ranking.strength < ranking.high)).all()
    assert list(found["correlation"].spearman) == pytest.approx([1, 1], abs=0.06)


def test_ties_directions_and_disagreements_as_counted_by_hand():
    values = {"x": {"s": 9, "t": 5, "u": 1}, "y": {"s": 1, "t": 5, "u": 4}}
    votes = [
        ("s", "x", "y", "x", "ann"),
        ("s", "y", "x", "y", "bob"),
        ("s", "x", "y", "b", "cy"),
        ("s", "x", "y", "tie", "di"),
        ("t", "x", "y", "x", "ann"),
        ("u", "x", "y", "x", "ann"),
    ]
    found = audited(values, votes, gaps=[3], lower_is_better=write_metric("opposite.csv", values))
    rows = found["agreement"].set_index(["metric", "over"])
    counts = ["votes", "agreement", "metric_ties", "people_ties"]
    assert list(rows.loc[("m", "all votes"), counts]) == [5, 30, 1, 1]
    assert list(rows.loc[("m", "gap 0 to 3"), counts]) == [1, 50, 1, 0]
    assert list(rows.loc[("m", "gap 3 or more"), counts]) == [4, 25, 0, 1]
    assert rows.agreement["opposite", "all votes"] == 70
    assert rows.agreement["m", "minus opposite"] == -40
    assert rows.agreement["other raters", "all votes"] == pytest.approx(100 / 3)
    assert rows.low.isna().all(), "three scenes are too few to resample"
    assert found["disagreements"].values[:, 1:].tolist() == [
        ["m", "s", "y", "x", 2, 1, 1, 1, 9, 8],
        ["m", "u", "x", "y", 1, 0, 0, 1, 4, 3],
    ]


def test_questions_are_kept_apart_whatever_their_case():
    votes = [
        ("s", "x", "y", *each)
        for each in [("x", "", "Real?"), ("x", "", "real?"), ("y", "", "Fun?")]
    ]
    rows = audited({"x": {"s": 2}, "y": {"s": 1}}, votes)["agreement"].query("over == 'all votes'")
    assert rows[["question", "votes", "agreement"]].values.tolist() == [
        ["Real?", 2, 100],
        ["Fun?", 1, 0],
    ]


def test_votes_that_are_all_ties_rank_everyone_first():
    found = audited({"x": {"s": 2}, "y": {"s": 1}}, [("s", "x", "y", "tie")], out="out")
    assert list(found["ranking"]["rank"]) == [1, 1]
    assert found["agreement"].agreement.isna().all()


def test_unlinked_groups_are_ranked_apart_and_an_unbeaten_model_has_no_interval():
    pairs = [("p", "q"), ("q", "p"), ("p", "q"), ("top", "p"), ("x", "y"), ("y", "x")]
    votes = [(f"s{scene}", a, b, a) for scene in range(6) for a, b in pairs]
    scores = {"top": 1, "p": 3, "q": 2, "x": 1, "y": 1}
    found = audited(
        {name: {f"s{n}": value for n in range(6)} for name, value in scores.items()}, votes
    )
    ranking = found["ranking"].set_index("model")
    assert ranking[["group", "rank"]].values.tolist() == [[1, 1], [1, 2], [1, 3], [2, 1], [2, 1]]
    assert list(ranking.index[ranking.low.isna()]) == ["top"]
    assert ranking.note["top"] == "never lost"
    assert np.isfinite(ranking.strength).all()
    expected = spearmanr(ranking.strength[["top", "p", "q"]], [1, 3, 2]).statistic
    assert found["correlation"].spearman[0] == pytest.approx(expected)
    assert any("each is ranked apart: p, q, top; x, y" in line for line in found["remarks"])


def test_bradley_terry_gives_the_log_odds_of_many_votes():
    planted = np.array([1.5, 0.2, -0.4, -1.3])
    fitted = bradley_terry(1e6 * expit(planted[:, None] - planted))
    assert fitted - fitted.mean() == pytest.approx(planted, abs=1e-4)
    assert np.diff(bradley_terry(np.array([[0, 1e5], [3e5, 0]]))) == pytest.approx(np.log(3), 1e-4)


@given(arrays(float, (5, 5), elements=st.sampled_from([0, 0, 0.5, 1, 7, 5000])))
def test_bradley_terry_expects_as_many_wins_as_there_were(wins):
    np.fill_diagonal(wins, 0)
    strengths = bradley_terry(wins)
    expected = ((wins + wins.T) * expit(strengths[:, None] - strengths)).sum(1) + expit(strengths)
    assert expected == pytest.approx(wins.sum(1) + 0.5, abs=1e-4)


def test_very_many_scenes_keep_their_interval_in_bounded_memory():
    scenes = [f"s{number}" for number in range(20_000)]
    values = np.sort(np.random.default_rng(0).normal(size=len(scenes)))
    sample = SceneSample(scenes)
    _, low, high = Estimate.of(sample.mean(sample.blocks(scenes), values))
    assert sample.weights.shape[1] == MOST_BLOCKS
    assert high - low == pytest.approx(2 * 1.96 / np.sqrt(len(scenes)), rel=0.12)


def test_the_still_frame_is_compared_on_the_scenes_that_both_have():
    values = {"good": {"s": 5, "t": 9}, "partial": {"t": 6}, "frozen": {"s": 1, "t": 7}}
    found = geophys.audit(higher_is_better=write_metric("m.csv", values), still_model="Frozen")
    board = found["leaderboard"]
    assert list(board.model) == ["good", "partial", "frozen"]
    assert board[["minus_still", "below_still"]].values[:2].tolist() == [[3, False], [-1, True]]
    assert list(found["scenes"].models_below_still) == [0, 1]
    assert found["remarks"] == ["m: not every model is averaged over all 2 scenes (partial)."]
