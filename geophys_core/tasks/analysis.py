"""What a task that writes a set of files must say. Commands and rules run any such analysis."""

import os
import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from geophys_core.errors import GeoPhysError
from geophys_core.files import write_json
from geophys_core.reports.plan import describe_plan, describe_steps
from geophys_core.reports.run_record import RECORD_NAME as RECORD_NAME
from geophys_core.reports.run_record import run_record
from geophys_core.reports.terminal import Summary
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.measuring import FAILED
from geophys_core.tasks.options import MachineOptions
from geophys_core.tasks.running import refuse_to_replace_inputs


class Findings(NamedTuple):
    summary: Summary
    statuses: Sequence[str] = ()
    """Of the videos that it read."""

    @property
    def some_failed(self) -> bool:
        return any(status in FAILED for status in self.statuses)


class Analysis(MachineOptions):
    file_names: ClassVar[tuple[str, ...]]
    """What it may write into its folder. The first is always written, and last."""

    @abstractmethod
    def input_files(self) -> list[str]:
        """Every file that decides its results; a workflow runs it again when one changes."""

    def demands(self, runtime: Runtime) -> list[Demand]:
        """The stores that it reads, which a workflow encodes first. Loads no model."""
        return []

    @abstractmethod
    def analyse(self, folder: str, runtime: Runtime) -> Findings:
        """Write the results into `folder`, encoding whatever is still missing."""


def plan_analysis(analysis: Analysis) -> Summary:
    runtime = analysis.runtime()
    demands = analysis.demands(runtime)
    steps = [line for each in demands[:1] for line in describe_steps(each.videos, each.sampling)]
    return [*steps, *describe_plan(make_plan(demands, runtime.cache), runtime.cache)]


def run_analysis(analysis: Analysis, out: str, runtime: Runtime | None = None) -> Findings:
    """Write its files and their run record into the folder `out`."""
    started = time.perf_counter()
    runtime = runtime or analysis.runtime()
    folder = checked_folder(out, (*analysis.file_names, RECORD_NAME), analysis)
    findings = analysis.analyse(folder, runtime)
    seconds = {"total": time.perf_counter() - started}
    record = run_record(
        analysis.task_name(), analysis.model_dump(), runtime, findings.statuses, seconds
    )
    write_json(os.path.join(folder, RECORD_NAME), record, indent=2)
    return findings._replace(summary=[*findings.summary, f"The results are in {out}"])


def checked_folder(out: str, names: Sequence[str], options: MachineOptions) -> str:
    """Checked before the work, so that hours of it do not end on a bad path."""
    folder = os.path.expanduser(out)
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise GeoPhysError(f"--out names a folder, and {out} is a file")
    refuse_to_replace_inputs([os.path.join(folder, name) for name in names], options)
    os.makedirs(folder, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise GeoPhysError(f"cannot write to {out}; choose with --out")
    return folder
