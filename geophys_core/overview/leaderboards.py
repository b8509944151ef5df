"""The sections for `physics-iq`, `audit`, `detect` and `verify`."""

import math
from collections.abc import Sequence

from geophys_core.audit.leaderboard import ALL
from geophys_core.decisions.bootstrap import Estimate
from geophys_core.overview.analyses import plot_block, read_table, table_blocks
from geophys_core.overview.blocks import Block, Facts, Heading, Notice
from geophys_core.overview.charts import interval_plot
from geophys_core.overview.clips import Room
from geophys_core.overview.grids import grid_of_columns, grid_of_table, without_home
from geophys_core.overview.results import Columns, Result, numbers, or_notice, rows_where
from geophys_core.physics_iq.data import LEADERBOARD_SCENES
from geophys_core.physics_iq.scores import STILL_FRAME
from geophys_core.reports import selection
from geophys_core.reports.tables import Table

AGAINST_PEOPLE = {
    "agreement.csv": Heading(
        "Agreement with people",
        "In percent, how often a metric prefers the clip that a vote prefers; chance is 50. Low"
        " and high bound the 95% interval.",
    ),
    "ranking.csv": Heading(
        "People's ranking", "Bradley-Terry strengths: a difference is the log-odds of winning."
    ),
    "correlation.csv": Heading(
        "Do the rankings agree?", "Spearman's correlation of each metric's order with people's."
    ),
    "disagreements.csv": Heading(
        "The largest disagreements", "Matchups that most votes give to the metric's loser."
    ),
}


def _estimates(names: Sequence[str], table: Columns, *columns: str) -> list[tuple[str, Estimate]]:
    """From the columns of its value and its interval's two ends."""
    figures = map(Estimate, *(numbers(table[name]) for name in columns))
    return list(zip(names, figures, strict=True))


def reproduction_blocks(table: Columns) -> list[Block]:
    """The table of `detect` or of `verify`, under a plot of its overall figures."""
    if "picker" in table:
        names, overall, axis = table["picker"], selection.SCORE, "Physics-IQ score of the picks"
    else:
        names = [": ".join(each) for each in zip(table["dataset"], table["method"], strict=True)]
        overall, axis = "macro", "Macro accuracy in percent"
    estimates = _estimates(names, table, "value", "low", "high")
    kinds = zip(estimates, table["measure"], table["over"], strict=True)
    shown = [each for each, *kind in kinds if kind == [overall, selection.ALL]]
    return [
        *([interval_plot(shown, axis, "", None)] if shown else []),
        Heading("Every figure", "Low and high bound the 95% interval."),
        grid_of_columns("figures", table),
    ]


def physics_iq_blocks(result: Result, room: Room) -> list[Block]:
    summary = read_table(result, "summary.csv", "model", "data", "scenes", "missing")
    blocks: list[Block] = []
    if summary["model"]:
        formula = "original" if summary["data"][0] == "original" else "verified"
        blocks += _physics_iq_ranking(summary, formula)
        blocks += or_notice("the categories", lambda: _categories(result, formula))
    return [
        *blocks,
        *table_blocks(result, "problems.csv", Heading("Scenes that could not be scored")),
        *table_blocks(result, "scenes.csv", Heading("Every scene"), folded=True),
        *table_blocks(result, "candidates.csv", Heading("Every candidate"), folded=bool(blocks)),
    ]


