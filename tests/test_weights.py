"""Weights that are missing, damaged, a user's own, or downloaded."""

import functools
import http.server
import pickle
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

import geophys
from geophys_core.encoders.registry import ENCODERS, CheckpointWeights
from tests.clips import draw, write_groups
from tests.seeded_weights import VIT_TINY, save_checkpoint, write_vit

SCORE = ("score", "--videos", "clips", "--weights", "weights", "--backbone")


@pytest.fixture(autouse=True)
def _clips_and_an_empty_download_cache(tmp_path, monkeypatch):
    write_groups(".", {"clips": 2}, frames=4)
    Path("weights").mkdir()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))


def test_missing_weights_are_an_error_before_any_work_with_the_ways_on(cli, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    write_groups("pairs", {"a": 2})
    write_vit("weights", "dinov2", VIT_TINY)
    result = cli("pairs", "--videos", "pairs", "--weights", "weights")
    assert result.status == 2
    for advice in (
        "cornet and dinov3",
        "hf auth login",
        "--weights DIR",
        "--encoders dinov2,vonenet",
    ):
        assert advice in result.err
    assert not list(Path().rglob("*.h5"))


def test_non_finite_features_are_an_error_and_are_not_stored(cli):
    write_vit(
        "weights", "dinov2", VIT_TINY, lambda model: model.embeddings.cls_token.fill_(torch.inf)
    )
    result = cli(*SCORE, "dinov2")
    assert result.status == 2
    assert "dinov2 gave non-finite features for" in result.err
    assert not list(Path().rglob("*.h5"))


def test_other_weights_get_their_own_stores():
    found = []
    for shift in (0, 1):
        write_vit(
            "weights",
            "dinov2",
            VIT_TINY,
            lambda m, by=shift: m.embeddings.cls_token[..., 0].add_(by),
        )
        found.append(geophys.rate("clips", backbone="dinov2", weights="weights")[0]["accel"])
    assert found[0] != found[1]
    assert len(list(Path("stores/v1/stores").glob("dinov2@own*"))) == 2


def test_incomplete_or_cut_weights_are_never_filled_in_at_random(cli):
    write_vit("weights", "dinov2", VIT_TINY)
    file = Path("weights/dinov2-large/model.safetensors")
    tensors = {key: tensor.clone() for key, tensor in load_file(file).items()}
    del tensors["embeddings.cls_token"]
    save_file(tensors, file, {"format": "pt"})
    assert "lack embeddings.cls_token" in cli(*SCORE, "dinov2").err
    file.write_bytes(file.read_bytes()[:5000])
    assert "cannot load dinov2" in cli(*SCORE, "dinov2").err


def test_a_checkpoint_must_match_its_hash_load_strictly_and_hold_only_tensors(cli):
    for state, rename, cause in [
        (
            {"V1.conv1.weight": torch.zeros(64, 3, 7, 7)},
            "cornet_s-1d3f7974.pth",
            "damaged or misnamed",
        ),
        ({"V1.conv1.weight": torch.zeros(64, 3, 7, 7)}, None, "Missing key"),
        ({"V1.conv1.weight": pickle.Pickler}, None, "Weights only load failed"),
    ]:
        path = save_checkpoint("weights", state)
        path = path.rename(path.with_name(rename or path.name))
        result = cli(*SCORE, "cornet")
        assert (result.status, cause in result.err) == (2, True), result.err
        path.unlink()


def test_a_checkpoint_downloads_once_and_only_with_the_right_hash(cli, seeded_weights, monkeypatch):
    (checkpoint,) = seeded_weights.glob("cornet_s-*.pth")
    shutil.copy(checkpoint, "weights")
    Path("weights/cornet_s-00000000.pth").write_text("something else")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="weights")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, status in (("cornet_s-00000000.pth", 2), (checkpoint.name, 0)):
            source = CheckpointWeights(f"http://127.0.0.1:{server.server_port}/{name}", "seeded")
            monkeypatch.setitem(ENCODERS, "cornet", replace(ENCODERS["cornet"], weights=source))
            assert cli("fetch", "weights", "--encoders", "cornet").status == status
        server.shutdown()
    assert [file.name for file in Path("assets/geophys").iterdir()] == [checkpoint.name]
    scores = geophys.rate([draw(0, 4), draw(1, 4)], backbone="cornet", layer="V1")
    assert [each["status"] for each in scores] == ["ok", "ok"]
