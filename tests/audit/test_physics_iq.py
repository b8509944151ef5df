"""An audit of what `geophys physics-iq` wrote for the miniature benchmark."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import geophys
from tests.audit.tables import read, write_votes

MODELS = ("bad", "decent")


def test_the_still_frame_and_the_flagged_scenes_of_the_miniature(cli, shared):
    golden = shared / "golden" / "physics-iq"
    data = shutil.copytree(
        golden / "physics-IQ-benchmark-verified", "physics-IQ-benchmark-verified"
    )
    folders = [golden / "generated" / model for model in MODELS]
    geophys.physics_iq(folders, data=data, out="plain")
    scenes = pd.read_csv("plain/scenes.csv")
    write_votes("v.csv", [(f"{name[5:]}.mp4", *MODELS, "decent") for name in scenes.scene.unique()])

    result = cli("audit", "--metrics", "plain", "--votes", "v.csv", "--out", "out")
    assert "5 of 12 scenes are flagged, 4 for identical takes and 2 for no motion" in result.out
    assert "A still frame beats 1 of 2 models: bad." in result.out
    board = pd.read_csv("out/leaderboard.csv").set_index(["metric", "over", "model"]).sort_index()
    verified, original = (board.score[f"Physics-IQ {name}"] for name in ("Verified", "Original"))
    assert list(verified["all scenes"][:2]) == pytest.approx([37.85, 73.74], abs=0.01)
    assert list(original["all scenes"][:2]) == pytest.approx([46.43, 92.28], abs=0.01)
    gaps = scenes.pivot(index="scene", columns="model", values="verified").eval("decent - bad")
    agreement = read("out/agreement.csv")[0]
    expected = 100 * (gaps > 1e-4).mean() + 50 * (abs(gaps) <= 1e-4).mean()
    assert (int(agreement["votes"]), float(agreement["agreement"])) == (12, pytest.approx(expected))

    # Without the flagged scenes, it is what the scorer gives on data that lacks them.
    flagged = scenes.query("identical_takes or no_motion")
    for scene in flagged.drop_duplicates("scene").itertuples():
        for path in Path(data).rglob(f"*_{scene.view}_take-?_{scene.scenario}.mp4"):
            path.unlink()
    subset = geophys.physics_iq(folders, data=data, still_baseline=True)["summary"]
    for ours, theirs in ((verified, subset.verified), (original, subset.original)):
        assert list(ours["without flagged scenes"]) == pytest.approx(list(theirs), abs=0.01)

    for fault in ("has changed in", "the data is no longer in"):
        remark = geophys.audit("plain/scenes.csv")["remarks"][0]
        assert fault in remark
        assert remark.endswith("again with --still-baseline.")
        shutil.rmtree(data, ignore_errors=True)
    assert "give the scenes.csv" in cli("audit", "--metrics", "plain/summary.csv", "--out", "o").err
    assert cli("audit", "--metrics", "plain/scenes.csv", "--out", "plain").status == 2
    assert pd.read_csv("plain/scenes.csv").equals(scenes)
