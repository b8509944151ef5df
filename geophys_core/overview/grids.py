"""Tables as the page's script reads them: JSON, column by column."""

import base64
import gzip
import json
import math
import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from geophys_core.overview.blocks import Grid
from geophys_core.overview.results import Columns, numbers
from geophys_core.reports.tables import Table, as_unicode

MOST_ROWS_UNPACKED = 2000
# Names that may look like numbers, as the case 007 or the model 1.10 does.
NAME_COLUMNS = {
    *("folder", "video", "case", "scenario", "scenario_id", "scene", "model", "prompt", "clip"),
    *("judged_implausible", "judged_plausible", "chosen_video", "first", "second", "layer"),
}


def grid_of_columns(name: str, columns: Columns) -> Grid:
    """From the text of a CSV."""
    return _grid(name, {heading: _typed(heading, cells) for heading, cells in columns.items()})


def grid_of_table(name: str, table: Table, shares: Collection[str] = ()) -> Grid:
    """The columns `shares` are fractions, to be shown in percent."""
    columns = {each: [row[at] for row in table.rows] for at, each in enumerate(table.columns)}
    return _grid(name, columns, shares)


def without_home(text: str) -> str:
    """Runs expand the ~ that users type, and the page is sent to others."""
    return shortened(text, os.path.expanduser("~"), "~/")


def shortened(text: str, folder: str, stand_in: str) -> str:
    """With `stand_in` for the start of each path that lies in `folder`."""
    if f"{folder}/" not in text:
        return text
    return re.sub(rf"(?<!\S){re.escape(folder)}/", stand_in, text)


def _typed(heading: str, cells: Sequence[str]) -> Sequence[Any]:
    if heading not in NAME_COLUMNS:
        with suppress(ValueError):
            return [int(cell) if cell else None for cell in cells]
        with suppress(ValueError):
            return numbers(cells)
    return cells


def _grid(name: str, columns: Mapping[str, Sequence[Any]], shares: Collection[str] = ()) -> Grid:
    described = [_column(heading, cells, heading in shares) for heading, cells in columns.items()]
    described = [each for each in described if _has_content(each["cells"])] or described
    text = json.dumps(described, separators=(",", ":"))
    if max(map(len, columns.values())) <= MOST_ROWS_UNPACKED:
        # Without a "<", nothing in it can end the script element that holds it.
        return Grid(name, text.replace("<", "\\u003c"), packed=False)
    packed = gzip.compress(text.encode(), compresslevel=4, mtime=0)
    return Grid(name, base64.b64encode(packed).decode(), packed=True)


def _has_content(cells: Sequence[Any]) -> bool:
    return any(cell not in (None, "") for cell in cells)


def _column(heading: str, cells: Sequence[Any], share: bool) -> dict[str, Any]:
    types = set(map(type, cells))
    if str in types:
        home = os.path.expanduser("~")
        shown = {cell: as_unicode(shortened(str(cell or ""), home, "~/")) for cell in set(cells)}
        return {"name": heading, "kind": "text", "cells": [shown[cell] for cell in cells]}
    if types <= {int, type(None)}:
        return {"name": heading, "kind": "whole", "cells": cells}
    rounded = [
        float(f"{cell:.6g}") if cell is not None and math.isfinite(cell) else None for cell in cells
    ]
    kind = "share" if share else "real"
    return {"name": heading, "kind": kind, "decimals": _decimals(rounded), "cells": rounded}


def _decimals(cells: Sequence[float | None]) -> int:
    """Three, as in the terminal, unless the column's numbers are all small or reach the tens."""
    largest = max(map(abs, filter(None, cells)), default=1)
    return 2 if largest >= 10 else max(3, 1 - math.floor(math.log10(largest)) + (largest < 0.01))
