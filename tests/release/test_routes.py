"""A miniature of each benchmark from videos to tables, in the workflow and by every route."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import geophys
from geophys_core.geometry.members import Member
from geophys_core.published import SCORE_TABLE, read_tsv
from geophys_core.release.layout import ReleasedFeatures
from geophys_core.tasks.configurations import members_for_set
from tests.clips import write_clip
from tests.conftest import snakemake
from tests.release.miniatures import write_candidates, write_intphys2, write_likephys

SCENARIOS = pd.read_csv(SCORE_TABLE).scenario_id[:2].tolist()
ENCODERS = ["dinov2", "dinov3"]
TABLES = {"detect": "detection.csv", "verify": "verification.csv"}


def write(path, seed):
    """Long enough to reach into every window."""
    write_clip(path, seed, frames=36)


def run_workflow(folder, weights, jobs, *arguments):
    jobs = {name: {"task": name, "encoders": ENCODERS, **job} for name, job in jobs.items()}
    settings = {"stores": "cache", "device": "cpu", "videos_per_job": 100, "weights": str(weights)}
    Path(folder, "jobs.yaml").write_text(yaml.safe_dump({**settings, "jobs": jobs}))
    done = snakemake("--configfile", "jobs.yaml", "--cores", "2", *arguments, cwd=folder)
    assert done.status == 0, done.err
    return done.out + done.err


@pytest.fixture(scope="module")
def made(tmp_path_factory, seeded_weights):
    """The folder in which the workflow has gone from videos to tables and exported features."""
    folder = tmp_path_factory.mktemp("benchmarks")
    write_likephys(folder / "likephys", ["flag", "river"], 1, ["invalid", "disorder"], write)
    write_intphys2(folder / "intphys2", ["216", "216_0"], write)
    write_candidates(folder / "candidates", SCENARIOS, 3, write)
    jobs = {
        "detect": {"likephys": "likephys", "intphys2": "intphys2", "export_features": "readout"},
        "verify": {"candidates": "candidates", "export": "picks", "export_features": "readout"},
    }
    plan = run_workflow(folder, seeded_weights, jobs, "-n")
    for name, videos in (("likephys", 6), ("intphys2", 8), ("v2v", 6)):
        for store in (
            f"{name}_{encoder}_{prep}" for encoder in ENCODERS for prep in ("direct", "hf")
        ):
            assert any(store in line and f"{videos} videos" in line for line in plan.splitlines())
    assert "GeoPhys++" in run_workflow(folder, seeded_weights, jobs)
    assert "Nothing to be done" in run_workflow(folder, seeded_weights, jobs)
    return folder


def assert_same_table(path, made, command):
    expected = pd.read_csv(made / "results" / command / TABLES[command])
    assert len(expected) > 20
    pd.testing.assert_frame_equal(pd.read_csv(path), expected)


def test_the_workflow_goes_from_released_features_to_the_same_tables(made, seeded_weights):
    shutil.copytree(made / "readout", "readout")
    jobs = {command: {"stores": "readout"} for command in TABLES}
    assert run_workflow(".", seeded_weights, jobs).count("present") == 12
    for command, table in TABLES.items():
        assert_same_table(Path("results", command, table), made, command)
    assert len(list(Path(made, "picks/geophys_plusplus").iterdir())) == 2

    shutil.rmtree("readout/intphys2_dinov3_hf")
    output = run_workflow(".", seeded_weights, jobs)
    assert ("intphys2_dinov3_hf: not in" in output, "Job verify\n" in output) == (True, False)
    assert set(pd.read_csv("results/detect/detection.csv").dataset) == {"likephys"}


def test_our_stores_give_the_same_tables_and_values_as_their_export(cli, made, seeded_weights):
    options = ("--stores", made / "cache", "--weights", seeded_weights, "--encoders", *ENCODERS)
    for command, table in TABLES.items():
        assert cli(command, *options).status == 0
        assert_same_table(table, made, command)
    done = cli("check-features", *options, "--against", made / "readout")
    rows = [line.split() for line in done.out.splitlines() if line.endswith("within bounds")]
    assert (done.status, len(rows)) == (0, 6)
    assert max(float(row[5]) for row in rows) < 0.1
    assert cli("extract", "--status", *options).out.count(" complete") == 12
    assert "only 0 of 6 videos are encoded" in cli("verify", *options[:4]).err


def test_member_arrays_give_the_same_tables(cli, made, seeded_weights):
    def values(videos, table, **options):
        """[members, videos], NaN for the encoders that were not run."""
        measured = geophys.measure(
            videos,
            encoders=ENCODERS,
            weights=seeded_weights,
            protocol="published",
            **{"stores": made / "cache", **options},
        )
        ran = [row["backbone"] in ENCODERS for row in read_tsv(table)]
        found = np.full((len(ran), len(videos)), np.nan, "f4")
        found[ran] = measured.value.to_numpy().reshape(len(videos), -1).T
        return found

    for name, root in (("likephys", "likephys"), ("intphys2", "intphys2/Main/Videos")):
        meta = json.loads((made / f"readout/{name}_dinov2_hf/meta.json").read_text())
        videos, pairs = [made / root / at for at in meta["videos"]], pd.DataFrame(meta["pairs"])
        for method in ("geophys", "geophys_plus"):
            table, config = f"detection_{method}_{name}", f"{method}_detection"
            found = values(videos, table, config=config, dataset=name)
            deltas = found[:, pairs.ii] - found[:, pairs.vi]
            np.savez(f"{method}_{name}", deltas=deltas, group=pairs.group.tolist())
    candidates = sorted(made.glob("candidates/*/*"))
    for method in ("geophys", "geophys_plus", "geophys_plusplus"):
        found = values(candidates, f"selection_{method}", config=f"{method}_physicsiq")
        np.savez(f"{method}_physicsiq", members=found.reshape(-1, 2, 3))
    pd.read_csv(SCORE_TABLE)[:2].to_csv("two.csv", index=False)
    for command, gt in (("detect", []), ("verify", ["--gt", "two.csv"])):
        assert cli(command, "--members", ".", "--encoders", *ENCODERS, *gt).status == 0
        assert_same_table(TABLES[command], made, command)


def test_an_export_never_mixes_with_other_features(cli, made, seeded_weights):
    options = ("--stores", made / "cache", "--weights", seeded_weights, "--backbone", "dinov2")
    Path("theirs/v2v16_vonenet_hf").mkdir(parents=True)
    done = cli("export-features", *options, "--to", "theirs")
    assert (done.status, "v2v16_vonenet_hf was not exported" in done.err) == (2, True)
    assert len(list(Path("theirs").iterdir())) == 1
    done = cli("export-features", *options, "--layers", "all", "--to", "ours")
    assert (done.status, "layer 1: only 0 of 6" in done.err) == (2, True)
    done = cli("detect", "--stores", made / "readout", "--encoders", "dinov2-small")
    assert (done.status, "it holds dinov2" in done.err) == (2, True)
    done = cli("fetch", "features", "--to", made)
    assert (done.status, "must not mix" in done.err) == (2, True)


def test_all_layers_are_exported_and_bad_clips_become_zeros(cli, seeded_weights):
    root = write_candidates(Path("candidates"), SCENARIOS[:1], 1, lambda *at: write_clip(*at, 5))
    write_clip(root / SCENARIOS[0] / "candidate_001.mp4", 0, frames=3)
    (root / SCENARIOS[0] / "candidate_005.mp4").write_text("no video")
    options = ("--weights", seeded_weights, "--encoders", "cornet", "--layers", "all")
    done = cli("verify", "--candidates", root, "--export-features", "ours", *options)
    assert (done.status, "candidates have no values" in done.out) == (1, True)
    stores = sorted(Path("stores").rglob("*.h5"))
    assert len(stores) == 2
    meta = json.loads(Path("ours/v2v_cornet_hf/meta.json").read_text())
    assert (meta["layers"], meta["atoms"]) == (["V1", "V2", "V4", "IT"], ["flat", "mean"])
    assert [each["cand"] for each in meta["index"]] == [0, 1, 5]
    gram = np.load("ours/v2v_cornet_hf/gram.npy")
    assert gram.shape == (3, 4, 2, 60, 60)
    assert np.count_nonzero(gram, axis=(1, 2, 3, 4)).tolist() == [4 * 2 * 5 * 5, 0, 0]
    assert np.load("ours/v2v_cornet_hf/done.npy").all()

    members = [
        each._replace(layer="V2", window="full")
        for each in members_for_set("v2v", None, ["cornet"])
    ]
    members = list(dict.fromkeys(members))
    Path("v2.json").write_text(json.dumps({"members": list(map(Member._asdict, members))}))
    expected = geophys.measure(root, "v2.json", protocol="published", weights=seeded_weights).value
    exported = ReleasedFeatures("ours", "v2v").measure(members).values
    assert exported.ravel() == pytest.approx(expected.to_numpy(), rel=1e-3, nan_ok=True)

    stores[1].write_bytes(b"damaged")
    assert cli("export-features", "--to", "ours", *options).status == 0
    assert np.load("ours/v2v_cornet_hf/gram.npy") == pytest.approx(gram)


def test_extract_takes_the_published_flags(cli, seeded_weights):
    root = write_intphys2(Path("data"), ["0"], write_clip) / "Main" / "Videos"
    names = sorted(path.name for path in root.iterdir())
    pair = {"group": "solidity", "sub": "0", "viol": "solidity", "idx": "1"}
    Path("list.json").write_text(json.dumps([pair | {"valid": names[0], "invalid": names[1]}]))
    options = ("--weights", seeded_weights, "--encoders", "dinov3")
    flags = ("--config", "configs/geophys_plus_detection.json", "--pairs", "list.json")
    assert "Wrote 4 stores" in cli("extract", *flags, "--data-root", root, *options).out
    shutil.rmtree("data")
    done = cli("detect", *options)
    assert (done.status, done.out.count("missing store")) == (0, 2)
    assert "IntPhys 2, 1 pairs" in done.out
    assert "--data-root" in cli("extract", "--task", "detection").err
    assert "--candidates" in cli("extract", "--task", "physicsiq", "--data-root", ".").err
