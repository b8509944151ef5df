"""Running a task from start to end in this process, as a command does."""

import os
import time
from collections.abc import Sequence

from geophys_core.datasets.folders import VIDEO_SUFFIXES
from geophys_core.errors import GeoPhysError
from geophys_core.files import write_json
from geophys_core.reports.plan import describe_plan, describe_steps
from geophys_core.reports.run_record import run_record
from geophys_core.reports.tables import write_csv
from geophys_core.reports.terminal import Summary
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.tasks.base import Task
from geophys_core.tasks.measuring import FAILED, measure, report_problems
from geophys_core.tasks.options import Options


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
    table_path = checked_table_path(out, task.table_name, task.columns, task)
    paths = [entry.path for entry in entries]
    videos = task.described(entries, runtime)
    planned = time.perf_counter()
    kinds = task.store_kinds(recipe)
    measured = measure(videos, recipe, runtime, allow_still=task.allow_still, kinds=kinds)
    report_problems(paths, measured)
    outcome = task.conclude(entries, measured)
    write_csv(table_path, outcome.table)
    seconds = {"planning": planned - started, "total": time.perf_counter() - started}
    record = run_record(task.task_name(), task.model_dump(), runtime, measured.status, seconds)
    write_json(f"{table_path}.run.json", record, indent=2)
    failed = any(status in FAILED for status in measured.status)
    return [*outcome.summary, *describe_steps(videos, task.sampling), f"Wrote {table_path}"], failed


def checked_table_path(
    out: str | None, default: str, columns: Sequence[str], options: Options
) -> str:
    """Checked before the work, so that hours of encoding do not end on a bad path."""
    path = os.path.expanduser(out or default)
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise GeoPhysError(f"--out names the table's file, and {path} cannot be one")
    if path.lower().endswith((*VIDEO_SUFFIXES, ".webp")):
        raise GeoPhysError(f"--out names a CSV table, and {path} is a video's name")
    refuse_to_replace_inputs([path], options)
    if out is None and os.path.exists(path):
        with open(path, "rb") as file:
            if file.readline().strip() != ",".join(columns).encode():
                raise GeoPhysError(f"{path} is here already and is not ours; choose with --out")
    folder = os.path.dirname(path) or "."
    os.makedirs(folder, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise GeoPhysError(f"cannot write to {folder}; choose with --out")
    return path


def refuse_to_replace_inputs(paths: Sequence[str], options: Options) -> None:
    """Whichever option names one of the files that are about to be written."""
    written = {os.path.realpath(path) for path in paths if os.path.isfile(path)}
    for value in options.model_dump(exclude={"out"}).values():
        for given in value if isinstance(value, list) else [value]:
            if isinstance(given, str) and os.path.realpath(os.path.expanduser(given)) in written:
                raise GeoPhysError(f"the results would replace {given}; choose another --out")
