"""`align`, on clips whose twins part at a known frame and on planted signals."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geophys
from benchmarks.align import LAGS, NOISES, filtered, trial
from geophys_core.decisions.courses import held
from geophys_core.decisions.lags import Course, search_lags, surrogates
from geophys_core.tasks.align import AlignTask
from tests.clips import draw, write_lossless

FPS, FRAMES = 10, 24
REVEALS = {"appear_0": 9, "appear_1": 10, "appear_2": 11, "appear_3": 12, "appear_4": 13}
REVEALS |= {"vanish-7": 10}


@pytest.fixture(scope="module")
def options(tmp_path_factory, seeded_weights):
    """Pairs with their table of reveals, and a quick encoder."""
    folder = tmp_path_factory.mktemp("occluder")
    for seed, (case, frame) in enumerate(REVEALS.items()):
        valid = draw(seed, FRAMES)
        write_lossless(folder / case / "a.mkv", valid, FPS)
        # From the reveal on, a flicker that dies away.
        gains = 0.7 - 0.3 * (-0.7) ** np.arange(FRAMES - frame)
        after = (valid[frame:] * gains[:, None, None, None]).astype(np.uint8)
        write_lossless(folder / case / "b.mkv", np.vstack([valid[:frame], after]), FPS)
    rows = [f"{case},{frame}\n" for case, frame in REVEALS.items()]
    (folder / "reveals.csv").write_text("".join(["case,frame\n", *rows]))
    encoder = {"backbone": "dinov2", "layer": 1, "weights": seeded_weights}
    return {"pairs": folder, "stores": tmp_path_factory.mktemp("stores"), **encoder}


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def recording(course, lag, strength, seed=0):
    """At 250 Hz: the model's course, `lag` seconds late, in drifting noise."""
    seconds = np.arange(-1.5, 1.5, 0.004)
    signal = np.interp(seconds - lag, course.seconds, course.value / course.value.std())
    noise = filtered(np.random.default_rng(seed), len(seconds), -0.99)
    values = strength * signal + noise / noise.std()
    return pd.DataFrame(
        {"seconds": seconds, "condition": course.condition.iloc[0], "value": values}
    )


def test_courses_are_locked_to_each_pairs_reveal(options):
    found = geophys.align(**options)
    course = found["align"].query("condition == 'appear'")
    np.testing.assert_allclose(course.seconds, np.arange(-8, 11) / FPS)

    encoder = {name: value for name, value in options.items() if name != "pairs"}
    differences = []
    for case, frame in list(REVEALS.items())[:5]:
        a, b = (geophys.trajectory(options["pairs"] / case / f"{x}.mkv", **encoder) for x in "ab")
        differences.append((a["speed"] - b["speed"])[frame - 9 : frame + 10])
    differences = np.array(differences)
    np.testing.assert_allclose(course.value, differences.mean(0), atol=1e-9)
    assert course.seconds[course.value.idxmin()] == 0
    after = course[course.seconds >= 0]
    assert ((after.low < after.value) & (after.value < after.high)).all()
    assert (after.low >= differences.min(0)[8:] - 1e-9).all()

    means = found["means"].set_index(["condition", "period"])
    assert means.value["appear", "before"] == pytest.approx(0, abs=1e-5)
    assert means.value["appear", "after"] == pytest.approx(differences[:, 8:].mean())
    assert means.high["appear", "change"] < 0
    assert np.isnan(means.low["vanish", "after"])


def test_the_command_recovers_a_planted_lag_and_finds_none_in_noise(cli, options):
    courses = dict(list(geophys.align(**options)["align"].groupby("condition")))
    planted, noise = recording(courses["appear"], 0.2, -6), recording(courses["vanish"], 0, 0, 1)
    pd.concat([planted, noise]).to_csv("eeg.csv", index=False)
    done = cli("align", *flags(options), "--eeg", "eeg.csv", "--out", "out")
    assert done.status == 0
    assert "appear: the EEG matches at a lag of +0.2 s" in done.out
    assert "vanish: no match" in done.out
    peaks = pd.read_csv("out/align_peaks.csv", index_col="condition")
    assert (peaks.lag["appear"], peaks.found.tolist()) == (0.2, [True, False])
    assert peaks.r["appear"] < -peaks.threshold["appear"]
    assert len(pd.read_csv("out/align_lags.csv")) == 2 * 11
    assert Path("out/align.pdf").read_bytes().startswith(b"%PDF")

    # As a spreadsheet saves it, in another order.
    saved = planted.assign(condition="\N{FULLWIDTH LATIN CAPITAL LETTER A}ppear ")[
        ["value", "condition", "seconds"]
    ][::-1]
    Path("saved.csv").write_text(
        "Grand average\n\n" + saved.to_csv(sep=";", decimal=",", index=False)
    )
    assert geophys.align(eeg="saved.csv", **options)["peaks"].r[0] == pytest.approx(
        peaks.r["appear"]
    )
    assert "saved.csv" in AlignTask.parse({"eeg": "saved.csv", **options}).input_files()

    assert "peaks" not in geophys.align(out="out", **options)
    assert not Path("out/align_peaks.csv").exists()


