"""Scored models as tables: ours, and those of the official program."""

import os
from collections.abc import Mapping, Sequence

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate, resample
from geophys_core.physics_iq import scores
from geophys_core.physics_iq.data import NO_CATEGORY, VIEWS, Variant
from geophys_core.physics_iq.evaluation import Clip, Scored
from geophys_core.physics_iq.metrics import SceneResult
from geophys_core.reports.tables import Table

UNKNOWN_DATA = "unknown"
# By the official name of a column: which comparison, and which of its metrics.
OFFICIAL_COLUMNS = {
    "spatiotemporal_iou_v1": ("take_1", "spatiotemporal_iou"),
    "spatiotemporal_iou_v2": ("take_2", "spatiotemporal_iou"),
    "spatial_iou_v1": ("take_1", "spatial_iou"),
    "spatial_iou_v2": ("take_2", "spatial_iou"),
    "weighted_spatial_iou_v1": ("take_1", "weighted_spatial_iou"),
    "weighted_spatial_iou_v2": ("take_2", "weighted_spatial_iou"),
    "v1_mse": ("take_1", "mse"),
    "v2_mse": ("take_2", "mse"),
    "variance_spatial": ("between_takes", "spatial_iou"),
    "variance_weighted_spatial": ("between_takes", "weighted_spatial_iou"),
    "variance_spatiotemporal_iou": ("between_takes", "spatiotemporal_iou"),
    "variance_mse": ("between_takes", "mse"),
}


def quantities_of(clips: Sequence[Clip]) -> Floats:
    """[scored clips, 8]"""
    rows = [clip.result.quantities for clip in clips if clip.result]
    return np.reshape(rows, (-1, len(scores.QUANTITIES)))


def estimates(clips: Sequence[Clip]) -> dict[Variant, Estimate]:
    """Over the clips that were scored. The three views of a scenario are drawn together."""
    quantities = quantities_of(clips)
    if not len(quantities):
        return dict.fromkeys(("original", "verified"), Estimate(np.nan, np.nan, np.nan))
    weights = resample([clip.scene.scenario for clip in clips if clip.result])
    weights /= weights.sum(1, keepdims=True)
    original = Estimate.of(scores.original_of_means(weights @ quantities))
    verified = Estimate.of(weights @ scores.verified_by_scene(quantities))
    return {
        "original": original._replace(value=scores.original(quantities)),
        "verified": verified._replace(value=scores.verified(quantities)),
    }


def summary_table(models: Sequence[Scored], variant: Variant | None) -> Table:
    """`missing` counts the scenes of the data that a model's scores leave out."""
    rows = [(model.name, variant or UNKNOWN_DATA, *_figures(model.clips)) for model in models]
    return Table((*scores.SUMMARY_COLUMNS, "missing"), rows)


def categories_table(models: Sequence[Scored], categories: Mapping[str, str]) -> Table:
    rows = []
    for model in models:
        groups: dict[str, list[Clip]] = {}
        for clip in model.clips:
            groups.setdefault(categories.get(clip.scene.scenario, NO_CATEGORY), []).append(clip)
        rows += [(model.name, name, *_figures(groups[name])) for name in sorted(groups)]
    return Table(("model", "category", *scores.SUMMARY_COLUMNS[2:], "missing"), rows)


def _figures(clips: Sequence[Clip]) -> tuple[float, ...]:
    original, verified = estimates(clips).values()
    scored = sum(clip.result is not None for clip in clips)
    intervals = (*original[1:], *verified[1:])
    return original.value, verified.value, scored, *intervals, len(clips) - scored


def scenes_table(models: Sequence[Scored], categories: Mapping[str, str]) -> Table:
    rows = [
        (
            *(model.name, scene.name, scene.scenario, scene.view),
            categories.get(scene.scenario, NO_CATEGORY),
            verified_score(result),
            *result.quantities.tolist(),
            *(str(flag).lower() for flag in (result.identical_takes, result.no_motion)),
            *(video, real_video, model.fps, model.start),
        )
        for model in models
        for scene, video, real_video, result, *_ in model.clips
        if result
    ]
    return Table((*scores.SCENE_COLUMNS, "fps", "start"), rows)


def verified_score(result: SceneResult) -> float:
    return scores.verified(result.quantities[None])


def candidates_table(candidates: Scored) -> Table:
    """Each candidate's Verified score, in the order of `select`. Original has none for a scene."""
    by_folder: dict[str, list[float | None]] = {}
    for clip in candidates.clips:
        if clip.video:
            folder = os.path.basename(os.path.dirname(clip.video))
            score = verified_score(clip.result) if clip.result else None
            by_folder.setdefault(folder, []).append(score)
    most = max(map(len, by_folder.values()), default=0)
    rows = [(name, *row, *[None] * (most - len(row))) for name, row in by_folder.items()]
    return Table(("scenario_id", *(f"cand_{number:03d}" for number in range(most))), rows)


def problems_table(models: Sequence[Scored]) -> Table:
    rows = [
        (model.name, clip.scene.name, clip.video, clip.status, clip.problem)
        for model in models
        for clip in model.clips
        if clip.problem
    ]
    return Table(("model", "scene", "video", "status", "problem"), rows)


def official_table(model: Scored) -> Table:
    """A row for each scenario. A view that the data lacks has empty cells."""
    scenarios: dict[str, dict[str, SceneResult | None]] = {}
    for clip in model.clips:
        scenarios.setdefault(clip.scene.scenario, {})[clip.scene.view] = clip.result
    rows = [
        (f"{scenario}.mp4", *(cell for view in VIEWS for cell in _official_cells(views.get(view))))
        for scenario, views in scenarios.items()
    ]
    columns = (f"{column}_{view}" for view in VIEWS for column in OFFICIAL_COLUMNS)
    return Table(("scenario", *columns), rows)


def _official_cells(result: SceneResult | None) -> list[object]:
    return [
        getattr(getattr(result, comparison), metric) if result else None
        for comparison, metric in OFFICIAL_COLUMNS.values()
    ]
