"""What a table came from: `run.json`."""

import os
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata

from geophys_core import __version__
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import own_weights
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import FORMAT

RECORD_NAME = "run.json"
LIBRARIES = ("torch", "transformers", "av", "numpy", "h5py", "snakemake")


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
