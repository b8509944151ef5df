"""The API, the commands and the workflow give the same tables."""

from pathlib import Path

import pandas as pd
import yaml

import geophys
from tests.clips import write_groups
from tests.conftest import snakemake

ENCODERS = "dinov2-small,vonenet"


def test_each_door_with_its_own_cache_gives_the_same_numbers(cli):
    write_groups("clips", {"a": 2, "b": 2}, frames=5)
    groups = [[f"clips/{group}/{number}.mp4" for number in range(2)] for group in "ab"]
    jobs = {
        "scores": {"task": "score", "videos": "clips", "backbone": "dinov2-small"},
        "verdicts": {"task": "pairs", "videos": "clips", "encoders": ENCODERS},
        "picks": {"task": "select", "videos": "clips", "encoders": ENCODERS},
    }
    Path("jobs.yaml").write_text(yaml.safe_dump({"stores": "by_rules", "jobs": jobs}))
    result = snakemake("--configfile", "jobs.yaml")
    assert result.status == 0, result.err

    for name, (task, *flags) in ((name, job.items()) for name, job in jobs.items()):
        words = [word for key, value in flags for word in (f"--{key}", value)]
        assert cli(task[1], *words, "--stores", "by_commands").status == 0
        assert Path(f"{name}.csv").read_text() == Path(f"results/{name}/{name}.csv").read_text()

    def table(name):
        return pd.read_csv(f"{name}.csv", engine="pyarrow")  # It parses floats exactly.

    scores = pd.DataFrame(geophys.rate("clips", backbone="dinov2-small"))
    assert scores["score"].tolist() == table("scores")["geophys_score"].tolist()
    assert scores["accel"].tolist() == table("scores")["accel"].tolist()
    assert [
        [Path(each["implausible"]).name, each["confidence"]]
        for each in geophys.compare(groups, encoders=ENCODERS)
    ] == table("verdicts")[["judged_implausible", "confidence"]].to_numpy().tolist()
    assert geophys.pick(groups, encoders=ENCODERS) == table("picks")["chosen_candidate"].tolist()
    pd.testing.assert_frame_equal(
        geophys.measure("clips", encoders=ENCODERS),
        pd.read_parquet("results/verdicts/members.parquet"),
        check_exact=True,
    )
    assert pd.read_csv("results/picks/videos.csv").iloc[0].fillna("").to_dict() == {
        "video": "clips/a/0.mp4",
        "status": "ok",
        "detail": "",
        "frames": 5,
        "frames_used": 5,
        "fps": 24,
        "step_seconds": 0.041667,
    }
