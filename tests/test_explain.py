"""`geophys explain`, on clips in which an object appears at a known time and place."""

import json
import math
import shutil
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import minimum_filter

import geophys
from geophys_core.geometry.events import NOTABLE, View, find_events, heat_map
from geophys_core.geometry.plane import principal_plane
from geophys_core.geometry.trajectories import Trajectories
from geophys_core.video.crop import field_of_view
from geophys_core.video.decode import decode
from geophys_core.video.preprocess import preprocess
from tests.clips import write_lossless, write_video
from tests.conftest import run_process

VONE = ("--encoders", "vonenet")
X, Y = 0.66, 0.3


def scene(onset=None, frames=6, height=96, width=192):
    """A dot creeps along the floor. From frame `onset`, a square stands at (X, Y)."""
    clip = np.full((frames, height, width, 3), 110, np.uint8)
    for time, frame in enumerate(clip):
        left = width // 3 + 12 * time // frames
        frame[height - 24 : height - 16, left : left + 8] = 170
    row, column = round(Y * height), round(X * width)
    if onset:
        clip[onset:, row - 8 : row + 8, column - 8 : column + 8] = (255, 230, 0)
    return clip


def assert_found(event, frame):
    assert event.frame == frame
    assert math.dist((event.x, event.y), (X, Y)) < 0.05


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """A plausible and a broken clip, and the cache that `pairs` left of them."""
    folder = tmp_path_factory.mktemp("twins")
    files = [write_video(folder / "a.mp4", scene()), write_video(folder / "b.mp4", scene(4))]
    geophys.compare(*files, encoders="vonenet", stores=folder / "stores")
    return folder


@pytest.fixture
def pair(twins):
    shutil.copytree(twins / "stores", "stores")
    return [shutil.copy(twins / name, name) for name in ("a.mp4", "b.mp4")]


def test_events_come_from_stores_already_made_without_torch(pair):
    script = "import sys; from geophys.cli import main; main(); assert 'torch' not in sys.modules"
    result = run_process(
        sys.executable, "-c", script, "explain", *pair, *VONE, "--out", "out", "--show", 1
    )
    assert result.status == 0, result.err
    events = pd.read_csv("out/events.csv")
    assert list(events) == ["video", "frame", "seconds", "x", "y", "strength"]
    assert events.strength.is_monotonic_decreasing
    assert_found(events.iloc[0], 4)
    assert events.seconds[0] == pytest.approx(4 / 24, abs=1e-3)
    assert events[events.strength >= NOTABLE].video.tolist() == ["b.mp4"]
    pd.testing.assert_frame_equal(geophys.explain(pair, encoders="vonenet").events, events)

    assert {path.name for path in Path("out").glob("01_*")} == {
        f"01_b_{end}" for end in ("heat.mp4", "event.png", "timeline.png", "trajectory.png")
    }
    shown = np.stack([each.pixels for each in decode("out/01_b_heat.mp4", range(6))])
    # The square's colour rings at its edges in every frame, least of all in green.
    tinted = minimum_filter(np.abs(shown.astype(int) - scene(4))[..., 1], (1, 3, 3)) > 30
    times, rows, columns = tinted.nonzero()
    assert set(times) == {4}
    assert math.dist((np.median(columns) / 192, np.median(rows) / 96), (X, Y)) < 0.05


@pytest.mark.parametrize("prep", ["direct", "hf"])
def test_places_are_in_the_displayed_picture_and_frames_in_the_file(prep):
    """Stored on its side, with pixels twice as wide as high once upright, and sampled by fours."""
    stored = np.rot90(scene(10, frames=20)[:, :, ::2], axes=(2, 1))
    with av.open("turned.mp4", "w") as file:
        stream = file.add_stream("libx264", rate=24)
        stream.height, stream.width = stored.shape[1:3]
        stream.codec_context.sample_aspect_ratio = Fraction(1, 2)
        stream.set_display_rotation(90)
        for frame in stored:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), format="rgb24")))
        file.mux(stream.encode())
    picture = next(decode("turned.mp4", {0}))
    assert (picture.pixels.shape, picture.pixel_aspect) == ((96, 96, 3), 2)
    event = geophys.explain("turned.mp4", encoders="vonenet", prep=prep, fps=6).events.iloc[0]
    assert_found(event, 12)
    assert event.seconds == 0.5


