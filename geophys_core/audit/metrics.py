"""Per-video metrics, and reading them from GeoPhys's scores and from users' tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.audit.names import Names, scenes_of, short_names
from geophys_core.datasets.sheets import Sheet
from geophys_core.errors import GeoPhysError
from geophys_core.reports.tables import as_typed

SCENE = ("scene", "scene_id", "scenario_id", "video")
VALUE = ("value", "score")
GEOPHYS_SCORE = "geophys_score"


class Reading(NamedTuple):
    model: str
    scene: str
    value: float
    """NaN where the video has none."""
    parts: tuple[float, ...] = ()
    """What the metric's `pooled` score is made from."""
    status: str = ""
    """Why it has no value, if that is known."""


class Pooled(NamedTuple):
    """A second score, which exists only for a set of scenes."""

    name: str
    of_means: Callable[[Floats], Floats]
    """[draws], from the mean of each part [draws, parts]."""


@dataclass(frozen=True)
class Metric:
    name: str
    path: str
    higher_is_better: bool
    readings: list[Reading]
    gaps: tuple[float, ...] = ()
    """Where to divide the score gaps, if its scale has customary places."""
    resolution: float = 0.0
    """Values no further apart than this are tied."""
    pooled: Pooled | None = None
    flags: dict[str, tuple[bool, bool]] = field(default_factory=dict)
    """By scene: whether its takes are identical, and whether nothing moves in it."""
    without_still: str = "name the model that holds the first frame with --still-model"
    """What to say where it has no score for a still frame."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def flagged(self) -> set[str]:
        return {scene for scene, flags in self.flags.items() if any(flags)}

    def by_model(self) -> dict[str, list[Reading]]:
        models = defaultdict(list)
        for reading in self.readings:
            models[reading.model].append(reading)
        return dict(models)

    def by_video(self) -> dict[tuple[str, str], Reading]:
        return {(each.model, each.scene): each for each in self.readings}

    def joined(self, models: Names, scenes: Names) -> "Metric":
        """With its models and scenes spelled as in the metrics before it."""
        own = self.by_model()
        known_models = models.join(own)
        readings, flags = [], {}
        for model, group in own.items():
            names = scenes_of(model, [each.scene for each in group])
            known = scenes.join(names)
            for each, name in zip(group, names, strict=True):
                readings.append(each._replace(model=known_models[model], scene=known[name]))
                if each.scene in self.flags:
                    flags[known[name]] = self.flags[each.scene]
        (model, scene), count = Counter(each[:2] for each in readings).most_common(1)[0]
        if count > 1:
            raise GeoPhysError(f"{self.path} has {count} rows for {model} in {scene}; keep one")
        return replace(self, readings=readings, flags=flags)


def names_in(sheet: Sheet, *headings: str) -> list[str]:
    column = sheet.column(*headings)
    for row in sheet.rows:
        if not row.cell(column):
            raise sheet.fault(row, f"the {headings[0]} is empty")
    return [as_typed(row.cell(column)) for row in sheet.rows]


def values_in(sheet: Sheet, *headings: str) -> list[float]:
    values = [cells[0] if cells else math.nan for cells in sheet.numbers([sheet.column(*headings)])]
    for row, value in zip(sheet.rows, values, strict=True):
        if math.isinf(value):
            raise sheet.fault(row, "an infinite value has no mean; cap it, or leave it empty")
    return values


def own_metric(sheet: Sheet, name: str, *, higher_is_better: bool) -> Metric:
    columns = names_in(sheet, "model"), names_in(sheet, *SCENE), values_in(sheet, *VALUE)
    if np.isnan(columns[2]).all():
        raise GeoPhysError(f"{sheet.path} has no number in its column of values")
    return Metric(name, sheet.path, higher_is_better, list(map(Reading, *columns)))


def geophys_metric(sheet: Sheet) -> Metric:
    """Each folder is a model."""
    folders, videos = names_in(sheet, "folder"), names_in(sheet, "video")
    distinct = list(dict.fromkeys(folders))
    models = list(map(dict(zip(distinct, short_names(distinct), strict=True)).__getitem__, folders))
    subfolders, _, below = zip(*(video.partition("/") for video in videos), strict=True)
    if len(distinct) == 1 and all(below) and len(set(below)) < len(below):
        # The folder that holds all the models' folders was scored.
        models = list(subfolders)
    rows = zip(
        models, videos, values_in(sheet, GEOPHYS_SCORE), names_in(sheet, "status"), strict=True
    )
    readings = [Reading(*row[:3], status=row[3].lower()) for row in rows]
    advice = (
        "GeoPhys marks a video in which nothing moves as `still` and gives it no score (unless"
        " --allow-still), so a still frame beats no model"
    )
    return Metric("GeoPhys", sheet.path, False, readings, without_still=advice)


def with_distinct_names(metrics: Sequence[Metric]) -> list[Metric]:
    """Metrics of one name are told apart by their paths."""
    counts = Counter(metric.name for metric in metrics)
    named = []
    for metric, place in zip(metrics, short_names([each.path for each in metrics]), strict=True):
        if counts[metric.name] > 1:
            pooled = metric.pooled and metric.pooled._replace(
                name=f"{metric.pooled.name} ({place})"
            )
            metric = replace(metric, name=f"{metric.name} ({place})", pooled=pooled)
        named.append(metric)
    return named
