"""Signals, reductions and windows, against the published program and closed forms."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from geophys_core.encoders.reduce import inner_products
from geophys_core.geometry.evaluate import Geometry, member_values
from geophys_core.geometry.members import Member, all_members, check_measurement
from geophys_core.geometry.trajectories import Trajectories

seeds = st.integers(0, 2**32 - 1)


def trajectories(tokens, order=None):
    """From [frames, CLS + patches, width], through the encoders' own reduction."""
    tokens = torch.as_tensor(tokens, dtype=torch.float32)
    products = inner_products(tokens, order or list(range(len(tokens))), leading_tokens=1)
    return Trajectories(*(tensor.numpy() for tensor in products))


def value(tokens, *fields, order=None, **named):
    member = Member("dinov2", "12", "direct", *fields, **named)
    return Geometry(trajectories(tokens, order)).value(member)


@pytest.mark.parametrize(("protocol", "slots"), [("published", 60), ("whole_clip", None)])
def test_every_member_matches_the_published_program(shared, protocol, slots):
    features = np.load(shared / "golden/geometry/features.npz")
    table = pd.read_csv(shared / f"golden/geometry/expected_{protocol}.tsv", sep="\t")
    members = [Member("dinov2", "12", "direct", *row) for row in table.iloc[:, :6].to_numpy()]
    assert sorted(members) == sorted(all_members("dinov2", "12", "direct", has_cls=True))
    for member in members:
        check_measurement(member)
    for case in table.columns[6:]:
        tokens = np.concatenate([features[f"{case}/cls"][:, None], features[f"{case}/tokens"]], 1)
        distinct, order = np.unique(tokens, axis=0, return_inverse=True)
        found = Geometry(trajectories(distinct, order.tolist()), slots).values(members)
        np.testing.assert_allclose(found, table[case], rtol=1e-3, atol=1e-6, err_msg=case)


@settings(max_examples=10)
@given(seeds, st.sampled_from([4, 7, 23, 60]), st.sampled_from([None, 60]))
def test_a_value_does_not_depend_on_what_is_evaluated_with_it(seed, frames, slots):
    random = np.random.default_rng(seed)
    members = all_members("dinov2", "12", "direct", has_cls=True)
    tokens = random.normal(size=(5, frames, 38, 4))
    tokens[1, :, 5:20] = 1
    repeats, frozen = sorted(random.integers(0, frames, frames).tolist()), [0] * frames
    orders = [None, None, repeats, frozen, [0, 1, 2, 3]]
    videos = [trajectories(*each) for each in zip(tokens, orders, strict=True)]
    together = member_values(videos, members, slots)
    some = random.choice(len(members), 40)
    for video, found in zip(videos, together, strict=True):
        np.testing.assert_array_equal(found, Geometry(video, slots).values(members))
        alone = [Geometry(video, slots).value(members[at]) for at in some]
        np.testing.assert_array_equal(found[some], alone)


@pytest.mark.parametrize("fields", [("mean",), ("cls",), ("tok", "-", "raw", "median")])
def test_a_steady_circle_has_its_closed_form(fields):
    turn, radius = 0.3, 2.0
    angles = turn * np.arange(24)
    circle = radius * np.stack([np.cos(angles), np.sin(angles)], -1)
    tokens = np.repeat(circle[:, None], 4, axis=1)
    chord = 2 * np.sin(turn / 2)
    expected = {
        "curv": turn,
        "angcons": 0,
        "speedstd": 0,
        "speedcv": 0,
        "accel": (radius * chord**2) ** 2,
        "prederr": chord,
        "jerk": 0,
    }
    found = {signal: value(tokens, signal, *fields) for signal in expected}
    assert found == pytest.approx(expected, abs=1e-4)


@given(seeds)
def test_gram_signals_equal_a_calculation_on_the_features(seed):
    tokens = np.random.default_rng(seed).normal(size=(22, 3, 30)).astype(np.float32)
    z = tokens[:, 0].astype(float)
    first, last = z[:5].mean(0), z[-5:].mean(0)
    variances = np.linalg.svd(z - z.mean(0), compute_uv=False) ** 2
    past = np.stack([z[1:-3].ravel(), z[2:-2].ravel(), z[3:-1].ravel()], 1)
    expected = {
        "dstart": np.linalg.norm(z - z[0], axis=1).mean(),
        "return": 1 - first @ last / np.linalg.norm(first) / np.linalg.norm(last),
        "partratio": variances.sum() ** 2 / (variances**2).sum(),
        "ar3": np.linalg.lstsq(past, z[4:].ravel())[1][0] / 18,
    }
    assert {signal: value(tokens, signal, "cls") for signal in expected} == pytest.approx(expected)


@given(seeds, st.sampled_from(["curv", "angcons", "speedcv", "prederr"]))
def test_shape_signals_ignore_rotation_shift_and_scale(seed, signal):
    random = np.random.default_rng(seed)
    tokens = random.normal(size=(12, 5, 6))
    moved = 3 * tokens @ np.linalg.qr(random.normal(size=(6, 6)))[0] + random.normal(size=6)
    for fields in [("mean",), ("flat",), ("tok", "-", "raw", "all")]:
        assert value(moved, signal, *fields) == pytest.approx(value(tokens, signal, *fields), 1e-3)


def test_a_repeated_frame_is_a_zero_step_when_pooled_and_missing_per_token():
    tokens, order = np.arange(4.0)[:, None, None] * np.ones((4, 3, 1)), [0, 1, 1, 2, 3]
    assert value(tokens, "speedstd", "mean", order=order) == pytest.approx(np.std([1, 0, 1, 1]))
    assert value(tokens, "speedstd", "tok", "-", "raw", "max", order=order) == 0


def test_reductions_and_windows_of_known_token_speeds():
    # Token k moves k a frame, and three times that after frame 5. Token 0 is the CLS.
    position = np.cumsum([0, 1, 1, 1, 1, 1, 3, 3, 3, 3])
    tokens = position[:, None, None] * np.arange(13.0)[:, None]
    paths = 2.5 * np.arange(1, 13)  # The mean of 1, 2, 3 and 4 steps.
    expected = {
        "all": paths.mean(),
        "iqr": np.subtract(*np.percentile(paths, [75, 25])),
        "cv": paths.std() / paths.mean(),
        "wmean": (paths**2).sum() / paths.sum(),
        "band25": paths[3:9].mean(),
        "bottom5": paths[:5].mean(),
        "top10": paths[2:].mean(),
    }
    found = {post: value(tokens, "dstart", "tok", "-", "raw", post, "first") for post in expected}
    assert found == pytest.approx(expected)
    assert value(tokens, "dstart", "tok", "-", "raw", "min", "chg") == pytest.approx(0.5)
    assert value(tokens, "stillness", "tok", tvar="raw") == pytest.approx(6.5 / 5.5)
