"""A folder of links to the present picks. It remembers its own links and touches nothing else."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from geophys_core.errors import GeoPhysError
from geophys_core.files import list_names, replacing, write_json


def _manifest(folder: Path) -> Path:
    # Beside the folder, because Physics-IQ's own scorer refuses one with any other file in it.
    return folder.with_name(f".{folder.name}.geophys-export.json")


def _made(folder: Path) -> list[tuple[str, str]]:
    """The names and targets of the links that were made there."""
    try:
        return [(name, target) for name, target in json.loads(_manifest(folder).read_bytes())]
    except (FileNotFoundError, ValueError):
        return []


def _standing(folder: Path, links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Those of `links` that are in the folder now, as they were made."""
    present = set(list_names(folder))
    return {
        name: target
        for name, target in links
        if name in present and (folder / name).is_symlink() and os.readlink(folder / name) == target
    }


def _resolved(place: str) -> Path:
    return Path(place).expanduser().resolve()


def check_export(place: str, names: Collection[str], videos: str | None = None) -> None:
    """Refuse a folder in which one of `names` is somebody else's, or that lies among the videos."""
    folder = _resolved(place)
    if videos is not None and folder.is_relative_to(_resolved(videos)):
        raise GeoPhysError(f"the export folder {place} lies in {videos}; choose one outside it")
    if folder.is_file():
        raise GeoPhysError(f"the export folder {place} is a file")
    foreign = set(list_names(folder)) - _standing(folder, _made(folder)).keys()
    if clashes := foreign.intersection(names):
        raise GeoPhysError(
            f"{os.path.join(place, min(clashes))} was not made by geophys and stands where a pick"
            " goes; move it, or export elsewhere"
        )


def is_intact(place: str) -> bool:
    folder = _resolved(place)
    made = _made(folder)
    return _manifest(folder).exists() and len(_standing(folder, made)) == len(made)


def export_links(place: str, picks: Mapping[str, str]) -> None:
    """Link each name to its video, and remove the links of earlier picks."""
    check_export(place, picks)
    folder = _resolved(place)
    folder.mkdir(parents=True, exist_ok=True)
    links = {name: os.path.realpath(video) for name, video in picks.items()}
    earlier = _standing(folder, _made(folder))
    # Both sets are on record while the links change, so an interruption leaves none unclaimed.
    write_json(_manifest(folder), [*earlier.items(), *links.items()])
    for name in earlier.keys() - links.keys():
        (folder / name).unlink()
    for name, target in links.items() - earlier.items():
        with replacing(folder / name) as partial:
            partial.symlink_to(target)
    write_json(_manifest(folder), list(links.items()))
