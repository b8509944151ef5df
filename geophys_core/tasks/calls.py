"""The tasks on Python's own arguments: paths, arrays, and lists of them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from geophys_core.datasets.folders import Entry, collect_videos
from geophys_core.datasets.reference import is_saved_reference
from geophys_core.decisions.score import SCORE_SIGNALS
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.members import Member
from geophys_core.reports.tables import is_empty
from geophys_core.stores.recipe import Recipe
from geophys_core.tasks.configurations import DEFAULT_FOR_PAIRS, load_configuration
from geophys_core.tasks.measuring import Measurements, describe, measure, report_problems
from geophys_core.tasks.options import ConfiguredOptions, MeasuringOptions
from geophys_core.tasks.pairs import PairOptions, consecutive_pairs
from geophys_core.tasks.score import ScoreOptions, by_folder
from geophys_core.tasks.select import PickOptions
from geophys_core.video.sources import Source
from geophys_core.video.time_step import Comparison

if TYPE_CHECKING:
    import pandas as pd


def rate(videos: Any, reference: Any, given: Mapping[str, object]) -> list[dict[str, Any]]:
    listed = [] if reference is None else as_list(reference)
    saved = listed if any(map(is_saved_reference, listed)) else None
    call = ScoreOptions.parse({**given, "reference": saved})
    scored = expanded(videos)
    others = [] if reference is None or saved else expanded(listed, is_reference=True)
    entries, sources = zip(*scored, *others, strict=True)
    is_reference = [entry.is_reference for entry in entries]
    call.check_call(is_reference)
    measured = _measure(sources, [by_folder(entries)], call.members(), call)
    rows = call.score_rows(measured, is_reference).tolist()
    results = []
    for name, row, status in zip(
        video_names(sources[: len(scored)]), rows, measured.status, strict=False
    ):
        score, *signals = (None if is_empty(number) else number for number in row)
        named = dict(zip(SCORE_SIGNALS, signals, strict=True))
        results.append({"video": name, "score": score, "status": status, **named})
    return results


def compare(pairs: Any, given: Mapping[str, object]) -> list[dict[str, Any]]:
    call = PairOptions.parse(given)
    listed = [as_list(pair) for pair in as_list(pairs)]
    if any(len(pair) != 2 for pair in listed):
        raise GeoPhysError("compare takes two videos, or a list of pairs of videos")
    sources = [source for pair in listed for source in pair]
    comparisons = consecutive_pairs(len(sources))
    verdicts = call.verdicts(_measure(sources, comparisons, call.members(), call))
    keys = ("implausible", "plausible", "confidence", "status")
    return [
        dict(zip(keys, (*each.named(video_names(pair)), each.confidence, each.status), strict=True))
        for pair, each in zip(listed, verdicts, strict=True)
    ]


def pick(candidates: Any, given: Mapping[str, object]) -> int | list[int | None] | None:
    call = PickOptions.parse(given)
    items = as_list(candidates)
    nested = not any(map(_is_one_video, items))
    scenarios = [as_list(item) for item in items] if nested else [items]
    if _is_one_video(candidates) or not scenarios or not all(scenarios):
        shape = getattr(candidates, "shape", None)
        raise GeoPhysError(
            "pick takes a list of candidate videos, or a list of such lists"
            + (f"; got {list(shape)}, not [videos, frames, height, width, 3]" if shape else "")
        )
    sources = [source for scenario in scenarios for source in scenario]
    places = [range(*edge) for edge in pairwise(accumulate(map(len, scenarios), initial=0))]
    measured = _measure(sources, [[rows] for rows in places], call.members(), call)
    picks = [call.pick(measured, rows).candidate for rows in places]
    return picks if nested else picks[0]


def member_values(videos: Any, given: Mapping[str, object]) -> "pd.DataFrame":
    from geophys_core.reports.members_table import members_table

    call = ConfiguredOptions.parse(given)
    members = load_configuration(call, DEFAULT_FOR_PAIRS).members
    sources = [source for _, source in expanded(videos)]
    values = _measure(sources, [], members, call).values
    names = video_names(sources)
    table: pd.DataFrame = members_table(list(map(str, names)), members, values).to_pandas()
    table = table.astype(dict.fromkeys(("video", *Member._fields), str))
    if not all(map(is_path, sources)):
        table["video"] = np.repeat(np.array(names, dtype=object), len(members)).tolist()
    return table


def _measure(
    sources: Sequence[Source],
    comparisons: Iterable[Comparison],
    members: Sequence[Member],
    options: MeasuringOptions,
) -> Measurements:
    runtime = options.runtime()
    recipe = Recipe.of(members, options.sampling, runtime)
    videos = options.on_steps(describe(sources, runtime, options.source_fps), comparisons)
    measured = measure(videos, recipe, runtime, allow_still=options.allow_still)
    report_problems(video_names(sources), measured)
    return measured


def is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def _is_one_video(item: object) -> bool:
    """A path or an array of pixels, as against a list or a batch of videos."""
    is_pixels = hasattr(item, "shape") and 2 < len(item.shape) <= 4
    return is_path(item) or is_pixels or not isinstance(item, Iterable)


def as_list(items: Any) -> list[Any]:
    return [items] if _is_one_video(items) else list(items)


def expanded(videos: Any, *, is_reference: bool = False) -> list[tuple[Entry, Source]]:
    """With each folder or list replaced by its videos. Arrays make one folder together."""
    found: list[tuple[Entry, Source]] = []
    for item in as_list(videos):
        entries = collect_videos([os.fspath(item)]) if is_path(item) else [Entry("", "", "")]
        found += [(each._replace(is_reference=is_reference), each.path or item) for each in entries]
    if not found:
        raise GeoPhysError("the list of videos is empty")
    return found


def video_names(sources: Sequence[Any]) -> list[str | int]:
    return [os.fspath(each) if is_path(each) else place for place, each in enumerate(sources)]
