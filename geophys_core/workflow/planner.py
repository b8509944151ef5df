"""Wanted minus present, cut into batches. This is the only place where the workflow scans."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from geophys_core import __version__
from geophys_core.datasets.folders import Entry
from geophys_core.errors import GeoPhysError
from geophys_core.files import fingerprint, write_json
from geophys_core.machine import gpus_to_share
from geophys_core.reports.plan import describe_plan, describe_steps
from geophys_core.reports.terminal import Summary
from geophys_core.stores.plan import Demand, Need, backbones_with_weights, clips_of, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.values import CLIPS_PER_TABLE, saved_clips
from geophys_core.tasks.base import Task
from geophys_core.tasks.options import MachineOptions
from geophys_core.video.sources import Video
from geophys_core.workflow.orders import Plans
from geophys_core.workflow.resources import extract_size, values_size
from geophys_core.workflow.settings import Settings

VIDEOS_PER_GPU_JOB = 1000
VIDEOS_PER_CPU_JOB = 10


class JobPlan(NamedTuple):
    file: str
    receipts: list[str]


@dataclass
class _Job:
    name: str
    task: Task
    recipe: Recipe
    entries: list[Entry]
    videos: list[Video]
    receipts: dict[str, None] = field(default_factory=dict)


def job_state(task: Task, recipe: Recipe, entries: Sequence[Entry], videos: Sequence[Video]) -> str:
    """A hash of all that a job's tables depend on."""
    options = task.model_dump(exclude=set(MachineOptions.model_fields))
    return fingerprint([__version__, options, task.other_inputs(), recipe.key, entries, videos])


def plan_jobs(
    tasks: Mapping[str, Task], settings: Settings, plans: Plans
) -> tuple[dict[str, JobPlan], Summary]:
    """Write the orders for what is missing. Returns each job's plan, and all of it in words."""
    by_machine: dict[MachineOptions, list[_Job]] = {}
    for job in _survey(tasks):
        machine = MachineOptions.parse(
            job.task.model_dump(include=set(MachineOptions.model_fields))
        )
        by_machine.setdefault(machine, []).append(job)
    summary: Summary = []
    needs, weights = {}, []
    for machine, jobs in by_machine.items():
        demands = [
            Demand(job.videos, job.recipe.sampling, job.task.store_kinds(job.recipe))
            for job in jobs
        ]
        plan = make_plan(demands, machine.cache)
        for job in jobs:
            if inputs := job.task.describe_inputs():
                summary += [f"Job {job.name} reads", *inputs]
            steps = describe_steps(job.videos, job.recipe.sampling)
            summary += [f"Job {job.name}. {line}" for line in steps]
        summary += describe_plan(plan, machine.cache)
        needs[machine] = plan.needs
        if backbones := backbones_with_weights(plan.needs):
            content = {"machine": _resolved(machine), "backbones": backbones}
            weights.append(plans.place_order("weights", content))
    # Every order waits for all weights, so that a refusal comes before anything is queued.
    for machine, jobs in by_machine.items():
        batch_of = _order_encoding(needs[machine], weights, machine, settings, plans)
        _order_values(jobs, batch_of, weights, machine, plans)
    job_plans = {
        job.name: _job_plan(job, settings, plans) for jobs in by_machine.values() for job in jobs
    }
    return job_plans, summary


def _survey(tasks: Mapping[str, Task]) -> list[_Job]:
    """Every job's mistakes are found before any video is read."""
    jobs = []
    for name, task in tasks.items():
        try:
            recipe = Recipe.of(task.members(), task.sampling, task.runtime())
            jobs.append(_Job(name, task, recipe, task.entries(), []))
        except GeoPhysError as error:
            raise GeoPhysError(f"job {name}: {error}") from None
    for job in jobs:
        job.videos = job.task.described(job.entries, job.task.runtime())
    return jobs


def _resolved(machine: MachineOptions) -> dict[str, object]:
    """With the environment's defaults filled in, since a compute node may have others."""
    runtime = machine.runtime()
    return machine.model_dump() | {"stores": runtime.cache.root, "weights": runtime.weights}


