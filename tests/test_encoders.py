"""Each network against an independent one, at every layer."""

import csv
import re

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from geophys_core.encoders import cornet, linear, resnet, vonenet
from geophys_core.encoders.engine import Model, loaded_model
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.vit import VisionTransformer
from geophys_core.encoders.weights import fetch_weights, find_weights
from geophys_core.errors import GeoPhysError
from geophys_core.video.preprocess import Frames, without_repeats
from tests.clips import draw
from tests.seeded_weights import VIT_TINY, write_vit

CPU = torch.device("cpu")
IMAGE = torch.from_numpy(np.random.RandomState(0).uniform(-1, 1, (1, 3, 224, 224))).float()


def model_of(backbone, folder):
    fetch_weights([backbone], str(folder))
    return loaded_model(backbone, "every layer", ENCODERS[backbone].layers, str(folder), CPU)[0]


def assert_near(found, expected, within=1e-4):
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() <= within * np.abs(expected).max()


@pytest.mark.parametrize(
    ("backbone", "leading"), [("dinov2-small", 1), ("dinov2", 1), ("dinov3", 5)]
)
def test_vits_match_the_forward_pass_of_transformers(seeded_weights, backbone, leading):
    encoder, record = model_of(backbone, seeded_weights).encoder, ENCODERS[backbone]
    theirs = transformers.AutoModel.from_pretrained(find_weights(backbone, str(seeded_weights)))
    with torch.no_grad():
        expected = theirs.eval()(IMAGE, output_hidden_states=True).hidden_states
    found = encoder.forward(IMAGE, record.layers)
    assert encoder.leading_tokens == leading
    for layer in record.layers:
        assert found[layer].shape[1] == leading + record.tokens
        assert_near(found[layer], expected[int(layer)])


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
def test_both_matrix_multiplies_give_the_same_layer(monkeypatch):
    parts = [
        torch.nn.Linear(48, 20).requires_grad_(False),
        torch.nn.Linear(48, 12, bias=False).requires_grad_(False),
    ]
    inputs = torch.randn(3, 7, 48)
    for onednn in (False, True):
        monkeypatch.setattr(linear, "prefers_onednn", lambda _, choice=onednn: choice)
        layer = linear.Linear(parts, CPU, torch.float32)
        assert layer.weight.is_mkldnn == onednn
        assert_near(layer(inputs), torch.cat([part(inputs) for part in parts], -1), within=1e-6)


def test_float16_operands_survive_a_residual_stream_that_float16_cannot_hold(tmp_path, monkeypatch):
    """As DINOv3's real weights make it. A GPU's arithmetic is run here on the CPU."""

    def enlarge(model):
        next(part for name, part in model.named_parameters() if "layer_scale2" in name)[0] = 1e6

    write_vit(tmp_path, "dinov3", VIT_TINY, enlarge)
    weights = find_weights("dinov3", str(tmp_path))
    expected = VisionTransformer(weights, ["3"], CPU, torch.float32).forward(IMAGE, ["3"])["3"]
    assert expected.abs().max() > torch.finfo(torch.float16).max
    monkeypatch.setattr(linear, "prefers_onednn", lambda _: False)
    found = VisionTransformer(weights, ["3"], CPU, torch.float16).forward(IMAGE, ["3"])["3"]
    assert found.dtype == torch.float32
    assert not torch.equal(found, expected)
    assert_near(found[..., 0], expected[..., 0], within=5e-3)
    assert_near(found[..., 1:], expected[..., 1:], within=5e-3)


def test_cornet_has_the_official_keys_and_the_published_output(shared, seeded_weights):
    with open(shared / "golden/encoders/cornet_s_keys.tsv") as file:
        official = {row["key"]: row["shape"] for row in csv.DictReader(file, delimiter="\t")}
    state = cornet.architecture().state_dict()
    assert {key: "x".join(map(str, state[key].shape)) or "scalar" for key in state} == official
    expected = np.load(shared / "golden/encoders/expected.npz")
    found = model_of("cornet", seeded_weights).encoder.forward(IMAGE, ENCODERS["cornet"].layers)
    for area in ("V1", "V2", "V4", "IT"):
        assert_near(found[area][0, ::4, ::3, ::3], expected[f"cornet/{area}"])


