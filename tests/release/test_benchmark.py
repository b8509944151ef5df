"""`geophys benchmark`: anyone's verifier, from tables as people really save them."""

import csv
import itertools
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import geophys
from geophys_core.decisions.best_of_n import expected_best_of_n
from geophys_core.published import SCORE_TABLE
from tests.conftest import run_process

TRUTH = pd.read_csv(SCORE_TABLE, index_col=0)
SCORES = (np.random.default_rng(0).normal(0, 25, TRUTH.shape) - TRUTH).round(4)
PICKS = SCORES.to_numpy().argmin(1)
EARNED = TRUTH.to_numpy()[np.arange(198), PICKS]
FIRST = TRUTH.index[0]

FORMS = {
    "picks": [["scenario_id", "chosen_candidate"], *zip(TRUTH.index, PICKS, strict=True)],
    "wide": [["scenario_id", *TRUTH.columns], *SCORES.itertuples()],
    "long": [
        ["scenario_id", "candidate", "score"],
        *((name, at, score) for name, *row in SCORES.itertuples() for at, score in enumerate(row)),
    ],
}


def rows_of(form):
    return [list(map(str, row)) for row in FORMS[form]]


def save(rows, path="table.csv", delimiter=",", encoding="utf-8", **options):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter, **options).writerows(rows)
    return path


def figure(result, picker, measure="score", over="all"):
    table = result["figures"].set_index(["picker", "measure", "over"])
    return table.loc[picker, measure, over]


def test_the_shipped_table_gives_the_papers_references_without_torch():
    script = "import sys, geophys.cli as c; c.main(); assert 'torch' not in sys.modules"
    done = run_process(sys.executable, "-c", script, "benchmark", "--picks", save(rows_of("picks")))
    assert done.status == 0, done.err
    for line in ("first candidate +53.25", "random candidate +53.76", "oracle +73.14"):
        assert pd.Series([done.out]).str.contains(line).all()
    curve = pd.read_csv("benchmark_best_of_n.csv").query("picker == 'oracle'").set_index("n")
    expected = [53.76, 60.46, 65.57, 69.69, 71.78, 73.14]
    assert curve.loc[[1, 2, 4, 8, 12, 16], "value"].round(2).tolist() == expected
    assert Image.open("benchmark_best_of_n.png").size == (1200, 800)


def test_every_figure_is_the_plain_mean_that_it_claims_to_be():
    save([["scenario_id", "cand_idx"], *((name, 5) for name in TRUTH.index)], "second.csv")
    result = geophys.benchmark(scores=save(rows_of("wide")), against="second.csv")
    first, random, best = TRUTH.cand_000.mean(), TRUTH.mean(axis=None), TRUTH.max(axis=1).mean()
    expected = {
        "score": EARNED.mean(),
        "minus first candidate": EARNED.mean() - first,
        "minus random candidate": EARNED.mean() - random,
        "minus second verifier": EARNED.mean() - TRUTH.cand_005.mean(),
        "percent of oracle gain over first": 100 * (EARNED.mean() - first) / (best - first),
        "percent of oracle gain over random": 100 * (EARNED.mean() - random) / (best - random),
    }
    for measure, value in expected.items():
        found = figure(result, "verifier", measure)
        assert found.low < found.value == pytest.approx(value)
        assert found.value < found.high
    magnets = TRUTH.index.str.contains("magnet-(?:domino|wrench)")
    assert figure(result, "verifier", over="Magnetism").scenarios == magnets.sum() == 6
    assert figure(result, "verifier", over="Magnetism").value == pytest.approx(
        EARNED[magnets].mean()
    )
    curve = result["curve"].query("picker == 'verifier'").value
    assert [curve.iloc[0], curve.iloc[-1]] == pytest.approx([random, result["score"]])
    last = result["curve"].query("picker == 'verifier'").iloc[-1]
    paired = figure(result, "verifier", "minus random candidate")
    assert last[["gain", "gain_low", "gain_high"]].tolist() == pytest.approx(paired[1:].tolist())
    assert sorted(path.name for path in Path().iterdir()) == ["second.csv", "table.csv"]


