"""The folder of results. It lists its own files, so that it replaces and removes no others."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from geophys_core.errors import GeoPhysError
from geophys_core.files import write_json
from geophys_core.reports.tables import Table, write_csv

LIST_NAME = ".physics-iq-files.json"

Content = Table | dict[str, float]


def check_outside(results: Iterable[str], inputs: Iterable[str]) -> None:
    for folder in results:
        for place in inputs:
            if (
                Path(folder)
                .expanduser()
                .resolve()
                .is_relative_to(Path(place).expanduser().resolve())
            ):
                raise GeoPhysError(
                    f"results would go to {folder}, which lies in {place}; choose an --out"
                    " outside the folders that are read"
                )


def check_ours(folder: str, names: Iterable[str]) -> None:
    for name in sorted(set(names) - _listed(folder)):
        if os.path.lexists(path := os.path.join(folder, name)):
            raise GeoPhysError(
                f"{path} is here already, and `geophys physics-iq` did not write it; choose"
                " another --out"
            )


def replace_results(folder: str, files: Mapping[str, Content], also_ours: Collection[str]) -> None:
    """The first of `files` is written last, and none until the earlier run's have gone."""
    earlier = _listed(folder)
    # Both runs' files are listed meanwhile, so an interruption leaves none unclaimed.
    write_json(Path(folder, LIST_NAME), sorted({*earlier, *files, *also_ours}))
    for name in earlier:
        Path(folder, name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                Path(folder, parent).rmdir()
    for name, content in reversed(list(files.items())):
        if isinstance(content, Table):
            write_csv(Path(folder, name), content)
        else:
            write_json(Path(folder, name), content, indent=2)
    write_json(Path(folder, LIST_NAME), sorted({*files, *also_ours}))


def _listed(folder: str) -> set[str]:
    try:
        names = json.loads(Path(folder, LIST_NAME).read_bytes())
    except (FileNotFoundError, ValueError):
        return set()
    root = Path(folder).resolve()
    return {name for name in names if (root / name).parent.resolve().is_relative_to(root)}
