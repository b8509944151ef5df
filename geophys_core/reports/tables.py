"""Tables, and their CSV form."""

import csv
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from geophys_core.files import replacing

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
ROWS_SHOWN = 20


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    """None and NaN are empty cells."""

    def head(self) -> "Table":
        """As much as a terminal should show."""
        if len(self.rows) <= ROWS_SHOWN:
            return self
        rest = [f"and {len(self.rows) - ROWS_SHOWN} more", *[""] * (len(self.columns) - 1)]
        return Table(self.columns, [*self.rows[:ROWS_SHOWN], rest])

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(self.rows), columns=list(self.columns))


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def as_unicode(name: str) -> str:
    """A file name with any bytes that are not UTF-8 spelled out."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking a name for a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _csv_cell(cell: object) -> object:
    if isinstance(cell, str):
        # The apostrophe keeps a spreadsheet from running a file name as a formula.
        return "'" * cell.startswith(FORMULA_STARTS) + as_unicode(cell)
    return "" if is_empty(cell) else cell


def write_csv(path: str | Path, table: Table) -> None:
    with (
        replacing(os.path.realpath(path)) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(table.columns)
        writer.writerows(map(_csv_cell, row) for row in table.rows)