def test_intervals_are_paired_and_draw_the_views_of_an_event_together():
    result = geophys.benchmark(save(rows_of("picks")), against=save(rows_of("long"), "same.csv"))
    assert figure(result, "verifier", "minus second verifier")[1:].tolist() == [0, 0, 0]
    events = TRUTH.index.str.split("_", n=2).str[2]
    for measure, scores in (("score", EARNED), ("minus first candidate", EARNED - TRUTH.cand_000)):
        per_event = pd.Series(np.asarray(scores)).groupby(events).mean()
        found = figure(result, "verifier", measure)
        assert found.high - found.low == pytest.approx(2 * 1.96 * per_event.sem(), rel=0.05)


def test_highest_wins_turns_the_table_itself_into_the_oracle():
    result = geophys.benchmark(scores=SCORE_TABLE, highest_wins=True, against=SCORE_TABLE)
    assert round(result["score"], 2) == 73.14
    assert figure(result, "second verifier").value == pytest.approx(TRUTH.min(axis=1).mean())


@given(st.lists(st.sampled_from([0.0, 1.0, 2.0, np.nan]), min_size=1, max_size=7))
def test_the_curve_is_the_mean_over_all_subsets(scores):
    truth = np.random.default_rng(0).normal(size=len(scores))
    order = np.nan_to_num(scores, nan=9)
    expected = [
        np.mean(
            [
                truth[min(subset, key=order.__getitem__)]
                for subset in itertools.combinations(range(len(scores)), n)
            ]
        )
        for n in range(1, len(scores) + 1)
    ]
    assert expected_best_of_n(truth[None], np.array([scores]))[0] == pytest.approx(expected)


def commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


