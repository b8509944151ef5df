"""`detect` and `verify` on released member arrays and stores."""

import json
import os
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.release import indices, write_release
from geophys_core.datasets.benchmarks import Index
from geophys_core.published import SCORE_TABLE, read_tsv
from geophys_core.release import layout
from geophys_core.tasks.configurations import members_for_set
from tests.conftest import run_process
from tests.release.miniatures import write_candidates

TRUTH = pd.read_csv(SCORE_TABLE, index_col=0)
SETS = indices()
SMALL = {
    "likephys": Index(["a"] * 14, indices(0)["likephys"].pairs[:12]),
    "intphys2": indices(0)["intphys2"],
    "v2v": indices(0)["v2v"],
}


def is_right(deltas, members):
    """The published vote on one pair, step by step."""
    cells = defaultdict(list)
    for delta, member in zip(np.nan_to_num(deltas).tolist(), members, strict=True):
        cells[member["signal"], member["backbone"]].append(delta / (float(member["scale"]) + 1e-9))
    total = 0
    for cell in cells.values():
        signs = sum((each > 0) - (each < 0) for each in cell)
        total += 1 if signs > 0 or (signs == 0 and sum(cell) > 0) else -1
    return (total or sum(map(sum, cells.values()))) > 0


@pytest.fixture(scope="module")
def member_files(tmp_path_factory):
    """Of the release's true shapes."""
    folder, random = tmp_path_factory.mktemp("members"), np.random.default_rng(0)
    for method in ("geophys", "geophys_plus"):
        for name in ("likephys", "intphys2"):
            groups = [pair.group for pair in SETS[name].pairs]
            members = len(read_tsv(f"detection_{method}_{name}"))
            scenes = [f"{pair.group} {pair.sub}" for pair in SETS[name].pairs]
            scene = np.unique(scenes, return_inverse=True)[1]
            deltas = random.normal(0.3, 1, scene.max() + 1)[scene] + random.normal(
                size=(members, len(groups))
            )
            deltas[random.random(deltas.shape) < 0.05] = deltas[:, 7] = np.nan
            np.savez(folder / f"{method}_{name}", deltas=deltas.astype("f4"), group=groups)
    for method in ("geophys", "geophys_plus", "geophys_plusplus"):
        values = (
            random.normal(0, 60, (len(read_tsv(f"selection_{method}")), 198, 16)) - TRUTH.to_numpy()
        )
        np.savez(folder / f"{method}_physicsiq", members=values.astype("f4"))
    return folder


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    root = tmp_path_factory.mktemp("release") / "readout"
    write_release(root, SMALL, distinct=12)
    return root


@pytest.fixture
def own_copy(release):
    """Its files are links, to be replaced and never written through."""
    return Path(shutil.copytree(release, "readout", copy_function=os.symlink))


def rewrite(folder, rows, meta, target=None):
    target = target or folder
    target.mkdir(exist_ok=True)
    arrays = {path.name: np.load(path)[rows] for path in folder.glob("*.npy")}
    content = json.loads((folder / "meta.json").read_text()) | meta
    for path in target.iterdir():
        path.unlink()
    for name, array in arrays.items():
        np.save(target / name, array)
    (target / "meta.json").write_text(json.dumps(content))


def test_detect_follows_the_published_vote(cli, member_files):
    done = cli("detect", "--members", member_files)
    assert done.status == 0
    table = pd.read_csv("detection.csv").set_index(["dataset", "method", "measure", "over"])
    table = table.sort_index()
    for name, published in (("likephys", 92.22), ("intphys2", 90.07)):
        members = read_tsv(f"detection_geophys_plus_{name}")
        with np.load(member_files / f"geophys_plus_{name}.npz") as file:
            deltas, groups = file["deltas"], file["group"]
        right = pd.Series([100.0 * is_right(pair, members) for pair in deltas.T])
        by_group, ours = right.groupby(groups).mean(), table.xs((name, "GeoPhys+"))
        assert f"{by_group.mean():.2f} / {right.mean():.2f}" in done.out
        assert ours.value["group"].to_dict() == pytest.approx(by_group.to_dict())
        assert ours.published["macro", "all"] == published
        assert f"{published:.2f}" in done.out

        own = [at for at, member in enumerate(members) if member["backbone"] == "cornet"]
        alone = [is_right(pair, [members[at] for at in own]) for pair in deltas[own].T]
        assert ours.value["micro", "cornet"] == pytest.approx(100 * np.mean(alone))

        # Pairs of one scene are drawn together, which widens the interval.
        scenes = right.groupby([groups, [pair.sub for pair in SETS[name].pairs]]).mean()
        variances = scenes.groupby(level=0).agg(lambda each: each.var(ddof=0) / len(each))
        error = np.sqrt(variances.sum()) / len(variances)
        macro = ours.loc["macro", "all"]
        assert macro.high - macro.low == pytest.approx(2 * 1.96 * error, rel=0.05)
    assert "1 of LikePhys's pairs have a video with no values" in done.out

    cli("detect", "--members", member_files, "--encoders", "cornet", "--method", "geophys_plus")
    cornet = pd.read_csv("detection.csv").query("measure == 'micro' and over == 'all'")
    assert cornet.value.iloc[-1] == pytest.approx(100 * np.mean(alone))


