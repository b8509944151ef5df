import csv
import json
import os
import shutil
import sys
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import geophys
from geophys.cli import main
from geophys_core.reports.tables import Table, write_csv
from geophys_core.tasks.detect import DetectTask
from geophys_core.tasks.report import write_report
from geophys_core.tasks.score import ScoreTask
from geophys_core.tasks.verify import VerifyTask
from tests.clips import draw, write_clip, write_groups, write_video
from tests.conftest import run_process

MARKUP = """<img src=x onerror="document.title='hit'">&amp;{{7*7}}<!--"""
# With a file's name after it, this folder spells a closing script tag.
ODD_FOLDER, ODD_FILE = "$a_^$ 日本<", "script>.mp4"
NOT_UTF8 = os.fsdecode(b"=caf\xe9.mp4")
FLASH_FRAME = 14


def flashing():
    """24 frames, in which a square drifts and the lower half suddenly turns white."""
    pixels = np.full((24, 48, 64, 3), 40, np.uint8)
    for number, frame in enumerate(pixels):
        frame[4:16, 2 * number : 2 * number + 12] = 200
    pixels[FLASH_FRAME:, 24:] = 255
    return pixels


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A working folder with videos, their stores, and the commands' tables in out/."""
    folder = tmp_path_factory.mktemp("made")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for seed, name in enumerate([f"{MARKUP}.mp4", NOT_UTF8, ODD_FILE]):
            write_clip(Path(ODD_FOLDER, name), seed)
            write_clip(Path("plain", name), seed + 10)
        write_video("plain/still.mp4", draw(0, 1).repeat(6, 0))
        Path("plain/broken.mp4").write_text("not a video")
        write_video("rates/flash.mp4", flashing(), fps=48)
        write_groups("rates", {"slow": 2}, seed=20)
        write_groups("pairs", {"007": 2, "1.10": 2}, seed=30)
        Path("pairs/007/0.mp4").rename("pairs/007/2.mp4")
        Path("pairs/007/1.mp4").rename("pairs/007/10.mp4")
        for command in (
            ["score", "--videos", ODD_FOLDER, "plain", "--out", "out/models.csv"],
            # Leaves a store of every frame of the flash, which the next run does not use.
            ["extract", "--videos", "rates/flash.mp4"],
            ["score", "--videos", "rates", "--out", "out/rates/scores.csv"],
            ["pairs", "--videos", "pairs", "--labelled", "--out", "out/verdicts.csv"],
            ["select", "--videos", "pairs", "--out", "out/picks.csv"],
        ):
            choice = "--backbone" if command[0] in ("score", "extract") else "--encoders"
            assert main([*command, choice, "vonenet", "--stores", str(folder / "cache")]) < 2
    return folder


@pytest.fixture
def moved(made, tmp_path):
    """A copy to damage. Its records are early ones, which do not lead back to the original."""
    folder = shutil.copytree(made, tmp_path / "moved")
    for path in folder.glob("out/**/*.run.json"):
        record = json.loads(path.read_text())
        record["options"]["stores"] = "cache"
        del record["task"], record["working_folder"], record["cache"]
        path.write_text(json.dumps(record))
    return folder


def opened(page, results):
    page.goto(Path(geophys.report(results, "page.html")).resolve().as_uri())
    return page


def section(page, name):
    return page.locator("section").filter(has=page.get_by_role("heading", name=name, exact=True))


