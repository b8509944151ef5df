"""`score`, `pairs` and `select`: their tables, summaries, exit statuses and messages."""

import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from scipy import stats

from tests.clips import draw, write_clip, write_groups, write_video
from tests.conftest import run_process

SCORE = ("score", "--backbone", "dinov2-small", "--videos")
PAIRS = ("pairs", "--encoders", "dinov2-small", "--videos")
SELECT = ("select", "--encoders", "dinov2-small", "--videos")


def summary_row(out, first_cell):
    return next(line.split() for line in out.splitlines() if line.startswith(first_cell))


def test_score_tells_folders_of_one_name_apart_and_prints_their_figures(cli):
    write_groups("a", {"videos": 3})
    write_groups("b", {"videos": 2}, seed=10)
    write_video("b/videos/held.mp4", draw(0)[[0] * 6])
    result = cli(*SCORE, "a/videos", "b/videos/")
    table = pd.read_csv("scores.csv")
    assert result.status == 0
    assert ",".join(table) == "folder,video,geophys_score,curv,angcons,speedcv,accel,prederr,status"
    assert table["folder"].tolist() == ["a/videos"] * 3 + ["b/videos/"] * 3
    assert table["status"].tolist() == ["ok"] * 5 + ["still"]
    scores = table["geophys_score"][3:]
    expected = ["b/videos/", f"{scores.mean():.3f}", f"{scores.sem():.3f}", "2", "33%", "0"]
    assert summary_row(result.out, "b/videos/") == expected


def test_folders_with_the_same_prompts_get_a_paired_difference(cli):
    write_groups(".", {"a": 4, "b": 3, "c": 1}, frames=4)
    Path("b/2.mp4").rename("b/2.mov")
    out = cli(*SCORE, "a", "b", "c").out
    scores = pd.read_csv("scores.csv")["geophys_score"]
    test = stats.ttest_rel(scores[:3].to_numpy(), scores[4:7].to_numpy())
    low, high = test.confidence_interval()
    (row,) = [line for line in out.splitlines() if line.split()[:2] in (["a", "b"], ["a", "c"])]
    assert row.split()[2:7] == ["3", f"{(low + high) / 2:.3f}", f"{low:.3f}", "to", f"{high:.3f}"]
    assert ("cannot be told apart" in row) == (test.pvalue > 0.05)


def test_a_reference_sets_the_percentiles_and_is_not_listed(cli):
    write_groups(".", {"model": 1, "real": 3})
    assert cli(*SCORE, "model", "real", "--out", "all.csv").status == 0
    assert cli(*SCORE, "model/0.mp4", "--reference", "real", "--out", "deep/one.csv").status == 0
    signals = pd.read_csv("all.csv").iloc[:, 3:8].to_numpy()
    (row,) = pd.read_csv("deep/one.csv").itertuples()
    assert (row.folder, row.video) == ("model", "0.mp4")
    assert row.geophys_score == pytest.approx((signals[1:] < signals[0]).mean())


def test_lists_as_people_save_them(cli):
    write_groups("clips", {"a b": 2})
    Path("clips/list.txt").write_bytes(b'\xef\xbb\xbf# mine\r\n"a b/0.mp4" \r\n\r\nclips/a b/1.mp4')
    assert cli(*SCORE, "clips/list.txt").status == 0
    assert pd.read_csv("scores.csv")["video"].tolist() == ["a b/0.mp4", "clips/a b/1.mp4"]


def test_odd_names_stay_text_and_clutter_is_ignored(cli):
    names = ["-dash.mp4", "=SUM(1).MP4", '[red]é, "it\'s"\x1b.mov', os.fsdecode(b"latin\xe9.mp4")]
    write_clip("clip.mp4", 0)
    os.mkdir("odd")
    for name in [*names, "._resource.mp4", ".DS_Store", "prompt.json"]:
        shutil.copy("clip.mp4", Path("odd", name))
    os.symlink("..", Path("odd", "loop").with_name(".hidden"))
    os.symlink(".", "odd/loop")
    assert cli(*SCORE, "odd").status == 0
    expected = ["'-dash.mp4", "'=SUM(1).MP4", names[2], r"latin\xe9.mp4"]
    assert pd.read_csv("scores.csv")["video"].tolist() == expected


