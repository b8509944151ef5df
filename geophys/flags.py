"""A command's fields as argparse flags. Validation is left to the command's own model."""

import argparse
from typing import Any

from geophys_core.tasks.commands import Command
from geophys_core.tasks.options import ConfiguredOptions

SHARED_LAST = list(ConfiguredOptions.model_fields)[::-1]


def add_flags(parser: argparse.ArgumentParser, command: type[Command]) -> None:
    schema = command.model_json_schema()
    required = schema.get("required", [])

    def place(name: str) -> tuple[bool, int]:
        return name not in required, SHARED_LAST.index(name) if name in SHARED_LAST else -1

    for name in sorted(schema["properties"], key=place):
        field = schema["properties"][name]
        form = field.get("anyOf", [field])[0]
        flag: dict[str, Any] = {"help": field["description"].replace("%", "%%")}
        if form.get("type") == "boolean":
            flag["action"] = "store_true"
        elif field.get("default") is not None:
            flag["help"] += f" Default: {field['default']}"
        if form.get("type") == "array":
            # A flag of any length would swallow the videos that follow it.
            takes_one = "videos" in command.positional and name != "videos"
            flag |= {"nargs": 1 if takes_one else "+", "action": "extend"}
        if "enum" in form:
            flag["choices"] = form["enum"]
        if name in command.positional:
            parser.add_argument(name, **flag)
        else:
            spellings = [f"--{name.replace('_', '-')}", *field.get("other_flags", ())]
            parser.add_argument(*spellings, required=name in required, **flag)
