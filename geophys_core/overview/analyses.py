"""Results that are a folder of tables and plots, shown as they are."""

import json
import os
from pathlib import Path

from geophys_core.audit.key import KEY_NAME
from geophys_core.overview.blocks import Block, Folded, Heading, Notice, Picture
from geophys_core.overview.clips import Room
from geophys_core.overview.grids import grid_of_columns, grid_of_table, shortened
from geophys_core.overview.results import Columns, Result, or_notice, read_columns
from geophys_core.overview.settings import definitions
from geophys_core.reports.run_record import RECORD_SUFFIX
from geophys_core.reports.tables import Table

MOST_PLOTS = 12
MOST_ROWS_UNFOLDED = 200
# Plots are saved at 200 dots an inch.
SCREEN_SCALE = 0.55
PNG_WIDTH = slice(16, 20)
PNG_START, PNG_END = b"\x89PNG", b"IEND\xaeB`\x82"


def folder_blocks(result: Result, room: Room) -> list[Block]:
    """Every plot and table, but for commands' own tables and a study's key."""
    names = sorted(name for name in os.listdir(result.folder) if not name.startswith("."))
    plots = [name for name in names if name.endswith(".png")]
    blocks = [plot_block(result.folder / name, room) for name in plots[:MOST_PLOTS]]
    if len(plots) > MOST_PLOTS:
        blocks.append(Notice(f"{len(plots) - MOST_PLOTS} more plots are in the results folder."))
    for name in names:
        if name.endswith(".csv") and name != KEY_NAME and name + RECORD_SUFFIX not in names:
            blocks += table_blocks(result, name)
    return blocks or [Notice("This folder has no tables or plots.")]


def plot_block(path: Path, room: Room) -> Block:
    try:
        content = path.read_bytes()
    except OSError as error:
        return Notice(f"{path.name} cannot be read: {error.strerror}.")
    if not (content.startswith(PNG_START) and content.endswith(PNG_END)):
        return Notice(f"{path.name} is damaged or cut short.")
    if not room.takes(content):
        return Notice(f"{path.name} is left out to keep the page small.")
    pixels = int.from_bytes(content[PNG_WIDTH])
    return Picture(content, "image/png", path.name, round(pixels * SCREEN_SCALE), captioned=True)


def read_table(result: Result, name: str, *needed: str) -> Columns:
    """With any paths made relative to the run's working folder."""
    columns = read_columns(result.folder / name, needed)
    if not (start := result.record and result.record.working_folder):
        return columns
    return {name: [shortened(cell, start, "") for cell in cells] for name, cells in columns.items()}


def table_blocks(
    result: Result, name: str, heading: Heading | None = None, *, folded: bool = False
) -> list[Block]:
    """Nothing if the analysis wrote no such table. A long one with no heading is folded."""

    def make() -> list[Block]:
        columns = read_table(result, name)
        grid, rows = grid_of_columns(Path(name).stem, columns), max(map(len, columns.values()))
        if folded or (not heading and rows > MOST_ROWS_UNFOLDED):
            return [Folded(f"{heading.text if heading else name} ({rows:,} rows)", [grid])]
        return [heading or Heading(name), grid]

    return or_notice(name, make) if (result.folder / name).exists() else []


def calibration_blocks(result: Result, room: Room) -> list[Block]:
    content = json.loads((result.table or result.folder / "calibration.json").read_bytes())
    members = content["members"]
    table = Table(list(members[0]), [list(each.values()) for each in members])
    explanation = "Accuracies are in percent. Only those on held-out pairs say what to expect."
    return [
        *(Heading("The fit", explanation), definitions(content["calibration"])),
        *(Heading("The members chosen"), grid_of_table("members", table)),
    ]


def study_blocks(result: Result, room: Room) -> list[Block]:
    return [Heading("Not shown", "Its key would tell raters which model made which clip.")]
