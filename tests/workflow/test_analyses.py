"""Jobs that write folders, and jobs that read other jobs' results."""

import json
import os
from pathlib import Path

import pytest

from tests.clips import write_clip, write_groups
from tests.workflow.folder import SCORE, Folder

SMALL = {"encoders": "dinov2-small"}


def flags(job):
    options = {key: value for key, value in job.items() if key != "task"}
    return [job["task"], *(word for key, value in options.items() for word in (f"--{key}", value))]


def test_analyses_share_one_decode_equal_their_commands_and_redo_only_what_changed(tmp_path, cli):
    write_groups("cases", dict.fromkeys("abc", 2))
    jobs = {
        "layers": {"task": "layers", "pairs": "cases", **SMALL},
        "align": {"task": "align", "pairs": "cases", "backbone": "dinov2-small", "reveal": 0.1},
        "calibrate": {"task": "calibrate", "pairs": "cases", "size": 3, **SMALL},
    }
    explain = {"task": "explain", "videos": "cases/a/0.mp4", "show": 1, **SMALL}
    study = {"task": "study", "videos": ["cases/a", "cases/b"]}
    folder = Folder(tmp_path, jobs=jobs | {"explain": explain, "study": study})
    run = folder.run_as_foretold()
    assert run.rules == [*["analyse"] * 5, "extract", "fetch_weights", "report"]
    assert (len(run.decoded), run.loaded) == (6, ["dinov2-small"])
    assert all(name in Path("results/report.html").read_text() for name in jobs)

    for name in ("layers", "align"):
        assert cli(*flags(jobs[name]), "--out", name).status == 0
        for table in Path(name).glob("*.csv"):
            assert table.read_text() == Path("results", table).read_text()
    assert cli(*flags(jobs["calibrate"])).status == 0
    assert json.loads(Path("calibration.json").read_bytes()) == json.loads(
        Path("results/calibrate/calibration.json").read_bytes()
    )

    os.utime("cases/a/0.mp4")
    assert folder.run().rules == []
    write_clip("cases/a/0.mp4", 99)
    folder.configure(jobs={"explain": explain, "other": explain | {"videos": "cases/b/0.mp4"}})
    run = folder.run()
    assert (run.rules, run.decoded) == (
        ["analyse", "analyse", "extract", "fetch_weights", "report"],
        ["0.mp4"],
    )
    os.remove("results/other/events.csv")
    assert folder.run().jobs == [
        ("analyse", "results/other/events.csv"),
        ("report", "results/report.html"),
    ]


def test_a_job_given_another_task_keeps_its_folder_and_a_studys_key(tmp_path):
    write_groups("models", dict.fromkeys("ab", 2))
    Path("metric.csv").write_text("scene,model,value\ns,x,1\ns,y,2\n")
    folder = Folder(tmp_path, range(2), jobs={"job": SCORE})
    folder.run()
    folder.configure(jobs={"job": {"task": "study", "videos": ["models/a", "models/b"]}})
    folder.run()
    key = Path("results/job/key.csv").read_bytes()
    folder.configure(jobs={"job": {"task": "audit", "higher_is_better": "metric.csv"}})
    folder.run()
    assert json.loads(Path("results/job/run.json").read_bytes())["task"] == "audit"
    assert not Path("results/job/matchups.csv").exists()
    assert Path("results/job/key.csv").read_bytes() == key


def test_one_run_goes_from_candidates_to_the_official_score_and_its_audit(tmp_path, shared, cli):
    miniature = shared / "golden/physics-iq"
    data = str(miniature / "physics-IQ-benchmark-verified")
    models = [miniature / "generated" / name for name in ("bad", "decent")]
    for number, model in enumerate(models):
        for video in sorted(model.glob("*.mp4")):
            place = tmp_path / "candidates" / video.stem / f"candidate_{number}.mp4"
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(video)
    member = {
        "backbone": "dinov2-small",
        "layer": 1,
        "prep": "direct",
        "signal": "curv",
        "agg": "mean",
    }
    Path("quick.json").write_text(json.dumps({"members": [member]}))
    jobs = {
        "audit": {"task": "audit", "metrics": "results/iq"},
        "iq": {"task": "physics-iq", "picks": "results/best/picks.csv", "data": data},
        "best": {"task": "select", "videos": "candidates", "config": "quick.json", "fps": 1},
    }
    folder = Folder(tmp_path, jobs=jobs)
    folder.run_as_foretold()
    assert (
        cli("physics-iq", "--picks", "results/best/picks.csv", "--data", data, "--out", "iq").status
        == 0
    )
    assert Path("iq/summary.csv").read_text() == Path("results/iq/summary.csv").read_text()
    assert folder.rows("iq/summary.csv")[0]["scenes"] == "12"
    assert "best" in {row["model"] for row in folder.rows("audit/leaderboard.csv")}

    assert folder.run().rules == []
    os.remove("results/best/picks.csv")
    assert folder.run_as_foretold().rules == ["analyse", "analyse", "decide", "report"]
    assert folder.run("-n").rules == []


@pytest.mark.parametrize(
    ("jobs", "cause"),
    [
        (
            {"a": SCORE | {"save_reference": "r.json"}, "b": SCORE | {"reference": "r.json"}},
            "job b is planned from r.json, which job a has yet to write",
        ),
        (
            {
                name: {"task": "audit", "metrics": f"results/{other}"}
                for name, other in ("ab", "ba")
            },
            "jobs wait for each other",
        ),
    ],
)
def test_jobs_that_cannot_be_put_in_order_are_refused(tmp_path, jobs, cause):
    run = Folder(tmp_path, range(2), jobs=jobs).attempt()
    assert (run.status, cause in run.text, run.jobs) == (2, True, [])