def test_verify_follows_the_published_fusions_and_exports_its_picks(cli, member_files):
    def touch(path, seed):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    assert "geophys fetch videos" in cli("verify", "--members", member_files, "--export", "out").err
    write_candidates(Path("videos/candidates"), TRUTH.index, 16, touch)
    for encoders in (["--encoders", "dinov2"], []):  # The second run has to replace the links.
        done = cli("verify", "--members", member_files, "--export", "out", *encoders)
    assert done.status == 0
    table = pd.read_csv("verification.csv").query("measure == 'score' and over == 'all'")
    table = table.set_index("picker")
    fusions = {
        ("geophys", "GeoPhys"): lambda x: stats.rankdata(x, axis=2),
        ("geophys_plus", "GeoPhys+"): lambda x: stats.zscore(x, axis=2),
        ("geophys_plusplus", "GeoPhys++"): lambda x: (
            (x - np.median(x, 2, keepdims=True)) / stats.median_abs_deviation(x, 2)[..., None]
        ),
    }
    for (method, title), normalised in fusions.items():
        with np.load(member_files / f"{method}_physicsiq.npz") as file:
            picks = normalised(file["members"].astype(float)).sum(0).argmin(1)
        assert table.value[title] == pytest.approx(TRUTH.to_numpy()[np.arange(198), picks].mean())
        assert {path.name: path.resolve() for path in Path("out", method).iterdir()} == {
            f"{name}.mp4": Path(f"videos/candidates/{name}/candidate_{pick:03d}.mp4").resolve()
            for name, pick in zip(TRUTH.index, picks, strict=True)
        }
    assert table.published.dropna().tolist() == [53.25, 65.51, 73.14]
    assert table.value[["first candidate", "oracle"]].round(2).tolist() == [53.25, 73.14]

    cli("benchmark", "--picks", "out/geophys_plusplus_manifest.csv")
    benchmarked = pd.read_csv("benchmark.csv").iloc[0]
    figures = ["value", "low", "high"]
    assert benchmarked[figures].tolist() == pytest.approx(table.loc["GeoPhys++", figures].tolist())

    TRUTH[::-1].to_csv("resorted.csv")
    cli("verify", "--members", member_files, "--gt", "resorted.csv", "--out", "resorted_result.csv")
    assert Path("resorted_result.csv").read_text() == Path("verification.csv").read_text()


def test_member_files_that_are_absent_or_wrong_are_named(cli, member_files):
    shutil.copytree(member_files, "members")
    Path("members/geophys_intphys2.npz").unlink()
    done = cli("detect", "--members", ".")
    assert (done.status, done.out.count("missing store")) == (0, 1)
    assert "geophys_intphys2.npz is absent" in done.out
    shutil.copy("members/geophys_likephys.npz", "members/geophys_plus_likephys.npz")
    assert "has the shape (150, 800), not (158, any)" in cli("detect", "--members", "members").err
    Path("members/geophys_physicsiq.npz").write_text("<html>Quota exceeded</html>")
    assert "geophys_physicsiq.npz" in cli("verify", "--members", "members").err
    for command in ("detect", "verify"):
        for source in ("--members", "--stores"):
            done = cli(command, source, "nowhere")
            assert (done.status, "geophys fetch" in done.err) == (2, True)
    assert "choose from geophys, geophys_plus" in cli("detect", "--method", "geophys_plusplus").err


