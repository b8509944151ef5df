"""`layers` and `trajectory`."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geophys
from geophys_core.decisions.gaps import Resampler
from geophys_core.tasks.layers import LayersTask
from geophys_core.tasks.output import LIST_NAME
from geophys_core.video.frames import read_array
from geophys_core.video.sampling import Selection
from tests.clips import draw, write_clip, write_groups, write_lossless
from tests.conftest import run_process

KEY = ["video", "backbone", "layer", "prep", "signal"]


@pytest.fixture
def release(shared):
    return shared / "golden" / "release"


@pytest.fixture
def tiny(seeded_weights):
    """A narrow ViT of 24 blocks."""
    return {"encoders": "dinov2", "weights": seeded_weights}


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def without_torch(*arguments):
    script = (
        "import sys; from geophys.cli import main; status = main(sys.argv[1:]);"
        "assert not {'torch', 'transformers'} & sys.modules.keys(); sys.exit(status)"
    )
    done = run_process(sys.executable, "-c", script, *arguments)
    assert done.status == 0, done.err
    return done


def angles(points):
    steps = np.diff(points.reshape(len(points), -1).astype(np.float64), axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    return np.arccos((steps[:-1] * steps[1:]).sum(1))


def test_released_stores_give_all_of_the_authors_values(release):
    expected = pd.read_csv(release / "expected.tsv", sep="\t", dtype={"layer": str})
    fields = ["signal", "agg", "norm", "tvar", "post", "window"]
    for (signal, *values), rows in expected.groupby(fields):
        options = {
            name: value for name, value in zip(fields[1:], values, strict=True) if value != "-"
        }
        ours = geophys.layers(stores=release, signals=signal, **options)["layers"]
        both = rows.merge(ours, on=KEY, how="outer")
        assert len(both) == len(rows) == 12
        np.testing.assert_allclose(both.value_y, both.value_x, rtol=1e-5)


def test_the_command_reads_released_stores_without_torch(release):
    options = {"stores": release / "readout", "dataset": "likephys", "signals": "curv"}
    without_torch("layers", *flags(options), "--out", "out")
    table = pd.read_csv("out/layers.csv")
    assert list(table) == [*KEY, "value"]
    assert table.value[0] == pytest.approx(1.86664, rel=1e-5)
    for plot in ("signals", "gap", "accuracy"):
        stem = f"out/layers_{plot}_likephys_dinov2_direct"
        assert Path(f"{stem}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"{stem}.pdf").read_bytes().startswith(b"%PDF")
    assert len(LayersTask.parse(options).input_files()) == 7


def test_an_unfinished_released_store_is_named_and_left_out(cli, release):
    shutil.copytree(release / "readout", "half", copy_function=shutil.copyfile)
    np.save("half/likephys_dinov2_direct/done.npy", np.array([True, True, True, False]))
    assert set(geophys.layers(stores="half", signals="curv")["layers"].prep) == {"hf"}
    refused = cli("layers", "--stores", "half", "--prep", "direct", "--out", "out")
    assert refused.status == 2
    assert "only 3 of 4 videos are done" in refused.err


def test_one_pass_serves_every_layer_and_a_rerun_needs_no_torch(cli, tiny):
    write_groups("clips", {"a": 1, "_b$": 1}, frames=4)
    Path("clips/a/broken.mp4").write_bytes(b"no video")
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    Path("out/layers_gaps.csv").write_text("of an earlier run")
    Path("out", LIST_NAME).write_text(json.dumps({"task": "layers", "files": ["layers_gaps.csv"]}))
    command = ["layers", "--videos", "clips/a", "clips/_b$", *flags(tiny), "--out", "out"]
    assert "dinov2 2" in cli(*command, "--plan").out

    done = cli(*command, "--signals", "accel")
    assert (done.status, "broken.mp4: unreadable" in done.err) == (1, True)
    record = json.loads(Path("out/run.json").read_text())
    assert (record["counts"]["videos_decoded"], record["counts"]["stores_written"]) == (2, 2)
    assert not Path("out/layers_gaps.csv").exists()
    assert Path("out/notes.txt").read_text() == "mine"
    table = pd.read_csv("out/layers.csv").set_index(["video", "layer"]).value
    assert table["clips/a/broken.mp4"].isna().all()
    assert list(table["clips/a/0.mp4"].index) == list(range(1, 25))
    one = geophys.trajectory("clips/a/0.mp4", "dinov2", 17, weights=tiny["weights"])
    assert table["clips/a/0.mp4", 17] == pytest.approx(np.mean(one["acceleration"] ** 2))

    # The pixels have not been looked at yet.
    Path("clips/a/broken.mp4").unlink()
    without_torch(*command, "--signals", "curv")
    assert pd.read_csv("out/layers_straightening.csv").change.notna().sum() == 2 * 24
    assert Path("out/layers_straightening_dinov2_direct.pdf").exists()


@pytest.mark.parametrize("prep", ["direct", "hf"])
def test_straightening_is_against_the_frames_that_the_encoder_saw(tiny, prep):
    view = (Selection(2, 4), prep)
    for seed in (0, 1):  # The same path with other content.
        pixels = draw(seed, 8)
        path = write_lossless("clip.mkv", pixels, fps=24)
        found = geophys.layers(path, prep=prep, fps=12, signals="curv", **tiny)
        seen = read_array(pixels, [view])[view].distinct.numpy()
        table = found["straightening"]
        np.testing.assert_allclose(table.pixel_curvature, angles(seen).mean(), atol=2e-4)
        np.testing.assert_allclose(table.change, found["layers"].value - table.pixel_curvature)


def test_gap_and_accuracy_follow_from_the_pairs(tiny):
    listed = [
        {
            "group": "g",
            "sub": sub,
            "viol": "v",
            "idx": 0,
            "valid": f"{a}.mp4",
            "invalid": f"{b}.mp4",
        }
        for sub, (a, b) in enumerate([(0, 1), (0, 2), (3, 4), (4, 4)])
    ]
    for seed in range(5):
        write_clip(f"set/{seed}.mp4", seed, 4)
    Path("set/pairs.json").write_text(json.dumps(listed))
    found = geophys.layers(pairs="set/pairs.json", **tiny)
    values = found["layers"].pivot(index=["layer", "signal"], columns="video", values="value")
    deltas = pd.concat([values[each["invalid"]] - values[each["valid"]] for each in listed], axis=1)
    gaps = found["gaps"].set_index(["layer", "signal"]).loc[deltas.index]
    np.testing.assert_allclose(gaps.gap, deltas.mean(axis=1) / (deltas.std(axis=1, ddof=0) + 1e-12))
    right = 100 * ((deltas > 0).sum(axis=1) + 0.5) / 4
    np.testing.assert_allclose(gaps.accuracy, right.where(deltas.notna().any(axis=1)))
    assert gaps.gap_low.isna().all()


@pytest.mark.parametrize("clusters", [100, 1500])
def test_an_interval_counts_scenes_and_not_their_copies(clusters):
    values = np.random.default_rng(0).normal(size=(clusters, 1))
    (mean,) = Resampler(np.arange(clusters).repeat(3).tolist()).estimates(values.repeat(3, 0))
    assert mean.value == pytest.approx(values.mean())
    assert mean.high - mean.low == pytest.approx(2 * 1.96 * values.std() / clusters**0.5, rel=0.1)


def test_a_trajectory_is_the_same_from_a_path_and_an_array(seeded_weights):
    pixels, options = draw(0, 6), {"backbone": "dinov2", "layer": 2, "weights": seeded_weights}
    found = geophys.trajectory(write_lossless("clip.mkv", pixels, fps=10), agg="cls", **options)
    again = geophys.trajectory(pixels, agg="cls", **options)
    np.testing.assert_allclose(again["gram"], found["gram"])
    assert (again["seconds"], found["status"]) == (None, "ok")
    np.testing.assert_allclose(found["seconds"], np.arange(6) / 10)

    eigenvalues, vectors = np.linalg.eigh(found["gram"])
    points = vectors * np.sqrt(eigenvalues)
    for name, order in (("speed", 1), ("acceleration", 2)):
        lengths = np.linalg.norm(np.diff(points, order, axis=0), axis=1)
        np.testing.assert_allclose(found[name], lengths, rtol=1e-6)
    np.testing.assert_allclose(found["angle"], angles(points), atol=1e-3)
    unit = geophys.trajectory("clip.mkv", norm="l2", **options)["gram"]
    np.testing.assert_allclose(unit.diagonal(), 1)
    with pytest.raises(geophys.GeoPhysError, match="too_short"):
        geophys.trajectory(pixels[:3], **options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give --videos or --pairs, or released --stores"),
        (["--videos", "cases", "--pairs", "cases"], "not both"),
        (["--videos", "cases", "--stores", "released"], "released layout"),
        (["--videos", "cases", "--signals", "stillness"], "unknown signal for mean"),
        (["--videos", "cases", "--agg", "cls", "--encoders", "vonenet"], "no cls token"),
        (["--videos", "cases", "--agg", "tok", "--post", "top3"], "unknown post"),
        (["--videos", "cases", "--encoders", "vonenet"], "no video can be used"),
        (["--pairs", "cases"], "invalid.mp4 comes first"),
        (["--stores", "released", "--fps", "8"], "cannot change the frames"),
    ],
)
def test_a_wrong_call_names_its_cause(cli, arguments, cause):
    Path("released/v2v_dinov2_hf").mkdir(parents=True)
    Path("cases/one").mkdir(parents=True)
    for name in ("valid", "invalid"):
        Path(f"cases/one/{name}.mp4").write_bytes(b"")
    done = cli("layers", *arguments, "--out", "out")
    assert done.status == 2
    assert cause in done.err
