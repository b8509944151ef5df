"""Running a task from start to end in this process, as a command does."""

import time

from geophys_core.reports.plan import describe_plan, describe_steps
from geophys_core.reports.run_record import RECORD_SUFFIX
from geophys_core.reports.tables import write_csv
from geophys_core.reports.terminal import Summary
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.tasks.base import Task
from geophys_core.tasks.measuring import FAILED, measure, report_problems
from geophys_core.tasks.output import checked_table, write_record


def plan_task(task: Task) -> Summary:
    """What is stored and what would be computed. Loads no model."""
    runtime = task.runtime()
    recipe = Recipe.of(task.members(), task.sampling, runtime)
    videos = task.described(task.entries(), runtime) if recipe.members else []
    plan = make_plan([Demand(videos, task.sampling, task.store_kinds(recipe))], runtime.cache)
    return [
        *task.describe_inputs(),
        *describe_steps(videos, task.sampling),
        *describe_plan(plan, runtime.cache),
    ]


def run_task(task: Task, out: str | None) -> tuple[Summary, bool]:
    """Write the table and its run record. Returns what to print, and whether a video failed."""
    started = time.perf_counter()
    runtime = task.runtime()
    recipe = Recipe.of(task.members(), task.sampling, runtime)
    entries = task.entries()
    table_path = checked_table(out, task.table_name, task.columns, task)
    paths = [entry.path for entry in entries]
    videos = task.described(entries, runtime)
    planned = time.perf_counter()
    kinds = task.store_kinds(recipe)
    measured = measure(videos, recipe, runtime, allow_still=task.allow_still, kinds=kinds)
    report_problems(paths, measured)
    outcome = task.conclude(entries, measured)
    write_csv(table_path, outcome.table)
    seconds = {"planning": planned - started, "total": time.perf_counter() - started}
    write_record(table_path + RECORD_SUFFIX, task, runtime, measured.status, seconds)
    failed = any(status in FAILED for status in measured.status)
    return [*outcome.summary, *describe_steps(videos, task.sampling), f"Wrote {table_path}"], failed