def rows(place, name):
    table = place.locator(f".grid[data-name='{name}'] table")
    table.wait_for()
    return table.evaluate(
        "t => [...t.tBodies[0].rows].map(row => [...row.cells].map(cell => cell.textContent))"
    )


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_ranking_has_the_tables_means_intervals_and_shares(made, page):
    models = section(opened(page, made / "out"), "models.csv")
    table = [row for row in read(made / "out/models.csv") if row["status"] == "ok"]
    scores = {
        folder: np.array([float(row["geophys_score"]) for row in table if row["folder"] == folder])
        for folder in (ODD_FOLDER, "plain")
    }
    shares = {ODD_FOLDER: ["0.0%", "0.0%"], "plain": ["20.0%", "20.0%"]}
    ranking = rows(models, "ranking")
    assert [row[1] for row in ranking] == sorted(scores, key=lambda name: scores[name].mean())
    for _, folder, *figures, count, still, unreadable in ranking:
        expected = (
            scores[folder].mean(),
            *np.clip(stats.ttest_1samp(scores[folder], 0).confidence_interval(), 0, 1),
        )
        assert list(map(float, figures)) == pytest.approx(expected, abs=6e-4)
        assert [count, still, unreadable] == ["3", *shares[folder]]
    low, high = stats.ttest_rel(*scores.values()).confidence_interval()
    ((first, second, shared, _, interval, _),) = rows(models, "differences")
    assert (first, second, shared, interval) == (*scores, "3", f"{low:.3f} to {high:.3f}")

    heading = models.locator("[data-name=scores] th", has_text="geophys_score")
    ascending = [f"{score:.3f}" for score in sorted(np.concatenate(list(scores.values())))]
    for order in (ascending, ascending[::-1]):
        heading.click()
        assert [row[2] for row in rows(models, "scores")] == [*order, "\N{EN DASH}", "\N{EN DASH}"]


def test_names_stay_text_and_the_page_fits_a_phone(made, page):
    page.set_viewport_size({"width": 360, "height": 700})
    models = section(opened(page, made / "out"), "models.csv")
    names = {f"{MARKUP}.mp4", r"=caf\xe9.mp4", ODD_FILE}
    assert {row[1] for row in rows(models, "scores") if row[0] == ODD_FOLDER} == names
    assert set(models.locator("figcaption strong").all_text_contents()) == names
    assert models.locator("video").count() == models.locator(".timeline").count() == 6
    assert [row[0] for row in rows(page, "verdicts")] == ["1.10", "007"]
    assert page.title() == "out · GeoPhys report"
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert not page.locator(".notice").count()
    assert str(made.parent) not in Path("page.html").read_text()


def test_a_click_on_a_peak_shows_its_frame_at_the_runs_time_step(made, page):
    clip = opened(page, made / "out/rates").locator(".clip", has_text="flash.mp4")
    timeline, video = clip.locator(".timeline"), clip.locator("video")
    clock = json.loads(timeline.get_attribute("data-clock"))
    assert clock["frames"] == list(range(0, 24, 2))

    def lower_half():
        return video.evaluate("""async video => {
            if (video.seeking) await new Promise(done => video.addEventListener("seeked", done));
            const canvas = new OffscreenCanvas(64, 48).getContext("2d");
            canvas.drawImage(video, 0, 0);
            return canvas.getImageData(32, 40, 1, 1).data[0];
        }""")

    timeline.scroll_into_view_if_needed()
    page.wait_for_function("each => each.ariaValueNow > 0", arg=timeline.element_handle())
    width = timeline.bounding_box()["width"]
    timeline.click(position={"x": width * clock["places"][clock["peaks"][0]], "y": 20})
    assert (
        clip.locator(".readout").inner_text() == f"frame {FLASH_FRAME} · {FLASH_FRAME / 48:.2f} s"
    )
    assert lower_half() > 230
    timeline.press("ArrowLeft")
    assert timeline.get_attribute("aria-valuenow") == str(FLASH_FRAME - 2)
    assert lower_half() < 70


def test_verdicts_and_picks_are_those_of_the_commands(made, page):
    opened(page, made / "out")
    second = {"007": "10.mp4", "1.10": "1.mp4"}
    outcomes = [
        "right" if row["judged_implausible"] == second[row["case"]] else "wrong"
        for row in read(made / "out/verdicts.csv")
    ]
    assert [row[-1] for row in rows(page, "verdicts")] == outcomes
    assert f"{outcomes.count('right') / 2:.1%}" in section(page, "verdicts.csv").inner_text()
    picks = {(row["chosen_video"], row["scenario_id"]) for row in read(made / "out/picks.csv")}
    picked = section(page, "picks.csv").locator("figcaption:has(.good)").all_inner_texts()
    assert picked
    assert {tuple(text.split("\n")[1:3]) for text in picked} <= picks


