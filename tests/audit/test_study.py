"""The voting page: what it hides, how it pairs, and a browser's way through it."""

import io
import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import geophys
from geophys_core.audit.design import balanced_matchups
from tests.audit.tables import read, write, write_metric
from tests.clips import draw, write_video

# Each model's clips are one grey, so that a rater can be told which to prefer.
GREYS = {"aurora": 200, "borealis": 130, "cumulus": 60}
SCENES = ("0001_ball", "0002_cup")
FORMS = {"aurora": (8, 48, 64, 16), "borealis": (12, 32, 32, 24), "cumulus": (24, 48, 96, 24)}


@pytest.fixture
def models():
    for model, (*shape, fps) in FORMS.items():
        for scene in SCENES:
            pixels = np.full((*shape, 3), GREYS[model], np.uint8)
            write_video(f"{model}/{scene}_{model}.mp4", pixels, fps)
    write_metric("grey.csv", {model: dict.fromkeys(SCENES, grey) for model, grey in GREYS.items()})
    return list(GREYS)


def begin(page, study, rater):
    page.goto(Path(study["page"]).resolve().as_uri())
    page.fill("#rater", rater)
    page.keyboard.press("Enter")


def ready(page):
    page.wait_for_function("!document.querySelector('[data-answer]').disabled")


def brightness(page, player):
    box = page.locator(f"#{player}").bounding_box()
    centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    dot = page.screenshot(clip={**centre, "width": 2, "height": 2})
    return Image.open(io.BytesIO(dot)).getpixel((0, 0))[0]


def vote_for_the_brighter(page):
    ready(page)
    left, right = (brightness(page, side) for side in ("clip-a", "clip-b"))
    page.keyboard.press("ArrowLeft" if left > right else "ArrowRight")


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)


def test_a_browser_votes_and_audit_reads_what_it_saves(page, cli, models):
    question, rater = '</script><b id="x">Real, "really"?', '=1+1, "Zoë" <i>'
    study = geophys.study(models, "study", question=question)
    # The folder that raters get is all that the page needs.
    study["page"] = Path(shutil.move(study["for_raters"], "sent #1"), "index.html")
    begin(page, study, rater)
    assert page.inner_text("#voting h1") == question
    vote_for_the_brighter(page)
    ready(page)
    page.keyboard.press("ArrowDown")
    save(page, "returned/z early.csv")
    page.reload()
    assert page.inner_text("#count") == f"{rater}: 2 of 6 done"
    page.keyboard.press("Backspace")
    for _ in range(5):
        vote_for_the_brighter(page)
    assert page.is_visible("#finished")
    page.keyboard.press("ArrowLeft")
    save(page, "returned/late.csv")
    saved = Path("returned/late.csv").read_text(encoding="utf-8")
    assert not any(name in saved for name in (*models, "ball"))
    assert {row["rater"] for row in read("returned/late.csv")} == {f"'{rater}"}

    command = ("audit", "--higher-is-better", "grey.csv", "--out", "out", "--votes")
    assert "give --key the key.csv" in cli(*command, "returned").err
    result = cli(*command, "returned", "--key", "study")
    assert "saved more than once count once, with the last answer: 2." in result.out
    row = read("out/agreement.csv")[0]
    assert (row["question"], row["votes"], row["agreement"]) == (question, "6", "100.0")
    assert [row["model"] for row in read("out/ranking.csv")] == models

    # As a spreadsheet saves it again, beside the key; and after the study was made anew.
    rows = read("returned/late.csv")
    cells = [[cell.replace(".", ",") for cell in row.values()] for row in rows]
    write("study/votes/v.csv", [name.title() for name in rows[0]], cells, delimiter=";")
    write_video("aurora/0001_ball_aurora.mp4", draw(0, 12))
    geophys.study(models, "study")
    found = geophys.audit(higher_is_better="grey.csv", votes="study/votes")
    assert (found["agreement"].agreement[0], set(found["votes_read"].rater)) == (100, {rater})
    assert "replaced afterwards count for their models: 2." in found["remarks"][0]


def test_the_real_recording_is_shown_on_a_phone_and_raters_are_kept_apart(page, models):
    for number, scene in enumerate(SCENES):
        for take, grey in ((1, 250), (2, 0)):
            name = f"{number + 1 + 198 * (take - 1):04}_testing-videos_30FPS_perspective-left"
            path = f"data/split-videos/testing/30FPS/{name}_take-{take}_{scene[5:]}.mp4"
            write_video(path, np.full((15, 48, 64, 3), grey, np.uint8), 30)
    page.set_viewport_size({"width": 360, "height": 640})
    begin(page, geophys.study(models, "study", real="data", matchups=2), "ann")
    ready(page)
    assert page.inner_text("#voting h1") == "Which video is more like the real recording?"
    assert brightness(page, "real") > 240
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("[data-answer=b]")
    for rater, done in (("bob", 0), ("ann", 1)):
        page.click("#leave")
        page.fill("#rater", rater)
        page.keyboard.press("Enter")
        assert page.inner_text("#count") == f"{rater}: {done} of 2 done"


