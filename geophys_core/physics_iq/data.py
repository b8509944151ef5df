"""The benchmark's folder: its scenes, and their real videos and masks at each frame rate."""

import logging
import os
import re
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from geophys_core.datasets.sheets import read_sheet
from geophys_core.errors import GeoPhysError
from geophys_core.files import list_names
from geophys_core.published import physics_iq_scenes

log = logging.getLogger("geophys")

Variant = Literal["original", "verified"]

FOLDER_NAMES: dict[Variant, str] = {
    "original": "physics-IQ-benchmark",
    "verified": "physics-IQ-benchmark-verified",
}
VIEWS = ("perspective-left", "perspective-center", "perspective-right")
SECONDS = 5
FILMED_FPS = 30
LEADERBOARD_SCENES = 198
NO_CATEGORY = "uncategorised"

TAKES_FOLDER, MASKS_FOLDER = "split-videos/testing", "video-masks/real"
RATE_FOLDER = re.compile(r"([1-9][0-9]*)FPS")
REAL_NAME = re.compile(
    rf"([0-9]{{4}})_(?:testing-videos|video-masks)_[0-9]+FPS_({'|'.join(VIEWS)})_take-([12])"
    r"_([^_]+)\.mp4"
)


class Scene(NamedTuple):
    id: str
    """Take 1's four digits."""
    view: str
    scenario: str

    @property
    def name(self) -> str:
        return "_".join(self)


class RealFiles(NamedTuple):
    takes: tuple[str, ...]
    """Take 1 and take 2."""
    masks: tuple[str, ...]
    """Theirs, or none where the data ships none."""
    needs_converting: bool
    """The takes are at 30 fps, as the data lacks the wanted rate."""


class _Take(NamedTuple):
    view: str
    scenario: str
    take: int


_Shelf = dict[_Take, str]
"""The files of one folder."""


