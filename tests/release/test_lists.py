"""The pair lists of LikePhys and IntPhys 2, from their own layouts."""

import csv
import json
from pathlib import Path

import pandas as pd
import pytest

from geophys import GeoPhysError
from geophys_core.datasets.benchmarks import pair_set
from tests.clips import write_clip
from tests.release.miniatures import write_intphys2, write_likephys


def touch(path, seed=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()


def test_likephys_is_listed_in_the_authors_order():
    kinds = ["temporal_disorder", "invalid_b", "over_bounce"]
    root = write_likephys(Path("data"), ["shadow", "shadow_camera"], 10, kinds, touch)
    touch(root / "shadow_videos/subgroup_000/._valid_00.mp4")
    touch(root / ".cache/huggingface/download/shadow_videos/subgroup_000/valid_00.mp4.lock")
    found = pair_set("likephys", "data").roles
    videos, pairs = found.videos, found.pairs
    assert [pair[:4] for pair in pairs] == [
        (group, f"subgroup_00{sub}", kind, "00")
        for group in ("shadow_camera_videos", "shadow_videos")
        for sub in "6074281539"
        for kind in sorted(kinds)
    ]
    assert [pair[4:] for pair in pairs[:4]] == [(0, 1), (0, 2), (0, 3), (4, 5)]
    assert videos[0] == "shadow_camera_videos/subgroup_006/valid_00.mp4"
    assert len(videos) == 80


def test_likephys_without_a_plausible_clip_is_refused():
    root = write_likephys(Path("data"), ["flag"], 2, ["invalid"], touch)
    (root / "flag_videos/subgroup_001/valid_00.mp4").unlink()
    with pytest.raises(GeoPhysError, match=r"flag_videos/subgroup_001/valid_00\.mp4"):
        pair_set("likephys", "data")


@pytest.mark.parametrize("root", ["data", "data/Main", "data/Main/Videos"])
def test_a_scene_index_of_intphys2_is_text(root):
    write_intphys2(Path("data"), ["216_1", "10", "216", "216_0", "2", "217"], touch)
    found = pair_set("intphys2", root)
    order = ["2", "10", "216", "217", "216_0", "216_1"]
    assert [(pair.sub, pair.idx) for pair in found.roles.pairs] == [
        (s, k) for s in order for k in "12"
    ]
    table = pd.read_csv("data/Main/metadata.csv", dtype=str).set_index(["SceneIndex", "type"])
    for pair in found.roles.pairs:
        for row, kind in ((pair.vi, "Possible"), (pair.ii, "Impossible")):
            listed = table.loc[pair.sub, f"{pair.idx}_{kind}"]
            assert Path(found.paths[row]).samefile(Path("data/Main", listed.file_name))
            assert pair.group == pair.viol == listed.condition


def test_intphys2s_table_may_have_been_through_a_spreadsheet():
    write_intphys2(Path("data"), ["0", "216_0"], touch)
    clean, table = pair_set("intphys2", "data"), Path("data/Main/metadata.csv")
    header, *rows = csv.reader(table.read_text().splitlines())
    lines = [
        ";".join(row[::-1]) for row in [[cell.upper() for cell in header], [""] * 5, *rows[::-1]]
    ]
    table.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert pair_set("intphys2", "data") == clean
    table.write_text("\n".join(lines[:-1]))
    with pytest.raises(GeoPhysError, match="scene 0 has no row of type 1_Impossible"):
        pair_set("intphys2", "data")


def test_pairs_judges_the_authors_list_as_it_does_folders(cli, seeded_weights):
    listed = []
    for number, group in enumerate("aab"):
        names = [f"case{number}/{role}.mp4" for role in "xy"]
        for offset, name in enumerate(names):
            write_clip(Path("data", name), 2 * number + offset)
        keys = {"group": group, "sub": "s", "viol": "v", "idx": str(number)}
        listed.append(keys | {"valid": names[0], "invalid": names[1]})
    Path("list.json").write_text(json.dumps(listed), encoding="utf-8-sig")
    options = ("--encoders", "dinov2", "--weights", seeded_weights)
    assert cli("pairs", "--videos", "data", "--out", "folders.csv", *options).status == 0
    done = cli("pairs", "--pairs", "list.json", "--data-root", "data", *options)
    folders, verdicts = pd.read_csv("folders.csv"), pd.read_csv("verdicts.csv")
    assert verdicts.case.tolist() == ["a/s/v/0", "a/s/v/1", "b/s/v/2"]
    assert (verdicts.judged_implausible == folders.case + "/" + folders.judged_implausible).all()
    right = 100 * (folders.judged_implausible == "y.mp4")
    assert f"{(right[:2].mean() + right[2]) / 2:.2f} / {right.mean():.2f}" in done.out

    assert "6 of the 6 videos" in cli("pairs", "--pairs", "list.json", "--data-root", ".").err
    assert "--data-root" in cli("pairs", "--pairs", "list.json").err
    Path("list.json").write_text(json.dumps([listed[0], {"group": "a"}]))
    assert "pair 2 has no" in cli("pairs", "--pairs", "list.json", "--data-root", "data").err