def test_early_records_find_their_clips_and_nothing_is_encoded(moved):
    stores = sorted(moved.glob("cache/**/*.h5"))
    script = "import geophys, sys; geophys.report(sys.argv[1]); print('torch' in sys.modules)"
    assert run_process(sys.executable, "-c", script, moved / "out/rates").out == "False\n"
    assert (moved / "out/rates/report.html").read_text().count("data-clock=") == 3
    assert sorted(moved.glob("cache/**/*.h5")) == stores


def test_what_has_gone_or_is_damaged_is_said_in_the_page(moved, page):
    (moved / "plain" / ODD_FILE).unlink()
    shutil.copy(moved / "plain" / NOT_UTF8, moved / ODD_FOLDER / NOT_UTF8)
    (moved / "out/verdicts.csv").write_bytes((moved / "out/verdicts.csv").read_bytes()[:-12])
    (moved / "out/picks.csv.run.json").write_text("{")
    for store in moved.glob("cache/**/*_2x12.h5"):
        store.write_bytes(store.read_bytes()[:100])
    opened(page, moved / "out")

    def notices(name):
        return sorted(
            text[:22] for text in section(page, name).locator(".notice").all_inner_texts()
        )

    # A replaced video has a store too, but not the one that its score came from.
    assert notices("models.csv") == ["No timeline: the cache", "This video has gone or"]
    assert notices("rates/scores.csv") == ["No timeline: the cache"]
    assert section(page, "rates/scores.csv").locator("video").count() == 3
    assert notices("verdicts.csv") == ["verdicts.csv is damage"]
    assert notices("picks.csv") == ["The run record is miss"]
    assert len(rows(page, "picks")) == 2

    shutil.rmtree(moved / "cache")
    assert opened(page, moved / "out/rates").locator("video").count() == 3
    assert not (moved / "cache").exists()
    assert not Path("stores").exists()


def test_every_row_of_a_long_table_can_be_reached(page):
    signals = [1.0] * 5
    table = [("m", f"</script>{row}.mp4", row / 2500, *signals, "ok") for row in range(2500)]
    write_csv("long/scores.csv", Table(ScoreTask.columns, table))
    grid = opened(page, "long").locator("[data-name=scores]")
    assert len(rows(page, "scores")) == 20
    grid.get_by_label("Page").fill("125")
    grid.get_by_label("Page").press("Enter")
    assert rows(page, "scores")[-1][1] == "</script>2499.mp4"
    grid.get_by_label("Filter rows").fill(">123")
    grid.locator("th", has_text="video").click()
    expected = [f"</script>{row}.mp4" for row in (123, *range(1230, 1240))]
    assert [row[1] for row in rows(page, "scores")] == expected


def analysis(folder, task, **options):
    Path(folder).mkdir(parents=True)
    record = {"task": task, "versions": {"geophys": "0"}, "options": options}
    Path(folder, "run.json").write_text(json.dumps(record))
    return Path(folder)


