"""Names and tables as users have them."""

from pathlib import Path

import pytest

import geophys
from tests.audit.tables import VOTE_COLUMNS, read, write, write_metric, write_votes

BALL, CUP = "0001_perspective-left_trimmed-ball", "0002_perspective-center_trimmed-cup"
VALUES = {"Wan2.1": {BALL: 1.5, CUP: 1}, "=sörå": {BALL: 0.5, CUP: 2}}
VOTES = [(BALL, "Wan2.1", "=sörå", "Wan2.1"), (CUP, "Wan2.1", "=sörå", "=sörå")]
SCORE_COLUMNS = ("folder", "video", "geophys_score", "status")


def overall(found):
    rows = found["agreement"].query("over == 'all votes'")
    return rows[["votes", "agreement"]].values.tolist()


@pytest.fixture
def metric():
    return write_metric("m.csv", VALUES)


@pytest.mark.parametrize(
    "spell",
    [
        lambda scene: f"{scene}.MP4",
        lambda scene: f"C:\\runs\\wan2.1\\{scene}.mp4",
        lambda scene: f"clips/{scene}",
        lambda scene: scene[5:],
        lambda scene: scene[:4],
        lambda scene: int(scene[:4]),
        lambda scene: f"{scene[:4]}_my own name.mp4",
        str.upper,
    ],
)
def test_scenes_join_however_either_side_spells_them(metric, spell):
    votes = [(spell(scene), *rest) for scene, *rest in VOTES]
    found = geophys.audit(higher_is_better=metric, votes=write_votes("v.csv", votes))
    assert overall(found) == [[2, 100]]
    values = {model: {spell(s): v for s, v in own.items()} for model, own in VALUES.items()}
    values["=sörå"] = {str(s).replace("wan2.1", "=sörå"): v for s, v in values["=sörå"].items()}
    other = write_metric("other.csv", values)
    assert overall(geophys.audit(higher_is_better=other, votes=write_votes("v.csv", VOTES))) == [
        [2, 100]
    ]


def test_names_that_fit_two_scenes_or_none_are_counted_and_named(cli):
    scenes = ("0001_ball", "0002_ball", "0003_cup", "easy/box")
    write_metric("m.csv", {"x": dict.fromkeys(scenes, 2), "y": dict.fromkeys(scenes[:3], 1)})
    strays = ("ball", "0004_cup", "hard/box")
    votes = [(scene, "x", "y", "x") for scene in (*strays, "0001_ball", "easy/box")]
    write_votes("v.csv", [*votes, ("0001_ball", "x", "z", "x"), ("0001_ball", "x", "y", "")])
    result = cli("audit", "--higher-is-better", "m.csv", "--votes", "v.csv", "--out", "out")
    assert [(row["reason"], row["name"]) for row in read("out/unmatched.csv")] == [
        *(("unknown scene", name) for name in strays),
        ("no score", "y: easy/box"),
        ("unknown model", "z"),
    ]
    assert "3 of 6 votes are left out for unknown scene: ball, 0004_cup, hard/box" in result.out
    assert "Rows with no winner are left out: 1." in result.out
    assert Path("out/agreement.png").read_bytes().startswith(b"\x89PNG")

    assert cli("audit", "--higher-is-better", "m.csv", "--out", "out").status == 0
    names = {path.name for path in Path("out").glob("[!.]*")}
    assert names == {"leaderboard.csv", "scenes.csv", "remarks.csv", "run.json"}


@pytest.mark.parametrize(
    ("folder", "video"),
    [
        ("runs/{model}/", "{scene}.mp4"),
        ("{model}/videos", "{scene}_{model}.webm"),
        ("runs", "{model}/{scene}.mp4"),
    ],
)
def test_geophys_scores_run_downwards_and_give_a_still_video_no_score(folder, video):
    scores = {"x": (0.2, "ok"), "y": (0.7, "ok"), "frozen": ("", "still")}
    rows = [
        (folder.format(model=model), video.format(model=model, scene=scene), *result)
        for model, result in scores.items()
        for scene in ("ball", "cup")
    ]
    write("job/scores.csv", SCORE_COLUMNS, rows)
    votes = write_votes("v.csv", [("ball", "x", "y", "x"), ("cup", "frozen", "y", "y")])
    found = geophys.audit("job", votes)
    assert overall(found) == [[1, 100]]
    board = found["leaderboard"]
    assert list(board.score[:2]) == [0.2, 0.7]
    assert board.note[2] == "no score: 2 still"
    assert board.model[3] == "still frame"
    assert "gives it no score" in board.note[3]
    assert list(found["unmatched"].reason) == ["no score (still)"]


