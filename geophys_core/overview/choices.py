"""The sections for `pairs` and `select`: verdicts and picks."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from geophys_core.datasets.folders import collect_videos
from geophys_core.datasets.pairs import listed_pairs
from geophys_core.decisions.vote import accuracy
from geophys_core.errors import GeoPhysError
from geophys_core.files import natural_order
from geophys_core.overview.blocks import Block, Card, Facts, Gallery, Heading, Notice
from geophys_core.overview.clips import HOW_TO_READ, Chosen, Room, fill_cards
from geophys_core.overview.grids import grid_of_columns
from geophys_core.overview.results import Columns, numbers, or_notice
from geophys_core.overview.sources import Sources, as_on_disk
from geophys_core.reports.tables import as_unicode
from geophys_core.video.sources import Video
from geophys_core.video.time_step import on_common_steps

NEEDED_OF_PAIRS = ("case", "judged_implausible", "judged_plausible", "confidence", "status")
NEEDED_OF_PICKS = ("scenario_id", "margin_to_runner_up", "chosen_video", "status")
RIVALS_SHOWN = 2
TONES = {"implausible": "bad", "plausible": "good"}


class _Listed(NamedTuple):
    """A pair of a benchmark's list."""

    group: str
    implausible: str
    paths: dict[str, str]


def pair_blocks(table: Columns, sources: Sources | None, room: Room) -> list[Block]:
    decided = [status == "ok" for status in table["status"]]
    facts = {"pairs": f"{len(decided):,}", "undecided": f"{decided.count(False):,}"}
    blocks: list[Block] = [Facts(facts)]
    explanation = "Confidence runs from 0 to 1: the lead of the verdict among the signals' votes."
    options = sources.record.options if sources else {}
    listed = _listed_pairs(table, sources) if sources and options.get("pairs") else []
    right = None
    if listed:
        judged = zip(table["judged_implausible"], listed, strict=True)
        right = [name == pair.implausible for name, pair in judged]
    elif options.get("pairs"):
        blocks.append(Notice("No accuracy or clips: the pair list or its videos have changed."))
    elif options.get("labelled"):
        names = zip(table["judged_plausible"], table["judged_implausible"], strict=True)
        # The versions that recorded no task sorted by character, 10.mp4 before 2.mp4.
        order: Callable[[str], Any] = natural_order if sources and sources.record.task else str
        right = [order(as_on_disk(first)) < order(as_on_disk(second)) for first, second in names]
        explanation += " The first of a pair in sorted order counts as the plausible one."
    if right:
        groups = [pair.group for pair in listed] or [""] * len(right)
        macro, micro = accuracy(np.where(decided, right, 0.5), groups)
        facts["accuracy, undecided as half"] = f"{micro:.1f}%"
        if listed:
            facts["macro accuracy"] = f"{macro:.1f}%"
        outcomes = np.where(decided, np.where(right, "right", "wrong"), "").tolist()
        table = {**table, "verdict": outcomes}
    if sources and (listed or options.get("videos")):
        blocks += or_notice("the clips", lambda: _pair_clips(table, listed, sources, room))
    return [*blocks, Heading("Every verdict", explanation), grid_of_columns("verdicts", table)]


def _listed_pairs(table: Columns, sources: Sources) -> list[_Listed]:
    """Empty unless the list is still that of the table."""
    listing, root = map(sources.record.options.get, ("pairs", "data_root"))
    try:
        _, index, paths = listed_pairs(sources.place(str(listing)), root and sources.place(root))
    except (GeoPhysError, OSError):
        return []
    if ["/".join(pair[:4]) for pair in index.pairs] != list(table["case"]):
        return []
    names = index.videos
    return [
        _Listed(pair.group, names[pair.ii], {names[at]: paths[at] for at in (pair.vi, pair.ii)})
        for pair in index.pairs
    ]


