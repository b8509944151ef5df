"""The metric on files of many kinds, against the plain implementation that the benchmark times."""

from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import geophys
from benchmarks import physics_iq_baseline as plain
from geophys_core.physics_iq import frames, quartering, scores
from geophys_core.physics_iq.frames import read_masks
from geophys_core.physics_iq.metrics import Motion, compare
from tests.clips import write_lossless, write_remuxed, write_video
from tests.physics_iq.miniatures import (
    DATA,
    FPS,
    SCENES,
    real_path,
    sliding,
    write_data,
    write_model,
)


def quantities(results):
    return results["scenes"][list(scores.QUANTITIES)].to_numpy()


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((90, 160), {}),
        ((45, 71), {"codec": "mpeg4"}),
        ((10, 12), {}),
        ((48, 64), {"pix_fmt": "yuv420p10le"}),
        ((48, 64), {"pix_fmt": "yuvj420p"}),
        ((48, 64), {"x264-params": "colormatrix=bt709"}),
        ((48, 64), "turned"),
    ],
)
def test_any_size_and_pixel_format_scores_as_in_the_plain_implementation(size, options):
    write_data(SCENES[:1], height=54, width=86)
    video, pixels = Path("model", f"{SCENES[0]}.mp4"), sliding(7, 5 * FPS, *size)
    if options == "turned":
        video.parent.mkdir()
        write_remuxed(video, write_video("flat.mp4", pixels, FPS), turns=1)
    else:
        write_video(video, pixels, FPS, **options)
    expected = plain.score_scene(Path(DATA), video, FPS)
    assert quantities(geophys.physics_iq("model", DATA))[0] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuvj420p", "yuv444p", "gray"])
@pytest.mark.parametrize("tint", [0, 60])
def test_shipped_masks_of_any_kind_are_read_as_opencv_reads_them(pix_fmt, tint):
    random = np.random.default_rng(0)
    levels = random.integers(100, 156, (3, 48, 64, 1)) * (random.random((3, 48, 1, 1)) < 0.3)
    pixels = (levels + np.array([0, 0, tint])).astype(np.uint8)
    path = write_video("mask.mp4", pixels, pix_fmt=pix_fmt, qp="0")
    for size in [(16, 12), (21, 17), (100, 90)]:
        expected = plain.masks(path, size, 3)
        assert np.any(expected)
        assert np.array_equal(list(read_masks(str(path), 3, size)), expected)


@given(st.lists(st.sampled_from([0, 16, 235, 255]) | st.integers(0, 255), min_size=3, max_size=3))
def test_the_mean_luma_of_four_pixels_is_trusted_only_where_it_decides(lumas):
    # The last of the four takes every value.
    luma = np.zeros((4, 4 * 256), np.uint8)
    luma[1, 1::4], luma[1, 2::4], luma[2, 1::4], luma[2, 2::4] = *lumas, np.arange(256)
    expected = cv2.resize(frames.GREY_OF_LUMA[luma], (256, 1)) > 127
    assert np.array_equal(frames._mask_of_luma(luma, (256, 1)), expected)


@pytest.mark.parametrize(
    ("shape", "options", "is_quick"),
    [
        ((520, 72), {}, True),
        ((48, 64), {"x264-params": "colormatrix=bt709"}, True),
        ((48, 64), {"pix_fmt": "yuv420p10le"}, False),
        ((50, 64), {}, False),
        ((48, 64), {"x264-params": "colorprim=bt2020:transfer=smpte2084"}, None),
    ],
)
def test_real_videos_shrink_as_in_opencv(shape, options, is_quick, monkeypatch):
    pixels = np.random.default_rng(0).integers(0, 256, (3, *shape, 3), np.uint8)
    path, size = write_video("take.mp4", pixels, **options), (shape[1] // 4, shape[0] // 4)
    monkeypatch.setattr(quartering, "resized", slowly := Mock(wraps=quartering.resized))
    first = cv2.resize(next(plain.read(path)), size)
    pictures = [picture / 255 for picture in quartering.read_pictures(str(path), first, 3)]
    assert np.array_equal(pictures, plain.pictures(path, size, 3))
    assert is_quick in (None, not slowly.called)


def test_masks_that_the_data_lacks_are_computed_and_the_verified_data_says_so(caplog):
    write_data(data="shipped")
    write_data(masks=False)
    write_model("model")
    expected = quantities(geophys.physics_iq("model", "shipped"))
    assert not caplog.text
    assert np.array_equal(quantities(geophys.physics_iq("model", DATA)), expected)
    assert "ships revised ones" in caplog.text


def test_the_still_frame_scores_as_a_video_of_that_picture():
    write_data()
    pictures = [next(plain.read(real_path(scene, 1)))[..., ::-1] for scene in SCENES]
    switch = Path(DATA, "switch-frames", f"0002_switch-frames_anyFPS_{SCENES[1][5:]}.jpg")
    switch.parent.mkdir()
    Image.fromarray(sliding(9)[3]).save(switch)
    pictures[1] = cv2.imread(str(switch))[..., ::-1]
    for scene, picture in zip(SCENES, pictures, strict=True):
        write_lossless(f"held/{scene}.mp4", np.stack([picture] * 5 * FPS), FPS)
    results = geophys.physics_iq("held", DATA, still_baseline=True)
    assert list(results["summary"].model) == ["held", "still frame"]
    assert np.array_equal(*np.split(quantities(results), 2))
    assert list(results["scenes"].video[3:]) == ["", str(switch.absolute()), ""]


@given(st.integers(0, 10**6), st.floats(0, 1), st.floats(0, 1), st.sampled_from([1, 3, 300]))
def test_packed_masks_give_the_ious_of_plain_ones(seed, share_a, share_b, count):
    random = np.random.default_rng(seed)
    a, b = (list(random.random((count, 3, 7)) < share) for share in (share_a, share_b))
    pictures = [np.zeros(1)] * count
    ours = compare(Motion.of(a), Motion.of(b), [0.0] * count).metrics
    assert ours == plain.metrics((pictures, a), (pictures, b))


@pytest.mark.parametrize(
    ("row", "verified", "original"),
    [
        ([0.4, 0.2, 0.3, 0.02, 0.8, 0.8, 0.6, 0.01], 43.75, 40.67),
        ([0.5, 0.5, 0.5, 0.01, 1, 1, 1, 0], 37.5, 49),  # Identical takes zero the pixel term.
        ([1, 1, 1, 0, 1, 1, 1, 0], 100, 100),
        ([0.1, 0.1, 0.5, 0.01, 0, 0, 0.5, 0.01], 100, 100),  # The takes never overlap.
        ([0, 0, 0.5, 0.01, 0, 0, 0.5, 0.01], 50, np.nan),
    ],
)
def test_the_formulas_at_their_edges(row, verified, original):
    found = scores.verified(np.array([row], float)), scores.original(np.array([row], float))
    assert found == pytest.approx((verified, original), abs=1e-4, nan_ok=True)
