"""The processors and GPUs that this process may use, found without importing torch."""

import logging
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

log = logging.getLogger("geophys")


@cache
def cpu_count() -> int:
    import joblib

    available: int = joblib.cpu_count()
    # Not every cluster confines a job to the processors that it was given.
    return min(available, int(os.environ.get("SLURM_CPUS_PER_TASK", available)))


@cache
def visible_gpus() -> list[str]:
    """The names, as CUDA_VISIBLE_DEVICES takes them, of the NVIDIA GPUs open to this process."""
    if shutil.which("nvidia-smi") is None:
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    present = answer.stdout.split() if answer.returncode == 0 else []
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is None or not present:
        return present
    return [name for name in allowed.split(",") if name and not name.startswith("-")]


def gpus_to_share(device: str) -> list[str]:
    """The GPUs over which encoding jobs spread: none if the user has named one, or the CPU."""
    return visible_gpus() if device in ("auto", "cuda") else []


@contextmanager
def gpu_to_ourselves(gpus: Sequence[str]) -> Iterator[None]:
    """Wait for one of `gpus` that no other encoding job holds, and hide the rest from CUDA.

    The claim is a lock in this machine's own temporary folder, never in the shared cache, and it
    ends with the process, however that ends.
    """
    if len(gpus) < 2:
        yield
        return
    from filelock import FileLock, Timeout

    folder = Path(tempfile.gettempdir(), f"geophys-gpus-{os.getuid()}")
    while True:
        for gpu in gpus:
            with suppress(Timeout), FileLock(folder / gpu.replace("/", "-"), blocking=False):
                os.environ["CUDA_VISIBLE_DEVICES"] = gpu
                log.info("Taking GPU %s", gpu)
                yield
                return
        time.sleep(0.5)
