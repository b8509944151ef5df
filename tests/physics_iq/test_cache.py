"""What is scored again, and what is not."""

import os
import shutil
from pathlib import Path

import pytest

import geophys
from geophys_core.physics_iq import running
from geophys_core.physics_iq.evaluation import still_baseline
from geophys_core.physics_iq.reference import Reference
from geophys_core.tasks.options import MachineOptions
from tests.physics_iq.miniatures import (
    DATA,
    FPS,
    SCENES,
    counts,
    real_path,
    rows,
    write_data,
    write_generated,
    write_model,
)


def numbers(out="out"):
    return [list(row.values())[5:16] for row in rows(f"{out}/scenes.csv")]


@pytest.mark.parametrize(
    "replaced",
    [f"model/{SCENES[1]}.mp4", real_path(SCENES[1], 1), real_path(SCENES[1], 2, mask=True)],
    ids=["generated", "take", "mask"],
)
def test_replacing_one_file_rescores_one_scene(score, replaced):
    score("--videos", "model")
    before, times = numbers(), os.stat(replaced)
    assert counts()["scenes_scored"] == 3
    write_generated(replaced, 42)
    os.utime(replaced, ns=(times.st_atime_ns, times.st_mtime_ns))
    score("--videos", "model")
    assert counts()["scenes_scored"] == 1
    assert [old == new for old, new in zip(before, numbers(), strict=True)] == [True, False, True]
    score("--videos", "model", "--out", "fresh", "--stores", "empty", "--workers", 1)
    assert numbers("fresh") == numbers()


def test_copies_and_the_still_frame_cost_nothing_after_a_first_model(score):
    score("--videos", "model")
    shutil.copytree("model", "copy")
    shutil.copytree(DATA, "moved")
    score("--videos", "copy", "--data", "moved", "--still-baseline")
    assert (counts()["scenes_scored"], len(numbers())) == (0, 6)
    still = still_baseline(DATA, FPS, MachineOptions().runtime())
    assert [list(map(str, clip.result.quantities)) for clip in still.clips] == [
        row[1:9] for row in numbers()[3:]
    ]


def test_a_broken_switch_frame_fails_only_the_still_frame(score):
    switch = Path(DATA, "switch-frames", f"0001_switch-frames_anyFPS_{SCENES[0][5:]}.jpg")
    switch.parent.mkdir()
    switch.touch()
    assert score("--videos", "model").status == 0
    done = score("--videos", "model", "--still-baseline")
    assert (done.status, f"{switch}): it does not decode" in done.err) == (1, True)


def test_an_interrupted_run_keeps_its_finished_scenes(score, monkeypatch):
    def interrupted_after_one(real, *rest):
        if "0001" not in real.takes[0].path.rpartition("/")[2]:
            raise KeyboardInterrupt
        return Reference(real, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(running, "Reference", interrupted_after_one)
        assert score("--videos", "model", "--workers", 1).status == 130
    assert score("--videos", "model").status == 0
    assert counts()["scenes_scored"] == 2


def test_a_video_that_changes_while_it_is_scored_leaves_no_result(score, monkeypatch):
    video = Path("model", f"{SCENES[0]}.mp4")
    content = video.read_bytes()

    def after_a_change(*arguments):
        write_generated(video, 42)
        return Reference(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(running, "Reference", after_a_change)
        done = score("--videos", "model", "--workers", 1)
    assert (done.status, "changed or went away" in done.err) == (1, True)
    video.write_bytes(content)
    assert (score("--videos", "model").status, counts()["scenes_scored"]) == (0, 1)


def test_converted_takes_are_kept_and_a_damaged_cache_is_made_again():
    write_data(SCENES[:1], fps=30, masks=False)
    Path(DATA, f"split-videos/testing/{FPS}FPS").mkdir()  # As a failed official run leaves it.
    for seed in (0, 1):
        geophys.physics_iq(write_model(f"model{seed}", seed, SCENES[:1]), DATA, "out")
        assert counts()["videos_converted"] == (2, 0)[seed]
    before = numbers()
    for file in Path("stores").glob("*/physics-iq/*/*/*"):
        if file.suffixes != [".mp4", ".json", ".gz"]:
            content = bytearray(file.read_bytes())
            content[len(content) // 2] ^= 0xFF
            file.write_bytes(content)
    geophys.physics_iq("model1", DATA, "out")
    assert (numbers(), counts()["videos_converted"]) == (before, 2)


def test_no_more_scenes_are_held_at_once_than_a_slurm_job_has_memory_for(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "4000")
    assert [running.fitting(8, megabytes) for megabytes in (100, 900, 5000)] == [8, 4, 1]