SAVED_AS = {
    "byte-order mark": lambda rows: save(rows, encoding="utf-8-sig"),
    "semicolons, decimal commas": lambda rows: save(commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: save(commas(rows), quoting=csv.QUOTE_ALL),
    "tabs, old line ends": lambda rows: save(rows, delimiter="\t", lineterminator="\r"),
    "reordered": lambda rows: save([row[::-1] for row in [rows[0], *rows[:0:-1]]]),
    "headings retyped": lambda rows: save(
        [[f" {cell.replace('_', ' ').title()} " for cell in rows[0]], *rows[1:]]
    ),
    "title, empty rows and columns": lambda rows: save(
        [["Our verifier"], [], *(["", *row, ""] for row in rows), ["", "", ""], []]
    ),
    "an index and a note": lambda rows: save(
        [["", *rows[0], "note"], *([at, *row, "a, b"] for at, row in enumerate(rows[1:]))]
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_table_gives_the_same_score_however_it_was_saved(form, saved):
    path = SAVED_AS[saved](rows_of(form))
    result = geophys.benchmark(**{"picks" if form == "picks" else "scores": path})
    assert result["score"] == pytest.approx(EARNED.mean())


def test_the_true_scores_may_come_from_a_spreadsheet_too():
    rows = [["scenario_id", *TRUTH.columns], *(map(str, row) for row in TRUTH.itertuples())]
    save([row[::-1] for row in commas(rows)], "gt.csv", delimiter=";", encoding="utf-8-sig")
    assert geophys.benchmark(save(rows_of("picks")), gt="gt.csv")["score"] == pytest.approx(
        EARNED.mean()
    )


def with_first_row(*cells):
    return lambda rows: [rows[0], [*cells, *rows[1][len(cells) :]], *rows[2:]]


@pytest.mark.parametrize(
    ("form", "edit", "message"),
    [
        *((form, lambda rows: [*rows, rows[1]], f"{FIRST} is there twice") for form in FORMS),
        *((form, with_first_row("0001_typo"), "0001_typo") for form in ("picks", "wide")),
        *(
            (form, lambda rows: [r for r in rows if r[0] != FIRST], f"scenario: {FIRST}")
            for form in FORMS
        ),
        ("picks", with_first_row(FIRST, "16"), f"candidate 16 of {FIRST}"),
        ("picks", with_first_row(FIRST, "-1"), "'-1' for a candidate"),
        ("picks", with_first_row(FIRST, "2.5"), "'2.5' for a candidate"),
        ("picks", with_first_row(FIRST, ""), f"{FIRST} has no candidate"),
        ("picks", lambda rows: rows[1:], "header row with the column scenario_id"),
        ("picks", lambda rows: [row[:1] for row in rows], "needs the column chosen_candidate"),
        ("picks", lambda rows: [[*row, row[1]] for row in rows], "chosen_candidate twice"),
        ("wide", with_first_row(FIRST, "12%"), "line 2: '12%' is not a plain number"),
        ("wide", with_first_row(FIRST, "1,234"), "line 2: 1,234 stands among"),
        ("wide", with_first_row(FIRST, *[""] * 16), f"no score for {FIRST}"),
        ("wide", lambda rows: [row[:-1] for row in rows], "15 scores for"),
        ("wide", lambda rows: [[row[0], *row[2:]] for row in rows], "lacks the column cand_000"),
        ("wide", lambda rows: [rows[0], [*rows[1], "5"], *rows[2:]], "18 cells under 17"),
        ("long", lambda rows: [rows[0], *rows[2:]], f"lacks candidate 0 of {FIRST}"),
        ("long", lambda rows: [rows[0], *([*r[:2], "1,500"] for r in rows[1:])], "or thousands"),
    ],
)
def test_a_faulty_table_is_refused_by_name(cli, form, edit, message):
    done = cli("benchmark", "--picks" if form == "picks" else "--scores", save(edit(rows_of(form))))
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize("spelling", ["{}.0", "{:.1E}", "cand_{:03d}", "candidate_{:03d}.mp4"])
def test_a_candidate_may_be_spelled_as_a_number_or_a_name(spelling):
    rows = [FORMS["picks"][0], *((name, spelling.format(at)) for name, at in FORMS["picks"][1:])]
    assert geophys.benchmark(save(rows))["score"] == pytest.approx(EARNED.mean())


def test_an_empty_score_comes_last_and_is_reported():
    rows = rows_of("wide")
    rows[1][1 + PICKS[0]] = ""
    result = geophys.benchmark(scores=save(rows))
    runner_up = TRUTH.iloc[0, SCORES.iloc[0].to_numpy().argsort()[1]]
    assert result["score"] == pytest.approx(np.mean([runner_up, *EARNED[1:]]))
    assert "1 candidates have no score" in result["remarks"][1]


def test_a_pick_by_place_that_is_not_its_videos_number_is_refused(cli):
    rows = [[*row, "candidate_015.mp4"] for row in rows_of("picks")]
    rows[0][-1] = "chosen_video"
    assert "but the video candidate_015.mp4" in cli("benchmark", "--picks", save(rows)).err


def test_results_never_replace_the_users_table(cli):
    before = Path(save(rows_of("picks"), "benchmark.csv")).read_bytes()
    for out in ([], ["--out", "benchmark.csv"], ["--out", "."]):
        assert cli("benchmark", "--picks", "benchmark.csv", *out).status == 2
    assert Path("benchmark.csv").read_bytes() == before
    assert cli("benchmark", "--picks", "benchmark.csv", "--out", "results").status == 0
    assert len(list(Path("results").iterdir())) == 3


def test_the_views_of_an_event_outside_the_published_set_are_drawn_together():
    views = ("left", "center", "right")
    names = [f"{n:04}_perspective-{views[n % 3]}_trimmed-mine-{n // 3}" for n in range(12)]
    Path("true.csv").write_text("scenario_id,0,1\n" + "".join(f"{n},1,{n[:4]}\n" for n in names))
    Path("picks.csv").write_text(
        "scenario_id,chosen_candidate\n" + "".join(f"{n},1\n" for n in names)
    )
    found = geophys.benchmark("picks.csv", gt="true.csv")
    assert found["score"] == 5.5 and np.isnan(found["low"])  # Four events are too few.
