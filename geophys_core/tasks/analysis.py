"""What a task that writes a set of files must say. Commands and rules run any such analysis."""

import os
import time
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from geophys_core.reports.plan import describe_plan, describe_steps
from geophys_core.reports.run_record import RECORD_NAME
from geophys_core.reports.terminal import Summary
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.measuring import FAILED
from geophys_core.tasks.options import MachineOptions
from geophys_core.tasks.output import OutputFolder, named_paths, write_record
from geophys_core.video.sources import MISSING


class Findings(NamedTuple):
    summary: Summary
    statuses: Sequence[str] = ()
    """Of the videos that it read."""
    results: Any = None
    """What a caller in Python is given."""

    @property
    def some_failed(self) -> bool:
        return any(status in (*FAILED, MISSING) for status in self.statuses)


class Analysis(MachineOptions):
    file_names: ClassVar[tuple[str, ...]]
    """What it may write into its folder. The first is always written, and last."""

    @abstractmethod
    def input_files(self) -> list[str]:
        """Every file that decides its results; a workflow runs it again when one changes."""

    def demands(self, runtime: Runtime) -> list[Demand]:
        """The stores that it reads, which a workflow encodes first. Loads no model."""
        return []

    def planned_files(self) -> Sequence[str]:
        """With those whose names depend on the options."""
        return self.file_names

    def check_out(self, folder: str) -> None:
        """Refuse a folder that its results cannot go into, before that is made."""

    @abstractmethod
    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        """Give the results to `folder.write`, encoding whatever is still missing."""


def plan_analysis(analysis: Analysis) -> Summary:
    runtime = analysis.runtime()
    demands = analysis.demands(runtime)
    steps = [line for each in demands[:1] for line in describe_steps(each.videos, each.sampling)]
    return [*steps, *describe_plan(make_plan(demands, runtime.cache), runtime.cache)]


def run_analysis(analysis: Analysis, out: str | Path, runtime: Runtime | None = None) -> Findings:
    """Write its files and their run record into the folder `out`."""
    started = time.perf_counter()
    runtime = runtime or analysis.runtime()
    folder = OutputFolder(os.path.expanduser(out), analysis.task_name(), analysis.file_names)
    analysis.check_out(folder.path)
    folder.prepare(analysis.planned_files(), named_paths(analysis))
    findings = analysis.analyse(folder, runtime)
    record, seconds = os.path.join(folder.path, RECORD_NAME), time.perf_counter() - started
    write_record(record, analysis, runtime, findings.statuses, {"total": seconds})
    return findings._replace(summary=[*findings.summary, f"The results are in {out}"])
