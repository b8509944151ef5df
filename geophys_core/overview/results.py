"""Finding results in a folder, and reading back their tables and run records."""

import csv
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from geophys_core.overview.blocks import Block, Notice
from geophys_core.reports.run_record import RECORD_NAME, RECORD_SUFFIX, Record, read_record
from geophys_core.reports.tables import as_typed

log = logging.getLogger("geophys")

# Each task's usual table, and the columns that it begins with under any name.
TABLES = {
    "score": ("scores.csv", "folder,video,geophys_score"),
    "pairs": ("verdicts.csv", "case,judged_implausible,judged_plausible"),
    "select": ("picks.csv", "scenario_id,chosen_candidate,fused_score"),
    "detect": ("detection.csv", "dataset,method,measure"),
    "verify": ("verification.csv", "picker,measure,over"),
}

Columns = dict[str, Sequence[str]]
"""A table's cells as text, by heading."""


class DamagedResultError(Exception):
    """The message goes into the page, so it names a file without its folder."""


def or_notice(what: str, make: Callable[[], list[Block]]) -> list[Block]:
    """The page ends a run of hours, so a part that cannot be made does not take the rest along."""
    try:
        return make()
    except DamagedResultError as error:
        return [Notice(str(error))]
    except (OSError, ValueError, LookupError, TypeError) as error:
        log.warning("The report leaves out %s: %s", what, error)
        return [Notice(f"The report leaves out {what}: files are missing or have been changed.")]


@dataclass(frozen=True)
class Result:
    """What one job or command wrote."""

    name: str
    folder: Path
    task: str
    """One of TABLES, an analysis, or empty if that is not known."""
    record: Record | None
    table: Path | None
    """None for an analysis, whose results are all the files in its folder."""
    owns_folder: bool

    def option(self, name: str) -> Any:
        return self.record.options.get(name) if self.record else None


def find_results(root: Path, jobs: Sequence[str] | None) -> list[Result]:
    """Those of the subfolders `jobs`, or else all in `root` and one level below, scores first."""
    if jobs is not None:
        return [_job_result(root / job, job) for job in jobs]
    found = _results_in(root, "")
    for folder in sorted(root.iterdir()):
        if not folder.name.startswith(".") and os.path.isdir(folder):
            found += _results_in(folder, folder.name)
    places = {task: place for place, task in enumerate([*TABLES, "physics-iq", "audit"])}
    return sorted(found, key=lambda result: places.get(result.task, len(places)))


def _job_result(folder: Path, job: str) -> Result:
    own = (each for each in _results_in(folder, job) if each.owns_folder)
    return next(own, Result(job, folder, "", None, None, True))


def _results_in(folder: Path, prefix: str) -> list[Result]:
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError:
        return []
    recorded = [name.removesuffix(RECORD_SUFFIX) for name in names if name.endswith(RECORD_SUFFIX)]
    others = [name for name in names if name.lower().endswith(".csv") and name not in recorded]
    found = []
    if RECORD_NAME in names and (own := _own_result(folder, prefix, others)):
        found.append(own)
    else:
        recorded += [name for name in others if _task_of(folder / name)]
    for name in sorted(recorded):
        record = read_record(folder / (name + RECORD_SUFFIX))
        task = _task_of(folder / name) or (record and record.task) or ""
        # A job whose record has gone still owns its folder.
        owns = not found and not record and task in TABLES and name == TABLES[task][0]
        title = prefix if owns and prefix else os.path.join(prefix, name)
        found.append(Result(title, folder, task, record, folder / name, owns))
    return found


def _own_result(folder: Path, prefix: str, tables: Sequence[str]) -> Result | None:
    record = read_record(folder / RECORD_NAME)
    present = (task for task, (name, _) in TABLES.items() if name in tables)
    by_table = next((task for task in present if _task_of(folder / TABLES[task][0]) == task), "")
    task = (record and record.task) or by_table
    if not record and not task:
        return None
    table = folder / TABLES[task][0] if task in TABLES else None
    return Result(prefix or folder.name, folder, task, record, table, True)


def _task_of(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        header = file.readline(200)
        return next((task for task, (_, start) in TABLES.items() if header.startswith(start)), "")
    return ""


def read_columns(path: Path, needed: Sequence[str] = ()) -> Columns:
    """A table as `write_csv` wrote it, without the apostrophes that it put before formulas."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            headings, *rows = filter(None, csv.reader(file, strict=True))
        cells = list(zip(*rows, strict=True)) or [() for _ in headings]
        columns = dict(zip(headings, cells, strict=True))
    except OSError as error:
        raise DamagedResultError(f"{path.name} cannot be read: {error.strerror}.") from None
    except (ValueError, csv.Error):
        raise DamagedResultError(f"{path.name} is damaged or cut short.") from None
    if absent := [name for name in needed if name not in columns]:
        raise DamagedResultError(f"{path.name} lacks the column {absent[0]}.")
    return {name: _unguarded(column) for name, column in columns.items()}


def _unguarded(cells: Sequence[str]) -> Sequence[str]:
    if "'" not in "".join(cells):
        return cells
    return list(map(as_typed, cells))


def numbers(cells: Sequence[str]) -> list[float]:
    """An empty cell is NaN."""
    return [float(cell or "nan") for cell in cells]


def rows_where(columns: Columns, keep: Sequence[bool]) -> Columns:
    return {name: list(compress(cells, keep)) for name, cells in columns.items()}
