"""Where results go. It is checked before the work, so that hours of it do not end on a bad path."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geophys_core.datasets.folders import VIDEO_SUFFIXES
from geophys_core.errors import GeoPhysError
from geophys_core.files import replacing, write_json
from geophys_core.reports.plots import plot_files, save_figure
from geophys_core.reports.run_record import RECORD_NAME, RECORD_SUFFIX, read_record, run_record
from geophys_core.reports.tables import Table, write_csv
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.options import Options

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LIST_NAME = ".geophys-files.json"

Content = Table | dict[str, Any] | bytes
"""To be written as CSV, as JSON, or as it is."""
Plots = Mapping[str, Callable[[], "Figure"]]
"""By file name, without its ending. Each is drawn only when it is saved."""


def write_record(
    path: str,
    task: Options,
    runtime: Runtime,
    statuses: Sequence[str],
    seconds: Mapping[str, float],
) -> None:
    record = run_record(task.task_name(), task.model_dump(), runtime, statuses, seconds)
    write_json(path, record, indent=2)


def checked_file(
    out: str | None, default: str, kind: str, is_ours: Callable[[bytes], bool], options: Options
) -> str:
    """The path of a single result, such as a "table". A file that `out` names may be replaced;
    `default` only if `is_ours` knows it by its first bytes."""
    path = os.path.expanduser(out or default)
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise GeoPhysError(f"--out names the {kind}'s file, and {path} cannot be one")
    if path.lower().endswith((*VIDEO_SUFFIXES, ".webp")):
        raise GeoPhysError(f"--out names the {kind}'s file, and {path} is a video's name")
    refuse_to_replace([path, path + RECORD_SUFFIX], named_paths(options))
    if out is None and os.path.exists(path):
        with open(path, "rb") as file:
            if not is_ours(file.read(4096)):
                raise _not_ours(path)
    _make_writable(os.path.dirname(path) or ".")
    return path


def checked_table(out: str | None, default: str, columns: Sequence[str], options: Options) -> str:
    def is_ours(start: bytes) -> bool:
        return start.partition(b"\n")[0].strip() == ",".join(columns).encode()

    return checked_file(out, default, "table", is_ours, options)


def named_paths(options: Options, without: Iterable[str] = ()) -> list[str]:
    """Whatever the options were given that could be the path of an input."""
    values = options.model_dump(exclude={"out", *without}, exclude_unset=True).values()
    words = (word for value in values for word in (value if isinstance(value, list) else [value]))
    return [word for word in words if isinstance(word, str)]


def refuse_to_replace(results: Iterable[str | Path], inputs: Iterable[str]) -> None:
    present = {os.path.realpath(path) for path in results if os.path.isfile(path)}
    for given in inputs if present else ():
        if os.path.realpath(os.path.expanduser(given)) in present:
            raise GeoPhysError(f"the results would replace {given}; choose another --out")


def refuse_inside(folder: str, read: Iterable[str | None]) -> None:
    """For folders in which results would pass for input."""
    target = Path(folder).expanduser().resolve()
    for place in filter(None, read):
        if target.is_relative_to(Path(place).expanduser().resolve()):
            raise GeoPhysError(
                f"results would go to {folder}, which lies in {place}; choose an --out outside the"
                " folders that are read"
            )


class OutputFolder:
    """One task's results. A hidden list names them, and no other file is replaced or removed."""

    def __init__(self, path: str, task: str, usual: Sequence[str]) -> None:
        """Of the `usual` files, the first is written last, so that it stands for a whole run."""
        self.path, self._task, self._usual = path, task, usual

    def prepare(self, names: Sequence[str], inputs: Iterable[str]) -> None:
        """Make the folder, unless writing `names` there would lose anything."""
        if os.path.exists(self.path) and not os.path.isdir(self.path):
            raise GeoPhysError(f"--out names a folder, and {self.path} is a file")
        earlier = self._earlier()
        self._refuse_inputs(inputs, earlier)
        self._refuse_foreign([*names, RECORD_NAME], earlier)
        _make_writable(self.path)

    def spare(self, inputs: Iterable[str]) -> None:
        """Refuse inputs that are results of the last run, and so are about to go."""
        self._refuse_inputs(inputs, self._earlier())

    def write(self, files: Mapping[str, Content], plots: Plots | None = None) -> None:
        """In place of the last run's files. The run record is to follow."""
        names = [*files, *plot_files(plots or ()), RECORD_NAME]
        earlier, last = self._earlier(), self._usual[0]
        self._refuse_foreign(names, earlier)
        # Both runs' files are listed meanwhile, so an interruption leaves none unclaimed.
        self._claim([*earlier, *names])
        _remove(self.path, sorted(earlier, key=lambda name: name != last))
        self._claim(names)
        for stem, draw in (plots or {}).items():
            save_figure(draw(), os.path.join(self.path, stem))
        for name in sorted(files, key=lambda name: name == last):
            _write(Path(self.path, name), files[name])

    def _earlier(self) -> set[str]:
        task, names = _listed(self.path)
        if not names and (record := read_record(Path(self.path, RECORD_NAME))):
            # Copying a folder's files leaves its hidden ones behind.
            task = record.task or "another command"
            names = {name for name in (*self._usual, RECORD_NAME) if _is_there(self.path, name)}
        if names and task != self._task:
            raise GeoPhysError(f"{self.path} holds the results of {task}; choose another --out")
        return names

    def _refuse_inputs(self, inputs: Iterable[str], ours: set[str]) -> None:
        refuse_to_replace([Path(self.path, name) for name in ours], inputs)

    def _refuse_foreign(self, names: Sequence[str], ours: set[str]) -> None:
        for name in names:
            if name not in ours and _is_there(self.path, name):
                raise _not_ours(os.path.join(self.path, name))

    def _claim(self, names: Iterable[str]) -> None:
        write_json(Path(self.path, LIST_NAME), {"task": self._task, "files": sorted(set(names))})


def hand_over(folder: str, task: str) -> None:
    """Clear a workflow job's folder of the record and listed files of a task that it had before."""
    earlier, names = _listed(folder)
    if earlier != task:
        _remove(folder, [*names, LIST_NAME])
    if (record := read_record(Path(folder, RECORD_NAME))) and record.task != task:
        _remove(folder, [RECORD_NAME])


def _listed(folder: str) -> tuple[str, set[str]]:
    """The task that the list names, and those of its files that are still in the folder."""
    root = Path(folder).resolve()
    with suppress(OSError, ValueError, LookupError, TypeError):
        listed = json.loads((root / LIST_NAME).read_bytes())
        present = (name for name in listed["files"] if _is_there(folder, name))
        inside = {name for name in present if (root / name).parent.resolve().is_relative_to(root)}
        return listed["task"], inside
    return "", set()


def _is_there(folder: str, name: str) -> bool:
    return os.path.lexists(os.path.join(folder, name))


def _remove(folder: str, names: Iterable[str]) -> None:
    for name in names:
        Path(folder, name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                Path(folder, parent).rmdir()


def _write(path: Path, content: Content) -> None:
    if isinstance(content, Table):
        write_csv(path, content)
    elif isinstance(content, bytes):
        with replacing(path) as partial:
            partial.write_bytes(content)
    else:
        write_json(path, content, indent=2)


def _make_writable(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise GeoPhysError(f"cannot write to {folder}; choose with --out")


def _not_ours(path: str) -> GeoPhysError:
    return GeoPhysError(f"{path} is here already and is not ours; choose another --out")
