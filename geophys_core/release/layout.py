"""Feature stores in the released layout: a folder of arrays per set, encoder and prep."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.datasets.benchmarks import CANDIDATE_SET, PAIR_SETS, Candidate, Index
from geophys_core.encoders.registry import ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.files import list_names
from geophys_core.geometry.evaluate import member_values
from geophys_core.geometry.members import Member
from geophys_core.geometry.trajectories import POOLINGS, STORED_VARIANTS, Trajectories
from geophys_core.progress import track
from geophys_core.release.features import Features, SetValues, StoreName, by_store, released_name
from geophys_core.stores.identity import signature
from geophys_core.video.sampling import FEWEST_FRAMES, PREPS, SLOTS

READOUT_FOLDER = "readout"
LATER_CANDIDATES = "v2v16"
EXPORT_RECORDS = ".geophys-exports"
"""In a root that we wrote to: for each folder, a file with the encoder that it really holds.
Jobs may export to one root at the same time."""

# Pages of a mapped file count as a process's memory until it is closed, so each piece of work
# maps the files anew.
VIDEOS_PER_PIECE = 128
FEWEST_PIECES_TO_SHARE = 16
# The whole release is about a minute of one core, and this may be a login node.
MOST_WORKERS = 8

Role = tuple[object, ...]


def set_folders(store: StoreName) -> list[str]:
    """The folders that may hold a store. In a clash, the later one wins."""
    sets = [store.set, *[LATER_CANDIDATES] * (store.set == CANDIDATE_SET)]
    return [store._replace(set=name).folder for name in sets]


def released_root(folder: str) -> str | None:
    """The folder itself or its `readout`, whichever holds stores in this layout."""
    names = {
        each
        for name in (*PAIR_SETS, CANDIDATE_SET)
        for backbone in ENCODERS
        for prep in PREPS
        for each in set_folders(StoreName(name, backbone, prep, ""))
    }
    roots = filter(os.path.isdir, (folder, os.path.join(folder, READOUT_FOLDER)))
    return next((root for root in roots if names.intersection(os.listdir(root))), None)


def exported_folders(root: str) -> list[str]:
    return list_names(os.path.join(root, EXPORT_RECORDS))


def _exported_encoder(root: str, folder: str) -> str | None:
    if folder not in exported_folders(root):
        return None
    path = os.path.join(root, EXPORT_RECORDS, folder)
    with _reading(path), open(path, "rb") as file:
        return str(json.load(file)["encoder"])


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, EOFError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise GeoPhysError(f"{path} is damaged ({reason}); fetch or export it again") from None


class ReleasedStore:
    """One folder. It holds no array, so it can be sent to another process."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        path = os.path.join(folder, "meta.json")
        with _reading(path), open(path, "rb") as file:
            meta = json.load(file)
            self.index = Index.from_json(meta)
            self.layers = [str(layer) for layer in meta["layers"]]
            atoms, self.tokens = list(meta["atoms"]), int(meta["P"])
            self.poolings = [atoms.index(name) for name in POOLINGS[: len(atoms)]]
            rows = self.index.rows().values()
            if not rows or not 0 <= min(rows) <= max(rows) < len(self.index.videos):
                raise ValueError("its pairs or index do not point at its videos")
        self.videos = len(self.index.videos)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "index"}

    @staticmethod
    def files(names: Sequence[str]) -> list[str]:
        """What is read of a folder that holds `names`. The `spd` arrays follow from the raw."""
        raw = "tok" if "tok_sq.npy" in names and "t2_raw_sq.npy" not in names else "t2_raw"
        steps = [f"{variant}_{part}.npy" for part in ("sq", "dot") for variant in (raw, "t2_l2")]
        return ["meta.json", "done.npy", "gram.npy", *steps]

    def _mapped(self, name: str, *shape: int) -> NDArray[Any]:
        path = os.path.join(self.folder, name)
        with _reading(path):
            array = np.asarray(np.load(path, mmap_mode="r"))
            if array.shape != (self.videos, *shape):
                raise ValueError(f"its shape is {array.shape}, not {(self.videos, *shape)}")
        return array

    def done_rows(self) -> dict[Role, int]:
        done = self._mapped("done.npy").tolist()
        return {role: row for role, row in self.index.rows().items() if done[row]}

    def trajectories(self, rows: Sequence[int], layer: str) -> Iterator[Trajectories | None]:
        """Of each row, without its padding. None for a clip that was too short or unreadable."""
        depth, at = len(self.layers), self.layers.index(layer)
        step_files = self.files(os.listdir(self.folder))[3:]
        grams = self._mapped("gram.npy", depth, len(self.poolings), SLOTS, SLOTS)
        squares, products = (
            [self._mapped(name, depth, self.tokens, SLOTS - lost) for name in names]
            for lost, names in enumerate(np.reshape(step_files, (2, len(STORED_VARIANTS))), 1)
        )
        for row in rows:
            gram = grams[row, at, self.poolings]
            frames = int(np.count_nonzero(gram[0].diagonal()))
            if frames < FEWEST_FRAMES:
                yield None
                continue
            yield Trajectories(
                gram[:, :frames, :frames].astype(np.float64),
                np.array([each[row, at, :, : frames - 1] for each in squares], np.float32),
                np.array([each[row, at, :, : frames - 2] for each in products], np.float32),
            )


