"""The features of one video set, wherever they are kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from geophys_core.arrays import Floats
from geophys_core.datasets.benchmarks import Index
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.members import Member
from geophys_core.stores.cache import StoreKind


class SetValues(NamedTuple):
    roles: Index
    values: Floats
    """[videos, members]"""


class StoreName(NamedTuple):
    """One encoder's features of a set, at one prep and layer."""

    set: str
    backbone: str
    prep: str
    layer: str

    @property
    def folder(self) -> str:
        return f"{self.set}_{released_name(self.backbone)}_{self.prep}"


def released_name(backbone: str) -> str:
    """The release knows four encoders. A stand-in goes by the name of the one it stands for."""
    return ENCODERS[backbone].stands_in_for or backbone


def by_store(name: str, members: Iterable[Member | StoreKind]) -> dict[StoreName, list[int]]:
    """The stores of the set `name` that members read, and the places of those that read each."""
    places: dict[StoreName, list[int]] = {}
    for place, member in enumerate(members):
        store = StoreName(name, member.backbone, member.prep, member.layer)
        places.setdefault(store, []).append(place)
    return dict(sorted(places.items()))


class Features(ABC):
    name: str

    @abstractmethod
    def lack(self, store: StoreName) -> str:
        """Why this store cannot be read in full; empty if it can."""

    @abstractmethod
    def measure(self, members: Sequence[Member]) -> SetValues:
        """Of members whose stores lack nothing."""

    @abstractmethod
    def state(self) -> object:
        """Changes whenever the features do, and JSON can hold it."""

    def lacks(self, members: Iterable[Member]) -> str:
        """What keeps these members from being measured, in words; empty if nothing does."""
        folders: dict[str, list[str]] = {}
        for store in by_store(self.name, members):
            if lack := self.lack(store):
                folders.setdefault(lack, []).append(store.folder)
        return "; ".join(f"{', '.join(names)}: {lack}" for lack, names in folders.items())