def _pair_clips(
    table: Columns, listed: Sequence[_Listed], sources: Sources, room: Room
) -> list[Block]:
    confidence = numbers(table["confidence"])
    order = [row for row, status in enumerate(table["status"]) if status == "ok"]
    if not order:
        return []
    order.sort(key=lambda row: -confidence[row])
    titles = {order[-1]: "The least confident verdict", order[0]: "The most confident verdict"}
    mistakes = [row for row in order if "verdict" in table and table["verdict"][row] == "wrong"]
    titles |= dict.fromkeys(mistakes[:1], "The most confident mistake")
    galleries = []
    chosen: list[Chosen] = []
    for row in sorted(titles, key=lambda row: -confidence[row]):
        case, names = table["case"][row], [table[f"judged_{each}"][row] for each in TONES]
        if listed:
            paths = [listed[row].paths.get(name, "") for name in names]
        else:
            folder = os.path.join(sources.record.options["videos"], case)
            paths = [sources.place(os.path.join(folder, name)) for name in names]
        cards = [
            Card(name, case, f"judged {judged}", tone)
            for name, (judged, tone) in zip(names, TONES.items(), strict=True)
        ]
        chosen += map(Chosen, cards, _compared(paths, sources))
        galleries.append(Gallery(f"{titles[row]} (confidence {confidence[row]:.2f})", cards))
    fill_cards(chosen, sources, room)
    return [Heading("Verdicts to look at", HOW_TO_READ), *galleries]


def _compared(paths: Sequence[str], sources: Sources) -> list[Video]:
    """At the time step that they have in common."""
    return on_common_steps(sources.videos(paths), [[range(len(paths))]], sources.sampling)


def pick_blocks(table: Columns, sources: Sources | None, room: Room) -> list[Block]:
    margins = numbers(table["margin_to_runner_up"])
    facts = {
        "scenarios": len(margins),
        "ties, won by the first": margins.count(0),
        "with only still clips": table["status"].count("still"),
        "undecided": table["status"].count("undecided"),
    }
    explanation = "The candidate with the lowest fused score is picked. Candidates count from 0."
    return [
        Facts({name: f"{count:,}" for name, count in facts.items()}),
        *(
            or_notice("the clips", lambda: _pick_clips(table, margins, sources, room))
            if sources
            else []
        ),
        Heading("Every pick", explanation),
        grid_of_columns("picks", table),
    ]


def _pick_clips(
    table: Columns, margins: Sequence[float], sources: Sources, room: Room
) -> list[Block]:
    order = [row for row, status in enumerate(table["status"]) if status == "ok"]
    order = [row for row in order if not math.isnan(margins[row])] or order
    if not order:
        return []
    order.sort(key=lambda row: -margins[row])
    titles = {order[-1]: "The closest pick", order[0]: "The clearest pick"}
    galleries, chosen = [], []
    for row in reversed(titles):
        scenario, pick = table["scenario_id"][row], table["chosen_video"][row]
        folder = sources.place(os.path.join(sources.record.options["videos"], scenario))
        paths = {pick: sources.place(os.path.join(folder, pick))} | _candidates(folder)
        videos = dict(zip(paths, _compared(list(paths.values()), sources), strict=True))
        rivals = [name for name in paths if name != pick and not videos[name].problem]
        cards = [Card(pick, scenario, "picked", "good")]
        cards += [Card(name, scenario, "not picked", "plain") for name in rivals[:RIVALS_SHOWN]]
        chosen += [Chosen(card, videos[card.title]) for card in cards]
        title = titles[row] + ("" if math.isnan(margins[row]) else f" (margin {margins[row]:.3g})")
        if len(rivals) > RIVALS_SHOWN:
            title += f", beside the first {RIVALS_SHOWN} of its {len(rivals)} rivals"
        galleries.append(Gallery(title, cards))
    fill_cards(chosen, sources, room)
    return [
        Heading(
            "Picks to look at", f"A still candidate is set aside, even from a tie. {HOW_TO_READ}"
        ),
        *galleries,
    ]


def _candidates(folder: str) -> dict[str, str]:
    """Each one's path, by its name in tables."""
    try:
        entries = collect_videos([folder])
    except (GeoPhysError, OSError):
        return {}
    return {as_unicode(entry.name): entry.path for entry in entries if "/" not in entry.name}
