"""What the rules do. Each stage works from its order or plan alone."""

import csv
import io
import logging
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

from geophys_core.datasets.folders import Entry
from geophys_core.encoders.weights import fetch_weights
from geophys_core.errors import GeoPhysError, explain
from geophys_core.files import write_json
from geophys_core.machine import gpu_to_ourselves, gpus_to_share, visible_gpus
from geophys_core.reports.tables import Table, write_csv
from geophys_core.reports.terminal import log_to, render
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.fill import fill
from geophys_core.stores.plan import Demand, clips_of, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.values import member_rows
from geophys_core.tasks.analysis import Analysis, run_analysis
from geophys_core.tasks.base import Task
from geophys_core.tasks.measuring import Measurements, assemble, report_problems
from geophys_core.tasks.options import MachineOptions
from geophys_core.tasks.output import hand_over, write_record
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video
from geophys_core.workflow.orders import Finished, Plans, read_json
from geophys_core.workflow.planner import analysis_state, job_state
from geophys_core.workflow.settings import parse_job

log = logging.getLogger("geophys")

VIDEO_COLUMNS = ("video", "status", "detail", "frames", "frames_used", "fps", "step_seconds")


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Log to the rule's file and to the console. A mistake ends the job with one message."""
    # A log that a full disk cuts short is no error of its own: the console still has it all.
    logging.raiseExceptions = False
    with (
        io.TextIOWrapper(io.FileIO(path, "a"), "utf-8", write_through=True) as file,
        log_to(file, "%(asctime)s %(message)s", logging.DEBUG),
        log_to(sys.stderr),
    ):
        try:
            yield
        except (GeoPhysError, OSError) as error:
            log.error("geophys: error: %s", explain(error))
            raise SystemExit(2) from None
        except Exception:
            log.exception("The job failed")
            raise SystemExit(1) from None


def _runtime(machine: MachineOptions, threads: int | None) -> Runtime:
    runtime = machine.runtime(threads)
    # For torch, imported later. Snakemake sets them from the node's cores, not from the job's.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(runtime.workers)))
    return runtime


@contextmanager
def _carrying_out(
    order_file: str, receipt: str, threads: int | None = None
) -> Iterator[tuple[dict[str, Any], Runtime]]:
    started, order = time.perf_counter(), read_json(order_file)
    runtime = _runtime(MachineOptions.parse(order["machine"]), threads)
    yield order, runtime
    devices, seconds = sorted(runtime.devices_used), time.perf_counter() - started
    write_json(receipt, {"counts": runtime.counts, "devices": devices, "seconds": seconds})


def weights(order_file: str, receipt: str) -> None:
    with _carrying_out(order_file, receipt) as (order, runtime):
        fetch_weights(order["backbones"], runtime.weights)


def extract(order_file: str, receipt: str, threads: int) -> None:
    """Fill those of the order's stores that are still absent, so that a retry resumes."""
    with _carrying_out(order_file, receipt, threads) as (order, runtime):
        videos = runtime.cache.with_findings([Video(*video) for video, _ in order["needs"]])
        demands = [
            Demand(
                [
                    video
                    for video, need in zip(videos, order["needs"], strict=True)
                    if at in need[1]
                ],
                Sampling(*sampling),
                [StoreKind(*kind)],
            )
            for at, (sampling, kind) in enumerate(order["wishes"])
        ]
        with gpu_to_ourselves(gpus_to_share(runtime.device)):
            fill(make_plan(demands, runtime.cache).needs, runtime)


def values(order_file: str, receipt: str, threads: int) -> None:
    with _carrying_out(order_file, receipt, threads) as (order, runtime):
        runtime.device = "cpu"  # This job holds no GPU, should it have to rebuild a store.
        recipe = Recipe.from_json(order["recipe"])
        videos = runtime.cache.with_findings([Video(*video) for video in order["videos"]])
        member_rows(clips_of(videos, recipe.sampling), recipe, runtime, save=True)


class _Plan(NamedTuple):
    task: Task
    recipe: Recipe
    entries: list[Entry]
    videos: list[Video]
    receipts: tuple[str, ...]


def _read_plan(plan_file: str, job: str) -> _Plan:
    plan = read_json(plan_file)
    task, recipe = cast(Task, parse_job(job, plan["job"])), Recipe.from_json(plan["recipe"])
    if tuple(task.members()) != recipe.members:
        raise GeoPhysError(f"the members of job {job} changed during the run; run again")
    entries = [Entry(*entry) for entry in plan["entries"]]
    videos = [Video(*video) for video in plan["videos"]]
    return _Plan(task, recipe, entries, videos, tuple(plan["receipts"]))


