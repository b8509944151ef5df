"""Our CORnet-S and VOne block against their authors' packages; see envs/official-models.yaml."""

import numpy as np
import pandas as pd
import pytest
import torch

from geophys_core.encoders import vonenet
from geophys_core.encoders.cornet import CORnet
from geophys_core.published import FOLDER
from tests.seeded_weights import cornet_tensor, save_checkpoint
from tests.test_encoders import CPU, IMAGE, assert_near

ABSENT = "the optional environment envs/official-models.yaml is not installed"


def test_cornet_equals_the_official_network(tmp_path):
    theirs = pytest.importorskip("cornet.cornet_s", reason=ABSENT).CORnet_S().eval()
    state = {key: cornet_tensor(key, value.shape) for key, value in theirs.state_dict().items()}
    theirs.load_state_dict(state)
    areas = ["V1", "V2", "V4", "IT"]
    found = CORnet(save_checkpoint(tmp_path, state), areas, CPU, torch.float32).forward(
        IMAGE, areas
    )
    expected = IMAGE
    for area in areas:
        expected = getattr(theirs, area)(expected).detach()
        assert_near(found[area], expected)


def test_the_vone_block_equals_the_official_one(monkeypatch):
    modules = pytest.importorskip("vonenet.modules", reason=ABSENT)
    filters = pd.read_csv(FOLDER / "vone_filters.tsv", sep="\t")
    # The official block draws each bank's colour channels at random; give it the recorded ones.
    channels = iter(torch.tensor(filters[name].tolist()) for name in ("channel_q0", "channel_q1"))
    monkeypatch.setattr(torch, "randint", lambda *_: next(channels))
    frequency = filters["cycles_per_degree"].to_numpy() / 28
    theirs = modules.VOneBlock(
        sf=frequency,
        theta=np.radians(filters["theta_degrees"].to_numpy()),
        sigx=filters["nx"].to_numpy() / frequency,
        sigy=filters["ny"].to_numpy() / frequency,
        phase=np.radians(filters["phase_degrees"].to_numpy()),
        noise_mode="neuronal",
        noise_scale=0.35,
        noise_level=0.07,
        simple_channels=256,
        complex_channels=256,
    )
    theirs.fixed_noise = vonenet.standard_noise(0).float()[None]
    response = vonenet.VOneNet(None, ["vone_block"], CPU, torch.float32).respond(IMAGE)
    assert_near(vonenet.add_noise(response, theirs.fixed_noise), theirs(IMAGE).detach())
