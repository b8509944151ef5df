"""Running a task from start to end in this process, as a command does."""

import os
import time
from collections.abc import Sequence

from geophys_core.errors import GeoPhysError
from geophys_core.files import write_json
from geophys_core.reports.plan import describe_plan
from geophys_core.reports.run_record import run_record
from geophys_core.reports.tables import write_csv
from geophys_core.reports.terminal import Summary
from geophys_core.stores.fill import check_device, fill
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.tasks.base import Task
from geophys_core.tasks.measuring import FAILED, describe, measure, report_problems


def plan_task(task: Task) -> Summary:
    """What is stored and what would be computed. Loads no model."""
    runtime = task.runtime()
    recipe = Recipe.of(task.members(), task.sampling, runtime)
    videos = describe([entry.path for entry in task.entries()], runtime)
    plan = make_plan([Demand(videos, task.sampling, task.store_kinds(recipe))], runtime.cache)
    return [*task.describe_inputs(), *describe_plan(plan, runtime.cache)]


def run_task(task: Task, out: str | None) -> tuple[Summary, bool]:
    """Write the table and its run record. Returns what to print, and whether a video failed."""
    started = time.perf_counter()
    runtime = task.runtime()
    recipe = Recipe.of(task.members(), task.sampling, runtime)
    entries = task.entries()
    table_path = checked_table_path(out, task.table_name, task.columns)
    paths = [entry.path for entry in entries]
    videos = describe(paths, runtime)
    planned = time.perf_counter()
    if (kinds := task.store_kinds(recipe)) != recipe.kinds:
        check_device(runtime.device)
        fill(make_plan([Demand(videos, task.sampling, kinds)], runtime.cache).needs, runtime)
    measured = measure(videos, recipe, runtime, allow_still=task.allow_still)
    report_problems(paths, measured)
    outcome = task.conclude(entries, measured)
    write_csv(table_path, outcome.table)
    seconds = {"planning": planned - started, "total": time.perf_counter() - started}
    record = run_record(task.model_dump(), recipe, runtime, measured.status, seconds)
    write_json(f"{table_path}.run.json", record, indent=2)
    failed = any(status in FAILED for status in measured.status)
    return [*outcome.summary, f"Wrote {table_path}"], failed


def checked_table_path(out: str | None, default: str, columns: Sequence[str]) -> str:
    """Checked before the work, so that hours of encoding do not end on a bad path."""
    path = os.path.expanduser(out or default)
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise GeoPhysError(f"--out names the table's file, and {path} cannot be one")
    if out is None and os.path.exists(path):
        with open(path, "rb") as file:
            if file.readline().strip() != ",".join(columns).encode():
                raise GeoPhysError(f"{path} is here already and is not ours; choose with --out")
    folder = os.path.dirname(path) or "."
    os.makedirs(folder, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise GeoPhysError(f"cannot write to {folder}; choose with --out")
    return path
