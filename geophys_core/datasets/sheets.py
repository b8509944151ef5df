"""Tables as spreadsheets save them. Every table that a user brings is read here."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from geophys_core.errors import GeoPhysError
from geophys_core.files import read_user_text

DELIMITERS = ",;\t|"
MISSING = ("", "nan", "na", "n/a", "#n/a")
NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf|infinity)", re.ASCII)
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped. There may be fewer than there are columns."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    path: str
    delimiter: str
    headings: list[str]
    """In lower case, and with nothing but their letters and digits."""
    rows: list[Row]

    def fault(self, row: Row, text: str) -> GeoPhysError:
        return GeoPhysError(f"{self.path}, line {row.line}: {text}")

    def find(self, *names: str) -> int | None:
        """The place of the first of these columns that it has."""
        for name in names:
            if self.headings.count(_heading(name)) > 1:
                raise GeoPhysError(f"{self.path} has the column {name} twice")
            if _heading(name) in self.headings:
                return self.headings.index(_heading(name))
        return None

    def column(self, *names: str) -> int:
        place = self.find(*names)
        if place is None:
            raise GeoPhysError(f"{self.path} needs the column {names[0]}")
        return place

    def numbers(self, columns: Sequence[int]) -> list[list[float]]:
        """Of each row, as far as it reaches. An empty cell is NaN."""
        texts = [
            [_plain(row.cell(column)) for column in columns if column < len(row.cells)]
            for row in self.rows
        ]
        marked: dict[str, list[tuple[Row, str]]] = {".": [], ",": []}
        for row, cells in zip(self.rows, texts, strict=True):
            for text in cells:
                if text not in MISSING and not NUMBER.fullmatch(text):
                    raise self.fault(row, f"{text!r} is not a plain number")
                for mark in marked.keys() & set(text):
                    marked[mark].append((row, text))
        self._check_decimal_mark(marked["."], marked[","])
        return [
            [math.nan if text in MISSING else float(text.replace(",", ".")) for text in cells]
            for cells in texts
        ]

    def _check_decimal_mark(
        self, points: list[tuple[Row, str]], commas: list[tuple[Row, str]]
    ) -> None:
        if points and commas:
            (row, odd), (_, usual) = (each[0] for each in sorted((points, commas), key=len))
            raise self.fault(
                row, f"{odd} stands among numbers such as {usual}; use one decimal mark"
            )
        # Semicolons go with decimal commas. The other mark may be separating thousands.
        doubtful = points if self.delimiter == ";" else commas
        if doubtful and all(MAYBE_THOUSANDS.fullmatch(text) for _, text in doubtful):
            row, text = doubtful[0]
            raise self.fault(
                row,
                f"{text} could be a decimal or thousands; save the table with commas between"
                " cells, decimal points and no thousands separators",
            )


def read_sheet(path: str, key: Sequence[str]) -> Sheet:
    """The header is the first row with one of the names in `key`, which also shows the delimiter.

    Titles above it and empty rows are passed over.
    """
    text = read_user_text(os.path.expanduser(path))
    wanted = set(map(_heading, key))
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise GeoPhysError(f"{path}, line {reader.line_num}: {error}") from None
        for place, header in enumerate(rows):
            headings = list(map(_heading, header.cells))
            if wanted.intersection(headings):
                body = [row for row in rows[place + 1 :] if any(row.cells)]
                return _checked(Sheet(path, delimiter, headings, body))
    raise GeoPhysError(f"{path} needs a header row with the column {key[0]}")


def _checked(sheet: Sheet) -> Sheet:
    if not sheet.rows:
        raise GeoPhysError(f"{sheet.path} has a header and no rows")
    for row in sheet.rows:
        if any(row.cells[len(sheet.headings) :]):
            raise sheet.fault(
                row,
                f"{len(row.cells)} cells under {len(sheet.headings)} headings; with decimal"
                " commas, separate the cells by semicolons",
            )
    return sheet


def _heading(name: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _plain(number: str) -> str:
    return number.lower().replace("\N{MINUS SIGN}", "-")