@pytest.mark.parametrize(
    ("encoder", "prep"), [("dinov2-small", "hf"), ("dinov3", "direct"), ("cornet", "direct")]
)
def test_any_one_encoder_finds_it(encoder, prep, seeded_weights):
    weights = None if encoder == "dinov2-small" else seeded_weights
    found = geophys.explain(scene(2, frames=4), encoders=encoder, prep=prep, weights=weights)
    event = found.events.iloc[0]
    assert event.frame == 2
    assert math.dist((event.x, event.y), (X, Y)) < 0.07


def test_arrays_and_tensors_give_what_a_file_gives():
    clip = scene(3, frames=5)
    videos = [write_lossless("clip.mkv", clip), clip, torch.from_numpy(clip)]
    found = geophys.explain(videos, encoders="vonenet", show=0, out="out")
    events = {
        name: rows.drop(columns="video") for name, rows in found.events.groupby("video", sort=False)
    }
    assert list(events) == ["clip.mkv", 1, 2]
    for position in (1, 2):
        assert events[position].seconds.isna().all()
        timed = events[position].assign(seconds=events["clip.mkv"].seconds.to_numpy())
        assert timed.to_numpy().tolist() == events["clip.mkv"].to_numpy().tolist()
    assert len(pd.read_csv("out/events.csv")) == len(found.events)

    timed = geophys.explain(torch.from_numpy(clip), encoders="vonenet", source_fps=10)
    assert timed.events.seconds[0] == 0.3
    assert "data:video/mp4" in timed._repr_html_()


@pytest.mark.parametrize("protocol", ["whole-clip", "published"])
def test_the_votes_of_a_pair_add_up_to_the_verdict_of_compare(pair, protocol):
    for order in (pair, pair[::-1]):
        options = {"encoders": "vonenet", "protocol": protocol}
        found = geophys.explain(order, pair=True, **options)
        assert found.verdict == geophys.compare(*order, **options)
        tally = found.votes.judged_implausible.map({"first": -1, "second": 1}).fillna(0)
        assert tally.sum() != 0
        assert order[int(tally.sum() > 0)] == found.verdict["implausible"]
        assert abs(tally.mean()) == pytest.approx(found.verdict["confidence"])
        assert_found(pd.Series(found.parting), 4)


def test_pairs_that_never_part_or_cannot_be_judged(pair):
    same = geophys.explain([pair[0]] * 2, pair=True, encoders="vonenet")
    assert (same.verdict["status"], same.parting) == ("undecided", None)
    assert same.votes.judged_implausible.isna().all()
    Path("bad.mp4").write_text("no video")
    half = geophys.explain(["bad.mp4", pair[1]], pair=True, encoders="vonenet")
    assert (half.verdict["status"], half.parting, len(half.votes)) == ("undecided", None, 0)
    assert half.problems[0][:2] == ("bad.mp4", "unreadable")
    assert_found(half.events.iloc[0], 4)


def test_the_page_of_a_pair_plays_and_seeks_offline_and_names_stay_text(cli, pair, page):
    name = shutil.move(pair[1], "=<img src=x onerror=alert(1)> $a_$ é.mp4")
    assert cli("explain", pair[0], name, "--pair", *VONE, "--out", "out").status == 0
    assert pd.read_csv("out/events.csv").video[0] == f"'{name}"
    page.goto(Path("out/explanation.html").resolve().as_uri())
    assert name in page.inner_text("h2 >> nth=1")
    assert "They part at frame 4" in page.inner_text("body")
    assert page.locator("table.votes tr").count() == 1 + len(pd.read_csv("out/votes.csv"))
    assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [True] * 3
    video = "document.querySelector('video')"
    page.wait_for_function(f"{video}.videoWidth > 2 * 192")
    page.click("table.events button >> nth=0")
    assert int(page.evaluate(f"{video}.currentTime") * 24) == 4


