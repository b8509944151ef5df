"""Timing a command as a whole process, and printing results."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from geophys_core.machine import cpu_count


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of its largest process."""
    output: str


# Linux starts a child's peak memory at its parent's, so the command gets a small parent of its own.
_MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print("", time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
sys.stderr.flush()
os._exit(bool(status))
"""


def time_process(
    command: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Timing:
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
    seconds, kibibytes = map(float, done.stderr.split()[-2:])
    return Timing(seconds, kibibytes * 1024 / 1e6, done.stdout)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="geophys-benchmark-") as folder:
        yield Path(folder)


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return f"{cpu_count()} cores of {next(names, platform.machine())}"


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for row in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