def test_a_pair_list_and_times_in_seconds_give_the_same_course(options):
    listed = [
        {"group": case[:6], "sub": case, "viol": "", "idx": 0}
        | {"valid": f"{case}/a.mkv", "invalid": f"{case}/b.mkv"}
        for case in REVEALS
    ]
    Path("pairs.json").write_text(json.dumps(listed))
    rows = [f"{case}/b.mkv,{frame / FPS + 0.003}\n" for case, frame in REVEALS.items()]
    Path("reveals.csv").write_text("".join(["video,seconds\n", *rows]))
    by_list = geophys.align(**options | {"pairs": "pairs.json", "data_root": options["pairs"]})
    pd.testing.assert_frame_equal(by_list["align"], geophys.align(**options)["align"])

    one_time = geophys.align(reveal=1, span=0.3, **options)["align"].query("condition == 'vanish'")
    np.testing.assert_allclose(one_time.seconds, np.arange(-3, 4) / FPS)
    assert one_time.seconds[one_time.value.idxmin()] == 0


def test_with_no_reveal_times_count_from_the_start(options, caplog):
    Path("cases").mkdir()
    Path("cases/vanish").symlink_to(options["pairs"] / "vanish-7")
    unlocked = options | {"pairs": "cases"}
    course = geophys.align(**unlocked)["align"]
    assert course.seconds[course.value.idxmin()] == 1
    assert "from each clip's start" in caplog.text
    recording(course, 0, 1).to_csv("eeg.csv", index=False)
    with pytest.raises(geophys.GeoPhysError, match="say when it is in the clips"):
        geophys.align(eeg="eeg.csv", **unlocked)


@given(st.integers(1, 4), st.integers(1, 20))
def test_nothing_of_the_reveal_comes_before_time_zero(stride, reveal):
    frames = np.arange(0, 40, stride)
    speeds = np.diff(frames >= reveal).astype(float)
    course = held((frames - reveal) / stride, speeds)
    assert [course.steps[at] for at in np.flatnonzero(course.values)] == [0]


def test_each_lags_r_is_pearsons_on_the_shared_steps():
    x, y = np.random.default_rng(0).normal(1000, 1, (2, 20))
    search = search_lags(Course(-5, x), Course(-3, y), [-1, 2, 6])
    expected = [np.corrcoef(*pair)[0, 1] for pair in ((x[3:], y[:17]), (x, y), (x[:16], y[4:]))]
    np.testing.assert_allclose(search.correlations, expected)
    for model, trace in ((x, np.full(20, 0.1)), (np.full(20, 0.1), y), (0 * x, y)):
        assert search_lags(Course(0, model), Course(0, trace), [0, 1]) is None


def test_surrogates_keep_the_autocorrelation_or_the_values():
    values = filtered(np.random.default_rng(0), 60, -0.9)
    flipped, permuted = surrogates(values, 0)
    np.testing.assert_allclose(np.diff(flipped).var(1).mean(), np.diff(values).var(), rtol=0.02)
    np.testing.assert_allclose(flipped.var(1), values.var())
    assert (np.sort(permuted) == np.sort(values)).all()


def test_autocorrelated_noise_seldom_matches_and_planted_lags_do():
    kinds = [(shape, noise) for shape in ("burst", "step") for noise in NOISES]
    assert sum(trial(seed, *kinds[seed % 12], 0)[1].found for seed in range(240)) <= 12
    planted = [trial(seed, "burst", "AR(1), 0.9", 4) for seed in range(10)]
    assert all(search.found and LAGS[search.peak] == lag for lag, search in planted)


def lines(seconds, condition="appear"):
    return "seconds,condition,value\n" + "".join(f"{at},{condition},{at % 3}\n" for at in seconds)


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("eeg", lines(range(-1000, 1000, 4)), "Are its times in seconds"),
        ("eeg", lines(np.arange(5, 9, 0.01)), "Are its times in seconds"),
        ("eeg", lines([*np.arange(-1, 0, 0.01), 0.7, 0.8]), "no value of appear between"),
        ("eeg", lines([0, 1], "valid"), r"\(valid\) are none of the pairs' \(appear, vanish\)"),
        ("eeg", "ms,condition,value\n0,appear,1\n", "needs the column seconds"),
        ("eeg", "seconds,condition,value\n,appear,1\n", "line 2: it needs finite seconds"),
        ("reveals", "case,frame\nappear_0,3\n", "no row for appear_1"),
        ("reveals", "case,frame\nappear_0,3\nappear_0,4\n", "line 3: appear_0 is listed twice"),
        ("reveals", "case,frame\nappear_0,0.5\n", "in whole frames"),
        ("reveals", "case,onset\nappear_0,1\n", "needs the column seconds or frame"),
        ("reveals", "case,seconds\n" + "".join(f"{at},9\n" for at in REVEALS), "last measured"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_table_names_its_cause(options, option, text, cause):
    Path("table.csv").write_text(text)
    with pytest.raises(geophys.GeoPhysError, match=cause):
        geophys.align(**options, **{option: "table.csv"})
