"""Calibration: the choice itself, held-out accuracy without leaks, and using the result."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geophys
from geophys_core.decisions.calibration import add_greedily, choose_members
from geophys_core.decisions.vote import vote
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.members import Member
from geophys_core.stores.plan import clip_of
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.store import Store, write_store
from geophys_core.stores.values import stored_rows
from geophys_core.tasks.analysis import run_analysis
from geophys_core.tasks.calibrate import CalibrateTask
from geophys_core.tasks.fitting import Fitter, Halves
from geophys_core.video.sources import Video
from tests.clips import draw, write_groups, write_video
from tests.conftest import run_process
from tests.walks import random_walk

seeds = st.integers(0, 2**32 - 1)
PAIRS = 60


def planted(folder, pairs, zigzag):
    """Cases of real files, whose sweeps hold walks: in each second video's `layer2`, bent ones."""
    cases = write_groups(folder / "cases", {f"{n:02}": 2 for n in range(pairs)})
    options = {"stores": folder / "stores", "encoders": "vonenet"}
    task = CalibrateTask.parse({"pairs": cases, "metric": "curvature", **options})
    ((videos, sampling, kinds),) = task.demands(task.runtime())
    random = np.random.default_rng(0)
    for place, video in enumerate(videos):
        for kind in kinds:
            layers = dict.fromkeys(ENCODERS["vonenet"].layers, random_walk(random, 8, 12))
            layers["layer2"] = random_walk(random, 8, 12, zigzag * (place % 2))
            path = task.cache.store_path(kind, clip_of(video, sampling))
            write_store(path, Store(layers, 10.0), {})
    return cases, options


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    return planted(tmp_path_factory.mktemp("domain"), PAIRS, zigzag=0.5)


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def write_list(rows):
    """From (group, sub, valid, invalid)."""
    keys = ("group", "sub", "valid", "invalid")
    pairs = [dict(zip(keys, row, strict=True), viol="any", idx="00") for row in rows]
    Path("list.json").write_text(json.dumps(pairs))
    return "list.json"


def test_the_greedy_choice_matches_the_published_program(shared):
    golden = np.load(shared / "golden/decisions.npz")
    z, cells, expected = (golden[f"greedy/{name}"] for name in ("z", "cell", "expected"))
    for published in (True, False):
        for precision in (np.float64, np.float32):
            found = add_greedily(z.astype(precision), cells, 8, published=published)
            assert found == expected.tolist()


@given(seeds, st.booleans())
def test_the_greedy_choice_is_that_of_trying_each_member_in_the_vote(seed, published):
    random = np.random.default_rng(seed)
    z, cells = random.integers(-2, 4, (14, 9)).astype(float), random.integers(0, 5, 14)
    expected = []

    def merit(member):
        tried = [*expected, member]
        unscaled = np.full(len(tried), 1 - 1e-9)
        votes, _ = vote(z[tried], unscaled, cells[tried], published=published)
        return np.sign(votes).sum(), -cells[member], -member

    for _ in range(14):
        expected.append(max(set(range(14)) - set(expected), key=merit))
    assert add_greedily(z, cells, 20, published=published) == expected


def test_candidates_are_sifted_scaled_and_ranked_by_their_gap():
    ramp = np.arange(10.0)
    one_missing, two_missing = (np.where(ramp < n, np.nan, ramp + 50) for n in (1, 2))
    deltas = np.array([ramp, two_missing, np.full(10, 3.0), one_missing, -ramp, 9 * ramp + 1])
    chosen, scales = choose_members(deltas, np.zeros(6, int), "curvature", 9, published=False)
    assert chosen.tolist() == [3, 5, 0, 4]
    assert scales == pytest.approx(np.sqrt(np.nanmean(deltas[chosen] ** 2, 1)))


def test_random_labels_fit_well_and_hold_out_at_chance(domain):
    cases, options = domain
    found = []
    for seed in range(5):
        firsts = np.random.default_rng(seed).integers(0, 2, PAIRS).tolist()
        rows = [(n, n, f"{n:02}/{a}.mp4", f"{n:02}/{1 - a}.mp4") for n, a in enumerate(firsts)]
        found.append(
            geophys.fit(write_list(rows), data_root=cases, size=6, **options)["calibration"]
        )
    assert min(each["accuracy"] for each in found) > 80
    assert np.mean([each["held_out"] for each in found]) == pytest.approx(50, abs=6)
    assert all("did not" in each["notes"][-1] for each in found)


