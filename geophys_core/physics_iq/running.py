"""Scoring what the cache lacks, a scene to a thread: OpenCV, FFmpeg and NumPy let go of the GIL."""

import logging
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from threading import Event

import cv2

from geophys_core.files import replacing
from geophys_core.machine import cpu_count
from geophys_core.physics_iq.cache import (
    File,
    Real,
    Trial,
    converted_path,
    is_intact,
    record_checksum,
    save_result,
    saved_result,
)
from geophys_core.physics_iq.conversion import ENCODER_THREADS, convert
from geophys_core.physics_iq.metrics import SceneResult
from geophys_core.physics_iq.reference import Reference, reading_real
from geophys_core.progress import track
from geophys_core.stores.cache import Cache
from geophys_core.stores.runtime import Runtime
from geophys_core.video.faults import UnreadableVideoError

log = logging.getLogger("geophys")

Outcomes = dict[str, SceneResult | str]
"""By a trial's key, its result or what is wrong with its video."""

# At 4K. Both takes are held at the working size; most of a conversion's is x264's look-ahead.
MB_TO_SCORE, MB_PER_FPS, MB_TO_CONVERT = 500, 16, 2500


def run_trials(trials: Sequence[Trial], runtime: Runtime) -> Outcomes:
    """Each result is saved as soon as it is known."""
    by_scene: dict[Real, list[Trial]] = {}
    for trial in trials:
        by_scene.setdefault(trial.real, []).append(trial)
    log.info("Scoring %d video%s", len(trials), "s" * (len(trials) != 1))
    megabytes = MB_TO_SCORE + MB_PER_FPS * max(real.fps for real in by_scene)
    workers = min(len(by_scene), fitting(runtime.workers, megabytes))
    # With fewer scenes at once than cores, the videos of a scene are spread over the rest.
    helpers = -(-runtime.workers // workers)
    outcomes: Outcomes = {}
    with _one_thread_in_opencv():
        _convert_takes(list(by_scene), runtime)
        with _threads(workers) as (pool, stop):
            scenes = [
                pool.submit(_score_scene, each, runtime.cache, helpers, stop)
                for each in by_scene.values()
            ]
            for scene in track(as_completed(scenes), "Scenes", len(scenes)):
                outcomes |= scene.result()
    runtime.counts["scenes_scored"] += len(trials)
    runtime.devices_used.add("cpu")
    return outcomes


def _score_scene(trials: Sequence[Trial], cache: Cache, helpers: int, stop: Event) -> Outcomes:
    def attempt(trial: Trial) -> SceneResult | str:
        if stop.is_set():
            return "the run was stopped"
        try:
            result = reference.score(trial)
        except UnreadableVideoError as error:
            return str(error)
        save_result(trial, result, cache)
        return result

    # The still frame costs next to nothing while the takes are in memory, and an audit needs it.
    still = Trial(trials[0].real, None)
    if still not in trials and not saved_result(still, cache):
        trials = [*trials, still]
    with ThreadPoolExecutor(helpers) as pool:
        reference = Reference(still.real, cache, pool)
        return dict(zip((each.key for each in trials), pool.map(attempt, trials), strict=True))


def _convert_takes(scenes: Sequence[Real], runtime: Runtime) -> None:
    def convert_one(path: str, take: File, fps: int) -> None:
        with reading_real(take.path), replacing(path) as partial:
            convert(take.path, fps, partial)
            take.check_unchanged()
        record_checksum(path)

    wanted = {
        converted_path(take, real, runtime.cache): (take, real.fps)
        for real in scenes
        if real.encoder
        for take in real.takes
    }
    absent = [path for path in wanted if not is_intact(path)]
    if not absent:
        return
    log.info("Converting %d real videos to the generated frame rate; they are kept", len(absent))
    with _threads(fitting(runtime.workers // ENCODER_THREADS, MB_TO_CONVERT)) as (pool, _):
        jobs = [pool.submit(convert_one, path, *wanted[path]) for path in absent]
        for job in track(as_completed(jobs), "Converting", len(jobs)):
            job.result()
    runtime.counts["videos_converted"] += len(absent)


def fitting(workers: int, megabytes_each: int) -> int:
    """As many of them as a SLURM job's memory holds, or else half of the machine's."""
    granted = int(os.environ.get("SLURM_MEM_PER_NODE", 0)) or cpu_count() * int(
        os.environ.get("SLURM_MEM_PER_CPU", 0)
    )
    megabytes = granted or os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2 // 10**6
    return max(1, min(workers, megabytes // megabytes_each))


@contextmanager
def _threads(workers: int) -> Iterator[tuple[ThreadPoolExecutor, Event]]:
    """On an error or Ctrl-C, no further work begins, and the event tells that under way to end."""
    pool, stop = ThreadPoolExecutor(workers), Event()
    try:
        yield pool, stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _one_thread_in_opencv() -> Iterator[None]:
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)