def _physics_iq_ranking(summary: Columns, formula: str) -> list[Block]:
    name, other = formula.title(), "verified" if formula == "original" else "original"
    estimates = _estimates(summary["model"], summary, formula, f"{formula}_low", f"{formula}_high")
    scored, missing = ([int(cell) for cell in summary[each]] for each in ("scenes", "missing"))
    order = sorted(range(len(scored)), key=lambda at: (bool(missing[at]), -estimates[at][1].value))
    others = numbers(summary[other])
    rows = [
        (
            None if missing[at] else rank,
            estimates[at][0],
            *estimates[at][1],
            others[at],
            missing[at],
        )
        for rank, at in enumerate(order, start=1)
    ]
    headings = ("rank", "model", name, "95% low", "95% high", f"{other.title()} formula", "missing")
    scenes, data = scored[0] + missing[0], summary["data"][0]
    blocks: list[Block] = [
        Facts({"data": data.title(), "scenes": f"{scenes:,}", "models": f"{len(rows):,}"}),
        Heading(
            "Ranking", "Higher is closer to the real recordings. Intervals resample scenarios."
        ),
    ]
    if scenes != LEADERBOARD_SCENES:
        blocks.append(
            Notice(
                f"These are not a leaderboard's figures, which need {LEADERBOARD_SCENES} scenes."
            )
        )
    if data != formula:
        blocks.append(Notice("It is not known whether this is the Original or the Verified data."))
    if any(missing):
        blocks.append(
            Notice("A model with missing scenes has no rank, and compares with no other.")
        )
    if complete := [estimates[at] for at in order if not missing[at]]:
        blocks.append(_plot(complete, f"Physics-IQ {name}", STILL_FRAME))
    return [*blocks, grid_of_table("physics-iq", Table(headings, rows))]


def _plot(estimates: Sequence[tuple[str, Estimate]], measure: str, still: str) -> Block:
    held = dict(estimates).get(still)
    aside = "dashed: a still frame" if held else ""
    return interval_plot(estimates, measure, aside, held.value if held else None)


def _categories(result: Result, formula: str) -> list[Block]:
    table = read_table(result, "categories.csv", "model", "category", formula)
    keys = zip(table["model"], table["category"], strict=True)
    scores = dict(zip(keys, numbers(table[formula]), strict=True))
    categories = sorted(set(table["category"]))
    rows = [
        (model, *(scores.get((model, each)) for each in categories))
        for model in dict.fromkeys(table["model"])
    ]
    return [
        Heading("By category", f"The {formula.title()} score over each category's scenes."),
        grid_of_table("by category", Table(("model", *categories), rows)),
        *table_blocks(result, "categories.csv", Heading("Categories with intervals"), folded=True),
    ]


def audit_blocks(result: Result, room: Room) -> list[Block]:
    blocks = or_notice("the leaderboards", lambda: _audited_metrics(result))
    for name, heading in AGAINST_PEOPLE.items():
        shown = table_blocks(result, name, heading)
        if (plot := (result.folder / name).with_suffix(".png")).exists():
            shown.insert(1, plot_block(plot, room))
        blocks += shown
    if (result.folder / "remarks.csv").exists():
        blocks.append(Heading("What limits these comparisons"))
        blocks += or_notice("the remarks", lambda: _remarks(result))
    return [
        *blocks,
        *table_blocks(result, "leaderboard.csv", Heading("All leaderboards"), folded=True),
        *table_blocks(result, "scenes.csv", Heading("Every scene"), folded=True),
        *table_blocks(result, "unmatched.csv", Heading("Votes left out"), folded=True),
    ]


def _remarks(result: Result) -> list[Block]:
    return [Notice(without_home(each)) for each in read_table(result, "remarks.csv")["remark"]]


def _audited_metrics(result: Result) -> list[Block]:
    boards = read_table(result, "leaderboard.csv", "metric", "better", "over", "below_still")
    blocks: list[Block] = []
    for metric in dict.fromkeys(boards["metric"]):
        keys = zip(boards["metric"], boards["over"], strict=True)
        board = rows_where(boards, [key == (metric, ALL) for key in keys])
        better = f"{board['better'][0].capitalize()} is better."
        compared = [cell.lower() == "true" for cell in board["below_still"] if cell]
        beaten = f" A still frame beats {sum(compared)} of {len(compared)} models."
        blocks.append(Heading(without_home(metric), better + beaten * bool(compared)))
        estimates = _estimates(board["model"], board, "score", "low", "high")
        if scored := [each for each in estimates if not math.isnan(each[1].value)]:
            still = result.option("still_model") or STILL_FRAME
            blocks.append(_plot(scored, "Score", still))
        shown = ("rank", "model", "score", "low", "high", "scenes", "minus_still", "note")
        blocks.append(grid_of_columns("standings", {n.replace("_", " "): board[n] for n in shown}))
    return blocks
