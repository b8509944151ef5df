"""A study's key: which model's clip each code stands for. Raters never get it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from geophys_core.datasets.sheets import read_sheet
from geophys_core.reports.tables import Table, as_typed, write_csv

KEY_NAME, MATCHUPS_NAME = "key.csv", "matchups.csv"
CODE = re.compile(r"clip-[0-9a-f]{16}")


class Clip(NamedTuple):
    code: str
    scene: str
    model: str
    video: str
    content: str
    """The hash of the video."""


def read_key(path: str) -> list[Clip]:
    """Those of the latest study come last."""
    sheet = read_sheet(path, ["code"])
    columns = [sheet.column(name) for name in Clip._fields]
    return [Clip(*(as_typed(row.cell(column)) for column in columns)) for row in sheet.rows]


def extend_key(path: str, clips: Sequence[Clip]) -> None:
    """Earlier codes stay, since raters may still be voting on an earlier page."""
    codes = {clip.code for clip in clips}
    earlier = read_key(path) if os.path.exists(path) else []
    kept = [clip for clip in earlier if clip.code not in codes]
    write_csv(path, Table(Clip._fields, [*kept, *clips]))


def keys_near(votes: str) -> list[str]:
    """Beside a file of votes, or up to two folders above it."""
    folder = os.path.dirname(os.path.abspath(votes))
    places = (os.path.normpath(os.path.join(folder, *[".."] * up, KEY_NAME)) for up in range(3))
    return [place for place in dict.fromkeys(places) if is_key(place)]


def is_key(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, encoding="utf-8", errors="replace") as file:
        return bool(CODE.search(file.read(4096)))