class Benchmark:
    """Lists folders and opens no file."""

    def __init__(self, place: str) -> None:
        self.place = place
        self.folder = os.path.abspath(os.path.expanduser(place))
        self.takes = _shelves(os.path.join(self.folder, TAKES_FOLDER))
        self.masks = _shelves(os.path.join(self.folder, MASKS_FOLDER))
        if not self.takes:
            below = [
                os.path.join(place, name)
                for name in FOLDER_NAMES.values()
                if os.path.isdir(os.path.join(self.folder, name))
            ]
            raise GeoPhysError(
                f"{place} has no Physics-IQ videos in {TAKES_FOLDER}/<rate>FPS; "
                + (
                    f"did you mean {' or '.join(below)}?"
                    if below
                    else "--data names the folder that holds split-videos, which"
                    " `geophys fetch physics-iq` downloads"
                )
            )

    @property
    def variant(self) -> Variant | None:
        """As far as the folder's name tells: the files of the two have the same names."""
        for folder in (self.folder, os.path.realpath(self.folder)):
            name = os.path.basename(folder).lower()
            if name == FOLDER_NAMES["original"].lower():
                return "original"
            if name in (FOLDER_NAMES["verified"].lower(), "physics-iq-verified"):
                return "verified"
        return None

    def scenes(self, rates: Iterable[int] | None = None) -> list[Scene]:
        """Those in the folders that serve these rates (default: in any), in the order of IDs."""
        folders = self.takes if rates is None else set(map(self._source_rate, rates))
        found = {take: path for rate in folders for take, path in self.takes[rate].items()}
        scenes: dict[str, Scene] = {}
        for take, path in found.items():
            if take.take == 1:
                scene = Scene(os.path.basename(path)[:4], take.view, take.scenario)
                if scenes.setdefault(scene.id, scene) != scene:
                    raise GeoPhysError(f"{self.place} has two scenes with the ID {scene.id}")
            elif rates is not None and take._replace(take=1) not in found:
                raise GeoPhysError(f"{path} has no take 1 beside it; is the download complete?")
        return sorted(scenes.values())

    def real_files(self, scenes: Collection[Scene], fps: int) -> list[RealFiles]:
        source = self._source_rate(fps)
        takes = self._both_takes(scenes, self.takes[source], f"{TAKES_FOLDER}/{source}FPS")
        masks: list[tuple[str, ...]] = [()] * len(scenes)
        if fps in self.masks:
            masks = self._both_takes(scenes, self.masks[fps], f"{MASKS_FOLDER}/{fps}FPS")
        elif fps == source and self.variant == "verified":
            log.warning(
                "%s lacks %s/%dFPS. The masks will be computed, but the Verified data ships"
                " revised ones, so the scores may differ from the official ones.",
                *(self.place, MASKS_FOLDER, fps),
            )
        return [RealFiles(*files, source != fps) for files in zip(takes, masks, strict=True)]

    def switch_frame(self, scene: Scene) -> str | None:
        """The last picture that a generator is shown, if the data has it."""
        name = f"{scene.id}_switch-frames_anyFPS_{scene.view}_{scene.scenario}.jpg"
        path = os.path.join(self.folder, "switch-frames", name)
        return path if os.path.isfile(path) else None

    def files(self) -> list[str]:
        """All that scoring might read."""
        shelves = (*self.takes.values(), *self.masks.values())
        videos = [path for shelf in shelves for path in shelf.values()]
        return [*videos, *filter(None, map(self.switch_frame, self.scenes()))]

    def _source_rate(self, fps: int) -> int:
        if fps not in self.takes and FILMED_FPS not in self.takes:
            raise GeoPhysError(
                f"{self.place} has neither {TAKES_FOLDER}/{fps}FPS nor {FILMED_FPS}FPS, from which"
                " that rate could be made"
            )
        return fps if fps in self.takes else FILMED_FPS

    def _both_takes(
        self, scenes: Iterable[Scene], shelf: _Shelf, where: str
    ) -> list[tuple[str, ...]]:
        wanted = {
            scene: [_Take(scene.view, scene.scenario, take) for take in (1, 2)] for scene in scenes
        }
        absent = [
            f"\n  take {take.take} of {scene.name}"
            for scene, takes in wanted.items()
            for take in takes
            if take not in shelf
        ]
        if absent:
            folder = os.path.join(self.place, where)
            raise GeoPhysError(f"{folder} is incomplete. It lacks{''.join(absent)}")
        return [tuple(shelf[take] for take in takes) for takes in wanted.values()]


def _shelves(folder: str) -> dict[int, _Shelf]:
    """By rate. An empty folder, as the official program leaves when it fails, counts as none."""
    shelves: dict[int, _Shelf] = {}
    for subfolder in sorted(list_names(folder)) if os.path.isdir(folder) else ():
        if rate := RATE_FOLDER.fullmatch(subfolder):
            for name in sorted(list_names(os.path.join(folder, subfolder))):
                if match := REAL_NAME.fullmatch(name):
                    take = _Take(match[2], match[4], int(match[3]))
                    path = os.path.join(folder, subfolder, name)
                    if (
                        first := shelves.setdefault(int(rate[1]), {}).setdefault(take, path)
                    ) != path:
                        raise GeoPhysError(f"{first} and {name} are the same take; remove one")
    return shelves


def is_whole_benchmark(scenes: Collection[Scene]) -> bool:
    names = {scene.name for scene in scenes}
    return len(names) == LEADERBOARD_SCENES and names <= physics_iq_scenes().keys()


def read_categories(descriptions: str | None) -> dict[str, str]:
    """By scenario: the benchmark's own, and over them those of a descriptions file."""
    categories = {scene.event: scene.category for scene in physics_iq_scenes().values()}
    if descriptions:
        sheet = read_sheet(descriptions, ["scenario"])
        name, category = sheet.column("scenario"), sheet.column("category")
        for row in sheet.rows:
            scenario = row.cell(name).rpartition("_")[2].removesuffix(".mp4")
            categories[scenario] = row.cell(category) or NO_CATEGORY
    return categories
