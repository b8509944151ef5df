"""A user's working folder, and what each run of Snakemake did in it."""

import csv
import json
import os
import re
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml

from geophys_core.stores.identity import SETTLING_NANOSECONDS
from tests.clips import write_clip
from tests.conftest import ROOT, snakemake

FRAMES = 5
PATIENCE_SECONDS = 600
SCORE = {"task": "score", "videos": "videos", "backbone": "vonenet"}
TABLES = ["collect", "decide", "report"]


class Run(NamedTuple):
    status: int
    text: str
    decoded: list[str]
    """The file name of each video decoded, from the rules' logs."""
    loaded: list[str]
    stores: list[Path]
    """Those written."""

    @property
    def jobs(self):
        """Each job that Snakemake announced: its rule and its outputs."""
        pattern = r"^(?:local)?rule (\w+):\n(?:    .*\n)*?    output: (.*)"
        return sorted(re.findall(pattern, self.text, re.MULTILINE))

    @property
    def rules(self):
        return sorted(rule for rule, _ in self.jobs)


def wait_for(condition):
    """Poll until `condition()` gives something, and return that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found


def let_videos_settle():
    """Only then are their hashes remembered."""
    time.sleep(SETTLING_NANOSECONDS / 1e9)


class Folder:
    def __init__(self, path, videos=(), **settings):
        """`videos` are the seeds of videos/<seed>.mp4."""
        self.path, self.settings = Path(path), {}
        self._log_lines = set()
        for seed in videos:
            write_clip(self / "videos" / f"{seed}.mp4", seed, FRAMES)
        self.configure(**{"stores": "stores", "jobs": {"job": SCORE}} | settings)

    def __truediv__(self, name):
        return self.path / name

    def configure(self, **settings):
        self.settings |= settings
        (self / "config").mkdir(parents=True, exist_ok=True)
        (self / "config/config.yaml").write_text(yaml.safe_dump(self.settings))

    def stores(self, pattern="*.h5"):
        return sorted((self / self.settings["stores"]).rglob(pattern))

    def logs(self, pattern="*"):
        return {log: log.read_text() for log in (self / "results/logs").glob(f"{pattern}.log")}

    def decoded(self):
        return self._logged(r"Decoded .*/(.*)")

    def _logged(self, pattern):
        # Lines are remembered, because Snakemake empties a log when it runs its job again.
        for log, text in self.logs().items():
            self._log_lines.update((log, line) for line in re.findall(r".*\n", text))
        return Counter(re.findall(pattern, "".join(line for _, line in self._log_lines)))

    def _work_so_far(self):
        stores = Counter((path, path.stat().st_ctime_ns) for path in self.stores())
        return self.decoded(), self._logged(r"Loading (\S+) on"), stores

    def attempt(self, *arguments, **environment):
        before = self._work_so_far()
        status, out, err = snakemake(*arguments, cwd=self.path, **environment)
        decoded, loaded, stores = (
            sorted((now - then).elements())
            for now, then in zip(self._work_so_far(), before, strict=True)
        )
        return Run(status, out + err, decoded, loaded, [path for path, _ in stores])

    def run(self, *arguments, **environment):
        run = self.attempt(*arguments, **environment)
        assert run.status == 0, run.text
        return run

    def run_as_foretold(self, *arguments):
        """A dry run, which does no work, and then exactly the jobs that it listed."""
        dry, run = self.run("-n", *arguments), self.run(*arguments)
        assert (dry.decoded, dry.loaded, dry.stores) == ([], [], [])
        assert dry.jobs == run.jobs
        return run

    @contextmanager
    def started(self, command=("snakemake", "-s", ROOT / "Snakefile")):
        """A run in the background. What is left of it afterwards gets `kill -9`."""
        with (self / "console.txt").open("a") as console:
            process = subprocess.Popen(
                command, cwd=self.path, stdout=console, stderr=console, start_new_session=True
            )
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def console(self):
        return (self / "console.txt").read_text()

    def finish(self, process):
        assert process.wait(PATIENCE_SECONDS) == 0, self.console()

    def watch(self, process, condition):
        """Wait for something to happen in a background run."""

        def happened():
            running, found = process.poll() is None, condition()
            assert found or running, self.console()
            return found

        return wait_for(happened)

    def rows(self, table="job/scores.csv"):
        with (self / "results" / table).open(newline="") as file:
            return list(csv.DictReader(file))

    def statuses(self, job="job"):
        return {Path(row["video"]).name: row["status"] for row in self.rows(f"{job}/videos.csv")}

    def counts(self, job="job"):
        return json.loads((self / "results" / job / "run.json").read_bytes())["counts"]

    def tables(self):
        """All that the jobs found, byte for byte."""
        files = (
            file for kind in ("csv", "parquet") for file in self.path.glob(f"results/*/*.{kind}")
        )
        return {str(file.relative_to(self.path)): file.read_bytes() for file in files}
