"""The report."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path


def report(results: str | Path, out: str | Path | None = None) -> str:
    """Put a folder of results on one page that opens offline, and return the page's path.

    `out` is `report.html` in that folder unless given. Nothing is encoded.
    """
    from geophys_core.tasks.report import Report

    return Report.parse({"results": results, "out": out}).write()
