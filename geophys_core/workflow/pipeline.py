"""What the rules ask: their paths, inputs and resources."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, get_args

from geophys_core.errors import GeoPhysError, explain
from geophys_core.files import read_memo
from geophys_core.machine import gpus_to_share
from geophys_core.reports.run_record import RECORD_NAME
from geophys_core.reports.terminal import log_to, render
from geophys_core.tasks.analysis import Analysis
from geophys_core.tasks.base import Task
from geophys_core.video.sources import MISSING, Status
from geophys_core.workflow.folder import example_configuration
from geophys_core.workflow.orders import Plans, read_json
from geophys_core.workflow.planner import JobPlan, plan_jobs
from geophys_core.workflow.resources import Size, job_resources
from geophys_core.workflow.settings import Settings, SlurmSettings


@contextmanager
def ending_on_mistakes() -> Iterator[None]:
    """End with one message, where Snakemake would wrap the error in a traceback."""
    try:
        yield
    except (GeoPhysError, OSError) as error:
        print(f"geophys: error: {explain(error)}", file=sys.stderr)
        raise SystemExit(2) from None


class _Order(NamedTuple):
    """As much of an order as its rule needs."""

    after: list[str]
    size: Size
    device: str


class Pipeline:
    """Cheap to build, as every cluster job parses the Snakefile: scanning waits for `job_plan`."""

    def __init__(
        self, config: Mapping[str, Any], announce: Callable[[str], None], *, plans_here: bool = True
    ) -> None:
        with ending_on_mistakes():
            given = config if "jobs" in config else example_configuration() | dict(config)
            self.settings = Settings.parse(given, "configuration")
            self.tasks = self.settings.tasks()
        self.table_tasks = {job: each for job, each in self.tasks.items() if isinstance(each, Task)}
        self.analyses = {
            job: each for job, each in self.tasks.items() if isinstance(each, Analysis)
        }
        self.plans = Plans(self.result(".plans"))
        self._announce, self._plans_here = announce, plans_here
        self._orders: dict[str, _Order] = {}

    def result(self, *parts: str) -> str:
        return os.path.normpath(os.path.join(self.settings.results, *parts))

    def log(self, name: str) -> str:
        return self.result("logs", f"{name}.log")

    def job_outputs(self) -> list[str]:
        collected = ("members.parquet", "videos.csv", RECORD_NAME)
        mains = [self.settings.main_file(job, task) for job, task in self.tasks.items()]
        return mains + [self.result(job, name) for job in self.table_tasks for name in collected]

    def report_page(self) -> str:
        return self.result("report.html")

    def job_plan(self, job: str) -> JobPlan:
        return self._job_plans[job]

    def analysis(self, job: str) -> JobPlan:
        """On a cluster's node, the plan that was made before it was queued."""
        if self._plans_here:
            return self.job_plan(job)
        file, after, size = read_memo(self.plans.latest(job))
        return JobPlan(file, after, Size(*size))

    @cached_property
    def _job_plans(self) -> dict[str, JobPlan]:
        with ending_on_mistakes(), log_to(sys.stderr):
            job_plans, summary = plan_jobs(self.tasks, self.settings, self.plans)
        self._announce(render(summary))
        return job_plans

    def waits_for(self, order: str) -> list[str]:
        """The receipts that an order needs first."""
        return list(map(self.plans.receipt, self._order(order).after))

    def encoding_threads(self, order: str, cores: int) -> int:
        """A share of this machine that lets one encoding job run for each of its GPUs."""
        gpus = len(gpus_to_share(self._order(order).device))
        return max(1, cores // max(gpus, 1))

    def resources(self, stage: str) -> dict[str, Callable[[Any, int], str | int | None]]:
        def resource(name: str) -> Callable[[Any, int], str | int | None]:
            def value(wildcards: Any, attempt: int) -> str | int | None:
                if stage == "analyse":
                    size = self.analysis(wildcards.job).size
                else:
                    size = self._order(f"{stage}-{wildcards.order}").size
                return job_resources(stage, size, self.settings.slurm, attempt)[name]

            return value

        return {
            name: resource(name) for name in job_resources(stage, Size(0, 0), SlurmSettings(), 1)
        }

    def _order(self, name: str) -> _Order:
        if name not in self._orders:
            try:
                order = read_json(self.plans.order(name))
            except FileNotFoundError:
                # It is done and tidied away, and Snakemake takes its receipt as it stands.
                return _Order([], Size(0, 0), "cpu")
            size, device = Size(*order["size"]), order["machine"]["device"]
            self._orders[name] = _Order(order["after"], size, device)
        return self._orders[name]

    def closing_lines(self) -> str:
        """How many of each job's videos were ok, and how many not."""
        lines = []
        for job, task in self.tasks.items():
            table = self.settings.main_file(job, task)
            if os.path.exists(record := self.result(job, RECORD_NAME)):
                counts = read_json(record)["counts"]
                statuses = (*get_args(Status), MISSING)
                tally = ", ".join(f"{counts[each]} {each}" for each in statuses if each in counts)
                lines.append(f"{table}: {counts['videos']} videos ({tally})" if tally else table)
        if os.path.exists(self.report_page()):
            lines.append(f"The report: {self.report_page()}")
        return "\n".join(lines)
