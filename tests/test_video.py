"""Sampling, decoding and resizing."""

import csv

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from geophys_core.datasets.folders import collect_videos
from geophys_core.video.container import probe
from geophys_core.video.decode import decode
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.frames import read_file
from geophys_core.video.motion import motion
from geophys_core.video.preprocess import preprocess
from geophys_core.video.sampling import Sampling
from tests.clips import EXAMPLES, draw, write_lossless, write_remuxed, write_video

WHOLE, PUBLISHED = Sampling("whole-clip"), Sampling("published")


@given(st.integers(1, 20_000))
def test_the_whole_clip_protocol_reaches_the_end(frames):
    selection = WHOLE.select(frames, 24)
    assert selection.kept <= 60
    assert 0 <= frames - 1 - selection.indices[-1] <= selection.stride


def test_the_protocols_share_frames_where_the_method_says():
    same = [n for n in range(1, 170) if WHOLE.select(n, 24) == PUBLISHED.select(n, 24)]
    assert same == [*range(1, 62), 120, 121]
    assert PUBLISHED.select(100, 24).indices == range(60)
    assert WHOLE.select(100, 24).indices == range(0, 100, 2)
    assert Sampling(fps=8).select(300, 24).indices == range(0, 300, 3)


@pytest.mark.parametrize(("height", "width"), [(406, 720), (300, 200), (48, 64), (512, 512)])
def test_resizing_is_pillows_to_within_rounding_and_on_a_gpu_exactly(height, width, monkeypatch):
    pixels = np.random.default_rng(0).integers(0, 256, (1, height, width, 3), dtype=np.uint8)
    image, tensor = Image.fromarray(pixels[0]), torch.from_numpy(pixels)

    def resize(width, height):  # Widths first: only from version 13 may Pillow start with heights.
        narrowed = image.resize((width, image.height), Image.Resampling.BICUBIC)
        return narrowed.resize((width, height), Image.Resampling.BICUBIC)

    direct = resize(224, 224)
    size = [round(side * 256 / min(image.size)) for side in image.size]
    left, top = ((side - 224) // 2 for side in size)
    cropped = resize(*size).crop((left, top, left + 224, top + 224))
    for prep, expected in (("direct", direct), ("hf", cropped)):
        difference = np.abs(preprocess(tensor, prep)[0].numpy().astype(int) - np.asarray(expected))
        assert difference.max() <= 2
        assert (difference > 0).mean() < 0.01
        with monkeypatch.context() as as_on_a_gpu:
            as_on_a_gpu.setattr("geophys_core.video.preprocess.has_8_bit_filter", lambda _: False)
            np.testing.assert_array_equal(preprocess(tensor, prep)[0], expected)


def test_real_formats_decode_as_a_player_shows_them(shared):
    folder = shared / "videos/formats"
    with open(folder / "expected.tsv") as file:
        rows = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
    with pytest.raises(UnreadableVideoError, match="no video stream"):
        probe(str(folder / rows.pop("audio_only.mp4")["file"]))
    for name, row in rows.items():
        frames, fps = probe(str(folder / name))
        assert (frames, fps) == (
            int(row["frames"]),
            pytest.approx(float(row["mean_fps"]), abs=0.02),
        )
        pixels, aspect = next(decode(str(folder / name), {0}))
        height, width, _ = pixels.shape
        assert (width * aspect, height) == (int(row["width"]), int(row["height"])), name
        expected = [float(level) for level in row["top_left_rgb"].split(",")]
        corner = pixels[: height // 2, : width // 2].mean((0, 1))
        assert corner.tolist() == pytest.approx(expected, abs=2), name


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirroring_are_applied(tmp_path, turns, mirrored):
    pixels = draw(3, 1)
    plain = write_lossless("plain.mp4", pixels)
    path = write_remuxed(tmp_path / "turned.mp4", plain, turns=turns, mirrored=mirrored)
    expected = np.rot90(pixels[0], turns)
    np.testing.assert_array_equal(
        next(decode(str(path), {0})).pixels, expected[:, ::-1] if mirrored else expected
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("index_last.mp4", {}),
        ("index_first.mp4", {"container": {"movflags": "faststart"}}),
        ("fragmented.mp4", {"container": {"movflags": "frag_keyframe+empty_moov"}}),
        ("clip.mkv", {}),
        ("clip.webm", {"codec": "libvpx-vp9"}),
        ("clip.avi", {"codec": "mpeg4"}),
        ("clip.gif", {"codec": "gif", "pix_fmt": "rgb8"}),
    ],
)
def test_a_file_cut_short_is_unreadable_and_not_a_shorter_video(name, options):
    pixels = np.random.default_rng(0).integers(0, 255, (30, 48, 64, 3), dtype=np.uint8)
    path = write_video(name, pixels, **options)
    assert probe(name)[0] == 30
    whole = path.read_bytes()
    for share in (0.3, 0.6, 0.8, 0.95):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(UnreadableVideoError):
            probe(name)


def test_a_live_recording_with_no_stated_length_is_whole():
    write_video("live.mkv", draw(0), container={"live": "1"})
    assert probe("live.mkv")[0] == 6


def test_an_animated_webp_is_a_video_and_a_plain_one_is_not(tmp_path):
    pixels = draw(0)
    first, *rest = map(Image.fromarray, pixels)
    first.save("clip.webp", save_all=True, append_images=rest, duration=125, lossless=True)
    first.convert("RGBA").save("thumbnail.webp", exif=b"Exif\0\0")
    assert [entry.name for entry in collect_videos(["."])] == ["clip.webp"]
    assert probe("clip.webp") == (6, 8)
    np.testing.assert_array_equal([each.pixels for each in decode("clip.webp", range(6))], pixels)
    path = tmp_path / "clip.webp"
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(UnreadableVideoError):
        probe("clip.webp")


def test_a_playlist_named_as_a_video_opens_no_other_file(tmp_path):
    write_video("other.mp4", draw(0))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(UnreadableVideoError):
        probe(str(tmp_path / "list.mp4"))


def test_held_frames_are_still_however_compressed_and_a_tiny_slow_object_is_not():
    def motion_of(pixels, **options):
        view = (WHOLE.select(len(pixels), 24), "direct")
        frames, _ = read_file(str(write_video("clip.mp4", pixels, **options)), [view], 1)
        return motion(frames[view].distinct)

    first = next(decode(str(EXAMPLES / "pairs/ball_teleports/a_plausible.mp4"), {0})).pixels
    held = np.repeat(first[None], 24, axis=0)
    for options in ({"crf": "18"}, {"crf": "30", "g": "8"}, {"codec": "mpeg4", "b": "1M"}):
        assert motion_of(held, **options) < 1, options
    small = np.asarray(Image.fromarray(first).resize((160, 160)))
    assert motion_of(np.repeat(small[None], 8, axis=0), crf="28") < 1
    for time, frame in enumerate(held):
        frame[60:63, 60 + time // 6 : 63 + time // 6] ^= 128
    assert motion_of(held) > 1
