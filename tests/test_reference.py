"""A reference set saved as one file."""

import json
from pathlib import Path

import pandas as pd
import pytest

import geophys
from tests.clips import draw, write_groups, write_lossless

SMALL = ("--backbone", "dinov2-small")


def scores(table="scores.csv"):
    return pd.read_csv(table, engine="pyarrow")["geophys_score"].tolist()


@pytest.fixture
def saved(cli):
    write_groups(".", {"real": 4, "model": 2}, frames=5)
    flags = ("--reference", "real", "--save-reference", "real.json")
    assert cli("score", "--videos", "model", *flags, *SMALL).status == 0
    return scores()


def test_it_gives_the_scores_that_its_videos_gave_with_none_of_them_at_hand(cli, saved):
    Path("real").rename("elsewhere")
    result = cli(
        "score", "--videos", "model", "--reference", "real.json", *SMALL, "--stores", "new"
    )
    assert (result.status, scores()) == (0, saved)
    (alone,) = geophys.rate("model/1.mp4", Path("real.json"), backbone="dinov2-small")
    assert alone["score"] == saved[1]
    assert "real" not in Path("real.json").read_text().replace("reference", "")

    geophys.rate("elsewhere", backbone="dinov2-small", save_reference="again.json")
    assert Path("again.json").read_text() == Path("real.json").read_text()


def test_videos_are_sampled_at_its_time_step(saved):
    pixels = draw(9, 10)
    videos = [write_lossless(f"{fps}.mp4", pixels[::by], fps) for fps, by in ((48, 1), (24, 2))]
    videos.append(write_lossless("slow.mp4", pixels, 12))
    fast, same, slow = geophys.rate(videos, "real.json", backbone="dinov2-small")
    assert (fast["accel"], slow["status"]) == (same["accel"], "off_step")
    with pytest.raises(geophys.GeoPhysError, match="pass source_fps"):
        geophys.rate(pixels, "real.json", backbone="dinov2-small")


def test_other_settings_and_other_files_are_refused_before_any_work(cli, saved):
    whole = Path("real.json").read_text()
    Path("cut.json").write_text(whole[:-40])
    Path("newer.json").write_text(json.dumps(json.loads(whole) | {"geophys_reference": 2}))
    Path("mine.json").write_text("[1]")
    causes = {
        "--reference real.json --prep hf": "prep direct, not hf",
        "--reference real.json --layer 3": "layer 6, not 3",
        "--reference real.json --fps 12": "fps unset, not 12",
        "--reference real.json --protocol published": "protocol whole-clip, not published",
        "--reference real.json --backbone vonenet": "backbone dinov2-small, not vonenet",
        "--reference real.json real": "stands alone",
        "--reference cut.json": "not a whole reference",
        "--reference newer.json": "upgrade geophys",
        "--save-reference mine.json": "not a whole reference",
        "--save-reference model/0.mp4": "names a .json file",
    }
    for flags, cause in causes.items():
        result = cli("score", "--videos", "model", *SMALL, *flags.split(), "--stores", "new")
        assert (result.status, cause in result.err) == (2, True), result.err
    assert Path("mine.json").read_text() == "[1]"
    assert not list(Path().glob("new/**/*.h5"))