def test_pairs_with_an_undecodable_first_file_still_get_their_table_and_accuracy(cli):
    write_groups("pairs", {"broken": 2, "fine": 2})
    Path("pairs/broken/0.mp4").write_text("not a video")
    result = cli(*PAIRS, "pairs", "--labelled")
    table = pd.read_csv("verdicts.csv", keep_default_na=False)
    assert result.status == 1
    assert "pairs/broken/0.mp4: unreadable" in result.err
    assert ",".join(table) == "case,judged_implausible,judged_plausible,confidence,status"
    assert table.iloc[0].tolist() == ["broken", "", "", 0, "undecided"]
    right = table["judged_implausible"][1] == "1.mp4"
    assert f"Accuracy: {25 + 50 * right}.0% ({right:d} of 2 right, 1 undecided" in result.out
    record = json.loads(Path("verdicts.csv.run.json").read_text())
    assert record["weights"]["dinov2-small"]["revision"].startswith("ed25f3a")
    assert (record["counts"]["unreadable"], record["options"]["labelled"]) == (1, True)


def test_select_reports_its_picks_against_a_table_of_true_scores(cli):
    write_groups("takes", {"x": 3, "y": 1, "z": 1})
    Path("takes/x/0.mp4").write_text("not a video")
    Path("takes/z/0.mp4").write_text("not a video")
    Path("truth.csv").write_text("scenario_id,a,b,c\nx,10,20,40\ny,60,,\nz,1,,\n")
    result = cli(*SELECT, "takes", "--gt", "truth.csv")
    x, y, z = pd.read_csv("picks.csv", dtype=str, keep_default_na=False).to_numpy().tolist()
    assert result.status == 1
    assert (x[1], x[4], x[5]) in [("1", "1.mp4", "ok"), ("2", "2.mp4", "ok")]
    assert y == ["y", "0", "0.0", "", "0.mp4", "ok"]
    assert z == ["z", "", "", "", "", "undecided"]
    assert f"picks {30 + 10 * int(x[1])}.00, first candidate 35.00, oracle 50.00" in result.out
    assert "Candidates set aside as not ok: 2." in result.out


def test_export_shows_the_present_picks_and_removes_only_its_own_links(cli):
    write_groups("takes", {"x": 2, "y": 1, "z": 1})
    os.mkdir("best")
    Path("best/notes.txt").write_text("mine")
    os.symlink(Path("takes/x/0.mp4").resolve(), "best/my_link.mp4")
    assert cli(*SELECT, "takes", "--export", "best").status == 0
    winner = Path("takes/x", pd.read_csv("picks.csv")["chosen_video"][0])
    assert Path("best/x.mp4").resolve() == winner.resolve()

    winner.unlink()
    shutil.rmtree("takes/y")
    shutil.rmtree("takes/z")
    Path("best/z.mp4").unlink()
    Path("best/z.mp4").write_text("now mine")
    assert cli(*SELECT, "takes", "--export", "best").status == 0
    assert sorted(os.listdir("best")) == ["my_link.mp4", "notes.txt", "x.mp4", "z.mp4"]
    assert Path("best/x.mp4").resolve() == next(Path("takes/x").iterdir()).resolve()

    write_groups("takes", {"z": 1})
    result = cli(*SELECT, "takes", "--export", "best")
    assert (result.status, Path("best/z.mp4").read_text()) == (2, "now mine")
    assert "best/z.mp4 was not made by geophys" in result.err


