"""From candidates, through `select`, to the official score."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import geophys
from geophys_core.tasks.physics_iq import PhysicsIQTask
from tests.physics_iq.miniatures import DATA, SCENES, real_path, rows, write_generated


@pytest.fixture
def truth(score):
    """[scenes, candidates], with the candidates in ./candidates and their table in ./all."""
    for number, scene in enumerate(SCENES):
        for candidate, name in enumerate(["-first", "seed2", "seed10"]):
            write_generated(f"candidates/{scene}/{name}.mp4", [number, candidate, 5])
    assert score("--candidates", "candidates", "--out", "all").status == 0
    table = rows("all/candidates.csv")
    assert [row.pop("scenario_id") for row in table] == SCENES
    return np.array([list(row.values()) for row in table], float)


def test_picks_earn_what_the_table_of_candidates_says(score, cli, truth, monkeypatch):
    selected = cli(
        *("select", "--videos", "candidates", "--encoders", "vonenet", "--fps", 1),
        *("--out", "runs/best.csv", "--gt", "all/candidates.csv"),
    )
    assert selected.status == 0, selected.err
    chosen = [int(row["chosen_candidate"]) for row in rows("runs/best.csv")]
    expected = truth[range(3), chosen].mean()
    assert f"picks {expected:.2f}" in selected.out
    assert geophys.benchmark("runs/best.csv", gt="all/candidates.csv")["score"] == pytest.approx(
        expected
    )

    files = PhysicsIQTask.parse({"picks": "runs/best.csv", "data": DATA}).input_files()
    picked = [
        Path("candidates", row["scenario_id"], row["chosen_video"].lstrip("'"))
        for row in rows("runs/best.csv")
    ]
    needed = ["runs/best.csv", *picked, real_path(SCENES[0], 2), real_path(SCENES[2], 1, mask=True)]
    assert set(map(os.path.abspath, needed)) <= set(map(os.path.abspath, files))

    # As a workflow job leaves them, and read from another folder.
    Path("results/job").mkdir(parents=True)
    shutil.copy("runs/best.csv", "results/job/picks.csv")
    shutil.copy("runs/best.csv.run.json", "results/job/run.json")
    monkeypatch.chdir("runs")
    summary = geophys.physics_iq(data=f"../{DATA}", picks=["best.csv", "../results/job/picks.csv"])[
        "summary"
    ]
    assert list(summary.model) == ["best", "job"]
    assert list(summary.verified) == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    "text",
    [
        "scenario_id,cand_idx\n{},0\n{},2\n{},1\n",
        "\ufeffPicks\r\nScenario ID;chosen_candidate;chosen_video\r\n{};0;'-first.mp4\r\n;;\r\n"
        "{};2;seed10.mp4\r\n{};1;seed2.mp4\r\n",
    ],
)
def test_a_table_with_no_record_is_told_its_folder(score, truth, text):
    Path("mine.csv").write_text(text.format(*SCENES))
    assert "--picks-from" in score("--picks", "mine.csv").err
    for flag in ("--picks-from", "--candidates"):
        assert score("--picks", "mine.csv", flag, "candidates").status == 0
        assert [float(row["verified"]) for row in rows("out/scenes.csv")] == list(
            truth[range(3), [0, 2, 1]]
        )


def test_an_undecided_scenario_is_missing_and_a_vanished_pick_is_refused(score, truth):
    header = "scenario_id,chosen_candidate,chosen_video\n"
    Path("mine.csv").write_text(f"{header}{SCENES[0]},1,seed2.mp4\n{SCENES[1]},,\n")
    flags = ("--picks", "mine.csv", "--picks-from", "candidates")
    assert score(*flags).status == 1
    assert [row["scene"] for row in rows("out/problems.csv")] == SCENES[1:]
    Path("candidates", SCENES[0], "seed2.mp4").unlink()
    done = score(*flags)
    assert (done.status, "picks seed2.mp4, which is not in" in done.err) == (2, True)


def test_a_broken_candidate_leaves_its_own_cell_empty(score, truth):
    Path("candidates", SCENES[1], "seed2.mp4").write_text("not a video")
    truth[1, 1] = np.nan
    table = geophys.physics_iq(data=DATA, candidates="candidates")["candidates"]
    np.testing.assert_array_equal(table.iloc[:, 1:], truth)
