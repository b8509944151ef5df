"""Videos as people bring them."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

import geophys
from geophys_core.datasets.folders import collect_videos
from geophys_core.video.decode import decode
from geophys_core.video.survey import survey
from tests.clips import (
    converted,
    draw,
    write_clip,
    write_images,
    write_lossless,
    write_remuxed,
    write_video,
)
from tests.conftest import snakemake

QUICK = {"backbone": "dinov2-small", "layer": 1}
FLAGS = ("--backbone", "dinov2-small", "--layer", 1)
SIGNALS = ["curv", "angcons", "speedcv", "accel", "prederr"]


def names(*places):
    return [entry.name for entry in collect_videos(places)]


def test_every_kind_of_file_gives_one_table_through_all_three_doors(cli):
    pixels = draw(0, 8)
    folder = write_lossless("clips/plain.mp4", pixels, 12).parent
    write_lossless(folder / "doubled.mp4", converted(pixels, 12, 24), 24)
    write_lossless(folder / "faster.MOV", np.stack([pixels, draw(1, 8)], 1).reshape(16, 48, 64, 3))
    write_images(folder / "images", pixels, "frame{}.PNG", first=7)
    write_remuxed(
        folder / "turned.mp4", write_lossless("a.mp4", np.rot90(pixels, -1, (1, 2)), 12), turns=1
    )
    longer = write_lossless("b.mp4", np.concatenate([draw(2, 3), pixels]), 12)
    write_remuxed(folder / "trimmed.mp4", longer, first_shown=0.25)
    first, *rest = map(Image.fromarray, pixels)
    first.save(folder / "clip.webp", save_all=True, append_images=rest, duration=83, lossless=True)
    (folder / "link.mp4").symlink_to("plain.mp4")
    for name in ("""it's, "é" $(x).mp4""", "-rf.mp4", "=1+1.mp4", "2.mp4", "10.mp4"):
        shutil.copy(folder / "plain.mp4", folder / name)
    alike = set(os.listdir(folder))

    write_clip(folder / "other.mp4", 3, 16)
    write_video(folder / "held.mp4", pixels[[0] * 8], 12)
    whole = write_video("c.mp4", draw(4, 30), container={"movflags": "faststart"}).read_bytes()
    (folder / "cut.mp4").write_bytes(whole[: len(whole) * 6 // 10])
    (folder / "playlist.mp4").write_text("ffconcat version 1.0\nfile plain.mp4\n")
    for clutter in (".DS_Store", "._plain.mp4", "plain.json", "plain.jpg", "prompt.txt"):
        (folder / clutter).write_text("no video")
    odd = {"held.mp4": "still", "cut.mp4": "unreadable", "playlist.mp4": "unreadable"}

    job = {
        "task": "score",
        "videos": "clips",
        "source_fps": 12,
        "save_reference": "r.json",
        **QUICK,
    }
    Path("jobs.yaml").write_text(yaml.safe_dump({"stores": "by_rules", "jobs": {"job": job}}))
    assert (run := snakemake("--configfile", "jobs.yaml")).status == 0, run.err
    result = cli("score", "--videos", "clips", "--source-fps", 12, "--reference", "r.json", *FLAGS)
    assert result.status == 1
    assert "Videos whose regularly repeated frames are passed over: 1." in result.out
    assert Path("scores.csv").read_text() == Path("results/job/scores.csv").read_text()

    table = pd.read_csv("scores.csv", engine="pyarrow")
    rated = pd.DataFrame(geophys.rate("clips", source_fps=12, **QUICK))
    pd.testing.assert_frame_equal(rated[[*SIGNALS, "status"]], table[[*SIGNALS, "status"]])
    table.index = table["video"].str.removeprefix("'")
    assert table["status"].to_dict() == dict.fromkeys([*alike, "other.mp4"], "ok") | odd
    assert len(table.loc[list(alike), SIGNALS].drop_duplicates()) == 1
    assert table["video"].tolist()[:4] == ["'-rf.mp4", "2.mp4", "10.mp4", "'=1+1.mp4"]


def test_each_real_format_gets_its_status(shared):
    folder = shared / "videos/formats"
    odd = {"audio_only.mp4": "unreadable", "h264_rotated_3_frames.mov": "too_short"}
    sound = write_clip("sound.mp4", 0)
    for name in pd.read_csv(folder / "expected.tsv", sep="\t")["file"]:
        (rated,) = geophys.rate(folder / name, sound if name in odd else folder / name, **QUICK)
        assert rated["status"] == odd.get(name, "ok"), name


def test_numbers_in_names_count_as_numbers(cli):
    for number in (1, 2, 10):
        write_video(f"clips/scene/take{number}.mp4", draw(0)[[0] * 6] if number < 10 else draw(0))
    Path("true.csv").write_text("scenario_id,0,1,2\nscene,10,20,30\n")
    result = cli("select", "--videos", "clips", "--encoders", "dinov2-small", "--gt", "true.csv")
    assert "picks 30.00" in result.out
    assert pd.read_csv("picks.csv").loc[0, "chosen_candidate"] == 2


def test_images_are_a_video_unless_they_accompany_one(caplog):
    pixels = draw(0, 4)
    for name in ("001", "002", "walk"):
        write_clip(f"clips/{name}.mp4", 0)
    for sidecar in ("walk", "walk_frames", "Thumbnails"):
        write_images(f"clips/{sidecar}", pixels)
    write_images("clips/first_frames", pixels[:2], "{:03}.jpg", first=1)
    write_images("clips/run_frames", pixels, "{}.jpg")
    Image.fromarray(pixels[0]).save("clips/run_frames/cover.jpg")
    write_images("clips/3", pixels, "{:03}.png")
    write_images("clips/a poster falls", pixels)
    videos = ["001.mp4", "002.mp4", "3", "a poster falls", "run_frames", "walk.mp4"]
    assert names("clips") == videos
    assert "passed over: 4, such as clips/Thumbnails" in caplog.text
    Path("list.txt").write_text("clips/walk\n\n")
    assert names("clips/run_frames/", "list.txt") == ["run_frames", "clips/walk"]


def test_images_are_read_in_order_upright_and_at_any_depth():
    pixels = draw(0, 12)
    write_images("clip", pixels, "{}.bmp")
    np.testing.assert_array_equal([each.pixels for each in decode("clip", range(12))], pixels)
    write_images("deep", pixels[..., 0].astype(np.uint16) * 257)
    np.testing.assert_array_equal(next(decode("deep", {0})).pixels[..., 1], pixels[0, ..., 0])
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(pixels[0])).save("deep/0.png", exif=exif)
    np.testing.assert_array_equal(next(decode("deep", {0})).pixels, pixels[0])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: os.remove("clip/3.png"), "not evenly numbered: 2.png, 4.png"),
        (lambda: shutil.copy("clip/3.png", "clip/03.png"), "not evenly numbered: 03.png, 3.png"),
        (lambda: os.truncate("clip/3.png", 100), "3.png is cut short or damaged"),
        (lambda: write_images("clip", draw(0, 1, 32), first=3), "3.png has another size"),
        (lambda: write_images("clip", draw(0, 2), "depth{}.png"), "more than one run"),
    ],
)
def test_images_that_make_no_one_video_are_unreadable(spoil, cause):
    write_images("clip", draw(0))
    spoil()
    assert cause in survey("clip", "").problem