def test_nothing_that_raters_get_tells_the_models_apart(models):
    study = geophys.study(models, "study")
    files = [path for path in Path(study["for_raters"]).rglob("*") if path.is_file()]
    for name in (*models, "ball"):
        assert not any(name.encode() in bytes(path) + path.read_bytes() for path in files)
    forms = set()
    for path in (path for path in files if path.suffix == ".mp4"):
        with av.open(path) as file:
            video = file.streams.video[0]
            tags = str([file.metadata, video.metadata, path.stat().st_mtime])
            shape = video.frames, video.height, video.width, video.average_rate
            forms.add((video.codec.name, video.pix_fmt, *shape, tags))
    assert [form[:-1] for form in forms] == [("h264", "yuv420p", 30, 48, 96, 60)]
    assert study["remarks"] == [
        "Clips cut by over a tenth to match their scene's shortest: 2 of cumulus."
    ]

    first = read("study/matchups.csv")
    geophys.study(models[::-1], "again")
    assert read("again/matchups.csv") == first
    geophys.study(models, "study", seed=1)
    assert read("study/matchups.csv") != first
    # Knowing the names and the seed is not enough to work out the codes.
    write_video("aurora/0001_ball_aurora.mp4", draw(0, 12))
    geophys.study(models, "study")
    assert not {path.name for path in files} & {path.name for path in Path("study").rglob("*.mp4")}


def test_copies_show_the_right_frame_at_each_moment(cli):
    ramp = np.arange(0, 240, 20, dtype=np.uint8)[:, None, None, None] * np.ones(
        (32, 32, 3), np.uint8
    )
    write_video("file/s.mp4", ramp, 12)
    Path("images/s").mkdir(parents=True)
    for number, frame in enumerate(ramp[::2]):
        Image.fromarray(frame).save(f"images/s/{number:03}.png")
    command = ("study", "--videos", "file", "images", "--out", "study", "--start", 0.5)
    assert "--source-fps" in cli(*command).err
    assert cli(*command, "--source-fps", 6).status == 0
    for row in read("study/key.csv"):
        with av.open(f"study/for_raters/clips/{row['code']}.mp4") as file:
            greys = [frame.to_ndarray(format="rgb24").mean() for frame in file.decode(video=0)]
        step = 1 if row["model"] == "file" else 2
        assert greys == pytest.approx(np.repeat(range(120, 240, 20 * step), 5 * step), abs=5)


def test_what_cannot_be_paired_is_named(cli, models):
    Path("aurora/0001_ball_aurora.mp4").write_text("not a video")
    write_video("cumulus/extra_cumulus.mp4", draw(0))
    result = cli("study", "--videos", *models, "--out", "study")
    assert result.status == 1
    assert "cannot be shown are left out: 1, such as aurora/0001_ball_aurora.mp4" in result.out
    assert "fewer than two models are left out: 1, such as extra" in result.out
    assert len(read("study/matchups.csv")) == 4

    write_video("stranger/other.mp4", draw(1))
    write("taken/key.csv", ["door", "key"], [])
    for arguments, message in {
        "aurora --out o": "two or more",
        "aurora cumulus stranger --out o": "no clip of stranger can be paired",
        "aurora cumulus --out aurora/study": "which lies in aurora",
        "aurora cumulus --out taken": "key.csv is here already",
    }.items():
        result = cli("study", "--videos", *arguments.split())
        assert (result.status, message in result.err) == (2, True), result.err


@given(st.integers(2, 7), st.integers(1, 9), st.integers(1, 120), st.integers(0, 9))
def test_pairs_sides_and_scenes_are_balanced(models, scenes, count, seed):
    chosen = balanced_matchups(np.ones((models, scenes), bool), count, np.random.default_rng(seed))
    pairs = list(combinations(range(models), 2))
    different = {(each.scene, frozenset(each[1:])) for each in chosen}
    assert len(chosen) == len(different) == min(count, len(pairs) * scenes)
    sides = Counter(each[1:] for each in chosen)
    assert np.ptp([sides[a, b] + sides[b, a] for a, b in pairs]) <= 1
    assert all(abs(sides[a, b] - sides[b, a]) <= 1 for a, b in pairs)
    assert (
        np.ptp(np.bincount([model for each in chosen for model in each[1:]], minlength=models)) <= 2
    )
    assert np.ptp(np.bincount([each.scene for each in chosen], minlength=scenes)) <= 2