def test_released_stores_are_read_in_place_without_torch(release):
    before = sorted(release.parent.rglob("*"))
    script = (
        "import sys, geophys.cli as c;"
        " assert c.main(['detect', '--stores', sys.argv[1]]) == 0;"
        " assert c.main(['verify', '--stores', sys.argv[1]]) == 0;"
        " assert 'torch' not in sys.modules"
    )
    done = run_process(sys.executable, "-c", script, release.parent)
    assert done.status == 0, done.err
    assert "issing" not in done.out
    assert sorted(release.parent.rglob("*")) == before


def test_a_value_does_not_depend_on_how_the_work_is_shared(release, monkeypatch):
    members = members_for_set("likephys", None, None)
    whole = layout.ReleasedFeatures(str(release), "likephys").measure(members).values
    monkeypatch.setattr(layout, "VIDEOS_PER_PIECE", 3)
    shared = layout.ReleasedFeatures(str(release), "likephys", workers=2).measure(members).values
    assert np.isfinite(whole).mean() > 0.9
    assert np.array_equal(whole, shared, equal_nan=True)


def test_videos_are_placed_by_their_role_and_v2v16_wins(release, own_copy):
    pairs = [each._replace(vi=13 - each.vi, ii=13 - each.ii) for each in SMALL["likephys"].pairs]
    backwards = Index(["b"] * 14, pairs[::-1]).to_json()
    rewrite(own_copy / "likephys_dinov3_hf", slice(None, None, -1), backwards)

    def part(rows):
        candidates = [SMALL["v2v"].candidates[row]._replace(vi=at) for at, row in enumerate(rows)]
        return Index(["c"] * len(rows), candidates=candidates).to_json()

    later, folder = list(range(31, 9, -1)), own_copy / "v2v_cornet_direct"
    rewrite(folder, later, part(later), own_copy / "v2v16_cornet_direct")
    rewrite(folder, [*range(10), 0, 1], part(range(12)))
    for name in ("likephys", "v2v"):
        members = members_for_set(name, None, None)
        ours, theirs = (
            layout.ReleasedFeatures(str(root), name).measure(members).values
            for root in (own_copy, release)
        )
        assert np.array_equal(ours, theirs, equal_nan=True)


def test_a_missing_store_is_named_and_the_rest_still_prints(cli, own_copy):
    shutil.rmtree(own_copy / "intphys2_cornet_hf")
    done = cli("detect", "--stores", own_copy)
    assert (done.status, done.out.count("missing store")) == (0, 2)
    assert "intphys2_cornet_hf: not in" in done.out
    assert set(pd.read_csv("detection.csv").dataset) == {"likephys"}
    assert "missing store" not in cli("detect", "--stores", own_copy, "--encoders", "dinov2").out
    plan = cli("detect", "--stores", own_copy, "--plan").out
    assert (plan.count("present"), plan.count("not in")) == (15, 1)

    (own_copy / "v2v_dinov2_hf/done.npy").unlink()
    np.save(own_copy / "v2v_dinov2_hf/done.npy", np.arange(32) < 20)
    done = cli("verify", "--stores", own_copy)
    assert "geophys_plus, geophys_plusplus on v2v: v2v_dinov2_hf: only 20 of 32" in done.out
    assert "GeoPhys" in set(pd.read_csv("verification.csv").picker)


@pytest.mark.parametrize("name", ["gram.npy", "t2_l2_dot.npy", "done.npy", "meta.json"])
def test_a_store_that_was_cut_short_is_named(cli, own_copy, name):
    path = own_copy / "intphys2_dinov2_hf" / name
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[:-4])
    done = cli("detect", "--stores", own_copy, "--dataset", "intphys2")
    assert done.status == 2
    assert f"intphys2_dinov2_hf/{name} is damaged" in done.err


def test_the_check_finds_the_encoder_that_differs(cli, release, own_copy):
    for name in ("intphys2_dinov3_hf", "intphys2_vonenet_hf"):
        rewrite(own_copy / name, slice(None, None, -1), {})
    done = cli("check-features", "--stores", own_copy, "--against", release)
    results = {tuple(line.split()[:2]): line for line in done.out.splitlines()[3:-1]}
    assert (done.status, len(results)) == (1, 12)
    assert results.pop(("intphys2", "dinov3")).endswith("out of bounds")
    assert results.pop(("intphys2", "vonenet")).endswith("in distribution only")
    assert all(
        line.split()[4:] == ["0.000", "0.000", "1.000", "within", "bounds"]
        for line in results.values()
    )
