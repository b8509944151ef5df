"""What a rerun costs, and what a store holds."""

import json
import os
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import geophys
from geophys_core.stores import identity
from tests.clips import EXAMPLES, draw, write_clip, write_groups, write_lossless, write_video
from tests.conftest import ROOT, run_process

PAIRS = ("pairs", "--videos", "pairs", "--encoders", "dinov2-small,vonenet")
SCORE = ("score", "--videos", "clips", "--backbone", "dinov2-small")


def work(table="scores.csv"):
    counts = json.loads(Path(f"{table}.run.json").read_text())["counts"]
    return counts["videos_decoded"], counts["stores_written"]


def test_one_decode_serves_all_encoders_and_a_second_run_imports_no_torch(cli):
    write_groups("pairs", {"a": 2}, frames=4)
    plan = cli(*PAIRS, "--plan").out
    assert "Videos left per encoder: dinov2-small 2, vonenet 2" in plan
    assert not list(Path().rglob("*.h5"))
    assert cli("extract", "--videos", "pairs/a/0.mp4", "--backbone", "vonenet").status == 0
    plan = cli(*PAIRS, "--plan").out
    assert "dinov2-small 2, vonenet 1" in plan
    assert ["vonenet", "vone_block", "hf", "2", "1", "1"] in [
        line.split()[:6] for line in plan.splitlines()
    ]

    assert cli(*PAIRS).status == 0
    assert work("verdicts.csv") == (2, 6)
    first = Path("verdicts.csv").read_bytes()
    result = run_process(sys.executable, "-X", "importtime", "-m", "geophys", *PAIRS)
    assert result.status == 0
    assert " torch\n" not in result.err
    assert " h5py\n" in result.err
    assert (work("verdicts.csv"), Path("verdicts.csv").read_bytes()) == ((0, 0), first)


def test_only_new_content_is_encoded(cli, monkeypatch):
    monkeypatch.setattr(identity, "SETTLING_NANOSECONDS", 0)
    clips = [write_video(f"clips/{n}.y4m", draw(n), codec="rawvideo") for n in range(3)]
    cli(*SCORE)
    assert work() == (3, 3)

    clips[0].rename("clips/renamed.y4m")
    shutil.copy(clips[1], "clips/copy.y4m")
    clips[2].touch()
    cli(*SCORE)
    assert work() == (0, 0)

    # Replaced in place, with the size and the modification time that it had.
    before = clips[2].stat()
    clips[2].write_bytes(write_video("new.y4m", draw(9), codec="rawvideo").read_bytes())
    os.utime(clips[2], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert clips[2].stat().st_size == before.st_size
    cli(*SCORE)
    assert work() == (1, 1)


def test_protocols_that_keep_the_same_frames_and_layers_of_a_sweep_share_stores(cli):
    write_groups(".", {"clips": 2}, frames=4)
    assert cli(*SCORE, "--layer", 9, "--stores", "single", "--out", "single.csv").status == 0
    sweep = cli("extract", *SCORE[1:], "--layers", "all", "--prep", "direct")
    assert "Wrote 2 stores" in sweep.out
    assert cli(*SCORE, "--layer", 9, "--protocol", "published").status == 0
    assert work() == (0, 0)
    assert Path("scores.csv").read_text() == Path("single.csv").read_text()


def test_a_store_reads_with_plain_h5py_as_the_docs_show():
    geophys.rate([write_clip("a.mp4", 0)] * 2, backbone="dinov2-small")
    (path,) = Path("stores").glob("v1/stores/dinov2-small@ed25f3a31f01/direct@6/*/*_1x6.h5")
    with h5py.File(path, locking=False) as store:
        about = json.loads(store.attrs["about"])
        shapes = {name: (array.shape, array.dtype) for name, array in store["6"].items()}
    assert (about["source_frames"], about["precision"] in ("float32", "float16")) == (6, True)
    assert shapes == {
        "gram": ((3, 6, 6), np.float64),
        "step_squares": ((2, 256, 5), np.float32),
        "step_products": ((2, 256, 4), np.float32),
    }


def test_a_clip_with_more_packets_than_frames_is_sampled_by_those_that_decode(cli, monkeypatch):
    from geophys_core.video import container

    pixels = draw(0, 3)[np.arange(61) % 3]
    expected = geophys.rate([pixels, pixels], backbone="dinov2-small", layer=1)[0]["accel"]
    monkeypatch.setattr(container, "probe", lambda path: (62, 24.0))
    write_lossless("clips/a.mp4", pixels)
    shutil.copy("clips/a.mp4", "clips/b.mp4")
    for decodes in (1, 0):
        cli(*SCORE, "--layer", 1)
        assert work() == (decodes, decodes)
        assert repr(expected) in Path("scores.csv").read_text()


@pytest.mark.parametrize("seed", range(4))
def test_corrupted_bytes_never_crash_a_run_or_lose_the_other_videos(cli, seed):
    random = np.random.default_rng(seed)
    content = np.frombuffer(write_clip("clips/good.mp4", 0, frames=4).read_bytes(), np.uint8)
    for number in range(6):
        damaged = content.copy()
        damaged[random.integers(0, len(content), 12)] = random.integers(0, 256, 12)
        Path(f"clips/damaged{number}.mp4").write_bytes(damaged.tobytes())
    assert cli(*SCORE, "--layer", 1).status in (0, 1)
    assert Path("scores.csv").read_text().splitlines()[-1].endswith(",ok")
    cli(*SCORE, "--layer", 1)
    assert work() == (0, 0)


@pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/released").iterdir()), ids=os.path.basename
)
def test_a_releases_stores_give_the_table_that_it_made_of_them(cli, release):
    shutil.copytree(release, "stores")
    videos = EXAMPLES / "pairs/ball_teleports"
    assert cli("score", "--videos", videos, "--backbone", "dinov2-small", "--fps", 2).status == 0
    assert work() == (0, 0)
    table = pd.read_csv("scores.csv").drop(columns="folder")
    pd.testing.assert_frame_equal(table, pd.read_csv("stores/scores.csv"), rtol=1e-9)
