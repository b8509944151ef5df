"""The sections for results that are a folder of tables and plots."""

import os
from collections.abc import Collection
from pathlib import Path

from geophys_core.overview.blocks import Block, Folded, Heading, Notice, Picture
from geophys_core.overview.clips import Room
from geophys_core.overview.grids import grid_of_columns
from geophys_core.overview.results import RECORD_SUFFIX, DamagedResultError, read_columns

MOST_PLOTS = 12
MOST_ROWS_UNFOLDED = 200
PNG_START, PNG_END = b"\x89PNG", b"IEND\xaeB`\x82"


def folder_blocks(folder: Path, room: Room, shown: Collection[str] = ()) -> list[Block]:
    """Every plot and table but those `shown` already."""
    names = [name for name in sorted(os.listdir(folder)) if not name.startswith(".")]
    blocks: list[Block] = []
    plots = [name for name in names if name.endswith(".png") and name not in shown]
    for name in plots[:MOST_PLOTS]:
        blocks.append(plot_block(folder / name, room))
    if len(plots) > MOST_PLOTS:
        blocks.append(Notice(f"{len(plots) - MOST_PLOTS} more plots are in the results folder."))
    for name in names:
        if name.endswith(".csv") and name not in shown and name + RECORD_SUFFIX not in names:
            blocks += table_blocks(folder / name)
    return blocks


def plot_block(path: Path, room: Room) -> Block:
    try:
        content = path.read_bytes()
    except OSError as error:
        return Notice(f"{path.name} cannot be read: {error.strerror}.")
    if not (content.startswith(PNG_START) and content.endswith(PNG_END)):
        return Notice(f"{path.name} is damaged or cut short.")
    if not room.takes(content):
        return Notice(f"{path.name} is left out to keep the page small.")
    return Picture(content, "image/png", path.name)


def table_blocks(path: Path, heading: Heading | None = None) -> list[Block]:
    try:
        columns = read_columns(path)
    except DamagedResultError as error:
        return [Notice(str(error))]
    grid, rows = grid_of_columns(path.stem, columns), max(map(len, columns.values()))
    if heading or rows <= MOST_ROWS_UNFOLDED:
        return [heading or Heading(path.name), grid]
    return [Folded(f"{path.name}, {rows:,} rows", [grid])]