def test_a_table_as_a_spreadsheet_saves_it_reads_the_same(metric):
    clean = geophys.audit(higher_is_better=metric, votes=write_votes("v.csv", VOTES))
    Path("m.csv").write_text(
        f"My metric;;\r\n\r\nModel;Scene;Value\r\nWan2.1;{BALL};1,5\r\nWan2.1;{CUP};1\r\n"
        f"'=sörå;{BALL};0,5\r\n'=sörå;{CUP};2\r\n;;\r\n",
        encoding="utf-8-sig",
    )
    rows = [(" LEFT ", "", BALL, "wan2.1", "'=sörå"), (), ("Model B", "ok", CUP, "Wan2.1", "=SÖRÅ")]
    write("v.csv", ("Winner", "Notes", "Scene", "Model A", "Model B"), rows, delimiter="\t")
    saved = geophys.audit(higher_is_better=metric, votes="v.csv")
    assert all(saved[name].equals(clean[name]) for name in clean if name != "remarks")


def test_a_winner_called_a_is_read_one_way_throughout():
    metric = write_metric("m.csv", {"A": {"s": 3}, "B": {"s": 2}, "C": {"s": 1}})
    for winners in ("AB", "BA"):  # By name, and by side.
        votes = [("s", "C", "A", winners[0]), ("s", "B", "C", winners[1])]
        assert overall(
            geophys.audit(higher_is_better=metric, votes=write_votes("v.csv", votes))
        ) == [[2, 100]]


def test_a_no_break_space_does_not_make_a_second_model():
    metric = write_metric("m.csv", {"Wan 2": {"s": 1}, "Wan\N{NO-BREAK SPACE}2": {"t": 3}})
    assert geophys.audit(higher_is_better=metric)["leaderboard"].score[0] == 2


def test_votes_in_two_files_are_pointed_out(metric):
    for name in ("votes/a.csv", "votes/a (1).csv"):
        write_votes(name, [(*vote, "ann") for vote in VOTES])
    found = geophys.audit(higher_is_better=metric, votes=["votes", "votes/a.csv"])
    assert "Votes that stand in more than one file count each time: 2." in found["remarks"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a metric"),
        ("--metrics m.csv", "say which way it runs"),
        ("--metrics taken", "holds neither"),
        ("--metrics absent.csv", "cannot read absent.csv"),
        ("--higher-is-better scores.csv", "runs the other way"),
        ("--higher-is-better twice.csv", "has 2 rows for x in s"),
        ("--higher-is-better endless.csv", "line 2: an infinite value"),
        ("--higher-is-better m.csv --lower-is-better ./m.csv", "given twice"),
        ("--higher-is-better m.csv --still-model frozen", "no metric scores the --still-model"),
        ("--higher-is-better m.csv --votes number.csv", "line 2: the winner '1' is neither"),
        ("--higher-is-better m.csv --votes others.csv", "(unknown model: p)"),
        ("--higher-is-better m.csv --votes m.csv", "needs a header row with the column winner"),
        ("--higher-is-better m.csv --out taken", "ranking.csv is here already"),
    ],
)
def test_bad_input_gets_one_message(cli, metric, arguments, message):
    write("scores.csv", SCORE_COLUMNS, [("x", "s.mp4", 0.5, "ok")])
    write_metric("twice.csv", {"x": {"s": 1, "s.mp4": 2}})
    write_metric("endless.csv", {"x": {"s": "inf"}})
    write_votes("number.csv", [(*VOTES[0][:3], 1)])
    write_votes("others.csv", [(BALL, "p", "q", "p")])
    write("taken/ranking.csv", VOTE_COLUMNS, [])
    result = cli("audit", "--out", "out", *arguments.split())
    assert result.status == 2
    assert message in result.err
    assert Path("taken/ranking.csv").exists()
