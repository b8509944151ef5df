"""What the command line needs of a command, and the commands that write a task's table."""

import sys
from abc import abstractmethod
from typing import ClassVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from geophys_core.reports.terminal import Summary, render
from geophys_core.tasks.analysis import Analysis, plan_analysis, run_analysis
from geophys_core.tasks.base import Task
from geophys_core.tasks.detect import DetectTask
from geophys_core.tasks.options import Device, Options, UserPath
from geophys_core.tasks.pairs import PairsTask
from geophys_core.tasks.running import plan_task, run_task
from geophys_core.tasks.score import ScoreTask
from geophys_core.tasks.select import SelectTask
from geophys_core.tasks.verify import VerifyTask

PLAN_HELP = "Print what is stored and what would be computed, and stop."


class Command(Options):
    """Its fields are the command's flags."""

    positional: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def run(self) -> int:
        """Returns the exit status."""


def show(summary: Summary) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(render(summary).encode(encoding, "backslashreplace").decode(encoding), flush=True)


class TableCommand(Command, Task):
    out: UserPath | None = Field(
        None, description="The CSV to write (default: its usual name, in this folder)."
    )
    plan: bool = Field(False, description=PLAN_HELP)

    def run(self) -> int:
        summary, some_failed = (plan_task(self), False) if self.plan else run_task(self, self.out)
        show(summary)
        return int(some_failed)


class AnalysisCommand(Command, Analysis):
    out: UserPath = Field(description="The folder to write the results into.")

    def run(self) -> int:
        findings = run_analysis(self, self.out)
        show(findings.summary)
        return int(findings.some_failed)


class NoEncoderCommand(AnalysisCommand):
    """These options would change nothing, so they have no flags."""

    device: SkipJsonSchema[Device] = "auto"
    weights: SkipJsonSchema[None] = None
    frames_per_batch: SkipJsonSchema[None] = None


class EncodingAnalysisCommand(AnalysisCommand):
    plan: bool = Field(False, description=PLAN_HELP)

    def run(self) -> int:
        if not self.plan:
            return super().run()
        show(plan_analysis(self))
        return 0


class Score(ScoreTask, TableCommand):
    pass


class Pairs(PairsTask, TableCommand):
    pass


class Select(SelectTask, TableCommand):
    pass


class Detect(DetectTask, TableCommand):
    pass


class Verify(VerifyTask, TableCommand):
    pass
