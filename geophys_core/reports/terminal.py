"""Text for a terminal or a log."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from geophys_core.errors import printable
from geophys_core.reports.tables import Table, is_empty

Summary = list[str | Table]

# Wide enough that no path is ever folded or cut.
WIDTH = 10_000


def render(summary: Summary) -> str:
    from rich import box, console, table

    # Plain hyphens, which every terminal's encoding has.
    underlined = box.Box("    \n    \n -- \n" + "    \n" * 5, ascii=True)
    text = io.StringIO()
    plain = console.Console(
        file=text, width=WIDTH, markup=False, emoji=False, color_system=None, force_jupyter=False
    )
    for part in summary:
        if isinstance(part, str):
            plain.print(printable(part))
            continue
        shown = table.Table(*part.columns, box=underlined, show_edge=False, pad_edge=False)
        for row in part.rows:
            shown.add_row(*map(_cell, row))
        plain.print(shown)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _cell(cell: object) -> str:
    if is_empty(cell):
        return "-"
    return f"{cell:.3f}" if isinstance(cell, float) else printable(str(cell))


def size_in_words(size: float) -> str:
    from rich.filesize import decimal

    return decimal(int(size))


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextmanager
def log_to(
    stream: TextIO, layout: str = "%(message)s", level: int = logging.INFO
) -> Iterator[None]:
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_PrintableFormatter(layout))
    handler.setLevel(level)
    log = logging.getLogger("geophys")
    earlier_level = log.level
    log.addHandler(handler)
    log.setLevel(min(level, log.getEffectiveLevel()))
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(earlier_level)
