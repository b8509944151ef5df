"""From models' files to their results: checks first, then the cache, then what is left to score."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from geophys_core.errors import GeoPhysError
from geophys_core.physics_iq.cache import File, Real, Trial, encoder_in_use, saved_result
from geophys_core.physics_iq.data import FILMED_FPS, SECONDS, Benchmark, Scene
from geophys_core.physics_iq.metrics import SceneResult
from geophys_core.physics_iq.models import Model
from geophys_core.physics_iq.scores import STILL_FRAME
from geophys_core.stores.identity import digests, identify_by_packets
from geophys_core.stores.runtime import Runtime
from geophys_core.video.sources import MISSING, Video

log = logging.getLogger("geophys")

LONGEST_SECONDS = 5.5
# Containers that count in milliseconds are off by up to 0.0002, and 29.97 is off by 0.001.
RATE_TOLERANCE = 0.0005


class Clip(NamedTuple):
    """One generated video, or the lack of one."""

    scene: Scene
    video: str
    real_video: str
    result: SceneResult | None
    status: str = "ok"
    """Or missing, too_short or unreadable."""
    problem: str = ""


class Scored(NamedTuple):
    name: str
    fps: int
    start: float
    """In seconds."""
    clips: list[Clip]
    """For every scene of the data."""


def evaluate(
    benchmark: Benchmark,
    models: Sequence[Model],
    runtime: Runtime,
    *,
    still_fps: int | None = None,
    with_still: bool = False,
) -> list[Scored]:
    """The still frame comes last, at `still_fps`, or else at the rate that most models have."""
    runtime.counts.update(scenes_scored=0, videos_converted=0)
    videos = _identified([path for model in models for path in model.paths], runtime)
    rates = [_rate(model, videos) for model in models]
    if with_still:
        usual = Counter(rates).most_common(1)[0][0] if rates else max(benchmark.takes)
        models, rates = [*models, Model(STILL_FRAME, {})], [*rates, still_fps or usual]
    scenes = benchmark.scenes(rates)
    reals = {fps: _reals(benchmark, scenes, fps, runtime) for fps in dict.fromkeys(rates)}
    plans = [
        [each for scene in scenes for each in _plan(model, scene, reals[fps][scene], videos)]
        for model, fps in zip(models, rates, strict=True)
    ]
    for model, plan in zip(models, plans, strict=True):
        for clip, _ in plan:
            _report(model, clip)
    outcomes = _outcomes([trial for plan in plans for _, trial in plan if trial], runtime)

    scored = []
    for model, fps, plan in zip(models, rates, plans, strict=True):
        clips = []
        for clip, trial in plan:
            outcome = outcomes[trial.key] if trial else None
            if isinstance(outcome, str):
                clips.append(clip._replace(status="unreadable", problem=outcome))
                _report(model, clips[-1])
            else:
                clips.append(clip._replace(result=outcome))
        scored.append(Scored(model.name, fps, _first_frame(model, fps) / fps, clips))
    return scored


def still_baseline(data: str, fps: int, runtime: Runtime) -> Scored:
    """Each scene's switch frame, or else the first frame of take 1, held for five seconds.

    It is in the cache for every scene that a model was scored on at this rate.
    `tables.scenes_table([scored], data.read_categories(None))` gives its rows of scenes.csv.
    """
    return evaluate(Benchmark(data), [], runtime, with_still=True, still_fps=fps)[0]


def _identified(paths: Sequence[str], runtime: Runtime) -> dict[str, Video]:
    absolute = list(map(os.path.abspath, paths))
    videos = identify_by_packets(absolute, runtime.cache, runtime.counts)
    return dict(zip(paths, videos, strict=True))


def _first_frame(model: Model, fps: int) -> int:
    return round((model.start or 0) * fps)


def _rate(model: Model, videos: dict[str, Video]) -> int:
    """The one whole frame rate of its videos. A video that may begin too early is refused here."""
    paths = model.paths
    # A few frames tell no rate, and will be named as too short whatever it is.
    timed = [path for path in paths if not videos[path].problem and videos[path].frames >= SECONDS]
    if not timed:
        problem = videos[paths[0]].problem or "it is too short"
        raise GeoPhysError(f"no video of {model.name} can be scored. {paths[0]}: {problem}")
    examples: dict[int, str] = {}
    for path in timed:
        frames, fps = videos[path].frames, videos[path].fps
        if abs(fps - round(fps)) > RATE_TOLERANCE * fps:
            raise GeoPhysError(
                f"{path} has {fps:g} frames a second, and Physics-IQ needs a whole number; save it"
                f" at {max(1, round(fps))}"
            )
        if model.start is None and frames > LONGEST_SECONDS * round(fps):
            raise GeoPhysError(
                f"{path} lasts {frames / fps:.2f} s, so it may begin with its conditioning frames."
                f" Say with --start at which second the {SECONDS} to score begin (0 if at once)"
            )
        examples.setdefault(round(fps), path)
    if len(examples) > 1:
        found = ", ".join(f"{path} has {fps}" for fps, path in examples.items())
        raise GeoPhysError(f"the videos of {model.name} need one frame rate, but {found}")
    return examples.popitem()[0]


def _reals(
    benchmark: Benchmark, scenes: Sequence[Scene], fps: int, runtime: Runtime
) -> dict[Scene, Real]:
    listed = benchmark.real_files(scenes, fps)
    videos = _identified([path for each in listed for path in (*each.takes, *each.masks)], runtime)

    def checked(paths: Sequence[str], rate: int) -> tuple[File, ...]:
        for path in paths:
            if (video := videos[path]).problem or video.frames < SECONDS * rate:
                problem = video.problem or f"it has {video.frames} of {SECONDS * rate} frames"
                raise GeoPhysError(f"cannot use {path}: {problem}; download it again")
        return tuple(File(path, videos[path].digest) for path in paths)

    pictures = {scene: path for scene in scenes if (path := benchmark.switch_frame(scene))}
    files = map(File, pictures.values(), digests(list(pictures.values()), runtime.cache))
    switch_frames = dict(zip(pictures, files, strict=True))
    encoder, reals = encoder_in_use(), {}
    for scene, (takes, masks, converting) in zip(scenes, listed, strict=True):
        reals[scene] = Real(
            fps,
            checked(takes, FILMED_FPS if converting else fps),
            checked(masks, fps),
            encoder if converting else "",
            switch_frames.get(scene),
        )
    return reals


def _plan(
    model: Model, scene: Scene, real: Real, videos: dict[str, Video]
) -> list[tuple[Clip, Trial | None]]:
    """The scene's clips, each with its trial or with the reason why it has none."""
    clip = Clip(scene, "", real.takes[0].path, None)
    if model.name == STILL_FRAME:
        held = real.switch_frame
        return [(clip._replace(video=held.path if held else ""), Trial(real, None))]
    if scene not in model.videos:
        return [(clip._replace(status=MISSING, problem="there is no video for it"), None)]
    first = _first_frame(model, real.fps)
    needed = first + SECONDS * real.fps
    plan: list[tuple[Clip, Trial | None]] = []
    for path in model.videos[scene]:
        video, clip = videos[path], clip._replace(video=os.path.abspath(path))
        if video.problem:
            plan.append((clip._replace(status="unreadable", problem=video.problem), None))
        elif video.frames < needed:
            problem = f"it has {video.frames} frames, and {needed} are needed"
            problem += f" with --start {model.start:g}" if model.start else ""
            plan.append((clip._replace(status="too_short", problem=problem), None))
        else:
            plan.append((clip, Trial(real, File(clip.video, video.digest), first)))
    return plan


def _report(model: Model, clip: Clip) -> None:
    if clip.problem:
        file = f" ({clip.video})" if clip.video else ""
        log.warning("%s, scene %s%s: %s", model.name, clip.scene.name, file, clip.problem)


def _outcomes(trials: Sequence[Trial], runtime: Runtime) -> dict[str, SceneResult | str]:
    distinct = {trial.key: trial for trial in trials}
    outcomes: dict[str, SceneResult | str] = {
        key: result
        for key, trial in distinct.items()
        if (result := saved_result(trial, runtime.cache))
    }
    if unscored := [trial for key, trial in distinct.items() if key not in outcomes]:
        from geophys_core.physics_iq.running import run_trials

        outcomes |= run_trials(unscored, runtime)
    return outcomes
