"""The results of `geophys physics-iq` as a metric to audit, with its still frame."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from geophys_core.audit.metrics import Metric, Pooled, Reading, names_in, values_in
from geophys_core.datasets.sheets import Sheet
from geophys_core.errors import GeoPhysError, explain
from geophys_core.physics_iq.evaluation import still_baseline
from geophys_core.physics_iq.scores import METRICS, QUANTITIES, STILL_FRAME, original_of_means
from geophys_core.physics_iq.tables import verified_score
from geophys_core.stores.runtime import Runtime

POINT_GAPS = (5.0, 10.0, 20.0)
# The formula's epsilon parts scores that are in truth equal by less than this.
POINT_RESOLUTION = 1e-4
TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def physics_iq_metric(sheet: Sheet, still_runtime: Runtime | None) -> Metric:
    scenes = names_in(sheet, "scene")
    parts = zip(*(values_in(sheet, name) for name in QUANTITIES), strict=True)
    readings = list(
        map(Reading, names_in(sheet, "model"), scenes, values_in(sheet, "verified"), parts)
    )
    # Whether anything moves can depend on a model's frame rate.
    identical, motionless = (
        {scene for scene, flag in zip(scenes, _truths(sheet, name), strict=True) if flag}
        for name in ("identical_takes", "no_motion")
    )
    metric = Metric(
        "Physics-IQ Verified",
        sheet.path,
        True,
        readings,
        POINT_GAPS,
        POINT_RESOLUTION,
        Pooled("Physics-IQ Original", original_of_means),
        {scene: (scene in identical, scene in motionless) for scene in scenes},
    )
    if still_runtime is None or STILL_FRAME in metric.by_model():
        return metric
    try:
        return replace(metric, readings=[*readings, *_still_frame(sheet, readings, still_runtime)])
    except (GeoPhysError, OSError) as error:
        advice = f"{explain(error)}. Run `geophys physics-iq` again with --still-baseline"
        return replace(metric, without_still=advice)


def _still_frame(sheet: Sheet, readings: Sequence[Reading], runtime: Runtime) -> list[Reading]:
    """At the rate that most of the videos have, from the data that they were scored on."""
    rates = values_in(sheet, "fps")
    fps = Counter(rates).most_common(1)[0][0]
    # <data>/split-videos/testing/<rate>/<take>
    data = Path(*Path(names_in(sheet, "real_video")[0]).parts[:-4])
    if not data.is_dir():
        raise GeoPhysError(f"the data is no longer in {data}")
    still = {
        clip.scene.name: Reading(
            STILL_FRAME, clip.scene.name, verified_score(result), tuple(result.quantities.tolist())
        )
        for clip in still_baseline(str(data), int(fps), runtime).clips
        if (result := clip.result)
    }
    takes = slice(len(METRICS), None)
    for reading in (each for each, rate in zip(readings, rates, strict=True) if rate == fps):
        now = still.get(reading.scene)
        if now is None or not np.allclose(now.parts[takes], reading.parts[takes], atol=1e-6):
            raise GeoPhysError(f"{reading.scene} has changed in {data} since it was scored")
    scored = {each.scene for each in readings}
    return [each for each in still.values() if each.scene in scored]


def _truths(sheet: Sheet, heading: str) -> list[bool]:
    words = names_in(sheet, heading)
    for row, word in zip(sheet.rows, words, strict=True):
        if word.lower() not in TRUTHS:
            raise sheet.fault(row, f"{heading} is {word!r}; write true or false")
    return [TRUTHS[word.lower()] for word in words]
