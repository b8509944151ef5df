"""Users' folders as they come, and what is printed and written of them."""

import os
import shutil
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import geophys
from geophys_core.published import physics_iq_scenes
from tests.clips import write_lossless, write_video
from tests.conftest import run_process
from tests.physics_iq.miniatures import (
    DATA,
    FPS,
    SCENES,
    real_path,
    rows,
    sliding,
    snapshot,
    write_data,
    write_generated,
    write_model,
)

OFFICIAL = Path("out", DATA, "results")


def verified(model):
    return [row["verified"] for row in rows("out/scenes.csv") if row["model"] == model]


def test_python_and_the_command_agree_and_neither_imports_torch(score):
    assert score("--videos", "model").status == 0
    script = (
        f"import sys, geophys; geophys.physics_iq('model', {DATA!r}, 'again', stores='other');"
        "assert 'torch' not in sys.modules"
    )
    done = run_process(sys.executable, "-c", script)
    assert done.status == 0, done.err
    for name in ("summary.csv", "scenes.csv", "categories.csv"):
        assert rows(f"again/{name}") == rows(f"out/{name}")
    results = geophys.physics_iq(Path("model"), Path(DATA))
    assert list(results["scenes"].verified) == list(map(float, verified("model")))
    assert list(results["scenes"].no_motion) == [False] * 3
    assert list(results["categories"].category) == ["Solid Mechanics", "Thermodynamics"]
    assert (results["candidates"], len(results["problems"])) == (None, 0)


def test_free_names_and_stray_files_change_nothing_and_nothing_is_touched(score):
    Path("messy/old").mkdir(parents=True)
    names = ["0001_=a 100%d.MP4", os.fsdecode(b"0002_\xe9.mov"), f"{SCENES[2]}.mp4"]
    for scene, name in zip(SCENES, names, strict=True):
        shutil.copy(f"model/{scene}.mp4", f"messy/{name}")
    for stray in ("._0001_a.mp4", "0001_prompt.txt", "grid.mp4", "0003_copy.mp4", "old/0001.mp4"):
        Path("messy", stray).write_text("not a video")
    before = snapshot("messy", DATA)
    done = score("--videos", "model", "messy")
    assert (done.status, verified("messy")) == (0, verified("model"))
    assert "Ignored in messy" in done.out
    assert snapshot("messy", DATA) == before


def test_each_missing_short_or_broken_scene_is_named_and_the_model_stands_apart(score):
    write_model("gaps", seed=1, scenes=SCENES[:2])
    write_generated(f"gaps/{SCENES[1]}.mp4", 1, frames=5 * FPS - 1)
    shutil.copytree("model", "broken")
    Path(f"broken/{SCENES[0]}.mp4").write_text("not a video")
    done = score("--videos", "gaps", "model", "broken")
    assert done.status == 1
    problems = [(row["model"], row["scene"], row["status"]) for row in rows("out/problems.csv")]
    assert problems == [
        ("gaps", SCENES[1], "too_short"),
        ("gaps", SCENES[2], "missing"),
        ("broken", SCENES[0], "unreadable"),
    ]
    assert all(f"{model}, scene {scene}" in done.err for model, scene, _ in problems)
    assert "it has 19 frames, and 20 are needed" in done.err
    ranking, apart = done.out.split("Incomplete, so not comparable")
    assert ("gaps" in ranking, "1 of 3" in apart, "2 of 3" in apart) == (False, True, True)
    summary = [(row["scenes"], row["missing"]) for row in rows("out/summary.csv")]
    assert summary == [("1", "2"), ("3", "0"), ("2", "1")]
    assert sorted(os.listdir(OFFICIAL)) == ["model.csv", "model_metrics.json"]


def test_up_to_half_a_second_is_cut_and_a_longer_video_needs_its_start(score):
    for number, scene in enumerate(SCENES):
        pixels, other = sliding(number), sliding(99)
        write_lossless(f"exact/{scene}.mp4", pixels, FPS)
        write_lossless(f"over/{scene}.mkv", np.concatenate([pixels, other[:2]]), FPS)
        write_lossless(f"long/{scene}.mp4", np.concatenate([other[:3], pixels]), FPS)
    refused = score("--videos", "long")
    assert (refused.status, "lasts 5.75 s" in refused.err, "--start" in refused.err) == (
        2,
        True,
        True,
    )
    assert score("--videos", "exact", "over").status == 0
    expected = verified("exact")
    assert verified("over") == expected
    assert score("--videos", "exact", "long", "--start", 0, 0).status == 0
    assert verified("long") != expected
    assert score("--videos", "exact", "long", "--start", 0, 0.75).status == 0
    assert verified("long") == expected
    assert [row["start"] for row in rows("out/scenes.csv")] == ["0.0"] * 3 + ["0.75"] * 3
    assert score("--videos", "long", "--start", 1).status == 1