def test_curvature_finds_the_layer_and_every_door_reads_the_result(cli, domain):
    cases, options = domain
    result = cli("calibrate", "--pairs", cases, "--metric", "curvature", *flags(options))
    assert (result.status, "Calibrating helped" in result.out) == (0, True), result
    content = json.loads(Path("calibration.json").read_text())
    figures = content["calibration"]
    assert [member["layer"] for member in content["members"]] == ["layer2"] * 5
    assert figures["held_out_interval"][0] > 90 > figures["default_held_out_interval"][1]
    record = json.loads(Path("calibration.json.run.json").read_text())
    assert (record["task"], record["counts"]["videos_decoded"]) == ("calibrate", 0)

    for config, name in ((["--config", "calibration.json"], "accuracy"), ([], "default_accuracy")):
        judged = cli("pairs", "--videos", cases, "--labelled", *config, *flags(options))
        assert f"Accuracy: {figures[name]:.1f}%" in judged.out
    cli("select", "--videos", cases, "--config", "calibration.json", *flags(options))
    picks = [line.split(",")[1] for line in Path("picks.csv").read_text().splitlines()[1:]]
    assert picks == ["0"] * PAIRS

    fitted = geophys.fit(cases, metric="curvature", **options)
    bent, smooth = (str(cases / "00" / name) for name in ("1.mp4", "0.mp4"))
    assert geophys.compare(bent, smooth, config=fitted, **options)["implausible"] == bent
    assert geophys.pick([bent, smooth], config=fitted, **options) == 1
    run_analysis(CalibrateTask.parse({"pairs": cases, "metric": "curvature", **options}), "job")
    assert fitted == content == json.loads(Path("job/calibration.json").read_text())
    fitted["members"] = fitted["members"][:1]
    assert len(geophys.measure(bent, config=fitted, **options)) == 1