def _begun(plan_file: str, job: str) -> Plans:
    """Until it is recorded as finished, the job's results stand for no state at all."""
    plans = Plans(str(Path(plan_file).parents[2]))
    plans.record(job, plans.finished(job)._replace(state=""))
    return plans


def collect(
    plan_file: str, job: str, members_file: str, videos_file: str, record_file: str
) -> None:
    """Join the saved values with the job's videos."""
    from geophys_core.reports.members_table import write_members

    started = time.perf_counter()
    plans = _begun(plan_file, job)
    task, recipe, entries, videos, receipts = _read_plan(plan_file, job)
    runtime = task.runtime()
    runtime.device = "cpu"
    clips = clips_of(runtime.cache.with_findings(videos), recipe.sampling)
    rows = member_rows(clips, recipe, runtime, save=True)
    videos = runtime.cache.with_findings(videos)
    measured = assemble(videos, rows, recipe, allow_still=task.allow_still)

    paths = [entry.path for entry in entries]
    report_problems(paths, measured)
    write_members(members_file, paths, recipe.members, measured.values)
    described = zip(paths, measured.status, measured.detail, videos, strict=True)
    video_rows = [(*text, *_sampled(video, recipe.sampling)) for *text, video in described]
    write_csv(videos_file, Table(VIDEO_COLUMNS, video_rows))

    seconds: dict[str, float] = defaultdict(float)
    for name in receipts:
        receipt = read_json(plans.receipt(name))
        runtime.counts.update(receipt["counts"])
        runtime.devices_used.update(receipt["devices"])
        seconds[name.partition("-")[0]] += receipt["seconds"]
    del runtime.counts["videos_hashed"]  # That is the planner's work, dry runs included.
    seconds["collect"] = time.perf_counter() - started
    runtime.weights_used |= recipe.weights
    write_record(record_file, task, runtime, measured.status, seconds)
    state = job_state(task, recipe, entries, videos)
    plans.record(job, Finished(Path(plan_file).stem, state, receipts))
    plans.tidy(job)


def _sampled(video: Video, sampling: Sampling) -> tuple[float | None, ...]:
    """Frames, frames used, frame rate, and the seconds between the frames used."""
    if video.problem:
        return None, None, None, None
    return video.frames, video.selection(sampling).kept, video.fps or None, video.step(sampling)


def decide(plan_file: str, job: str, members_file: str, videos_file: str, table_file: str) -> None:
    from geophys_core.reports.members_table import read_member_values

    task, recipe, entries, _, _ = _read_plan(plan_file, job)
    if os.path.basename(table_file) != task.table_name:
        raise GeoPhysError(f"job {job} makes {task.table_name}, not {table_file}")
    with open(videos_file, encoding="utf-8", newline="") as file:
        videos: list[Any] = list(csv.DictReader(file))
    measured = Measurements(
        read_member_values(members_file, len(recipe.members)),
        [video["status"] for video in videos],
        [video["detail"] for video in videos],
        [float(video["step_seconds"] or 0) or None for video in videos],
    )
    outcome = task.conclude(entries, measured)
    write_csv(table_file, outcome.table)
    log.info("%s", render([f"Job {job}", *outcome.summary]))


def analyse(plan_file: str, job: str, main_file: str, threads: int) -> None:
    plan = read_json(plan_file)
    task = cast(Analysis, parse_job(job, plan["job"]))
    if os.path.basename(main_file) != task.file_names[0]:
        raise GeoPhysError(f"job {job} makes {task.file_names[0]}, not {main_file}")
    plans, runtime = _begun(plan_file, job), _runtime(task, threads)
    if not visible_gpus():
        runtime.device = "cpu"  # On a cluster this job holds no GPU, should a store be lacking.
    # Taken first, so that an input which changes meanwhile has the job run again.
    state = analysis_state(task, task.demands(runtime))
    hand_over(os.path.dirname(main_file), task.task_name())
    findings = run_analysis(task, os.path.dirname(main_file), runtime)
    log.info("%s", render([f"Job {job}", *findings.summary]))
    plans.record(job, Finished(Path(plan_file).stem, state, tuple(plan["receipts"])))
    plans.tidy(job)
