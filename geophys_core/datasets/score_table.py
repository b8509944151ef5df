"""A table of scores with one row per scenario and one column per candidate."""

import csv
import io

from geophys_core.errors import GeoPhysError
from geophys_core.files import read_user_text


def read_score_table(path: str) -> dict[str, list[float]]:
    """By scenario, its candidates' scores in order. An empty cell is NaN."""
    table: dict[str, list[float]] = {}
    rows = csv.reader(io.StringIO(read_user_text(path)))
    if len(next(rows, [])) < 2:
        raise GeoPhysError(f"{path} needs the columns scenario_id,cand_000,cand_001,...")
    for scenario, *cells in (row for row in rows if any(row)):
        if scenario in table:
            raise GeoPhysError(f"{path}, line {rows.line_num}: {scenario} is there twice")
        try:
            table[scenario] = [float(cell or "nan") for cell in cells]
        except ValueError as error:
            raise GeoPhysError(f"{path}, line {rows.line_num}: {error}") from None
    return table