def test_the_vone_block_has_the_published_output(shared):
    expected = np.load(shared / "golden/encoders/expected.npz")
    response = vonenet.VOneNet(None, ["vone_block"], CPU, torch.float32).respond(IMAGE)
    assert_near(response[0, :, ::9, ::9], expected["vone/without_noise"])
    noise = torch.from_numpy(np.random.RandomState(1).standard_normal((1, 512, 56, 56))).float()
    assert_near(vonenet.add_noise(response, noise)[0, :, ::9, ::9], expected["vone/with_noise"])


def test_vone_noise_is_standard_normal_and_never_changes():
    first, second = (vonenet.standard_noise(time).double().flatten() for time in (0, 1))
    moments = [first.mean(), first.var(), (first**4).mean(), (first * second).mean()]
    assert moments == pytest.approx([0, 1, 3, 0], abs=0.02)
    # Stores are shared between machines and releases, so these values are part of the format.
    assert second[:3].tolist() == [-1.3623046875, 0.055572509765625, 1.4150390625]


def test_resnet_stages_match_those_of_transformers():
    fetch_weights(["vonenet"])
    folder = find_weights("vonenet", None)
    theirs = transformers.ResNetModel(transformers.ResNetConfig()).encoder.eval()
    renamed = {}
    for key, tensor in load_file(folder / "model.safetensors").items():
        if match := re.fullmatch(r"layer(\d)\.(\d)\.(conv|bn|downsample\.)(\d)\.(.*)", key):
            stage, block, kind, number, name = match.groups()
            part = "shortcut" if kind == "downsample." else f"layer.{int(number) - 1}"
            role = "convolution" if tensor.ndim == 4 else "normalization"
            renamed[f"stages.{int(stage) - 1}.layers.{block}.{part}.{role}.{name}"] = tensor
    theirs.load_state_dict(renamed)
    ours = expected = torch.rand(1, 64, 56, 56, generator=torch.Generator().manual_seed(0))
    for stage, their_stage in zip(resnet.load_stages(folder).values(), theirs.stages, strict=True):
        ours, expected = stage(ours), their_stage(expected).detach()
        assert_near(ours, expected)


@pytest.mark.parametrize("backbone", ENCODERS)
def test_repeats_are_encoded_once_and_batch_size_changes_nothing(seeded_weights, backbone):
    model, record = model_of(backbone, seeded_weights), ENCODERS[backbone]
    images = torch.from_numpy(draw(1, 3, 224, 224)[[0, 1, 1, 2, 0]])
    frames = without_repeats(images)
    assert (len(frames.distinct), frames.order) == (3, [0, 1, 1, 2, 0])
    layers = [record.layers[0], record.layers[-1]]
    found = model.run(frames, layers, batch=2)
    expected = model.run(Frames(images, list(range(5))), layers, batch=5)
    for layer in layers:
        gram, squares, _ = found[layer]
        assert gram.shape == (2 + record.has_cls, 5, 5)
        assert squares.shape == (2, record.tokens, 4)
        assert squares[:, :, 1].any() == (backbone == "vonenet")
        for ours, theirs in zip(found[layer], expected[layer], strict=True):
            assert_near(ours, theirs, within=1e-5)


def test_running_out_of_memory_shrinks_the_batch_with_the_same_results(seeded_weights, monkeypatch):
    encoder = model_of("dinov2-small", seeded_weights).encoder
    frames = without_repeats(torch.from_numpy(draw(2, 6, 224, 224)))
    expected = Model(encoder, 0).run(frames, ["2"], batch=6)["2"]
    forward, sizes, room = encoder.forward, [], 2

    def cramped(images, layers):
        sizes.append(len(images))
        if len(images) > room:
            raise torch.OutOfMemoryError
        return forward(images, layers)

    monkeypatch.setattr(encoder, "forward", cramped)
    model = Model(encoder, 0)
    for ours, theirs in zip(model.run(frames, ["2"], batch=6)["2"], expected, strict=True):
        assert_near(ours, theirs, within=1e-6)
    assert sizes == [6, 3, 1, 1, 1, 1, 1, 1]
    room = 0
    with pytest.raises(GeoPhysError, match="too little free memory"):
        model.run(frames, ["2"], batch=6)