@pytest.mark.parametrize("metric", ["curvature", "accuracy"])
def test_the_test_half_chooses_no_layer_member_or_scale(domain, metric):
    cases, options = domain
    task = CalibrateTask.parse({"pairs": cases, **options})
    ((videos, sampling, _),) = task.demands(runtime := task.runtime())
    usable, training = np.ones(PAIRS, bool), np.arange(PAIRS) < 15
    swapped = [videos[at if training[at // 2] else at ^ 1] for at in range(2 * PAIRS)]
    one, other = (
        Fitter(each, usable, ["vonenet"], sampling, runtime).fit(training, metric, 5)
        for each in (videos, swapped)
    )
    assert (one.layers, one.members, one.scales) == (other.layers, other.members, other.scales)
    assert (one.credit + other.credit)[~training].tolist() == [1] * 45


@given(seeds, st.integers(1, 30))
def test_no_video_or_group_is_on_both_sides(seed, groups):
    random = np.random.default_rng(seed)
    contents = random.integers(0, 400, (24, 2))
    labels = random.integers(0, [groups, 9], (24, 2))
    videos = [Video(f"{n}.mp4", str(each), 6, 24.0) for n, each in enumerate(contents.ravel())]
    halves = Halves.of(videos, [(str(a), str(b)) for a, b in labels], np.ones(24, bool))
    named = labels[:, 0] if halves.split_by == "group" else labels @ [9, 1]
    assert halves.split_by == "group" or groups < 10
    for training in halves.training:
        assert 3 <= training.sum() <= 21
        for keys in (contents, named):
            assert not set(keys[training].ravel()) & set(keys[~training].ravel())


@pytest.mark.parametrize(
    ("row", "split_by", "note"),
    [
        (lambda n: (n % 6, n, n), "group", "Too few pairs to rely on: 12, in 6 independent sets"),
        (lambda n: (n % 2, n, n), "group", "take them as given and resample scenes"),
        (lambda n: (n % 2, n // 2, n // 2), "scene", "scenes and videos apart but not groups"),
        (lambda n: (n, n, 0), None, "no held-out accuracy"),
    ],
)
def test_it_says_how_the_pairs_could_be_split(cli, domain, row, split_by, note):
    cases, options = domain
    rows = []
    for n in range(12):
        group, sub, plausible = row(n)
        copy = shutil.copy(cases / f"{plausible:02}/0.mp4", f"copy{n}.mp4")
        rows.append((group, sub, copy, str(cases / f"{n:02}/1.mp4")))
    listed = ("--pairs", write_list(rows), "--data-root", ".", "--size", 2)
    assert note in cli("calibrate", *listed, *flags(options)).out
    figures = json.loads(Path("calibration.json").read_text())["calibration"]
    assert (figures["split_by"], figures["held_out"] is None) == (split_by, split_by is None)


def test_a_damaged_sweep_among_others_is_not_measured(tmp_path):
    cases, options = planted(tmp_path, 2, zigzag=0)
    task = CalibrateTask.parse({"pairs": cases, "metric": "curvature", **options})
    ((videos, sampling, kinds),) = task.demands(task.runtime())
    members = [Member("vonenet", at, "direct", "curv", "mean") for at in ENCODERS["vonenet"].layers]
    recipe = Recipe.of(members, sampling, task.runtime())
    clips = [clip_of(video, sampling) for video in videos]
    whole = stored_rows(clips, recipe, task.cache)
    path = Path(task.cache.store_path(kinds[0], clips[1]))
    number = task.cache.read(kinds[0], clips[1]).layers["layer2"].gram[0, 2, 2].tobytes()
    path.write_bytes(path.read_bytes().replace(number, bytes(8)))
    found = stored_rows(clips, recipe, task.cache)
    assert found.pop(1) is None
    np.testing.assert_array_equal(found, [whole[0], *whole[2:]])


def test_real_encoding_with_a_stand_in_and_videos_that_are_not_ok(cli):
    write_groups("cases", dict.fromkeys("abcd", 2), frames=4)
    write_video("cases/c/1.mp4", draw(9, 1).repeat(4, 0))
    Path("cases/d/1.mp4").write_text("not a video")
    small = ("--encoders", "dinov2-small")
    result = cli("calibrate", "--pairs", "cases", "--out", "new/mine.json", "--size", 3, *small)
    assert (result.status, "not ok: 2 of 4" in result.out) == (1, True), result
    counts = json.loads(Path("new/mine.json.run.json").read_text())["counts"]
    assert (counts["videos_decoded"], counts["still"], counts["unreadable"]) == (7, 1, 1)
    content = json.loads(Path("new/mine.json").read_text())
    assert content["calibration"]["accuracy"] == 75
    for encoders in ((), small):
        judged = cli(
            "pairs", "--videos", "cases", "--labelled", "--config", "new/mine.json", *encoders
        )
        assert "Accuracy: 75.0%" in judged.out

    # Beside members of its own, dinov2-small does not also run those of dinov2.
    content["members"].append({**content["members"][0], "backbone": "dinov2", "window": "mid"})
    Path("both.json").write_text(json.dumps(content))
    assert len(geophys.measure("cases/a/0.mp4", "both.json", encoders="dinov2-small")) == 3


def test_a_plan_loads_no_model_and_writes_no_result():
    write_groups("cases", dict.fromkeys("ab", 2))
    plan = ("--pairs", "cases", "--metric", "curvature", "--encoders", "vonenet", "--plan")
    result = run_process(sys.executable, "-X", "importtime", "-m", "geophys.calibrate", *plan)
    assert (result.status, "Videos to decode: 4" in result.out) == (0, True)
    assert " torch" not in result.err
    assert not Path("calibration.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--pairs absent", "no such folder or pair list"),
        ("--pairs list.json", "are not in ."),
        ("--pairs cases --data-root .", "is a folder"),
        ("--pairs one", "too few pairs"),
        ("--pairs cases --size 0", "size"),
        ("--pairs cases --out cases", "cannot be one"),
        ("--pairs cases --out cases/a/0.mp4", "a video's name"),
        ("--pairs list.json --data-root cases --out ./list.json", "would replace"),
        ("--pairs cases", "is not ours"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(cli, arguments, cause):
    write_groups("cases", dict.fromkeys("ab", 2))
    write_groups("one", {"a": 2})
    write_list([(case, case, f"{case}/0.mp4", f"{case}/1.mp4") for case in "ab"])
    Path("calibration.json").write_text('{"camera": 3}')
    result = cli("calibrate", *arguments.split(), "--encoders", "vonenet")
    assert (result.status, cause in result.err) == (2, True), result
    assert not list(Path("stores").rglob("*.h5"))
