"""Analyses whose results are tables and plots of them, for a folder or for Python."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from geophys_core.reports.tables import Table
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, run_analysis
from geophys_core.tasks.output import OutputFolder, Plots

if TYPE_CHECKING:
    import pandas as pd


class LongTable(NamedTuple):
    columns: Sequence[str]
    rows: Callable[[], Iterable[Sequence[object]]]
    """Made anew for each reader, as a sweep of many videos has too many to hold."""

    def read_once(self) -> Table:
        return Table(self.columns, cast("Sequence[Sequence[object]]", self.rows()))


class Results(NamedTuple):
    tables: Mapping[str, LongTable]
    """By file name, without its ending."""
    plots: Plots
    findings: Findings


class Tabulation(Analysis):
    @abstractmethod
    def results(self, runtime: Runtime) -> Results: ...

    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        tables, plots, findings = self.results(runtime)
        folder.write({f"{stem}.csv": table.read_once() for stem, table in tables.items()}, plots)
        return findings._replace(results=tables)

    def call(self, out: str | Path | None) -> dict[str, "pd.DataFrame"]:
        """Its tables, named as their files are after the task's own name."""
        tables = (
            self.results(self.runtime()).tables if out is None else run_analysis(self, out).results
        )
        return {stem.rpartition("_")[2]: each.read_once().frame() for stem, each in tables.items()}
