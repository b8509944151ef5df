"""Which generated video stands for which scene: in a folder, among candidates, or as picked."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from geophys_core.datasets.folders import Entry, collect_videos, grouped_videos
from geophys_core.datasets.score_table import PICK, SCENARIO, picks_in
from geophys_core.datasets.sheets import Sheet, read_sheet
from geophys_core.errors import GeoPhysError
from geophys_core.physics_iq.data import Scene
from geophys_core.physics_iq.scores import STILL_FRAME
from geophys_core.reports.run_record import RECORD_NAME, RECORD_SUFFIX, read_record

ID = re.compile(r"[0-9]{4}(?![0-9])")
CANDIDATES = "candidates"


class Model(NamedTuple):
    name: str
    videos: dict[Scene, list[str]]
    """One for each scene that it has; for candidates, several."""
    start: float | None = None
    """The second at which the scored part of its videos begins."""
    ignored: Sequence[str] = ()
    """Videos, or folders of them, that belong to no scene of the data."""

    @property
    def paths(self) -> list[str]:
        return [path for paths in self.videos.values() for path in paths]


def folder_model(name: str, place: str, scenes: Sequence[Scene]) -> Model:
    if os.path.isfile(os.path.expanduser(place)):
        raise GeoPhysError(f"--videos names folders, one for each model, and {place} is a file")
    found = (each for each in collect_videos([place]) if not os.path.isdir(each.path))
    paths = {each.name: each.path for each in found if "/" not in each.name}
    names = _by_scene(paths, scenes, place)
    videos = {scene: [paths[file]] for scene, file in names.items()}
    return Model(name, videos, ignored=sorted(paths.keys() - names.values()))


def candidates_model(place: str, scenes: Sequence[Scene]) -> Model:
    groups = grouped_videos(place, "scenario")
    names = _by_scene(groups, scenes, place)
    videos = {scene: [each.path for each in groups[group]] for scene, group in names.items()}
    return Model(CANDIDATES, videos, ignored=sorted(groups.keys() - names.values()))


def picks_model(name: str, table: str, candidates: str, scenes: Sequence[Scene]) -> Model:
    """A scenario for which `select` could pick nothing is left out."""
    sheet = read_sheet(table, SCENARIO)
    decided = [row for row in sheet.rows if row.cell(sheet.column(*PICK))]
    sheet = Sheet(sheet.path, sheet.delimiter, sheet.headings, decided)
    groups, scenario = grouped_videos(candidates, "scenario"), sheet.column(*SCENARIO)
    if (column := sheet.find("chosen_video")) is None:
        picks: dict[str, str | int] = dict(picks_in(sheet))
    else:
        picks = {}
        for row in decided:
            if row.cell(scenario) in picks:
                raise sheet.fault(row, f"{row.cell(scenario)} is there twice")
            picks[row.cell(scenario)] = row.cell(column)
    names = _by_scene(picks, scenes, table)
    videos = {
        scene: [
            _picked(picks[group], groups.get(group, []), os.path.join(candidates, group), table)
        ]
        for scene, group in names.items()
    }
    return Model(name, videos, ignored=sorted(picks.keys() - names.values()))


def _picked(pick: str | int, candidates: Sequence[Entry], folder: str, table: str) -> str:
    for place, entry in enumerate(candidates):
        # Our tables put an apostrophe before a name that a spreadsheet would run.
        if pick in (place, entry.name.strip(), f"'{entry.name}"):
            return entry.path
    what = pick if isinstance(pick, str) else f"candidate {pick}"
    raise GeoPhysError(f"{table} picks {what}, which is not in {folder}; see --picks-from")


def record_of_picks(table: str) -> Path | None:
    """The run record that the `select` command, or a workflow job, left beside its table."""
    path = Path(table).expanduser()
    records = [path.with_name(path.name + RECORD_SUFFIX)]
    records += [path.with_name(RECORD_NAME)] * (path.name == "picks.csv")
    return next(filter(Path.is_file, records), None)


def recorded_candidates(table: str, record: Path) -> str:
    """The folder that `select` chose from."""
    advice = "name the candidates' folder with --picks-from"
    run = read_record(record)
    if run is None or not isinstance(typed := run.options.get("videos"), str):
        raise GeoPhysError(f"{record} is not the record of a select run; {advice}")
    folder = os.path.expanduser(typed)
    if run.working_folder and Path(run.working_folder, folder).is_dir():
        return str(Path(run.working_folder, folder))
    # The project has moved since, or the record holds only the path as it was typed.
    places = [Path(base, folder) for base in (Path.cwd(), *record.absolute().parents)]
    found = {place.resolve(): str(place) for place in reversed(places) if place.is_dir()}
    if len(found) != 1:
        where = f"could be {' or '.join(found.values())}" if found else "is not there now"
        raise GeoPhysError(f"{table} was picked from {folder}, which {where}; {advice}")
    return found.popitem()[1]


def model_names(folders: Sequence[str], tables: Sequence[str]) -> list[str]:
    """Each folder's or table's name, with as many of its parents' as tell it from the others."""
    places = [*folders, *tables]
    paths = [Path(os.path.abspath(os.path.expanduser(place))) for place in places]
    for number, path in enumerate(paths[len(folders) :], start=len(folders)):
        is_jobs = record_of_picks(str(path)) == path.with_name(RECORD_NAME)
        paths[number] = path.parent if is_jobs else path.with_suffix("")
    depths = [1] * len(paths)
    while True:
        names = ["-".join(path.parts[1:][-n:]) for path, n in zip(paths, depths, strict=True)]
        # Names become file names, and some disks ignore case.
        taken = [name.lower() for name in (*names, STILL_FRAME)]
        clashing = [at for at, name in enumerate(names) if taken.count(name.lower()) > 1]
        if not clashing:
            return names
        for at in clashing:
            depths[at] += 1
        if all(depths[at] >= len(paths[at].parts) for at in clashing):
            same = " and ".join(places[at] for at in clashing)
            raise GeoPhysError(f"{same} would be models of one name; give each once")


def _by_scene(names: Iterable[str], scenes: Sequence[Scene], where: str) -> dict[Scene, str]:
    """A name's first four digits are its scene's ID, and the rest is free."""
    by_id: dict[str, list[str]] = {}
    for name in names:
        if match := ID.match(name):
            by_id.setdefault(match[0], []).append(name)
    owners = {f"{scene.view}_{scene.scenario}": scene for scene in scenes}
    found = {}
    for scene in (scene for scene in scenes if scene.id in by_id):
        rivals = by_id[scene.id]
        official = [name for name in rivals if name in (scene.name, f"{scene.name}.mp4")]
        if len(official or rivals) > 1:
            raise GeoPhysError(f"{where} has {' and '.join(rivals)} for one scene; keep one")
        found[scene] = name = (official or rivals)[0]
        if (owner := owners.get(os.path.splitext(name)[0][5:], scene)) != scene:
            raise GeoPhysError(
                f"{where} has {name}, but in the data that is scene {owner.id}, and {scene.id} is"
                f" {scene.name}"
            )
    if not found:
        raise GeoPhysError(
            f"{where} has nothing for any scene of the data: names begin with the scene's ID, as"
            f" in {scenes[0].name if scenes else '0001_'}"
        )
    return found
