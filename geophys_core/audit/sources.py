"""The files that an audit is given: each metric's table, and the votes."""

import os
from collections.abc import Sequence
from pathlib import Path

from geophys_core.audit.key import KEY_NAME, MATCHUPS_NAME
from geophys_core.audit.metrics import GEOPHYS_SCORE, Metric, geophys_metric, own_metric
from geophys_core.audit.physics_iq import physics_iq_metric
from geophys_core.datasets.sheets import read_sheet
from geophys_core.errors import GeoPhysError
from geophys_core.stores.runtime import Runtime

TABLE_NAMES = ("scenes.csv", "scores.csv")
VOTE_SUFFIXES = (".csv", ".tsv")


def table_of(place: str) -> str:
    """The per-video table in a folder of results, or the file that was named."""
    path = os.path.expanduser(place)
    tables = (os.path.join(path, name) for name in TABLE_NAMES)
    return next(filter(os.path.isfile, tables), path)


def key_of(place: str) -> str:
    path = os.path.expanduser(place)
    return os.path.join(path, KEY_NAME) if os.path.isdir(path) else path


def vote_files(places: Sequence[str]) -> list[str]:
    """Each file once, however often it is named. A folder gives the tables that lie in it."""
    files: dict[str, str] = {}
    for place in places:
        found = [Path(place).expanduser()]
        if found[0].is_dir():
            found = [
                path
                for path in sorted(found[0].iterdir())
                if path.suffix.lower() in VOTE_SUFFIXES
                and not path.name.startswith((".", "~$"))
                and path.name not in (KEY_NAME, MATCHUPS_NAME)
            ]
        if not found:
            raise GeoPhysError(f"no CSV files of votes in {place}")
        files |= {os.path.realpath(path): str(path) for path in found}
    return list(files.values())


def read_metric(place: str, higher_is_better: bool | None, still_runtime: Runtime | None) -> Metric:
    """Physics-IQ's and GeoPhys's tables are known by their columns, and say their own direction.

    With `still_runtime`, a Physics-IQ table that lacks the still frame gets it.
    """
    path = table_of(place)
    if os.path.isdir(path):
        raise GeoPhysError(
            f"{place} holds neither the scenes.csv of `geophys physics-iq` nor the scores.csv of"
            " `geophys score`; name the table itself"
        )
    sheet = read_sheet(path, ["model", GEOPHYS_SCORE])
    if sheet.find(GEOPHYS_SCORE) is not None and sheet.find("folder") is not None:
        metric = geophys_metric(sheet)
    elif sheet.find("verified") is not None and sheet.find("scenes") is not None:
        raise GeoPhysError(f"{place} has a row for each model; give the scenes.csv beside it")
    elif sheet.find("verified") is not None and sheet.find("identical_takes") is not None:
        metric = physics_iq_metric(sheet, still_runtime)
    elif higher_is_better is None:
        raise GeoPhysError(
            f"{place} is not a table of Physics-IQ or GeoPhys, so say which way it runs: give it"
            " with --higher-is-better or --lower-is-better, in place of --metrics"
        )
    else:
        metric = own_metric(sheet, Path(path).stem, higher_is_better=higher_is_better)
    if higher_is_better not in (None, metric.higher_is_better):
        raise GeoPhysError(f"{metric.name} runs the other way; give {place} with --metrics")
    return metric