def test_a_replaced_image_is_noticed_and_a_rate_is_asked_for_only_where_it_matters():
    a, b = (write_images(name, draw(0)) for name in "ab")
    small = {"encoders": "dinov2-small"}
    assert geophys.compare(a, b, **small)["status"] == "undecided"
    write_images(b, draw(1, 1), first=3)
    assert geophys.compare(a, b, **small)["status"] == "ok"
    with pytest.raises(geophys.GeoPhysError, match="--source-fps"):
        geophys.compare(a, write_clip("longer.mp4", 0, 9), **small)


def test_seeded_corruption_stops_no_run_and_costs_no_other_video_its_values(cli):
    kinds = {
        "mp4": {"container": {"movflags": "faststart"}},
        "mov": {},
        "mkv": {},
        "ts": {},
        "webm": {"codec": "libvpx-vp9"},
        "avi": {"codec": "mpeg4"},
        "gif": {"codec": "gif", "pix_fmt": "rgb8"},
    }
    sound = [write_video(f"clips/sound.{end}", draw(0, 5), **how) for end, how in kinds.items()]
    first, *rest = map(Image.fromarray, draw(0, 5))
    first.save("clips/sound.webp", save_all=True, append_images=rest, duration=42)
    sound.append(Path("clips/sound.webp"))
    random = np.random.default_rng(0)
    for path in sound:
        for number in range(16):
            content = np.frombuffer(path.read_bytes(), np.uint8).copy()
            start, length = random.integers(len(content)), random.integers(1, 200)
            places = random.integers(len(content), size=length // 10 + 1)
            if number % 4 == 0:
                content[places] = random.integers(256, size=len(places))
            elif number % 4 == 1:
                content[start : start + length] = 255 * random.integers(2)
            else:
                content = np.delete(content, np.s_[start : start + length if number % 2 else None])
            path.with_stem(f"spoilt{number}").write_bytes(content.tobytes())

    assert cli("score", "--videos", "clips", *FLAGS, "--stores", "all").status == 1
    table = pd.read_csv("scores.csv", engine="pyarrow", index_col="video")
    alone = pd.DataFrame(geophys.rate(sound, **QUICK))
    assert set(alone["status"]) == {"ok"}
    assert table.loc[[path.name for path in sound], "accel"].tolist() == alone["accel"].tolist()
    assert table["geophys_score"].notna().tolist() == (table["status"] == "ok").tolist()
