"""The workflow's configuration. config/schema.yaml is written from these classes."""

import os
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from geophys_core.errors import GeoPhysError, require_known
from geophys_core.tasks.analysis import Analysis
from geophys_core.tasks.base import Task
from geophys_core.tasks.options import MachineOptions, Options, UserPath
from geophys_core.tasks.registry import TASKS, task_class

JOB_NAME = r"\w[\w.-]*"


class SlurmSettings(Options):
    account: str | None = Field(None, description="The account to charge.")
    partition: str | None = Field(None, description="The partition of the encoding jobs.")
    cpu_partition: str | None = Field(
        None, description="The partition of the jobs that need no GPU (default: `partition`)."
    )
    gpu_model: str | None = Field(
        None, description="A GPU type as the site names it, such as h100."
    )
    gpu_flag: Literal["gpus", "gres"] = Field(
        "gpus", description="Whether the site wants --gpus=1 or --gres=gpu:1."
    )
    cpus: int = Field(
        8,
        ge=1,
        description="CPUs of an analysis, and of an encoding job, which decode for its GPU.",
    )
    qos: str | None = Field(None, description="The quality of service to ask for.")
    constraint: str | None = Field(None, description="Node features that encoding jobs need.")


class Settings(MachineOptions):
    results: UserPath = Field("results", description="Tables go to <results>/<job>/.")
    videos_per_job: int | None = Field(
        None, ge=1, description="Videos in one encoding job (default: 1000; 10 with device cpu)."
    )
    slurm: SlurmSettings = Field(
        default_factory=SlurmSettings, description="What `--profile slurm` asks for."
    )
    jobs: dict[str, dict[str, Any]] = Field(
        min_length=1,
        description="By name: a `task`, and its command's flags. A --configfile replaces them all.",
    )

    @field_validator("results")
    @classmethod
    def _usable_in_rules(cls, results: str) -> str:
        if re.search(r"[{}]", results):
            raise ValueError("Snakemake reads braces as wildcards; choose a name without them")
        return os.path.normpath(os.path.expanduser(results))

    def main_file(self, job: str, task: Task | Analysis) -> str:
        """The one that stands for all of a job's results."""
        name = task.table_name if isinstance(task, Task) else task.file_names[0]
        return os.path.normpath(os.path.join(self.results, job, name))

    def tasks(self) -> dict[str, Task | Analysis]:
        shared = self.model_dump(include=set(MachineOptions.model_fields))
        return {name: parse_job(name, shared | job) for name, job in self.jobs.items()}


def parse_job(name: str, job: Mapping[str, Any]) -> Task | Analysis:
    if not re.fullmatch(JOB_NAME, name):
        raise GeoPhysError(f"job {name!r} names a folder: use letters, digits, '_', '-' and '.'")
    options = dict(job)
    if "task" not in options:
        raise GeoPhysError(f"job {name} needs a task: one of {', '.join(TASKS)}")
    task = str(options.pop("task"))
    require_known(f"task in job {name}:", task, TASKS)
    if "out" in options:
        raise GeoPhysError(f"job {name} takes no `out`: its tables go to <results>/{name}/")
    return task_class(task).parse(options, f"job {name}")


def schema() -> dict[str, Any]:
    """The JSON Schema of a configuration, with each task's keys."""
    content = Settings.model_json_schema()
    content["required"] = []
    for name in TASKS:
        job = task_class(name).model_json_schema()
        job["properties"] = {"task": {"const": name}, **job["properties"]}
        job["required"] = ["task", *job.get("required", [])]
        for key in MachineOptions.model_fields:
            job["properties"][key] = {"$ref": f"#/properties/{key}"}
        content["$defs"][name] = job
    jobs = {"oneOf": [{"$ref": f"#/$defs/{name}"} for name in TASKS]}
    content["properties"]["jobs"]["additionalProperties"] = jobs
    simplified: dict[str, Any] = _as_users_write(content)
    return simplified


def _as_users_write(node: Any) -> Any:
    """Drop generated titles, and admit the shorthands that validation accepts."""
    if isinstance(node, list):
        return list(map(_as_users_write, node))
    if not isinstance(node, dict):
        return node
    node = {key: _as_users_write(value) for key, value in node.items() if key != "title"}
    if len(forms := node.get("anyOf", ())) == 2 and forms[1] == {"type": "null"}:
        node = {key: value for key, value in node.items() if key not in ("anyOf", "default")}
        node |= forms[0]
    if node.get("type") == "array":
        node["type"] = ["array", "string"]
    elif node.get("type") == "string" and "enum" not in node:
        node["type"] = ["string", "number"]
    return node


if __name__ == "__main__":
    import yaml

    print("# Written by `python -m geophys_core.workflow.settings > config/schema.yaml`.")
    print(yaml.safe_dump(schema(), sort_keys=False, width=100, default_flow_style=None), end="")