def _order_encoding(
    needs: Sequence[Need],
    weights: list[str],
    machine: MachineOptions,
    settings: Settings,
    plans: Plans,
) -> dict[str, list[str]]:
    """By video digest: the orders that have to be done before its stores are complete."""
    if not needs:
        return {}
    resolved, on_gpu = _resolved(machine), machine.device != "cpu"
    size = settings.videos_per_job or VIDEOS_PER_CPU_JOB
    if on_gpu and not settings.videos_per_job:
        per_gpu = math.ceil(len(needs) / max(len(gpus_to_share(machine.device)), 1))
        size = min(VIDEOS_PER_GPU_JOB, max(per_gpu, VIDEOS_PER_CPU_JOB))
    batch_of = {}
    for start in range(0, len(needs), size):
        batch = needs[start : start + size]
        wishes = list(dict.fromkeys(wish for need in batch for wish in need.wishes))
        content = {
            "machine": resolved,
            "after": weights,
            "size": extract_size(batch, on_gpu),
            "wishes": wishes,
            "needs": [(video, [wishes.index(wish) for wish in own]) for video, own in batch],
        }
        names = [*weights, plans.place_order("extract", content)]
        batch_of.update({need.video.digest: names for need in batch})
    return batch_of


def _waits_for(videos: Iterable[Video], batch_of: Mapping[str, list[str]]) -> dict[str, None]:
    return {name: None for video in videos for name in batch_of.get(video.digest, ())}


def _order_values(
    jobs: Sequence[_Job],
    batch_of: Mapping[str, list[str]],
    weights: list[str],
    machine: MachineOptions,
    plans: Plans,
) -> None:
    """Adds to each job the receipts that it waits for. Jobs with one recipe share their rows."""
    order_of: dict[str, dict[str, str | None]] = {}
    for job in jobs:
        recipe = job.recipe
        if recipe.key not in order_of:
            order_of[recipe.key] = dict.fromkeys(saved_clips(recipe, machine.cache))
        ordered, clips = order_of[recipe.key], clips_of(job.videos, recipe.sampling)
        left = [clip for clip in clips if clip not in ordered]
        for start in range(0, len(left), CLIPS_PER_TABLE):
            batch = left[start : start + CLIPS_PER_TABLE]
            videos = [clips[clip] for clip in batch]
            content = {
                "machine": _resolved(machine),
                "after": list(dict.fromkeys(weights) | _waits_for(videos, batch_of)),
                "size": values_size(len(batch), recipe),
                "recipe": recipe.to_json(),
                "videos": videos,
            }
            ordered.update(dict.fromkeys(batch, plans.place_order("values", content)))
        job.receipts = _waits_for(job.videos, batch_of)
        job.receipts |= {name: None for clip in clips if (name := ordered[clip])}


def _job_plan(job: _Job, settings: Settings, plans: Plans) -> JobPlan:
    state, last = job_state(job.task, job.recipe, job.entries, job.videos), plans.finished(job.name)
    plan = JobPlan(plans.job_plan(job.name, last.plan), list(map(plans.receipt, last.receipts)))
    # Unchanged, the job keeps the very inputs that it last had, so Snakemake has nothing to do.
    unchanged = not job.receipts and state == last.state and job.task.side_effects_hold()
    if unchanged and all(map(os.path.exists, [plan.file, *plan.receipts])):
        return plan
    # The last plan's id makes this one new even when a change is undone and made again.
    receipts = list(job.receipts)
    file = plans.job_plan(job.name, fingerprint([state, receipts, last.plan]))
    content = {
        "job": job.task.model_dump()
        | _resolved(job.task)
        | {"task": settings.jobs[job.name]["task"]},
        "recipe": job.recipe.to_json(),
        "receipts": receipts,
        "entries": job.entries,
        "videos": job.videos,
    }
    write_json(file, content)
    return JobPlan(file, list(map(plans.receipt, receipts)))
