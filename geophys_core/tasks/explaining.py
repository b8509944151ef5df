"""From videos' stores to their explanation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.vote import cell_numbers, vote
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.evaluate import Geometry
from geophys_core.geometry.events import WHOLE, Box, View, find_events, heat_map
from geophys_core.geometry.trajectories import Trajectories
from geophys_core.progress import track
from geophys_core.reports.explained import (
    SIDES,
    VOTE_COLUMNS,
    ExplainedClip,
    Name,
    PairVerdict,
    pictures,
)
from geophys_core.reports.explanation import EVENT_COLUMNS, Explanation, Problem, event_rows
from geophys_core.reports.tables import Table
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.plan import Demand
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.calls import video_names
from geophys_core.tasks.encoded import Encoded, encoded
from geophys_core.tasks.measuring import Measurements, report_problems
from geophys_core.tasks.pairs import PairOptions
from geophys_core.video.crop import SIDE, field_of_view
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Status, Video

if TYPE_CHECKING:
    from geophys_core.tasks.explain import ExplainTask

# The surprise that few plausible clips reach; see docs/explain.md. The usual one is dinov2-small's.
USUAL_UNIT = 0.55
UNITS = {("vonenet", "vone_block"): 0.15}


def explain_demand(
    task: "ExplainTask", demand: Demand, runtime: Runtime
) -> tuple[Explanation, list[Status]]:
    """Also each video's status. Only the clips to be shown keep their heat maps in memory."""
    recipe = Recipe.of(task.members(), task.sampling, runtime)
    kinds = task.event_kinds(recipe)
    names = video_names(task.sources)
    measured = Measurements(np.full((2 * task.pair, len(recipe.members)), np.nan), [], [])
    rows, shown = [], []
    videos = encoded(demand, runtime, allow_still=task.allow_still)
    for place, found in enumerate(track(videos, "Explaining", len(names))):
        measured.status.append(found.status)
        measured.detail.append(found.detail)
        if found.status != "ok":
            continue
        clip = explain_clip(names[place], found, kinds, task.sampling)
        rows += event_rows(clip)
        shown.append(clip)
        if task.pair:
            measured.values[place] = recipe.row(found.stores.__getitem__)[:-1]
        else:
            shown = sorted(shown, key=lambda each: -each.strength)[: task.show]
    report_problems(names, measured)
    outcomes = map(Problem, names, measured.status, measured.detail)
    explanation = Explanation(
        Table(EVENT_COLUMNS, sorted(rows, key=lambda row: -row[-1])),
        shown,
        len(measured.usable()),
        [each for each in outcomes if each.status != "ok"],
        _verdict(task, measured) if task.pair else None,
    )
    return explanation, measured.status


def explain_clip(
    name: Name, found: Encoded, kinds: Sequence[StoreKind], sampling: Sampling
) -> ExplainedClip:
    layers = {kind: found.stores[kind].layers[kind.layer] for kind in kinds}
    boxes = {prep: _seen(found.video, sampling, prep) for prep in {kind.prep for kind in kinds}}
    heat = heat_map([_view(layers[kind], boxes[kind.prep], kind) for kind in kinds])
    grams = {
        f"{kind.backbone}, layer {kind.layer}": Geometry(layers[kind]).gram("mean", "-")
        for kind in kinds
    }
    return ExplainedClip(name, found.video, sampling, heat, find_events(heat), grams)


def _seen(video: Video, sampling: Sampling, prep: str) -> Box:
    if prep == "direct":
        return WHOLE
    # Stores do not hold the picture's shape.
    pixels, pixel_aspect = next(pictures(video, sampling))
    return field_of_view(prep, pixels.shape[0], pixels.shape[1] * pixel_aspect)


def _view(trajectories: Trajectories, seen: Box, kind: StoreKind) -> View:
    # A padded convolution centres each cell of its map on the first pixel of its stride, not on
    # the middle one. At a stride of 32, that is 7% of the picture.
    stride = ENCODERS[kind.backbone].map_stride(kind.layer)
    top, bottom, left, right = seen
    up, back = ((stride - 1) / 2 / SIDE * extent for extent in (bottom - top, right - left))
    box = (top - up, bottom - up, left - back, right - back)
    return View(trajectories, box, UNITS.get((kind.backbone, kind.layer), USUAL_UNIT))


def _verdict(options: PairOptions, measured: Measurements) -> PairVerdict:
    (verdict,) = options.verdicts(measured)
    both_ok = len(measured.usable()) == 2
    votes = _votes(options, measured.values[1] - measured.values[0]) if both_ok else []
    return PairVerdict(*verdict, Table(VOTE_COLUMNS, votes))


def _votes(options: PairOptions, deltas: Floats) -> list[tuple[object, ...]]:
    """Each cell's vote is the verdict of its members alone, on second minus first [members]."""
    members = options.members()
    scales, cells = np.array(options.configuration.scales, np.float64), cell_numbers(members)
    rows: list[tuple[object, ...]] = []
    for inside in (cells == cell for cell in np.unique(cells)):
        own, member = deltas[inside], members[inside.argmax()]
        (cast,), _ = vote(
            own[:, None], scales[inside], cells[inside], published=options.sampling.published
        )
        against = (int((own < 0).sum()), int((own > 0).sum()))
        side = SIDES[int(cast > 0)] if cast else None
        rows.append((member.backbone, member.signal, *against, side))
    return sorted(rows, key=lambda row: row[:2])
