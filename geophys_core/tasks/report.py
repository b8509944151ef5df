"""A folder of results on one page that opens offline."""

import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from geophys_core.errors import GeoPhysError
from geophys_core.files import replacing
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.options import CacheOptions, UserPath
from geophys_core.tasks.output import checked_file

PAGE_NAME = "report.html"
OUR_MARK = b'<meta name="generator" content="GeoPhys'


def write_report(results: str, out: str, jobs: Sequence[str] | None = None) -> None:
    """With `jobs`, only those subfolders of `results`, in that order. Encodes nothing, and says
    in the page what is missing or damaged."""
    from geophys_core.overview.page import report_page
    from geophys_core.overview.results import find_results

    root = Path(os.path.abspath(os.path.expanduser(results)))
    found = find_results(root, jobs)
    if not found and jobs is None:
        raise GeoPhysError(
            f"no results in {results}; expected a workflow's results folder, one job's folder, or"
            " a folder with tables that commands wrote"
        )
    page = report_page(root.name, found, CacheOptions().cache)
    with replacing(os.path.realpath(os.path.expanduser(out))) as partial:
        partial.write_text(page, encoding="utf-8")


class Report(Command):
    positional = ("results",)

    results: UserPath = Field(
        description="A workflow's results folder, one job's, or a folder with commands' tables."
    )
    out: UserPath | None = Field(
        None, description=f"The page to write (default: {PAGE_NAME} in that folder)."
    )

    def write(self) -> str:
        """Returns the page's path."""
        if not os.path.isdir(folder := os.path.expanduser(self.results)):
            fault = "is a file; name its folder" if os.path.exists(folder) else "does not exist"
            raise GeoPhysError(f"{self.results} {fault}")
        if self.out and not self.out.lower().endswith((".html", ".htm")):
            raise GeoPhysError(f"--out names a file that ends in .html, and {self.out} is not one")
        usual = os.path.join(folder, PAGE_NAME)
        path = checked_file(self.out, usual, "page", lambda start: OUR_MARK in start, self)
        write_report(self.results, path)
        return path

    def run(self) -> int:
        show([f"Wrote {self.write()}"])
        return 0
