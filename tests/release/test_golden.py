"""The miniature that the authors' code wrote: reading it, and making it again."""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

from geophys_core.geometry.members import Member
from geophys_core.geometry.steps import Steps
from geophys_core.release.layout import ReleasedFeatures
from tests.clips import write_lossless


@pytest.fixture
def golden(shared):
    return shared / "golden" / "release"


def differences(root, golden):
    """Relative, from each of the expected values."""
    expected = pd.read_csv(golden / "expected.tsv", sep="\t", dtype={"layer": str})
    found = []
    for name, rows in expected.groupby("set"):
        members = list(map(Member._make, rows[list(Member._fields)].to_numpy()))
        index, values = ReleasedFeatures(str(root), name).measure(members)
        assert [index.videos[row] for row in rows.row] == rows.video.tolist()
        ours, theirs = values[rows.row, np.arange(len(rows))], rows.value.to_numpy()
        assert (np.isnan(ours) == np.isnan(theirs)).all()
        found += np.abs(ours / theirs - 1)[~np.isnan(theirs)].tolist()
    assert len(found) > 130
    return np.array(found)


def test_released_stores_give_the_authors_values(golden):
    assert differences(golden / "readout", golden).max() < 1e-5


def test_older_stores_name_the_raw_arrays_tok(golden):
    shutil.copytree(golden / "readout", "old", copy_function=shutil.copyfile)
    for path in list(Path("old").glob("*/t2_raw_*")):
        path.parent.chmod(0o755)
        path.rename(path.with_name(path.name.replace("t2_raw", "tok")))
    assert differences("old", golden).max() < 1e-5


def test_the_miniature_is_regenerated_from_its_videos(cli, shared, golden):
    listed = json.loads((golden / "likephys_pairs.json").read_text())
    for pair, case in zip(listed, ("ball_drop", "shadow_missing"), strict=True):
        for role, name in (("valid", "a_plausible.mp4"), ("invalid", "b_implausible.mp4")):
            Path("likephys", pair[role]).parent.mkdir(parents=True, exist_ok=True)
            Path("likephys", pair[role]).symlink_to(shared / "videos" / "pairs" / case / name)
    for source in shared.glob("videos/candidates/[fs]*/*.mp4"):
        path = Path("v2v_candidates", *source.parts[-2:])
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.match("fluid/candidate_001.mp4"):
            with av.open(source) as file:
                frames = [each.to_ndarray(format="rgb24") for each in file.decode(video=0)]
            write_lossless(path, np.stack(frames[:41]))
        else:
            path.symlink_to(source)
    for task, videos, stores in (
        ("detection", ["--data-root", "likephys"], ["--prep", "direct", "--layers", "3,6"]),
        ("physicsiq", ["--candidates", "v2v_candidates"], ["--prep", "hf"]),
    ):
        choice = ["--task", task, "--backbone", "dinov2-small", *stores]
        assert cli("extract", *choice, *videos).status == 0
        assert cli("export-features", *choice, "--to", "ours").status == 0

    theirs = golden / "readout"
    files = sorted(path.relative_to(theirs) for path in theirs.glob("*/*"))
    assert sorted(path.relative_to("ours") for path in Path("ours").glob("[!.]*/*")) == files
    for file in files:
        if file.suffix == ".json":
            ours, released = (
                json.loads((root / file).read_text()) for root in (Path("ours"), theirs)
            )
            assert list(ours.items()) == list(released.items())
            continue
        ours, released = (np.load(root / file, mmap_mode="r") for root in (Path("ours"), theirs))
        assert (ours.shape, ours.dtype, ours.strides) == (
            released.shape,
            released.dtype,
            released.strides,
        )
        assert np.array_equal(ours == 0, released == 0)
        assert np.median(np.abs(ours[ours != 0] / released[ours != 0] - 1)) < 0.05
    median, tail = np.percentile(differences("ours", golden), [50, 95])
    assert median < 0.002
    assert tail < 0.03

    for stores in ("ours", "stores"):
        done = cli("check-features", "--stores", stores, "--against", golden)
        assert (done.status, done.out.count("dinov2-small"), done.out.count("within")) == (0, 2, 2)


def test_float32_angles_are_as_exact_as_float32():
    cosines = np.linspace(-1, 1, 100_001, dtype=np.float32)[1:-1]
    angles = Steps(np.ones(len(cosines) + 1, np.float32), cosines).angles
    assert angles.dtype == np.float32
    assert np.abs(angles / np.arccos(cosines.astype(np.float64)) - 1).max() < 3e-7
