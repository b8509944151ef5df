"""Analyses whose results are tables and plots of them, for a folder or for Python."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from pydantic import PrivateAttr

from geophys_core.reports.plots import save_figure
from geophys_core.reports.tables import Table, write_csv
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, run_analysis

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class LongTable(NamedTuple):
    columns: Sequence[str]
    rows: Callable[[], Iterable[Sequence[object]]]
    """Made anew for each reader, as a sweep of many videos has too many to hold."""


class Results(NamedTuple):
    tables: Mapping[str, LongTable]
    """By file name, without its ending."""
    plots: Mapping[str, Callable[[], "Figure"]]
    findings: Findings


def plot_files(stems: Iterable[str]) -> list[str]:
    return [f"{stem}.{kind}" for stem in stems for kind in ("png", "pdf")]


class Tabulation(Analysis):
    _written: Results = PrivateAttr()

    @abstractmethod
    def results(self, runtime: Runtime) -> Results: ...

    def analyse(self, folder: str, runtime: Runtime) -> Findings:
        tables, plots, findings = self._written = self.results(runtime)
        for name in self.file_names:
            Path(folder, name).unlink(missing_ok=True)
        for stem, draw in plots.items():
            save_figure(draw(), os.path.join(folder, stem))
        for stem in sorted(tables, key=lambda stem: f"{stem}.csv" == self.file_names[0]):
            rows = cast("Sequence[Sequence[object]]", tables[stem].rows())
            write_csv(os.path.join(folder, f"{stem}.csv"), Table(tables[stem].columns, rows))
        return findings

    def call(self, out: str | Path | None) -> dict[str, "pd.DataFrame"]:
        """Its tables, named as their files are after the task's own name."""
        import pandas as pd

        if out is not None:
            run_analysis(self, os.fspath(out))
        results = self.results(self.runtime()) if out is None else self._written
        return {
            stem.rpartition("_")[2]: pd.DataFrame(rows(), columns=list(columns))
            for stem, (columns, rows) in results.tables.items()
        }
