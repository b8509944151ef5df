"""The miniature benchmark, against what the official program gave for it."""

import csv
import gzip
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from geophys_core.physics_iq.conversion import blended
from geophys_core.physics_iq.data import FOLDER_NAMES
from geophys_core.physics_iq.scores import QUANTITIES
from tests.physics_iq.miniatures import rows, snapshot

THEIR_NAMES = ("sp", "ws", "st", "mse", "sp_takes", "ws_takes", "st_takes", "mse_takes")


@pytest.fixture
def golden(shared):
    return shared / "golden" / "physics-iq"


@pytest.mark.parametrize("variant", FOLDER_NAMES)
def test_the_official_command_line_gives_the_official_results(cli, golden, variant):
    before = snapshot(golden)
    done = cli(
        *("physics-iq", "--input_folders", *sorted((golden / "generated").iterdir())),
        *("--output_folder", "out", "--descriptions_file", golden / "descriptions.csv"),
        *("--benchmark_base_folder", golden, "--n_process", 0, "--lazy_integrity"),
        *["--original_physics_iq"] * (variant == "original"),
    )
    assert done.status == 0, done.err
    assert snapshot(golden) == before
    assert f"Physics-IQ {variant.title()} on 12 scenes. These are not the leaderboard's" in done.out
    assert "converted from 30FPS" in done.out

    expected = json.loads((golden / "expected/scores.json").read_text())[variant]
    summary = {row["model"]: row for row in rows("out/summary.csv")}
    assert summary.keys() == expected.keys()
    for model, theirs in expected.items():
        row, stem = summary[model], f"out/{FOLDER_NAMES[variant]}/results/{model}"
        assert (row["data"], row["scenes"], row["missing"]) == (variant, "12", "0")
        assert float(row["original"]) == theirs["final_score_origround"]
        assert float(row["verified"]) == pytest.approx(100 * theirs["final_score_view"], abs=1e-6)
        headline = row[variant]
        assert any(
            line.split()[:2] == [model, f"{float(headline):.2f}"] for line in done.out.splitlines()
        )
        assert json.loads(Path(f"{stem}_metrics.json").read_text()) == pytest.approx(theirs)
        with gzip.open(golden / f"expected/csv/{variant}-data_{model}.csv.gz", "rt") as file:
            for ours, official in zip(rows(f"{stem}.csv"), csv.DictReader(file), strict=True):
                assert list(ours) == list(official)
                assert ours.pop("scenario") == official["scenario"]
                for name, cell in ours.items():
                    tolerance = 1e-6 if "mse" in name else 1e-12
                    np.testing.assert_allclose(
                        json.loads(cell), json.loads(official[name]), tolerance
                    )

    with (golden / "expected/scenes.tsv").open() as file:
        listed = csv.DictReader(file, delimiter="\t")
        scenes = {(row["model"], row["id"]): row for row in listed if row["data"] == variant}
    for row in rows("out/scenes.csv"):
        theirs = scenes.pop((row["model"], row["scene"][:4]))
        assert [float(row[name]) for name in QUANTITIES] == pytest.approx(
            [float(theirs[name]) for name in THEIR_NAMES], abs=1e-9
        )
        assert float(row["verified"]) == pytest.approx(100 * float(theirs["scene_score"]))
        if "card-turn" in row["scene"] or "lit-candle" not in row["scene"]:
            assert row["identical_takes"] == str("card-turn" in row["scene"]).lower()
        assert row["no_motion"] == str(row["scene"][:4] in ("0010", "0012")).lower()
    assert not scenes
    assert {row["category"] for row in rows("out/categories.csv")} == {
        row["category"] for row in rows(golden / "descriptions.csv")
    }


def test_frames_are_blended_as_the_official_conversion_does(golden):
    hashes = json.loads((golden / "expected/stages.json").read_text())["blended_sha256"]
    folder = golden / FOLDER_NAMES["verified"] / "split-videos/testing/30FPS"
    for name, expected in list(hashes.items())[:3]:
        frames = np.stack(list(blended(folder / name.replace("12FPS", "30FPS"), 12)))
        assert hashlib.sha256(frames.tobytes()).hexdigest() == expected
