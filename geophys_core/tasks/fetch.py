"""Downloading ahead of time."""

import logging
import os
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, Field

from geophys_core.datasets.benchmarks import CANDIDATE_SET
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import fetch_weights, find_weights
from geophys_core.errors import GeoPhysError
from geophys_core.physics_iq.data import FOLDER_NAMES, MASKS_FOLDER, TAKES_FOLDER
from geophys_core.release.downloads import DRIVE_URL, HubFiles, fetch_archives, hub_url
from geophys_core.release.features import by_store
from geophys_core.release.layout import READOUT_FOLDER, ReleasedStore, exported_folders, set_folders
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import size_in_words
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.configurations import configured_sets, members_for_set
from geophys_core.tasks.options import ENCODER_CHOICES, EncoderNames, UserPath, split_commas

log = logging.getLogger("geophys")

Target = Literal[
    "members",
    "videos",
    "selections",
    "features",
    "likephys",
    "intphys2",
    "physics-iq",
    "physics-iq-original",
    "weights",
]

RELEASE = "CInterno/GeoPhys-features"
CANDIDATES_FOLDER = "videos/candidates"
CANDIDATES_LICENCE = "CC BY 4.0"
BENCHMARKS = {
    "likephys": ("JianhaoDYDY/LikePhys-Benchmark", "*_videos/subgroup_*/*.mp4"),
    "intphys2": ("facebook/IntPhys2", "Main/metadata.csv", "Main/Videos/*.mp4"),
}
PHYSICS_IQ = (
    "Anates-Labs-Research/Physics-IQ-Verified",
    *(f"{TAKES_FOLDER}/*FPS/*.mp4", f"{MASKS_FOLDER}/*FPS/*.mp4", "switch-frames/*.jpg"),
)
PHYSICS_IQ_BUCKET = "gs://physics-iq-benchmark"
ARCHIVES = {
    "members": ("MIT, as the GeoPhys release", ("members.tar.gz", "data.tar.gz")),
    "selections": (f"{CANDIDATES_LICENCE}, as the candidates", ("selections.tar",)),
}
# Drive does not list sizes. Its folder has 1.2 GB, of which the candidates are 1 GB.
ARCHIVE_SIZE = "up to about 200 MB"


class _Download(NamedTuple):
    source: str
    size: str
    bytes_left: int
    licence: str
    place: Path
    start: Callable[[], None]


