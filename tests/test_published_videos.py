"""Real clips through real weights, against the published program's member values."""

import json
import os

import numpy as np
import pandas as pd
import pytest

import geophys
from geophys_core.geometry.members import Member
from tests.rounding import rounding_as_on

SLOW = pytest.mark.skipif(
    not os.environ.get("GEOPHYS_TEST_LARGE"), reason="takes minutes; set GEOPHYS_TEST_LARGE=1"
)
MISSED = pytest.mark.xfail(
    strict=True, raises=AssertionError, reason="float16 is too coarse for near-static clips"
)


@pytest.mark.parametrize(
    ("size", "encoder", "device"),
    [
        ("small", "dinov2-small", "cuda"),
        pytest.param("large", "dinov2", "cpu", marks=SLOW),
        pytest.param("large", "dinov2", "cuda", marks=[SLOW, MISSED]),
    ],
)
def test_member_values_are_within_the_accuracy_bounds(shared, tmp_path, size, encoder, device):
    """On the CPU, rounded as that device would. The small model is float32 on both."""
    expected = pd.read_csv(shared / f"golden/videos/dinov2_{size}.tsv", sep="\t")
    members = expected[list(Member._fields)].drop_duplicates().to_dict("records")
    (tmp_path / "members.json").write_text(json.dumps({"members": members}))
    videos = [shared / "videos" / name for name in expected["video"].unique()]

    with rounding_as_on(device, encoder):
        found = geophys.measure(
            videos, "members.json", encoders=encoder, protocol="published", device="cpu"
        )

    assert found["signal"].tolist() == expected["signal"].tolist()
    assert found["value"].isna().tolist() == expected["value"].isna().tolist()
    error = (found["value"] - expected["value"]).abs()
    relative = (error / expected["value"].abs()).dropna()
    median, high = np.percentile(relative, [50, 95])
    # A `chg` value is a difference of near-equal numbers, so its worst case is taken absolutely.
    is_change = expected["window"] == "chg"
    worst, worst_change = relative[~is_change].max(), error[is_change].nlargest(2).round(4).tolist()
    print(f"{encoder}: median {median:.3%}, 95th {high:.2%}, worst {worst:.2%}, chg {worst_change}")
    assert median < 0.002
    assert high < 0.03
    assert worst < 0.05
    assert worst_change[0] < 0.02