def test_only_the_whole_benchmark_is_called_the_leaderboards_and_it_has_intervals(score):
    scenes = [name for name in physics_iq_scenes() if int(name[:4]) <= 198]
    data = Path("whole", DATA)
    for number, scene in enumerate(scenes):
        # Three contents in all, so that the cache spares the rest.
        like = SCENES[number // 3 % 3]
        links = {Path("all", f"{scene}.mp4"): Path("model", f"{like}.mp4")} | {
            real_path(scene, take, data=data, mask=mask): real_path(like, take, mask=mask)
            for take in (1, 2)
            for mask in (False, True)
        }
        for link, target in links.items():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target.absolute())
    done = score("--videos", "all", "--data", data)
    assert "Only the Verified column compares with a leaderboard" in done.out
    (row,) = rows("out/summary.csv")
    by_scenario = np.array(verified("all"), float)[::3]
    assert (row["scenes"], len(rows(OFFICIAL / "all.csv"))) == ("198", 66)
    width = float(row["verified_high"]) - float(row["verified_low"])
    assert width == pytest.approx(2 * 1.96 * by_scenario.std() / 66**0.5, rel=0.06)
    assert float(row["original_low"]) < float(row["original"]) < float(row["original_high"])

    Path("all", f"{scenes[100]}.mp4").unlink()
    done = score("--videos", "all", "--data", data)
    assert (done.status, "compares with a leaderboard" in done.out) == (1, False)


def test_data_of_another_name_has_no_headline_until_its_variant_is_given(score):
    os.rename(DATA, "data")
    assert "--variant" in score("--videos", "model", "--data", "data").out
    assert rows("out/summary.csv")[0]["data"] == "unknown"
    done = score("--videos", "model", "--data", "data", "--variant", "original")
    assert done.out.startswith("Physics-IQ Original on 3 scenes")
    assert rows("out/summary.csv")[0]["data"] == "original"


def test_a_run_leaves_no_earlier_result_and_no_file_of_others_is_lost(score):
    write_model("a/final", seed=1, scenes=SCENES[:2])
    shutil.copytree("model", "b/final")
    assert score("--videos", "a/final", "b/final/").status == 1
    assert [row["model"] for row in rows("out/summary.csv")] == ["a-final", "b-final"]
    for name in ("notes.csv", "theirs.csv"):
        (OFFICIAL / name).write_text("mine")
    assert score("--videos", "model").status == 0
    assert not Path("out/problems.csv").exists()
    kept = ["model.csv", "model_metrics.json", "notes.csv", "theirs.csv"]
    assert sorted(os.listdir(OFFICIAL)) == kept
    shutil.copytree("model", "theirs")
    before = snapshot("out")
    refused = score("--videos", "theirs")
    assert (refused.status, "theirs.csv is here already" in refused.err) == (2, True)
    assert snapshot("out") == before


def replace_first(fps, frames):
    write_video(f"model/{SCENES[0]}.mp4", sliding(0, frames), fps)


def rename_first(*names):
    for name in names:
        shutil.copy(f"model/{SCENES[0]}.mp4", f"model/{name}.mp4")
    os.remove(f"model/{SCENES[0]}.mp4")


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (lambda: replace_first(Fraction(30000, 1001), 150), (), "29.97 frames a second"),
        (lambda: replace_first(8, 40), (), "need one frame rate"),
        (lambda: write_model("model", fps=6, frames=30), (), "neither split-videos/testing/6FPS"),
        (lambda: rename_first("0001_a", "0001_b"), (), "0001_a.mp4 and 0001_b.mp4 for one scene"),
        (lambda: rename_first(f"0001_{SCENES[2][5:]}"), (), "that is scene 0003"),
        (lambda: write_generated("x/a.mp4", 0), ("--videos", "x"), "begin with the scene's ID"),
        (lambda: real_path(SCENES[1], 2).unlink(), (), f"take 2 of {SCENES[1]}"),
        (lambda: real_path(SCENES[1], 1).unlink(), (), "has no take 1"),
        (lambda: real_path(SCENES[2], 1, mask=True).unlink(), (), f"take 1 of {SCENES[2]}"),
        (lambda: write_generated(real_path(SCENES[0], 2), 0, 19), (), "19 of 20 frames"),
        (lambda: write_data(SCENES[:1], data="x"), ("--data", "."), f"did you mean ./{DATA}"),
        (None, ("--videos", "model/"), "give each once"),
        (None, ("--videos", "absent"), "no such folder"),
        (None, ("--variant", "original"), "name of the verified data"),
        (None, ("--start", 0, 1), "give one, or one each"),
        (None, ("--start", "nan"), "start"),
        (None, ("--out", "model/results"), "outside the folders that are read"),
        (None, ("--out", "."), "outside the folders that are read"),
    ],
)
def test_a_wrong_call_gets_one_message_and_writes_nothing(score, change, flags, message):
    if change:
        change()
    before = snapshot("model", DATA)
    done = score("--videos", "model", *flags)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert (snapshot("model", DATA), snapshot("out")) == (before, {})
