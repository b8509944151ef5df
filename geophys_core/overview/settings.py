"""What produced a result: its run record, without the machine's own paths."""

import os
from collections.abc import Mapping
from typing import Any

from geophys_core.overview.blocks import Block, Definitions, Folded, Heading
from geophys_core.overview.grids import without_home
from geophys_core.reports.run_record import Record

# These say where things are kept, and change no result.
NOT_SHOWN = ("out", "plan", "stores", "weights")


def settings_block(record: Record) -> Block:
    options = {name: value for name, value in record.options.items() if name not in NOT_SHOWN}
    weights = {encoder: _weights(source) for encoder, source in record.weights.items()}
    finished = record.finished and record.finished.strftime("%Y-%m-%d %H:%M %Z")
    run = {"finished": finished, "encoded on": record.device, "seconds": record.seconds}
    parts = {
        "Options": options,
        "Weights": weights,
        "Run": run | {"counts": record.counts, "versions": record.versions},
    }
    blocks: list[Block] = []
    for title, part in parts.items():
        if part:
            blocks += [Heading(title), definitions(part)]
    return Folded("Settings and versions", blocks)


def definitions(values: Mapping[str, Any]) -> Definitions:
    return Definitions({name: in_text(each) for name, each in values.items() if each is not None})


def _weights(source: Mapping[str, Any]) -> dict[str, Any]:
    files = [os.path.basename(str(each)) for each in source.get("files") or ()]
    return {**source, "files": files or None}


def in_text(value: object) -> str:
    if isinstance(value, Mapping):
        parts = (f"{name} {in_text(each)}" for name, each in value.items() if each is not None)
        return " · ".join(parts)
    if isinstance(value, list):
        return ", ".join(map(in_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return without_home(str(value))
