"""The Python API."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import geophys
from geophys_core.encoders import engine
from geophys_core.encoders.linear import Linear
from geophys_core.geometry.members import Member
from geophys_core.stores import identity
from tests.clips import draw, write_clip, write_groups, write_lossless, write_video
from tests.conftest import run_process

SMALL = {"encoders": "dinov2-small"}
UNDECIDED = {"implausible": None, "plausible": None, "confidence": 0, "status": "undecided"}
NOTHING = {"score", "curv", "angcons", "speedcv", "accel", "prederr"}


def write_members(path, *members, **extra):
    fields = [Member(*member)._asdict() | {"scale": 1} for member in members]
    Path(path).write_text(json.dumps({"members": fields, **extra}))
    return path


@pytest.fixture
def bad_videos():
    Path("junk.mp4").write_bytes(b"not a video" * 50)
    Path("empty.mp4").touch()
    return ["junk.mp4", "empty.mp4", write_clip("three.mp4", 7, frames=3), "missing.mp4"]


def test_a_good_clip_is_never_implausible_against_an_identical_or_bad_one(bad_videos):
    good = write_clip("good.mp4", 0)
    held = write_video("held.mp4", draw(0)[[0] * 6])
    pairs = [(good, other) for other in (write_clip("twin.mp4", 0), good, held, *bad_videos)]
    pairs += [pair[::-1] for pair in pairs]
    assert geophys.compare(pairs, **SMALL) == [UNDECIDED] * len(pairs)


def test_compare_names_videos_as_given_and_swaps_with_them():
    a, b = write_clip("a.mp4", 0), str(write_clip("b.mp4", 1))
    verdict = geophys.compare(a, b, **SMALL)
    assert verdict["status"] == "ok"
    assert {verdict["implausible"], verdict["plausible"]} == {"a.mp4", "b.mp4"}
    assert geophys.compare(b, a, **SMALL) == verdict


def test_the_verdict_and_the_pick_go_against_the_jerky_clip():
    config = write_members("speed.json", ("dinov2-small", 6, "direct", "accel", "flat"))
    backdrop = np.zeros((8, 64, 64, 3), np.uint8)
    smooth, jerky = backdrop.copy(), backdrop.copy()
    for time in range(8):
        smooth[time, 20:40, time : time + 20] = 255
        jerky[time, 20:40, 40 * (time % 2) : 40 * (time % 2) + 20] = 255
    assert geophys.compare(jerky, smooth, config)["implausible"] == 0
    assert geophys.pick([jerky, smooth, jerky], config) == 1


@pytest.mark.parametrize("config", ["geophys_physicsiq", "configs/geophys_plusplus_physicsiq.json"])
def test_a_bad_or_still_candidate_never_wins(bad_videos, config):
    good, held = write_clip("good.mp4", 0), write_video("held.mp4", draw(0)[[0] * 6])
    scenarios = [[*bad_videos, held, good], ["junk.mp4", held], bad_videos]
    assert geophys.pick(scenarios, config, **SMALL) == [5, 1, None]


def test_stills_compete_when_allowed_and_under_the_published_protocol():
    videos = [draw(0), draw(0)[[0] * 6]]
    for options, status in [
        ({}, "still"),
        ({"allow_still": True}, "ok"),
        ({"protocol": "published"}, "ok"),
    ]:
        assert geophys.rate(videos, backbone="dinov2-small", **options)[1]["status"] == status


def test_rate_walks_folders_and_leaves_bad_videos_out_of_the_percentiles(bad_videos):
    folder = write_groups("model", {"x": 1, "y": 2})
    clean = geophys.rate(folder, backbone="dinov2-small")
    assert [each["video"] for each in clean] == ["model/x/0.mp4", "model/y/0.mp4", "model/y/1.mp4"]
    assert np.mean([each["score"] for each in clean]) == pytest.approx(0.5)
    junk, short, *rest = geophys.rate(["junk.mp4", "three.mp4", folder], backbone="dinov2-small")
    assert rest == clean
    assert junk == {"video": "junk.mp4", "status": "unreadable", **dict.fromkeys(NOTHING)}
    assert short["status"] == "too_short"
    assert geophys.rate("model/y/0.mp4", reference=folder, backbone="dinov2-small") == [clean[1]]


def test_the_end_of_a_100_frame_clip_is_seen_except_by_the_published_protocol():
    config = write_members("one.json", ("dinov2-small", 1, "direct", "accel", "flat"))
    clip = draw(0, frames=3)[np.arange(100) // 4 % 3]
    altered = clip.copy()
    altered[61:] = 255 - altered[61:]
    whole, published = (
        geophys.measure([clip, altered], config, protocol=protocol)["value"]
        for protocol in ("whole-clip", "published")
    )
    assert whole[0] != whole[1]
    assert published[0] == published[1]


def test_arrays_and_tensors_give_their_files_values_and_store_nothing(tmp_path):
    pixels = draw(4)
    backwards = pixels[..., ::-1].copy()[..., ::-1]
    given = geophys.measure([pixels, torch.from_numpy(pixels), backwards], **SMALL)
    assert not (tmp_path / "stores").exists()
    from_file = geophys.measure(write_lossless("clip.mp4", pixels), **SMALL)
    assert list(given.columns) == ["video", *Member._fields, "value"]
    assert given["video"].unique().tolist() == [0, 1, 2]
    assert from_file["value"].notna().any()
    np.testing.assert_array_equal(given["value"], np.tile(from_file["value"], 3))


def test_a_batch_of_candidates_counts_as_a_list():
    batch = np.stack([draw(seed, 4) for seed in range(3)])
    assert geophys.pick(torch.from_numpy(batch), **SMALL) == geophys.pick(list(batch), **SMALL)


def test_fps_sets_the_stride():
    pixels = draw(5, frames=12)
    expected = geophys.measure(pixels[::3], **SMALL)["value"]
    for found in (
        geophys.measure(pixels, fps=8, source_fps=24, **SMALL),
        geophys.measure(write_lossless("clip.mp4", pixels, fps=24), fps=8, **SMALL),
    ):
        np.testing.assert_array_equal(found["value"], expected)


def test_values_do_not_depend_on_order_division_or_batch_size():
    videos = [write_clip(f"{seed}.mp4", seed, frames=7) for seed in range(2)]
    options = {"encoders": ["dinov2-small", "vonenet"]}
    together = geophys.measure(videos, stores="together", **options)
    apart = [geophys.measure(video, stores="apart", **options) for video in videos[::-1]]
    pd.testing.assert_frame_equal(
        pd.concat(apart[::-1], ignore_index=True), together, check_exact=True
    )
    # A library may sum in another order at another batch size, which leaves rounding alone.
    in_threes = geophys.measure(videos, stores="threes", frames_per_batch=3, **options)
    pd.testing.assert_frame_equal(in_threes, together, rtol=1e-3, atol=1e-4)


def test_the_default_configurations_run_on_all_four_encoders(seeded_weights):
    table = geophys.measure(draw(0, 4), weights=seeded_weights)
    assert len(table) == 158
    assert set(table["backbone"]) == {"dinov2", "dinov3", "cornet", "vonenet"}
    assert table.groupby("backbone")["value"].count().min() > 0


def test_models_stay_loaded_and_a_callers_torch_settings_change_nothing(monkeypatch):
    monkeypatch.setattr(engine, "_loaded", {})
    random_state = torch.get_rng_state()
    with torch.autocast("cpu", torch.bfloat16), torch.inference_mode():
        inside = geophys.measure(draw(0, 4), **SMALL)
    assert torch.equal(torch.get_rng_state(), random_state)
    (model,) = engine._loaded.values()
    pd.testing.assert_frame_equal(geophys.measure(draw(0, 4), **SMALL), inside)
    assert [each is model for each in engine._loaded.values()] == [True]
    monkeypatch.setattr(engine, "_loaded", {})
    pd.testing.assert_frame_equal(geophys.measure(draw(0, 4), **SMALL), inside)


@pytest.mark.parametrize("chosen", ["high", "medium"])
def test_a_callers_matmul_precision_is_set_aside_and_then_restored(monkeypatch, request, chosen):
    """Few processors act on it, so the settings are read where the products are made."""
    backends, seen = (torch.backends.cuda.matmul, torch.backends.mkldnn.matmul), set()
    multiply = Linear.__call__

    def watched(layer, inputs):
        seen.update(backend.fp32_precision for backend in backends)
        return multiply(layer, inputs)

    monkeypatch.setattr(Linear, "__call__", watched)
    request.addfinalizer(lambda: torch.set_float32_matmul_precision("highest"))
    torch.set_float32_matmul_precision(chosen)
    geophys.measure(draw(0, 4), **SMALL)
    assert seen == {"ieee"}
    assert torch.get_float32_matmul_precision() == chosen
    assert torch.backends.cuda.matmul.allow_tf32


def test_a_cached_call_imports_neither_torch_nor_a_decoder(monkeypatch):
    monkeypatch.setattr(identity, "SETTLING_NANOSECONDS", 0)  # Young files are read again.
    expected = geophys.compare(write_clip("a.mp4", 0), write_clip("b.mp4", 1), **SMALL)
    script = (
        "import geophys, json, sys;"
        "print(json.dumps(geophys.compare('a.mp4', 'b.mp4', encoders='dinov2-small')));"
        "assert not {'torch', 'transformers', 'cv2', 'pandas'} & sys.modules.keys()"
    )
    result = run_process(sys.executable, "-c", script)
    assert result.status == 0, result.err
    assert json.loads(result.out) == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: geophys.rate(draw(0)), "one video alone"),
        (lambda: geophys.rate(["nowhere"]), "no such folder or file: nowhere"),
        (lambda: geophys.rate([draw(0)], reference=[]), "empty"),
        (lambda: geophys.rate([draw(0)] * 2, layer=25), "unknown layer of dinov3: '25'"),
        (lambda: geophys.rate([draw(0)] * 2, encoders="dinov2"), "unknown option 'encoders'"),
        (lambda: geophys.compare("a.mp4"), "two videos"),
        (lambda: geophys.compare(draw(0) / 255, draw(1)), r"got float64 \[6, 48, 64, 3\]. Scale"),
        (lambda: geophys.compare(draw(0).swapaxes(1, 3), draw(1)), r"got uint8 \[6, 3, 64, 48\]"),
        (lambda: geophys.compare(draw(0), draw(1), fps=8), "pass source_fps"),
        (lambda: geophys.compare(draw(0), draw(1), "geophys_physicsiq"), "no scale"),
        (lambda: geophys.compare(draw(0), draw(1), devise="cpu"), "did you mean device"),
        (lambda: geophys.pick([torch.rand(6, 3, 8, 8)]), r"to uint8. Put .* movedim\(1, -1\)"),
        (lambda: geophys.pick([np.moveaxis(draw(0), 3, 0)]), r"64\]. Put .* movedim\(0, -1\)"),
        (lambda: geophys.pick(np.zeros((2, 6, 8, 8), np.uint8)), r"got \[2, 6, 8, 8\], not"),
        (lambda: geophys.pick([]), "list of candidate videos"),
        (lambda: geophys.pick([draw(0, 301)], fps=24, source_fps=24), "limit is 300"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    with pytest.raises(geophys.GeoPhysError, match=cause):
        call()
