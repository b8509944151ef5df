"""Writing our stores in the released layout."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from geophys_core.encoders.registry import ENCODERS, expand_layers
from geophys_core.errors import GeoPhysError
from geophys_core.files import PARTIAL_SUFFIX, list_names, write_json
from geophys_core.geometry.members import Member
from geophys_core.geometry.steps import per_unit_speed
from geophys_core.geometry.trajectories import POOLINGS, Trajectories
from geophys_core.progress import track
from geophys_core.release.features import StoreName
from geophys_core.release.layout import EXPORT_RECORDS, exported_folders, set_folders
from geophys_core.release.own import PUBLISHED, OwnFeatures
from geophys_core.stores.plan import clip_of
from geophys_core.stores.store import UnusableStoreError
from geophys_core.video.sampling import PREPS, SLOTS

ATOMS = ("flat", "mean", "cls")


def check_target(root: str, stores: Sequence[StoreName]) -> None:
    """Refuse a root that holds anyone else's features of these sets: the two must not mix."""
    if os.path.isfile(root):
        raise GeoPhysError(f"{root} is a file; export to a folder")
    encoders: dict[str, str] = {}
    for store in stores:
        if (other := encoders.setdefault(store.folder, store.backbone)) != store.backbone:
            raise GeoPhysError(
                f"{other} and {store.backbone} would both be {store.folder}; export one of them"
            )
    of_these_sets = {
        folder
        for name in {store.set for store in stores}
        for backbone in ENCODERS
        for prep in PREPS
        for folder in set_folders(StoreName(name, backbone, prep, ""))
    }
    if foreign := of_these_sets.intersection(list_names(root)) - set(exported_folders(root)):
        raise GeoPhysError(
            f"{os.path.join(root, min(foreign))} was not exported by geophys; export to another"
            " folder"
        )


def export_features(features: OwnFeatures, stores: Sequence[StoreName], root: str) -> list[str]:
    """Write a folder per encoder and prep, in place of an earlier export. Returns their paths."""
    check_target(root, stores)
    written = []
    for backbone, prep in sorted({(store.backbone, store.prep) for store in stores}):
        store = StoreName(features.name, backbone, prep, "")
        wanted = {
            layer
            for each in stores
            if each._replace(layer="") == store
            for layer in expand_layers(backbone, each.layer)
        }
        layers = [store._replace(layer=at) for at in ENCODERS[backbone].layers if at in wanted]
        target = Path(root, store.folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", root) as aside:
            _write_folder(features, layers, Path(aside, store.folder))
            record = {"encoder": backbone, "weights": features.kind(store).weights}
            write_json(Path(root, EXPORT_RECORDS, store.folder), record)
            if target.exists():
                shutil.rmtree(target)
            Path(aside, store.folder).rename(target)
        written.append(str(target))
    return written


def _write_folder(features: OwnFeatures, layers: Sequence[StoreName], folder: Path) -> None:
    """Row by row, so that memory does not grow with the set."""
    record, count = ENCODERS[layers[0].backbone], len(features.videos)
    atoms = ATOMS[: 2 + record.has_cls]
    shapes: dict[str, tuple[int, ...]] = {"gram": (len(atoms), SLOTS, SLOTS)}
    for variant in ("raw", "l2", "spd"):
        shapes[f"t2_{variant}_sq"] = (record.tokens, SLOTS - 1)
        shapes[f"t2_{variant}_dot"] = (record.tokens, SLOTS - 2)
    folder.mkdir()
    with ExitStack() as stack:
        files = {name: stack.enter_context(open(folder / f"{name}.npy", "wb")) for name in shapes}
        for name, shape in shapes.items():
            header = {"descr": "<f4", "fortran_order": False, "shape": (count, len(layers), *shape)}
            np.lib.format.write_array_header_1_0(files[name], header)
        for each in track(_trajectories(features, layers), folder.name, count * len(layers)):
            arrays = _released_arrays(each, atoms) if each else {}
            for name, shape in shapes.items():
                padded = np.zeros(shape, "<f4")
                if name in arrays:
                    padded[tuple(map(slice, arrays[name].shape))] = arrays[name]
                files[name].write(padded.tobytes())
    np.save(folder / "done.npy", np.ones(count, bool))
    meta = {"layers": [store.layer for store in layers], "atoms": atoms, "P": record.tokens}
    write_json(folder / "meta.json", {"videos": [], **meta, **features.index.to_json()})


def _trajectories(
    features: OwnFeatures, layers: Sequence[StoreName]
) -> Iterator[Trajectories | None]:
    """Of each video and layer. None for a video that is too short or unreadable."""
    cache, kinds = features.runtime.cache, list(map(features.kind, layers))
    for video in features.videos:
        clip = clip_of(video, PUBLISHED)
        for kind in kinds:
            try:
                store = cache.read(kind, clip) if clip else None
            except UnusableStoreError:
                # Measuring anything rebuilds the damaged stores of its kind.
                member = Member(kind.backbone, kind.layer, kind.prep, "curv", "mean")
                features.measure([member], save=False)
                store = cache.read(kind, clip or "")
            yield store.layers[kind.layer] if store else None


def _released_arrays(each: Trajectories, atoms: Sequence[str]) -> dict[str, NDArray[np.floating]]:
    squares, products = each.step_squares, each.step_products
    by_speed = per_unit_speed(squares[0], products[0])
    return {
        "gram": each.gram[[POOLINGS.index(atom) for atom in atoms]],
        "t2_raw_sq": squares[0],
        "t2_l2_sq": squares[1],
        "t2_spd_sq": by_speed[0],
        "t2_raw_dot": products[0],
        "t2_l2_dot": products[1],
        "t2_spd_dot": by_speed[1],
    }
