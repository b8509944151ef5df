"""The tables that `align` reads: when each pair's reveal is, and an EEG trace per condition."""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.datasets.sheets import read_sheet
from geophys_core.errors import GeoPhysError


class Reveal(NamedTuple):
    condition: str
    """Empty where the table leaves it to the pair's group or folder."""
    seconds: float
    frame: float
    """Counted from 0. One of the two is NaN, or both where the table has no times."""


class Trace(NamedTuple):
    seconds: Floats
    values: Floats
    """[samples], none missing."""


def read_reveals(path: str, names: Sequence[Sequence[str]]) -> list[Reveal]:
    """For each pair, of which `names` holds what its row may be called, the best first."""
    keys = ("case", "video", "invalid")
    sheet = read_sheet(path, keys)
    key, condition = sheet.column(*keys), sheet.find("condition")
    seconds, frame = sheet.find("seconds"), sheet.find("frame")
    if seconds is not None and frame is not None:
        raise GeoPhysError(f"{path} has both seconds and frame; keep one of the columns")
    timed = [column for column in (seconds, frame) if column is not None]
    # A column such as `onset` would otherwise be passed over, and the clips left unlocked.
    unread = [each for each in sheet.headings if each not in (*keys, "condition", "valid", "")]
    if unread and not timed:
        raise GeoPhysError(f"{path} needs the column seconds or frame; it has {unread[0]}")
    rows: dict[str, list[int]] = {}
    for place, row in enumerate(sheet.rows):
        rows.setdefault(_plain_path(row.cell(key)), []).append(place)
    times, reveals = sheet.numbers(timed), []
    for own in names:
        places = next(filter(None, (rows.get(_plain_path(name)) for name in own)), None)
        if not places:
            raise GeoPhysError(f"{path} has no row for {own[0]}")
        row, (time, *_) = sheet.rows[places[-1]], (*times[places[-1]], math.nan)
        if len(places) > 1:
            raise sheet.fault(row, f"{row.cell(key)} is listed twice")
        if timed and not (0 <= time < math.inf and (frame is None or time.is_integer())):
            unit = "seconds" if frame is None else "whole frames"
            raise sheet.fault(row, f"it needs the reveal's time in {unit} from the clip's start")
        name = "" if condition is None else row.cell(condition)
        if condition is not None and not name:
            raise sheet.fault(row, "it needs a condition")
        reveals.append(Reveal(name, *((time, math.nan) if frame is None else (math.nan, time))))
    return reveals


def _plain_path(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").rstrip("/")


def condition_key(name: str) -> str:
    """The same however its letters are cased, or its accents composed."""
    return unicodedata.normalize("NFKC", name).casefold()


def read_traces(path: str) -> dict[str, Trace]:
    """By `condition_key`. A row with no value is passed over."""
    sheet = read_sheet(path, ["seconds", "condition"])
    seconds, condition, value = map(sheet.column, ("seconds", "condition", "value"))
    samples: dict[str, list[tuple[float, float]]] = {}
    # Read together, so that either column can show what the decimal mark is.
    for row, numbers in zip(sheet.rows, sheet.numbers(sorted((seconds, value))), strict=True):
        cells = dict(zip(sorted((seconds, value)), numbers, strict=False))
        time, level = cells.get(seconds, math.nan), cells.get(value, math.nan)
        if math.isnan(level):
            continue
        if not (math.isfinite(time) and math.isfinite(level) and row.cell(condition)):
            raise sheet.fault(row, "it needs finite seconds, a condition and a finite value")
        samples.setdefault(condition_key(row.cell(condition)), []).append((time, level))
    if not samples:
        raise GeoPhysError(f"{path} has no values")
    return {name: Trace(*np.array(sorted(found)).T) for name, found in samples.items()}
