import csv
import importlib.util
import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.accuracy.degrading import CHANGES, Footage, degraded
from benchmarks.accuracy.pairs import Pair, proportion, read_pairs, score_credit
from tests.conftest import ROOT, unavailable

EXAMPLES = ROOT / "examples"
KINDS = {
    *("teleport", "vanish", "appear"),
    *("pass_through", "over_bounce", "freeze", "reverse_gravity"),
}


def simulator(*arguments):
    if not importlib.util.find_spec("pybullet"):
        unavailable("the `examples` extra is not installed")
    subprocess.run([sys.executable, *map(str, arguments)], cwd=EXAMPLES, check=True)


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    simulator("make_benchmark.py", "--out", folder, "--scenes", 3)
    return folder


@pytest.fixture(scope="module")
def labels(benchmark):
    with (benchmark / "labels.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def pixels(path):
    return np.array(Footage.read(path).frames, float)


def test_each_violation_shows_at_its_frame_and_place_and_not_before(benchmark, labels):
    broken = [row for row in labels if row["violation"]]
    assert {row["violation"] for row in broken} == KINDS
    for row in broken:
        clip = benchmark / row["video"]
        change = np.abs(pixels(clip) - pixels(clip.with_name("plausible.mp4"))).max(-1)
        frame = int(row["frame"])
        assert not change[:frame].any(), row
        places = [("x", "y"), *[("from_x", "from_y")] * (row["violation"] == "teleport")]
        for place in places:
            x, y = (round(256 * float(row[name])) for name in place)
            near = change[frame, y - 25 : y + 25, x - 25 : x + 25]
            assert (near > 25).sum() >= 20, row


def test_the_pair_lists_follow_the_labels_and_share_no_scene(benchmark, labels, cli):
    scenes = []
    for half in ("tuning", "reporting"):
        pairs = read_pairs(benchmark, half)
        assert {(pair.kind, pair.scene, pair.implausible) for pair in pairs} == {
            (row["violation"], row["scene"], benchmark / row["video"])
            for row in labels
            if row["half"] == half and row["violation"]
        }
        scenes.append({pair.scene for pair in pairs})
    assert all(scenes) and not scenes[0] & scenes[1]
    listed = benchmark / "reporting.json"
    plan = cli("pairs", "--pairs", listed, "--data-root", benchmark, "--encoders=vonenet", "--plan")
    assert plan.status == 0 and len(json.loads(listed.read_text())) == 4


def test_a_scene_is_the_same_on_every_run(benchmark, tmp_path):
    script = (
        "import make_benchmark as m; _, kinds = m.half_and_kinds(1, 0);"
        " take, _ = m.stage(m.Random('scene 0 1'), kinds);"
        f" m.write_video(m.Path({str(tmp_path)!r}, 'again.mp4'), m.film(take), m.FRAMES_PER_SECOND)"
    )
    simulator("-c", script)
    (first,) = benchmark.glob("*/scene_01_*/plausible.mp4")
    assert (tmp_path / "again.mp4").read_bytes() == first.read_bytes()


def test_the_simulator_still_makes_the_committed_clips(tmp_path):
    script = (
        "import make_clips as m; m.EXAMPLES = m.EXAMPLES[1:2];"
        f" m.write_examples(m.Path({str(tmp_path)!r}))"
    )
    simulator("-c", script)
    name = "pairs/ball_teleports/b_implausible.mp4"
    # Another release of x264 may round differently.
    difference = np.abs(pixels(tmp_path / name) - pixels(EXAMPLES / "clips" / name))
    assert difference.mean((1, 2, 3)).max() < 1


@pytest.mark.parametrize("change", CHANGES)
def test_a_degraded_copy_differs_and_repeats(change, tmp_path):
    clip = EXAMPLES / "clips/pairs/ball_teleports/a_plausible.mp4"
    copy, again = (degraded([clip], change, tmp_path / name)[clip] for name in "ab")
    assert copy.read_bytes() == again.read_bytes()
    before, after = Footage.read(clip), Footage.read(copy)
    seconds = len(after.frames) / after.fps
    assert seconds == (4 if change == "half speed" else 2)
    assert after.fps != before.fps or not np.array_equal(after.frames, before.frames)


def test_ties_and_missing_scores_count_as_half():
    pairs = [Pair("", "", "twin", name) for name in ("higher", "lower", "tied", "still")]
    score = {"twin": 0.1 + 0.2, "higher": 0.4, "lower": 0.2, "tied": 0.3, "still": np.nan}
    assert score_credit(pairs, score).tolist() == [1, 0, 0.5, 0.5]


def test_a_few_pairs_all_right_still_leave_doubt():
    share, low, high = proportion(np.ones(15))
    assert (share, high) == (1, 1) and 0.8 < low < 0.9