MEMBER = {
    "backbone": "dinov2",
    "layer": 12,
    "prep": "hf",
    "signal": "curv",
    "agg": "mean",
    "scale": 1,
}
BAD_MEMBERS = {
    "signal": {"signal": "curl"},
    "post": {"agg": "tok", "tvar": "raw", "post": "top7"},
    "key": {"windw": "mid"},
    "cls": {"backbone": "cornet", "layer": "IT", "agg": "cls"},
}
MISTAKES = [
    ((*SCORE, "good", "nowhere"), "no such folder or file: nowhere"),
    ((*SCORE, "good", "--reference", "nowhere"), "no such folder or file: nowhere"),
    ((*SCORE, "empty"), "no videos in empty"),
    ((*SCORE, "good", "./good/"), "name it once"),
    ((*SCORE, "good/a/0.mp4"), "one video alone"),
    ((*SCORE, "list.txt"), "list.txt, line 2: no such file: gone.mp4"),
    ((*SCORE, "good", "--layer", "13"), "unknown layer of dinov2-small: '13'"),
    ((*SCORE, "good", "--out", "empty"), "--out names the table's file"),
    ((*SCORE, "good", "--out", "good/a/0.mp4"), "good/a/0.mp4 is a video's name"),
    ((*SELECT, "good", "--gt", "truth.csv", "--out", "./truth.csv"), "would replace truth.csv"),
    ((*SCORE, "good", "--fps", "0"), "fps: Input should be greater than 0"),
    ((*SCORE, "good", "--refrence", "good"), "unrecognized arguments: --refrence"),
    ((*SCORE, "good", "--weights", "empty"), "holds none of dinov2-large"),
    ((*SCORE, "good", "--device", "gpu"), "unknown device 'gpu'"),
    ((*PAIRS, "nowhere"), "nowhere does not exist"),
    ((*PAIRS, "empty"), "no videos in empty"),
    ((*PAIRS, "good/a"), "holds videos directly"),
    ((*PAIRS, "deep"), "lie too deep"),
    ((*PAIRS, "triple"), "case a in triple has 3 videos"),
    ((*PAIRS, "good", "--encoders", "dino"), "unknown encoder 'dino'"),
    ((*PAIRS, "good", "--dataset", "intphys"), "'intphys'; choose from likephys, intphys2"),
    ((*PAIRS, "good", "--config", "geophys_plus"), "configuration geophys_plus is no file"),
    ((*PAIRS, "good", "--config", "list.txt"), "list.txt is not JSON"),
    ((*PAIRS, "good", "--config", "signal.json"), "members.1: unknown signal 'curl'"),
    ((*PAIRS, "good", "--config", "post.json"), "unknown post for curv on tok: 'top7'"),
    ((*PAIRS, "good", "--config", "key.json"), "did you mean window"),
    ((*PAIRS, "good", "--config", "cls.json"), "cornet has no cls token"),
    ((*SELECT, "good", "--export", "good/best"), "choose one outside it"),
    ((*SELECT, "good"), "picks.csv is here already and is not ours"),
    (("rank",), "invalid choice: 'rank'"),
    pytest.param(
        (*PAIRS, "good", "--device", "cuda"),
        "finds no CUDA GPU",
        marks=pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU"),
    ),
]


@pytest.mark.parametrize(("arguments", "cause"), MISTAKES)
def test_a_mistake_gets_one_message_that_names_it_before_any_work(cli, arguments, cause):
    write_groups(".", {"good/a": 2, "triple/a": 3, "deep/model/a": 2})
    os.mkdir("empty")
    Path("list.txt").write_text("good/a/0.mp4\ngone.mp4\n")
    Path("truth.csv").write_text("scenario_id,cand_000,cand_001\na,1,2\n")
    Path("picks.csv").write_text("my own picks\n")
    for name, change in BAD_MEMBERS.items():
        Path(f"{name}.json").write_text(json.dumps({"members": [MEMBER, MEMBER | change]}))
    result = cli(*arguments)
    (message,) = result.err.splitlines()
    assert cause in message
    assert (result.status, result.out) == (2, "")
    assert not list(Path().rglob("*.h5"))


@pytest.mark.parametrize("command", ["score", "pairs", "select", "extract"])
def test_commands_are_modules_too(command):
    result = run_process(sys.executable, "-m", f"geophys.{command}", "--help")
    assert result.status == 0
    assert f"usage: geophys {command}" in result.out


def test_a_console_that_knows_only_ascii_gets_its_table(cli):
    write_groups(".", {"vidéos": 2})
    command = ("score", "--videos", "vidéos", "--backbone", "dinov2-small")
    assert cli(*command).status == 0
    result = run_process("geophys", *command, PYTHONIOENCODING="ascii")
    assert (result.status, "vid\\xe9os" in result.out) == (0, True), result.err
