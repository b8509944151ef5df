"""The section for `score`: the ranking of folders, and the best and worst clips."""

import math
import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate
from geophys_core.decisions.paired import mean_with_interval, paired_differences
from geophys_core.decisions.score import SCORE_SIGNALS
from geophys_core.overview.blocks import Block, Card, Facts, Gallery, Heading, Notice
from geophys_core.overview.charts import interval_plot
from geophys_core.overview.clips import HOW_TO_READ, Chosen, Room, fill_cards
from geophys_core.overview.grids import grid_of_columns, grid_of_table, without_home
from geophys_core.overview.results import Columns, numbers, or_notice
from geophys_core.overview.sources import Sources
from geophys_core.reports.paired import describe_differences
from geophys_core.reports.tables import Table

NEEDED = ("folder", "video", "geophys_score", *SCORE_SIGNALS, "status")
CLIPS_AT_EACH_END = 3
ALWAYS_SHOWN, SHOWN_IF_ANY = ("still", "unreadable"), ("too_short", "off_step")


def score_blocks(table: Columns, sources: Sources | None, room: Room) -> list[Block]:
    scores = np.array(numbers(table["geophys_score"]))
    rows_of: dict[str, list[int]] = {}
    for row, folder in enumerate(table["folder"]):
        rows_of.setdefault(folder, []).append(row)
    statuses = Counter(table["status"])
    facts = {
        "videos": len(scores),
        "scored": statuses["ok"],
        "still": statuses["still"],
        "not measured": len(scores) - statuses["ok"] - statuses["still"],
    }
    blocks: list[Block] = [Facts({name: f"{count:,}" for name, count in facts.items()})]
    options = sources.record.options if sources else {}
    counted = sources.record.counts.get("videos") if sources else None
    if counted and counted != len(scores) and not options.get("reference"):
        blocks.append(Notice(f"The run had {counted:,} videos; its table has since been changed."))
    return [
        *blocks,
        *_ranking(table, scores, rows_of, bool(options.get("reference"))),
        *_differences(table, scores.tolist()),
        *(
            or_notice("the clips", lambda: _extremes(table, scores, sources, room))
            if sources
            else []
        ),
        Heading("Every video", "The score, then the five signals whose percentiles it averages."),
        grid_of_columns("scores", table),
    ]


def _ranking(
    table: Columns, scores: Floats, rows_of: dict[str, list[int]], has_reference: bool
) -> list[Block]:
    # Student's interval of a few scores reaches past what a score can be.
    means = {
        folder: Estimate(*np.clip(mean_with_interval(scores[rows]), 0, 1).tolist())
        for folder, rows in rows_of.items()
    }
    ranked = sorted(
        (each for each in means.items() if not math.isnan(each[1].value)), key=lambda e: e[1].value
    )
    ascending = [round(mean.value, 12) for _, mean in ranked]
    ranks = {folder: bisect_left(ascending, round(mean.value, 12)) + 1 for folder, mean in ranked}
    shown = [*ALWAYS_SHOWN, *(each for each in SHOWN_IF_ANY if each in table["status"])]
    rows = []
    for folder in ranks | rows_of:
        statuses = Counter(table["status"][row] for row in rows_of[folder])
        shares = [statuses[each] / statuses.total() for each in shown]
        rows.append((ranks.get(folder), folder, *means[folder], statuses["ok"], *shares))
    headings = ("rank", "folder", "mean score", "95% low", "95% high", "scored")
    among = "the reference videos" if has_reference else "the videos scored together"
    explanation = (
        f"A score is a percentile among {among}: 0.5 is typical and lower is more plausible. Still"
        " and unreadable clips have no score, so read a mean together with their shares."
    )
    if len(means) == 1 and not has_reference:
        explanation += " A folder scored alone always has a mean of 0.5."
    return [
        Heading("Ranking", explanation),
        *([interval_plot(ranked, "Mean score", "lower is more plausible", 0.5)] if ranked else []),
        grid_of_table("ranking", Table((*headings, *shown), rows), shares=shown),
    ]


def _differences(table: Columns, scores: Sequence[float]) -> list[Block]:
    videos = zip(table["folder"], table["video"], scores, strict=True)
    described = describe_differences(paired_differences(videos))
    if not (tables := [each for each in described if isinstance(each, Table)]):
        return []
    explanation = (
        "Over the file names that two folders share, which takes the prompts' own differences out."
        " The intervals are Student's, and are not widened for the number of pairs."
    )
    return [Heading("Paired differences", explanation), grid_of_table("differences", tables[0])]


def _extremes(table: Columns, scores: Floats, sources: Sources, room: Room) -> list[Block]:
    order = scores.argsort(kind="stable")[: int((~np.isnan(scores)).sum())].tolist()
    worst = order[::-1][: min(CLIPS_AT_EACH_END, (len(order) + 1) // 2)]
    best = order[: min(CLIPS_AT_EACH_END, len(order) // 2)]
    rows = [*worst, *best]
    paths = [_path(table["folder"][row], table["video"][row], sources) for row in rows]
    chosen = []
    for row, video in zip(rows, sources.videos(paths), strict=True):
        label, tone = f"score {scores[row]:.3f}", "bad" if row in worst else "good"
        card = Card(
            without_home(table["video"][row]), without_home(table["folder"][row]), label, tone
        )
        signals = {name: float(table[name][row]) for name in SCORE_SIGNALS if table[name][row]}
        chosen.append(Chosen(card, video, signals))
    fill_cards(chosen, sources, room)
    cards = [each.card for each in chosen]
    ends = {"Least plausible": cards[: len(worst)], "Most plausible": cards[len(worst) :]}
    if len(set(scores[rows].tolist())) == 1:
        ends = {"All with the same score": cards}
    galleries = [Gallery(title, each) for title, each in ends.items() if each]
    return [Heading("The worst and the best clips", HOW_TO_READ), *galleries] if cards else []


def _path(folder: str, video: str, sources: Sources) -> str:
    """`folder` may be a text file, whose paths start from its own folder or the working one."""
    place = sources.place(folder)
    if not os.path.isfile(place):
        return sources.place(os.path.join(folder, video))
    beside = sources.place(os.path.join(os.path.dirname(place), os.path.expanduser(video)))
    return beside if os.path.exists(beside) else sources.place(video)