def test_a_rerun_removes_its_own_files_and_no_others(cli, pair):
    assert cli("explain", *pair, "--pair", *VONE, "--out", "out").status == 0
    refused = cli("explain", "out/pair_heat.mp4", *VONE, "--out", "out")
    assert (refused.status, "would replace" in refused.err) == (2, True)
    Path("out/mine.png").write_text("mine")
    assert cli("explain", pair[0], *VONE, "--out", "out", "--show", 0).status == 0
    kept = {path.name for path in Path("out").glob("[!.]*")}
    assert kept == {"events.csv", "explanation.html", "run.json", "mine.png"}

    Path("events.csv").write_text("mine")
    refused = cli("explain", pair[0], *VONE, "--out", ".")
    assert (refused.status, "is not ours" in refused.err) == (2, True)
    assert Path("events.csv").read_text() == "mine"


def test_videos_that_cannot_be_explained_are_named_and_stop_nothing(cli, pair):
    Path("bad.mp4").write_text("no video")
    write_video("short.mp4", scene(frames=2))
    write_video("still.mp4", scene()[[0] * 4])
    videos = ("bad.mp4", "short.mp4", "still.mp4", pair[1])
    result = cli("explain", *videos, *VONE, "--out", "out", "--show", 0)
    assert result.status == 1
    assert set(pd.read_csv("out/events.csv").video) == {pair[1]}
    for status in ("unreadable", "too_short", "still"):
        assert status in result.err
        assert status in Path("out/explanation.html").read_text()
        assert json.loads(Path("out/run.json").read_text())["counts"][status] == 1
    assert geophys.explain("bad.mp4", encoders="vonenet").events.empty


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.mp4", "--pair"], "a pair is two videos, not 1"),
        (["missing.mp4"], "no such folder or file"),
        (["."], "outside the folders that are read"),
        (["a.mp4", "b.mp4", "--pair", "--config", "geophys_physicsiq"], "no scale"),
    ],
)
def test_a_wrong_call_gets_one_message(cli, pair, words, message):
    result = cli("explain", *words, *VONE, "--out", "out")
    assert (result.status, message in result.err) == (2, True), result.err


@given(st.integers(20, 90), st.integers(20, 90))
def test_the_field_of_view_is_what_preprocessing_keeps(height, width):
    """In a picture whose red rises to the right and whose green rises downwards."""
    down, across = np.meshgrid(*((np.arange(n) + 0.5) / n for n in (height, width)), indexing="ij")
    ramps = np.round(255 * np.dstack([across, down, down])).astype(np.uint8)
    seen = preprocess(torch.from_numpy(ramps)[None], "hf")[0].numpy() / 255
    edges = (seen[0, 0, 1], seen[-1, 0, 1], seen[0, 0, 0], seen[0, -1, 0])
    assert field_of_view("hf", height, width) == pytest.approx(edges, abs=0.012)


@given(st.sampled_from([14, 16]), st.integers(1, 10), st.integers(1, 12), st.integers(8, 12))
def test_one_sudden_patch_outranks_a_steady_mover_with_steps_as_long(side, step, column, row):
    steps = np.full((12, side, side), 0.02)
    for time in range(12):
        steps[time, 2, time + 1] = 1
    steps[step, row, column] = 1
    squares = np.stack([steps.reshape(12, -1).T ** 2] * 2).astype(np.float32)
    clip = Trajectories(np.zeros((2, 13, 13)), squares, np.zeros_like(squares[..., 1:]))
    first = find_events(heat_map([View(clip)]))[0]
    assert first.place == step + 1
    assert (first.x, first.y) == pytest.approx(
        ((column + 0.5) / side, (row + 0.5) / side), abs=0.02
    )


@given(st.integers(0, 1000), st.integers(4, 30))
def test_a_flat_trajectory_keeps_its_distances_in_the_plane(seed, frames):
    random = np.random.default_rng(seed)
    points = random.normal(size=(frames, 2)) @ random.normal(size=(2, 9)) + random.normal(size=9)
    drawn, share = principal_plane(points @ points.T)
    distances = [np.linalg.norm(each[:, None] - each, axis=-1) for each in (points, drawn)]
    np.testing.assert_allclose(*distances, atol=1e-6)
    assert share == pytest.approx(1)