def test_jobs_are_shown_in_order_and_any_analysis_by_its_files(page, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    folder = analysis("results/depth", "layers", videos=["</script>"], stores="/home/someone/s")
    write_csv(folder / "curve.csv", Table(("video", "gap"), [("/home/someone/a.mp4", 0.25)]))
    Image.new("RGB", (30, 20)).save(folder / "whole.png")
    (folder / "cut.png").write_bytes((folder / "whole.png").read_bytes()[:-5])
    write_csv(analysis("results/votes", "study") / "key.csv", Table(("code",), [("secret",)]))
    analysis("results/old", "layers")
    write_report("results", "page.html", ["votes", "gone", "depth"])
    page.goto(Path("page.html").resolve().as_uri())
    assert page.locator("h2").all_inner_texts() == ["votes", "gone", "depth"]
    assert section(page, "gone").locator(".notice").count()
    assert rows(page, "curve") == [["~/a.mp4", "0.250"]]
    assert page.locator("img").evaluate("image => image.naturalWidth") == 30
    assert section(page, "depth").locator(".notice").inner_text().startswith("cut.png is damaged")
    assert "</script>" in page.locator("dd").all_text_contents()
    assert not any(word in Path("page.html").read_text() for word in ("secret", "someone"))


def test_physics_iq_and_its_audit_are_ranked(shared, cli, page):
    miniature = shared / "golden/physics-iq"
    models = [miniature / "generated" / name for name in ("bad", "decent")]
    data = miniature / "physics-IQ-benchmark"
    cli("physics-iq", "--data", data, "--videos", *models, "--still-baseline", "--out", "out/iq")
    scenes = [path.stem for path in models[0].iterdir()]
    votes = [(scene, "bad", "decent", "decent") for scene in scenes]
    write_csv("votes.csv", Table(("scene", "model_a", "model_b", "winner"), votes))
    cli("audit", "--metrics", "out/iq", "--votes", "votes.csv", "--out", "out/audit")
    opened(page, "out")
    scores = {row["model"]: float(row["original"]) for row in read("out/iq/summary.csv")}
    assert [row[1:3] for row in rows(page, "physics-iq")] == [
        [model, f"{scores[model]:.2f}"] for model in ("decent", "bad", "still frame")
    ]
    assert "not a leaderboard's figures" in section(page, "iq").inner_text()
    audit = section(page, "audit")
    assert "A still frame beats 0 of 2 models." in audit.inner_text()
    assert (
        f"{float(read('out/audit/agreement.csv')[0]['agreement']):.2f}"
        in rows(audit, "agreement")[0]
    )
    assert audit.get_by_alt_text("agreement.png").is_visible()
    assert "leaves out" not in page.locator("main").inner_text()


@pytest.mark.parametrize("listed", ["list.json --data-root pairs/1.10", "pairs/1.10/list.json"])
def test_lists_of_videos_and_of_pairs_lead_to_their_clips(moved, cli, page, monkeypatch, listed):
    monkeypatch.chdir(moved)
    Path("pairs/list.txt").write_text("007/2.mp4\npairs/007/10.mp4\n")
    pair = {"group": "g", "sub": "s", "viol": "v", "idx": 0, "valid": "1.mp4", "invalid": "0.mp4"}
    Path(listed.split()[0]).write_text(json.dumps([pair]))
    cli(
        "score",
        "--videos",
        "pairs/list.txt",
        "--backbone",
        "vonenet",
        "--stores",
        "cache",
        "--out",
        "new/a.csv",
    )
    flags = ("--pairs", *listed.split(), "--encoders", "vonenet")
    printed = cli("pairs", *flags, "--stores", "cache", "--out", "new/b.csv").out
    monkeypatch.chdir(moved.parent)
    assert opened(page, moved / "new").locator(".timeline[data-clock]").count() == 4
    accuracy = page.locator(".facts li", has_text="accuracy, undecided").locator("strong")
    assert f"Accuracy: {accuracy.inner_text()}" in printed


def test_the_papers_tables_get_a_plot_of_their_overall_figures(page):
    figures = [("GeoPhys", "score", over, 9, 50.0, 45.0, 55.0, None) for over in ("all", "Optics")]
    write_csv("paper/best.csv", Table(VerifyTask.columns, figures))
    accuracy = ("likephys", "GeoPhys", "macro", "all", 9, 80.0, 75.0, 85.0, 81.0)
    write_csv("paper/pairs.csv", Table(DetectTask.columns, [accuracy]))
    opened(page, "paper")
    for name, label, count in (("best.csv", "GeoPhys", 2), ("pairs.csv", "likephys: GeoPhys", 1)):
        plot = section(page, name).locator(".plot img").get_attribute("src")
        assert b64decode(plot.partition(",")[2]).decode().count(f">{label}<") == 1
        assert len(rows(section(page, name), "figures")) == count


def test_wrong_calls_get_one_message_and_replace_nothing(cli):
    Path("empty").mkdir()
    analysis("results", "layers")
    Path("results/report.html").write_text("mine")
    for arguments, message in [
        (["absent"], "absent does not exist"),
        (["empty"], "no results in empty"),
        (["results/run.json"], "name its folder"),
        (["results", "--out", "results/run.json"], "ends in .html"),
        (["results"], "is not ours"),
    ]:
        status, _, error = cli("report", *arguments)
        assert (status, message in error) == (2, True), error
    assert Path("results/report.html").read_text() == "mine"
    Path("results/report.html").unlink()
    assert [cli("report", "results").out for _ in range(2)] == ["Wrote results/report.html\n"] * 2