class Fetch(Command):
    positional = ("what",)

    what: Annotated[list[Target], Field(min_length=1), BeforeValidator(split_commas)] = Field(
        description=f"What to download: {', '.join(get_args(Target))}."
    )
    to: UserPath = Field(".", description="Where data goes. Weights go to Hugging Face's cache.")
    encoders: EncoderNames | None = Field(
        None,
        description="Whose weights or features (default: the paper's four). Of:"
        f" {ENCODER_CHOICES}.",
    )
    config: UserPath | None = Field(
        None, description="Only the features that this configuration reads (default: the paper's)."
    )
    dataset: Literal["likephys", "intphys2", "physicsiq"] | None = Field(
        None, description="Only this benchmark's features."
    )
    plan: bool = Field(False, description="Print sizes and licences, and stop.")

    @property
    def folder(self) -> Path:
        return Path(self.to).expanduser()

    def fetch(self) -> dict[str, str]:
        """Returns where each thing is, under its own name or, for weights, its encoder's."""
        if self.folder.is_file():
            raise GeoPhysError(f"--to names a folder, and {self.to} is a file")
        downloads = {name: self._planned(name) for name in self.what if name != "weights"}
        rows: list[tuple[object, ...]] = [
            (name, *each[:2], each.licence, each.place) for name, each in downloads.items()
        ]
        papers = [name for name, record in ENCODERS.items() if not record.stands_in_for]
        backbones = (self.encoders or papers) if "weights" in self.what else []
        if self.plan:
            rows += [(name, "", "", ENCODERS[name].weights.licence, "") for name in backbones]
        if rows:
            show([Table(("what", "from", "size", "licence", "to"), rows)])
        if self.plan:
            return {}
        self._check_room(sum(each.bytes_left for each in downloads.values()))
        for each in downloads.values():
            each.start()
        fetch_weights(backbones)
        places = {name: str(each.place) for name, each in downloads.items()}
        return places | {name: str(find_weights(name, None)) for name in backbones}

    def run(self) -> int:
        if places := self.fetch():
            show([Table(("fetched", "in"), list(places.items()))])
        return 0

    def _check_room(self, needed: int) -> None:
        folder = self.folder.resolve()
        free = shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free
        if needed > free:
            raise GeoPhysError(
                f"{self.to} has room for {size_in_words(free)}, and {size_in_words(needed)} are"
                " needed; choose another --to"
            )

    def _planned(self, name: str) -> _Download:
        if name in ARCHIVES:
            licence, archives = ARCHIVES[name]
            return _Download(
                *(DRIVE_URL, ARCHIVE_SIZE, 0, licence, self.folder / name),
                lambda: fetch_archives(archives, self.folder),
            )
        if name == "features":
            return self._from_hub(self._features(), self.folder, READOUT_FOLDER)
        if name == "videos":
            files = _matching(RELEASE, f"{CANDIDATES_FOLDER}/*/*.mp4", "videos/metadata.csv")
            licensed = files._replace(licence=CANDIDATES_LICENCE)
            return self._from_hub(licensed, self.folder, CANDIDATES_FOLDER)
        if name == "physics-iq":
            return self._from_hub(
                _matching(*PHYSICS_IQ), self.folder / FOLDER_NAMES["verified"], ""
            )
        if name == "physics-iq-original":
            folder = shlex.quote(os.path.abspath(self.folder / FOLDER_NAMES["original"]))
            raise GeoPhysError(
                "the Original Physics-IQ data (CC BY 4.0) is in a Google Cloud bucket. Get it with"
                f" Google's own tool:\n  gcloud storage rsync --recursive {PHYSICS_IQ_BUCKET}"
                f" {folder}"
            )
        return self._from_hub(_matching(*BENCHMARKS[name]), self.folder / name, "")

    def _from_hub(self, files: HubFiles, folder: Path, below: str) -> _Download:
        total, left = sum(files.sizes.values()), files.bytes_left(folder)
        size = f"{size_in_words(total)} in {len(files.sizes)} files"
        return _Download(
            hub_url(files.repository),
            size if left == total else f"{size}, {size_in_words(left)} to go",
            left,
            files.licence or "not stated on its card",
            folder / below,
            lambda: files.download(folder),
        )

    def _features(self) -> HubFiles:
        if stand_ins := [name for name in self.encoders or () if ENCODERS[name].stands_in_for]:
            raise GeoPhysError(f"the release has no features of {stand_ins[0]}")
        if exported_folders(os.fspath(self.folder / READOUT_FOLDER)):
            raise GeoPhysError(
                f"{self.folder / READOUT_FOLDER} holds features that geophys exported, and the"
                " released ones must not mix with them; choose another --to"
            )
        chosen = CANDIDATE_SET if self.dataset == "physicsiq" else self.dataset
        sets = [chosen] if chosen else configured_sets(self.config)
        stores = [
            store
            for name in sets
            for store in by_store(name, members_for_set(name, self.config, self.encoders))
        ]
        listed = HubFiles.listed(RELEASE)
        held: dict[str, list[str]] = {}
        for path in map(PurePosixPath, listed.sizes):
            held.setdefault(str(path.parent), []).append(path.name)
        wanted: set[str] = set()
        absent: dict[str, None] = {}
        for store in stores:
            folders = held.keys() & {f"{READOUT_FOLDER}/{name}" for name in set_folders(store)}
            wanted |= {f"{at}/{name}" for at in folders for name in ReleasedStore.files(held[at])}
            if not folders:
                absent[store.folder] = None
        if not wanted:
            raise GeoPhysError(f"{hub_url(RELEASE)} has none of {', '.join(absent)}")
        if absent:
            log.warning("%s lacks %s", hub_url(RELEASE), ", ".join(absent))
        return listed.only(wanted.__contains__)


def _matching(repository: str, *patterns: str) -> HubFiles:
    # With the root in front, a pattern has to match the whole path.
    files = HubFiles.listed(repository).only(
        lambda name: any(PurePosixPath("/", name).match(f"/{each}") for each in patterns)
    )
    if not files.sizes:
        raise GeoPhysError(f"{hub_url(repository)} no longer holds {patterns[0]}")
    return files