def _member_values(store: ReleasedStore, rows: Sequence[int], members: Sequence[Member]) -> Floats:
    """[rows, members], for members of one layer."""
    values = np.full((len(rows), len(members)), np.nan)
    held = {at: each for at, each in enumerate(store.trajectories(rows, members[0].layer)) if each}
    values[list(held)] = member_values(list(held.values()), members, SLOTS)
    return values


class ReleasedFeatures(Features):
    """One set's stores under a root. Their rows are matched by role, never by position."""

    def __init__(self, root: str, name: str, workers: int = 1) -> None:
        self.root, self.name, self.workers = root, name, min(workers, MOST_WORKERS)

    @cached_property
    def _held(self) -> dict[str, list[ReleasedStore] | str]:
        """By the first of `set_folders`: its stores, or why they cannot be read."""
        held: dict[str, list[ReleasedStore] | str] = {}
        for backbone in set(map(released_name, ENCODERS)):
            for prep in PREPS:
                names = set_folders(StoreName(self.name, backbone, prep, ""))
                held[names[0]] = self._opened([os.path.join(self.root, name) for name in names])
        return dict(sorted(held.items()))

    def _opened(self, folders: Sequence[str]) -> list[ReleasedStore] | str:
        present = list(filter(os.path.isdir, folders))
        for folder in present:
            names = os.listdir(folder)
            if absent := [name for name in ReleasedStore.files(names) if name not in names]:
                return f"{absent[0]} is absent"
        return list(map(ReleasedStore, present)) or f"not in {self.root}"

    @cached_property
    def index(self) -> Index:
        """Of all the videos that any of the set's stores lists."""
        indices = [
            store.index for held in self._held.values() if isinstance(held, list) for store in held
        ]
        if self.name != CANDIDATE_SET:
            return max(indices, key=lambda index: len(index.pairs))
        labels = {each[:2]: index.videos[each.vi] for index in indices for each in index.candidates}
        roles = sorted(labels)
        candidates = [Candidate(*role, row) for row, role in enumerate(roles)]
        return Index([labels[role] for role in roles], candidates=candidates)

    def layers(self, backbone: str, prep: str) -> list[str]:
        held = self._held[StoreName(self.name, backbone, prep, "").folder]
        return [] if isinstance(held, str) else held[0].layers

    def _places(self, store: StoreName) -> dict[int, tuple[ReleasedStore, int]]:
        """By the set's row: the folder and row that hold it."""
        held = self._held[store.folder]
        found = {
            role: (part, row)
            for part in ([] if isinstance(held, str) else held)
            if store.layer in part.layers
            for role, row in part.done_rows().items()
        }
        return {row: found[role] for role, row in self.index.rows().items() if role in found}

    def lack(self, store: StoreName) -> str:
        held = self._held[store.folder]
        if isinstance(held, str):
            return held
        encoder = _exported_encoder(self.root, store.folder)
        if encoder not in (None, store.backbone):
            return f"it holds {encoder}, so name that in --encoders"
        if not any(store.layer in part.layers for part in held):
            return f"it lacks layer {store.layer}"
        done, videos = len(self._places(store)), len(set(self.index.rows().values()))
        return f"only {done} of {videos} videos are done" if done < videos else ""

    def measure(self, members: Sequence[Member]) -> SetValues:
        cells, pieces = [], []
        for store, columns in by_store(self.name, members).items():
            places, own = self._places(store), [members[column] for column in columns]
            for part in dict.fromkeys(part for part, _ in places.values()):
                rows = sorted(row for row, place in places.items() if place[0] is part)
                for start in range(0, len(rows), VIDEOS_PER_PIECE):
                    piece = rows[start : start + VIDEOS_PER_PIECE]
                    cells.append(np.ix_(piece, columns))
                    pieces.append((part, [places[row][1] for row in piece], own))
        results = (_member_values(*piece) for piece in pieces)
        if len(pieces) >= FEWEST_PIECES_TO_SHARE and self.workers > 1:
            from joblib import Parallel, delayed

            work = (delayed(_member_values)(*piece) for piece in pieces)
            results = Parallel(self.workers, return_as="generator")(work)
        values = np.full((len(self.index.videos), len(members)), np.nan)
        for cell, result in zip(cells, track(results, self.name, len(pieces)), strict=True):
            values[cell] = result
        return SetValues(self.index, values)

    def state(self) -> object:
        folders = [
            store.folder for held in self._held.values() if isinstance(held, list) for store in held
        ]
        return {
            path: signature(path)
            for folder in folders
            for name in ReleasedStore.files(list_names(folder))
            for path in [os.path.join(folder, name)]
        }
