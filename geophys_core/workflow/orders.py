"""The files under <results>/.plans through which the planner tells each rule what to do.

    <stage>-<id>.json          an order: all that one `weights`, `extract` or `values` job needs
    <stage>-<id>.done          its receipt, the job's only declared output
    jobs/<job>/<id>.json       a job's plan: its options and videos, and the receipts it waits for
    jobs/<job>/planned         which plan is the latest, for an analysis on a cluster's node
    jobs/<job>/finished        which plan the job's tables come from

Stores are never declared outputs, since Snakemake would delete them before a job and after a
failed one.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from geophys_core.files import fingerprint, read_memo, write_json, write_memo

UNUSED_FOR_SECONDS = 30 * 24 * 3600


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())


class Finished(NamedTuple):
    plan: str = ""
    state: str = ""
    """A hash of all that its tables depend on."""
    receipts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plans:
    folder: str

    def order(self, name: str) -> str:
        return os.path.join(self.folder, f"{name}.json")

    def receipt(self, name: str) -> str:
        return os.path.join(self.folder, f"{name}.done")

    def job_plan(self, job: str, plan: str) -> str:
        return os.path.join(self.folder, "jobs", job, f"{plan}.json")

    def _marker(self, job: str) -> str:
        return os.path.join(self.folder, "jobs", job, "finished")

    def latest(self, job: str) -> str:
        return os.path.join(self.folder, "jobs", job, "planned")

    def place_order(self, stage: str, content: dict[str, Any]) -> str:
        """Write an order under a name that has no receipt, so that Snakemake runs it."""
        content_id = fingerprint(content)
        names = (f"{stage}-{content_id}{repeat}" for repeat in count())
        name = next(name for name in names if not os.path.exists(self.receipt(name)))
        write_json(self.order(name), content)
        return name

    def finished(self, job: str) -> Finished:
        plan, state, receipts = read_memo(self._marker(job)) or Finished()
        return Finished(plan, state, tuple(receipts))

    def record(self, job: str, finished: Finished) -> None:
        write_memo(self._marker(job), finished)

    def tidy(self, job: str) -> None:
        """Remove what the job's finished plan has made useless."""
        finished = self.finished(job)
        for plan in Path(self.folder, "jobs", job).glob("*.json"):
            if plan.stem != finished.plan:
                plan.unlink(missing_ok=True)
        # With its order gone, nothing (such as a newer script) can queue a finished batch again.
        for name in finished.receipts:
            Path(self.order(name)).unlink(missing_ok=True)
        jobs = (place.name for place in Path(self.folder, "jobs").glob("*/"))
        in_use = {name for other in jobs for name in self.finished(other).receipts}
        for file in Path(self.folder).glob("*-*.*"):
            with suppress(FileNotFoundError):
                if (
                    file.stem not in in_use
                    and time.time() - file.stat().st_mtime > UNUSED_FOR_SECONDS
                ):
                    file.unlink()
