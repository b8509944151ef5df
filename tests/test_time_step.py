"""Clips that are compared are sampled at one time step."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import geophys
from geophys_core.video.decode import decode
from geophys_core.video.playable import shrunk
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video
from geophys_core.video.time_step import obstacle, on_common_steps
from tests.clips import draw, write_lossless, write_video
from tests.conftest import snakemake

SMALL = {"encoders": "dinov2-small"}
timings = st.tuples(
    st.integers(1, 3000), st.sampled_from([5, 6, 8, 12, 16, 23.976, 24, 25, 30, 60])
)


def sampled(*folders):
    """Each clip's stride and frames kept, or its status, from folders of (frames, fps)."""
    videos, comparison = [], []
    for folder in folders:
        comparison.append(range(len(videos), len(videos) + len(folder)))
        videos += [Video("clip", "digest", *timing) for timing in folder]
    return [
        ruled_out[0]
        if (ruled_out := obstacle(video, Sampling()))
        else video.selection(Sampling())[:2]
        for video in on_common_steps(videos, [comparison], Sampling())
    ]


@pytest.mark.parametrize(
    ("timing", "expected"),
    [
        ([(121, 24), (120, 24), (119, 25)], [(2, 60), (2, 60), (2, 60)]),
        ([(81, 16), (120, 24), (150, 30)], [(2, 41), (3, 40), (4, 38)]),
        ([(60, 24), (240, 24)], [(1, 60), (1, 240)]),
        ([(120, 24), (119, 24), (40, 8), (30, 6)], [(12, 10), (12, 10), (4, 10), (3, 10)]),
        ([(120, 24), (3, 8)], [(2, 60), "too_short"]),
        ([(120, 24), (14400, 24)], [(2, 60), "off_step"]),
    ],
)
def test_the_step_of_known_mixtures(timing, expected):
    assert sampled(timing) == expected


def test_one_odd_clip_changes_nothing_for_the_others():
    assert sampled([(120, 24)] * 40 + [(10, 2)]) == [(2, 60)] * 40 + ["off_step"]


@given(st.lists(timings, min_size=2, max_size=6))
def test_measured_clips_agree_in_step_whatever_their_order(timing):
    found = sampled(timing)
    assert sampled(timing[::-1]) == found[::-1]
    steps = [each[0] / fps for each, (_, fps) in zip(found, timing, strict=True) if len(each) == 2]
    assert not steps or max(steps) / min(steps) <= 1.1 / 0.9 + 1e-5


def test_a_clip_and_its_copy_at_half_the_rate_measure_the_same_through_each_door(cli):
    pixels = draw(0, 12)
    for name in ("mixed/0.mp4", "even/0.mp4"):
        fast = write_lossless(f"pairs/{name}", pixels, fps=24)
    slow = write_lossless("pairs/mixed/1.mp4", pixels[::2], fps=12)
    write_lossless("pairs/even/1.mp4", draw(1, 12), fps=24)

    assert geophys.compare(fast, slow, **SMALL)["status"] == "undecided"
    first, second = geophys.rate([fast, slow], backbone="dinov2-small")
    assert first | {"video": ""} == second | {"video": ""}

    command = ("pairs", "--videos", "pairs", "--encoders", "dinov2-small")
    said = "Time step: 0.0417 to 0.0833 s. Videos taken off their own step to match the others: 1."
    assert said in cli(*command, "--plan").out
    assert said in cli(*command).out
    assert pd.read_csv("verdicts.csv")["status"].tolist() == ["ok", "undecided"]

    job = {"task": "pairs", "videos": "pairs", **SMALL}
    Path("jobs.yaml").write_text(yaml.safe_dump({"stores": "by_rules", "jobs": {"job": job}}))
    result = snakemake("--configfile", "jobs.yaml")
    assert said in result.err
    assert Path("results/job/verdicts.csv").read_text() == Path("verdicts.csv").read_text()
    assert pd.read_csv("results/job/videos.csv")["frames_used"].tolist() == [12, 12, 6, 6]


def test_a_rate_that_no_whole_stride_gives_is_off_step():
    videos = [write_lossless(f"{fps}.mp4", draw(0, 12), fps=fps) for fps in (24, 30)]
    scores = geophys.rate(videos, backbone="dinov2-small", fps=10)
    assert [each["status"] for each in scores] == ["off_step", "ok"]


def test_arrays_need_their_rate_only_beside_files_of_another_length():
    file = write_lossless("clip.mp4", draw(0, 8))
    assert geophys.compare(draw(1, 8), file, **SMALL)["status"] == "ok"
    assert geophys.compare(draw(1, 8), draw(2, 5), **SMALL)["status"] == "ok"
    with pytest.raises(geophys.GeoPhysError, match="pass source_fps"):
        geophys.compare(draw(0, 8)[::2], file, **SMALL)
    assert geophys.compare(draw(0, 8)[::2], file, source_fps=12, **SMALL)["status"] == "undecided"


def test_ten_real_clips_have_one_mean_score_at_any_length_and_rate(shared, cli):
    files = sorted((shared / "videos/candidates").glob("*/*.mp4"))
    clips = [np.stack([shrunk(each, 320) for each in decode(str(f), range(120))]) for f in files]
    clips += [clip[::-1, :, ::-1] for clip in clips[:4]]
    forms = {
        "120": (np.s_[:], 24),
        "119": (np.s_[:119], 24),
        "8fps": (np.s_[::3], 8),
        "6fps": (np.s_[::4], 6),
    }
    for name, (frames, fps) in forms.items():
        for number, clip in enumerate(clips):
            write_video(f"{name}/{number}.mp4", clip[frames], fps, crf="18", preset="ultrafast")
    assert "Time step: 0.5 s." in cli("score", "--videos", *forms, "--backbone", "dinov2-small").out
    means = pd.read_csv("scores.csv").groupby("folder")["geophys_score"].mean()
    assert means.max() - means.min() < 0.03
