"""What a table came from: `run.json`."""

import json
import os
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from geophys_core import __version__
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import own_weights
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import FORMAT

RECORD_NAME = "run.json"
RECORD_SUFFIX = f".{RECORD_NAME}"
"""After the name of a single file, which has no folder to itself."""
LIBRARIES = ("torch", "transformers", "av", "numpy", "h5py", "snakemake")


class Record(BaseModel):
    """A run record. Early ones have no task, working folder or cache."""

    versions: dict[str, Any]
    options: dict[str, Any]
    task: str | None = None
    working_folder: str | None = None
    cache: str | None = None
    finished: datetime | None = None
    weights: dict[str, dict[str, Any]] = {}
    device: str | None = None
    counts: dict[str, int] = {}
    seconds: dict[str, float] = {}


def read_record(path: Path) -> Record | None:
    """None if the file is absent, damaged or something else's."""
    # Pydantic's own parser refuses the lone surrogates that stand for bytes in file names.
    with suppress(OSError, ValueError):
        record = Record.model_validate(json.loads(path.read_bytes()))
        return record if "geophys" in record.versions else None
    return None


def run_record(
    task: str,
    options: Mapping[str, object],
    runtime: Runtime,
    statuses: Sequence[str],
    seconds: Mapping[str, float],
) -> dict[str, object]:
    versions = {"geophys": __version__, "store_format": FORMAT, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions,
        "task": task,
        "options": dict(options),
        "working_folder": os.getcwd(),
        "cache": runtime.cache.root,
        "weights": {
            backbone: {"identity": identity, **_weights_source(backbone, runtime.weights)}
            for backbone, identity in sorted(runtime.weights_used.items())
        },
        "device": ", ".join(sorted(runtime.devices_used)) or None,
        "counts": {"videos": len(statuses), **Counter(statuses), **runtime.counts},
        "seconds": {stage: round(spent, 3) for stage, spent in seconds.items()},
    }


def _weights_source(backbone: str, folder: str | None) -> dict[str, object]:
    own = own_weights(backbone, folder)
    return {"files": list(map(str, own))} if own else asdict(ENCODERS[backbone].weights)
