"""Votes, fusion and scores, against the published program and their own symmetries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from geophys_core.decisions.fusion import FUSIONS, fuse
from geophys_core.decisions.score import percentile_scores
from geophys_core.decisions.vote import cell_numbers, vote
from geophys_core.tasks.pairs import PairOptions

# Few distinct values, so that ties and missing ones are common.
coarse = st.sampled_from([-2.0, -1.0, 0.0, 0.5, 1.0, np.nan])


@pytest.fixture
def golden(shared):
    return np.load(shared / "golden/decisions.npz")


def test_published_votes(golden):
    _, members, scales, _ = PairOptions().configuration
    votes, _ = vote(golden["vote/deltas"], np.array(scales), cell_numbers(members), published=True)
    np.testing.assert_allclose(votes, golden["vote/expected"], atol=1e-5)


@pytest.mark.parametrize("fusion", FUSIONS)
def test_published_fusion(golden, fusion):
    scenarios = golden["fusion/values"].transpose(1, 0, 2)
    fused = [fuse(values, fusion, published=True) for values in scenarios]
    np.testing.assert_allclose(fused, golden[f"fusion/{fusion}"], atol=1e-5)


@pytest.mark.parametrize(("among", "name"), [("signals", "self"), ("reference", "reference")])
def test_published_scores(golden, among, name):
    scores = percentile_scores(golden["rate/signals"], golden[f"rate/{among}"])
    np.testing.assert_allclose(scores, golden[f"rate/expected_{name}"], atol=1e-5)


@given(arrays(float, (7, 5), elements=coarse), arrays(int, 7, elements=st.integers(0, 3)))
def test_swapping_a_pair_swaps_its_verdict(deltas, cells):
    scales = np.linspace(0.5, 2, 7)
    votes, confidence = vote(deltas, scales, cells, published=False)
    swapped, swapped_confidence = vote(-deltas, scales, cells, published=False)
    np.testing.assert_array_equal(swapped, -votes)
    np.testing.assert_array_equal(swapped_confidence, confidence)


def test_no_evidence_is_no_verdict_and_a_tie_has_no_confidence():
    deltas, cells = np.array([[0, np.nan, 3.0], [0, np.nan, -1.0]]), np.arange(2)
    votes, confidence = vote(deltas, np.ones(2), cells, published=False)
    assert (np.sign(votes).tolist(), confidence.tolist()) == ([0, 0, 1], [0, 0, 0])
    votes, confidence = vote(deltas, np.ones(2), cells, published=True)
    assert (np.sign(votes).tolist(), confidence.tolist()) == ([-1, -1, 1], pytest.approx([1, 1, 1]))


@given(
    arrays(float, (4, 6), elements=coarse), st.permutations(range(6)), st.sampled_from([*FUSIONS])
)
def test_fused_scores_follow_their_candidates(values, order, fusion):
    fused = fuse(values, fusion, published=False)
    assert np.isfinite(fused).all()
    np.testing.assert_allclose(
        fuse(values[:, order], fusion, published=False), fused[order], atol=1e-8
    )


@given(arrays(float, (4, 6), elements=coarse))
def test_tied_candidates_share_their_mean_rank(values):
    ranks = stats.rankdata(np.nan_to_num(values, nan=np.inf), axis=1) - 1
    np.testing.assert_allclose(fuse(values, "rank", published=False), ranks.sum(0) / 5)


@given(arrays(float, (9, 1), elements=st.integers(0, 4)))
def test_scores_are_mean_percentiles(signals):
    expected = stats.percentileofscore(signals[3:, 0], signals[:, 0], kind="mean") / 100
    np.testing.assert_allclose(percentile_scores(signals, signals[3:]), expected)
