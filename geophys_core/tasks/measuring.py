"""Videos to member values: the part that every task has in common."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.stores.cache import StoreKind, clip_name
from geophys_core.stores.fill import check_device, encode
from geophys_core.stores.identity import CHANGED, identify
from geophys_core.stores.plan import Demand, Need, clips_of, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.values import Rows, member_rows
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Source, Status, Video, describe_array
from geophys_core.video.time_step import obstacle

log = logging.getLogger("geophys")

FAILED = ("too_short", "unreadable")

LEAST_MOTION = 1.0
# A sampling loop makes endless small calls, each of which would leave a table of values behind.
FEWEST_CLIPS_TO_SAVE = 100
MOST_PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class Measurements:
    values: Floats
    """[videos, members]; all NaN for a video that failed."""
    status: list[Status]
    detail: list[str]
    steps: Sequence[float | None] = ()
    """The seconds between each video's measured frames, where they are known."""

    def usable(self) -> list[int]:
        return [row for row, status in enumerate(self.status) if status == "ok"]


def describe(
    sources: Sequence[Source], runtime: Runtime, source_fps: float | None = None
) -> list[Video]:
    """`source_fps` is the rate of those that state none: arrays and folders of images."""
    here = os.getcwd()
    paths = {
        place: os.path.join(here, os.path.expanduser(source))
        for place, source in enumerate(sources)
        if isinstance(source, str | os.PathLike)
    }
    files = iter(identify(list(paths.values()), runtime.cache, runtime.counts))
    videos = [
        describe_array(source) if place not in paths else next(files)  # type: ignore[arg-type]
        for place, source in enumerate(sources)
    ]
    return [
        each._replace(fps=source_fps) if source_fps and not each.fps else each for each in videos
    ]


def moving_or_still(motion: float, sampling: Sampling, allow_still: bool) -> tuple[Status, str]:
    still = motion < LEAST_MOTION and not (allow_still or sampling.published)
    return ("still", "nothing in it moves") if still else ("ok", "")


def measure(
    videos: Sequence[Video],
    recipe: Recipe,
    runtime: Runtime,
    *,
    allow_still: bool,
    kinds: Sequence[StoreKind] = (),
) -> Measurements:
    """Encode what the cache lacks, and evaluate the members. Frames in memory skip the cache.

    `kinds` are stores to make of files in place of the recipe's own, which they have to serve.
    """
    check_device(runtime.device)
    sampling = recipe.sampling
    files = [video for video in videos if not video.in_memory]
    arrays = [video for video in videos if video.in_memory]
    needs = [
        Need.of(array, sampling, recipe.kinds) for array in clips_of(arrays, sampling).values()
    ]
    needs += make_plan([Demand(files, sampling, kinds or recipe.kinds)], runtime.cache).needs

    rows: Rows = {}
    for video, stores in encode(needs, runtime):
        for clip in {clip for clip, _ in stores} if video.in_memory else ():
            rows[clip] = recipe.row({kind: stores[clip, kind] for kind in recipe.kinds}.__getitem__)
    clips = clips_of(runtime.cache.with_findings(files), sampling)
    rows |= member_rows(clips, recipe, runtime, save=len(clips) >= FEWEST_CLIPS_TO_SAVE)
    return assemble(runtime.cache.with_findings(videos), rows, recipe, allow_still=allow_still)


def assemble(
    videos: Sequence[Video], rows: Rows, recipe: Recipe, *, allow_still: bool
) -> Measurements:
    """Give each video its clip's values and its status."""
    sampling = recipe.sampling
    values = np.full((len(videos), len(recipe.members)), np.nan)
    outcomes: list[tuple[Status, str]] = []
    for place, video in enumerate(videos):
        if ruled_out := obstacle(video, sampling):
            outcomes.append(ruled_out)
        elif (clip := clip_name(video.digest, video.selection(sampling))) not in rows:
            outcomes.append(("unreadable", CHANGED))
        else:
            values[place] = rows[clip][:-1]
            status, detail = moving_or_still(rows[clip][-1], sampling, allow_still)
            if video.repeat != 1 and not (detail or sampling.published):
                detail = (
                    f"repeats passed over: it has {video.repeat:.3g} frames for each distinct one"
                )
            outcomes.append((status, detail))
    steps = [video.step(sampling) for video in videos]
    return Measurements(
        values, [each[0] for each in outcomes], [each[1] for each in outcomes], steps
    )


def report_problems(names: Sequence[object], measured: Measurements) -> None:
    problems = [row for row, status in enumerate(measured.status) if status != "ok"]
    problems.sort(key=lambda row: measured.status[row] not in FAILED)
    for row in problems[:MOST_PROBLEMS_NAMED]:
        log.warning("%s: %s (%s)", names[row], measured.status[row], measured.detail[row])
    if len(problems) > MOST_PROBLEMS_NAMED:
        log.warning("and %d more videos that are not ok", len(problems) - MOST_PROBLEMS_NAMED)
