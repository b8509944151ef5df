"""An analysis that names a file among another job's results waits for that job."""

import os
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from geophys_core.errors import GeoPhysError
from geophys_core.tasks.analysis import Analysis
from geophys_core.tasks.base import Task
from geophys_core.tasks.options import MachineOptions
from geophys_core.tasks.output import named_paths

OUTPUT_OPTIONS = ("export", "save_reference")


def chains(tasks: Mapping[str, Task | Analysis], results: str) -> dict[str, list[str]]:
    """The jobs that each one waits for."""
    makers = {_resolved(os.path.join(results, name)): name for name in tasks}
    makers |= {
        _resolved(path): name
        for name, task in tasks.items()
        for option in OUTPUT_OPTIONS
        if (path := getattr(task, option, None))
    }
    waits: dict[str, list[str]] = {}
    for name, task in tasks.items():
        read = {
            maker: path
            for path in named_paths(task, without=(*MachineOptions.model_fields, *OUTPUT_OPTIONS))
            for place, maker in makers.items()
            if maker != name and (_resolved(path) + os.sep).startswith(place + os.sep)
        }
        needed_to_plan = {maker: path for maker, path in read.items() if path.endswith(".json")}
        if needed_to_plan and isinstance(task, Task):
            maker, path = min(needed_to_plan.items())
            raise GeoPhysError(
                f"job {name} is planned from {path}, which job {maker} has yet to write; run"
                f" {name} afterwards, from a --configfile of its own"
            )
        waits[name] = sorted(read) if isinstance(task, Analysis) else []
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        raise GeoPhysError(f"jobs wait for each other: {' -> '.join(error.args[1])}") from None
    return waits


def _resolved(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
