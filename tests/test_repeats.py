"""Frames that a frame-rate conversion has repeated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geophys
from geophys_core.video.decode import decode
from geophys_core.video.repeats import find_cadence
from geophys_core.video.sampling import NO_REPEATS, Sampling
from geophys_core.video.survey import survey
from tests.clips import EXAMPLES, converted, draw, write_lossless, write_video

SMALL = {"encoders": "dinov2-small"}
RATES = [(12, 24), (8, 24), (16, 24), (24, 30), (25, 30), (16, 30), (24, 60), (8, 60), (16, 25)]


@pytest.fixture(scope="module")
def ball():
    path = str(EXAMPLES / "models/faithful/ball_bounces.mp4")
    return np.stack([each.pixels for each in decode(path, range(32))])


@given(st.sampled_from(RATES), st.integers(0, 7), st.integers(50, 70))
def test_each_original_frame_is_kept_once_wherever_the_rhythm_starts(rates, cut, frames):
    levels = np.arange(frames) * 89 % 251
    shown = converted(levels.astype(np.uint8), *rates)[cut:]
    cadence = find_cadence(np.full((8, 8, 3), level, np.uint8) for level in shown)
    selection = Sampling(fps=rates[0]).select(len(shown), rates[1], cadence)
    kept, once = shown[list(selection.indices)].tolist(), list(dict.fromkeys(shown.tolist()))
    # The cut may leave the last run too short to hold the frame that would be taken from it.
    assert kept in (once, once[:-1])


@pytest.mark.parametrize("fps", [24, 30, 32, 48])
@pytest.mark.parametrize("options", [{"crf": "18"}, {"crf": "33"}, {"codec": "mpeg4", "b": "400k"}])
def test_lossy_repeats_are_found(ball, fps, options):
    path = write_video("clip.mp4", converted(ball, 16, fps), fps, **options)
    assert survey(str(path), "").timing == (32, pytest.approx(16))


def test_freezes_jumps_and_ordinary_clips_have_no_rhythm(ball):
    times = np.arange(32)
    for shown in (times, times.clip(max=12), times.clip(min=20), times // 16 * 31, times * 0):
        assert find_cadence(ball[shown]) == NO_REPEATS
    assert find_cadence(ball[np.r_[:3, [3] * 9, 3:6, [6] * 4, 6:20]]) == NO_REPEATS
    assert {survey(str(path), "").cadence for path in EXAMPLES.rglob("*.mp4")} == {NO_REPEATS}


def test_real_clips_have_none_except_a_silent_film_shown_at_25_fps(shared):
    found = {path.name: survey(str(path), "") for path in (shared / "videos").glob("[cp]*/*/*.mp4")}
    assert {video.cadence for video in found.values()} == {NO_REPEATS}
    film = survey(str(shared / "videos/formats/h264_greyscale.mp4"), "")
    assert film.timing[1] == pytest.approx(17)


def test_a_converted_clip_measures_as_its_original_and_its_freeze_still_counts():
    moving = draw(0, 14)
    frozen = moving[np.r_[:8, 7, 7, 7, 8:11]]

    def values(video, **options):
        return geophys.measure(video, **SMALL, **options)["value"]

    for name, pixels in (("moving", moving), ("frozen", frozen)):
        original = values(pixels)
        doubled = write_lossless(f"{name}.mp4", converted(pixels, 12, 24), 24)
        pd.testing.assert_series_equal(values(doubled), original)
    pd.testing.assert_series_equal(values(converted(moving, 16, 24)), values(moving))
    assert geophys.compare("moving.mp4", "frozen.mp4", **SMALL)["implausible"] == "frozen.mp4"
    assert geophys.compare(moving, converted(moving, 1, 2), **SMALL)["status"] == "undecided"
    (stutter, _) = geophys.rate(
        ["moving.mp4", "frozen.mp4"], None, "dinov2-small", protocol="published"
    )
    assert stutter["prederr"] > 1e6
