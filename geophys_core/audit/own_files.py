"""Keeping results from replacing files that something else wrote."""

import json
import os
from collections.abc import Mapping
from typing import Any

from geophys_core.errors import GeoPhysError
from geophys_core.files import read_user_text


def read_record(path: str) -> dict[str, Any]:
    """A run record; empty if the file is absent or is something else."""
    try:
        record = json.loads(read_user_text(path))
    except ValueError:
        return {}
    return record if isinstance(record, dict) and "task" in record else {}


def refuse_foreign_files(folder: str, marks: Mapping[str, str | None]) -> None:
    """`marks` gives, for each file about to be written, a text that ours has near its start.

    None is for a file that cannot be ours.
    """
    for name, mark in marks.items():
        if os.path.exists(path := os.path.join(folder, name)):
            with open(path, "rb") as file:
                if mark is None or mark.encode() not in file.read(1000):
                    raise GeoPhysError(
                        f"{path} is here already, and was written or changed by something else;"
                        " choose another --out"
                    )
