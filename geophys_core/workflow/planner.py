"""Wanted minus present, cut into batches. This is the only place where the workflow scans."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from geophys_core import __version__
from geophys_core.datasets.folders import Entry
from geophys_core.errors import GeoPhysError
from geophys_core.files import fingerprint, write_json, write_memo
from geophys_core.machine import gpus_to_share
from geophys_core.reports.plan import describe_plan, describe_steps
from geophys_core.reports.terminal import Summary
from geophys_core.stores.identity import digests
from geophys_core.stores.plan import Demand, Need, backbones_with_weights, clips_of, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.values import CLIPS_PER_TABLE, saved_clips
from geophys_core.tasks.analysis import Analysis
from geophys_core.tasks.base import Task
from geophys_core.tasks.options import MachineOptions
from geophys_core.video.sources import Video
from geophys_core.workflow.chains import chains
from geophys_core.workflow.orders import Plans
from geophys_core.workflow.resources import Size, analysis_size, extract_size, values_size
from geophys_core.workflow.settings import Settings

VIDEOS_PER_GPU_JOB = 1000
VIDEOS_PER_CPU_JOB = 10
# What an analysis is sized for while its inputs are still to be made.
FILES_ASSUMED = 4000


class JobPlan(NamedTuple):
    file: str
    after: list[str]
    """The receipts, and other jobs' results, that it waits for."""
    size: Size = Size(0, 0)


@dataclass(kw_only=True)
class _Job:
    name: str
    demands: list[Demand] = field(default_factory=list)
    receipts: dict[str, None] = field(default_factory=dict)


@dataclass(kw_only=True)
class _TableJob(_Job):
    task: Task
    recipe: Recipe
    entries: list[Entry]

    @property
    def videos(self) -> Sequence[Video]:
        return self.demands[0].videos


@dataclass(kw_only=True)
class _AnalysisJob(_Job):
    task: Analysis
    follows: list[str]
    """Other jobs' main files."""
    can_look: bool
    """Whether its inputs are there to be read."""


def _options(task: Task | Analysis) -> object:
    """As a rule reads them back from its plan, where a default of 0 has become 0.0."""
    return task.parse(task.model_dump()).model_dump(exclude=set(MachineOptions.model_fields))


def job_state(task: Task, recipe: Recipe, entries: Sequence[Entry], videos: Sequence[Video]) -> str:
    """A hash of all that a job's tables depend on."""
    state = [__version__, _options(task), task.other_inputs(), recipe.key, entries, videos]
    return fingerprint(state)


def analysis_state(task: Analysis, demands: Sequence[Demand]) -> str:
    """A hash of all that an analysis depends on."""
    files = task.input_files()
    kinds = [demand.kinds for demand in demands]
    return fingerprint([__version__, _options(task), kinds, files, digests(files, task.cache)])


def plan_jobs(
    tasks: Mapping[str, Task | Analysis], settings: Settings, plans: Plans
) -> tuple[dict[str, JobPlan], Summary]:
    """Write the orders for what is missing. Returns each job's plan, and all of it in words."""
    surveyed = _survey(tasks, settings)
    by_machine: dict[MachineOptions, list[_TableJob | _AnalysisJob]] = {}
    for job in surveyed:
        machine = MachineOptions.parse(
            job.task.model_dump(include=set(MachineOptions.model_fields))
        )
        by_machine.setdefault(machine, []).append(job)
    summary: Summary = []
    needs, weights = {}, []
    for machine, jobs in by_machine.items():
        plan = make_plan([demand for job in jobs for demand in job.demands], machine.cache)
        for job in jobs:
            if isinstance(job, _TableJob) and (inputs := job.task.describe_inputs()):
                summary += [f"Job {job.name} reads", *inputs]
            for videos, sampling, _ in job.demands[:1]:
                summary += [f"Job {job.name}. {line}" for line in describe_steps(videos, sampling)]
        summary += describe_plan(plan, machine.cache)
        needs[machine] = plan.needs
        if backbones := backbones_with_weights(plan.needs):
            content = {"machine": _resolved(machine), "backbones": backbones}
            weights.append(plans.place_order("weights", content))
    # Every order waits for all weights, so that a refusal comes before anything is queued.
    for machine, jobs in by_machine.items():
        batch_of = _order_encoding(needs[machine], weights, machine, settings, plans)
        for job in jobs:
            job.receipts = _waits_for((v for each in job.demands for v in each.videos), batch_of)
        tables = [job for job in jobs if isinstance(job, _TableJob)]
        _order_values(tables, batch_of, weights, machine, plans)
    job_plans: dict[str, JobPlan] = {}
    for job in surveyed:
        if isinstance(job, _TableJob):
            job_plans[job.name] = _table_plan(job, plans)
        else:
            job_plans[job.name] = _analysis_plan(job, plans)
    return job_plans, summary


