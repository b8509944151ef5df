"""An explanation's folder. Its pictures are named after the videos, so it keeps a list of them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from geophys_core.errors import GeoPhysError
from geophys_core.files import read_memo, replacing, write_memo
from geophys_core.reports.explanation import Explanation
from geophys_core.reports.tables import write_csv

WRITTEN = ".explained.json.gz"
"""Lists the files of the last run, which are the only ones that the next may replace."""


def check_folder(folder: str, names: Iterable[str], videos: Sequence[str] = ()) -> None:
    """That writing `names` in place of the last run's files loses nothing of the user's."""
    ours = _written(folder)
    for name in names:
        if name not in ours and os.path.lexists(path := os.path.join(folder, name)):
            raise GeoPhysError(f"{path} is here already and is not ours; write to another folder")
    removed = {os.path.realpath(os.path.join(folder, name)) for name in ours}
    for video in videos if removed else ():
        if os.path.realpath(video) in removed:
            raise GeoPhysError(f"the results would replace {video}; write to another folder")


def write_explanation(explanation: Explanation, folder: str) -> None:
    files = explanation.files()
    tables = {"votes.csv": explanation.pair.votes} if explanation.pair else {}
    tables["events.csv"] = explanation.event_table
    check_folder(folder, [*files, *tables])
    for name in _written(folder):
        Path(folder, name).unlink()
    write_memo(Path(folder, WRITTEN), [*files, *tables])
    for name, content in files.items():
        with replacing(Path(folder, name)) as partial:
            partial.write_bytes(content)
    for name, table in tables.items():
        write_csv(Path(folder, name), table)


def _written(folder: str) -> set[str]:
    return set(read_memo(Path(folder, WRITTEN)) or ()) & set(os.listdir(folder))