@contextmanager
def _blaming(job: str) -> Iterator[None]:
    try:
        yield
    except GeoPhysError as error:
        raise GeoPhysError(f"job {job}: {error}") from None


def _survey(
    tasks: Mapping[str, Task | Analysis], settings: Settings
) -> list[_TableJob | _AnalysisJob]:
    """Every job's mistakes are found before any video is read."""
    jobs: list[_TableJob | _AnalysisJob] = []
    waits = chains(tasks, settings.results)
    for name, task in tasks.items():
        with _blaming(name):
            if isinstance(task, Task):
                recipe = Recipe.of(task.members(), task.sampling, task.runtime())
                jobs.append(_TableJob(name=name, task=task, recipe=recipe, entries=task.entries()))
                continue
            follows = [settings.main_file(other, tasks[other]) for other in waits[name]]
            jobs.append(_AnalysisJob(name=name, task=task, follows=follows, can_look=not follows))
            if not follows:
                task.input_files()
    for job in jobs:
        if isinstance(job, _TableJob):
            videos = job.task.described(job.entries, job.task.runtime())
            job.demands = [Demand(videos, job.recipe.sampling, job.task.store_kinds(job.recipe))]
        elif not job.follows:
            with _blaming(job.name):
                job.demands = job.task.demands(job.task.runtime())
        elif all(map(os.path.exists, job.follows)):
            # Those results may be outdated. If a fault outlasts them, the job itself says so.
            with suppress(GeoPhysError, OSError):
                job.task.input_files()
                job.demands, job.can_look = job.task.demands(job.task.runtime()), True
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
    jobs: Sequence[_TableJob],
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
        job.receipts |= {name: None for clip in clips if (name := ordered[clip])}


def _table_plan(job: _TableJob, plans: Plans) -> JobPlan:
    state = job_state(job.task, job.recipe, job.entries, job.videos)
    content = {"recipe": job.recipe.to_json(), "entries": job.entries, "videos": job.videos}
    return _job_plan(job, state, job.task.side_effects_hold(), content, plans)


def _analysis_plan(job: _AnalysisJob, plans: Plans) -> JobPlan:
    """Snakemake itself runs it again after the results that it follows."""
    state = analysis_state(job.task, job.demands) if job.can_look else ""
    file, receipts, _ = _job_plan(job, state, job.can_look, {}, plans)
    size = analysis_size(len(job.task.input_files()) if job.can_look else FILES_ASSUMED)
    plan = JobPlan(file, receipts + job.follows, size)
    write_memo(plans.latest(job.name), plan)
    return plan


def _job_plan(
    job: _TableJob | _AnalysisJob,
    state: str,
    may_stand: bool,
    content: Mapping[str, object],
    plans: Plans,
) -> JobPlan:
    last = plans.finished(job.name)
    plan = JobPlan(plans.job_plan(job.name, last.plan), list(map(plans.receipt, last.receipts)))
    # Unchanged, the job keeps the very inputs that it last had, so Snakemake has nothing to do.
    unchanged = may_stand and not job.receipts and state == last.state
    if unchanged and all(map(os.path.exists, [plan.file, *plan.after])):
        return plan
    # The last plan's id makes this one new even when a change is undone and made again.
    receipts = list(job.receipts)
    options = job.task.model_dump() | _resolved(job.task) | {"task": job.task.task_name()}
    file = plans.job_plan(job.name, fingerprint([state or options, receipts, last.plan]))
    write_json(file, {"job": options, "receipts": receipts, **content})
    return JobPlan(file, list(map(plans.receipt, receipts)))
