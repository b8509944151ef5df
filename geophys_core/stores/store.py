"""One store: an HDF5 file with the inner products of one clip, encoder and prep."""

import io
import json
from dataclasses import dataclass, fields
from pathlib import Path

import h5py
import numpy as np

from geophys_core.encoders.registry import ALL_LAYERS
from geophys_core.errors import GeoPhysError
from geophys_core.files import replacing
from geophys_core.geometry.trajectories import Trajectories

FORMAT = 1
"""Raise it when a store's layout changes, or anything that changes its numbers."""


@dataclass(frozen=True)
class Store:
    layers: dict[str, Trajectories]
    motion: float
    """How much the picture changes, as a multiple of codec noise; see `video.motion`."""


class UnusableStoreError(Exception):
    """A store is absent or damaged, and has to be encoded again."""


def write_store(path: str, store: Store, about: dict[str, object]) -> None:
    # Built in memory, because HDF5 does not recover from a write that fails on a full disk.
    # The 1.10 format and Fletcher-32 put a checksum on every header and every array.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        file.attrs["format"] = FORMAT
        file.attrs["motion"] = store.motion
        file.attrs["about"] = np.bytes_(json.dumps(about))
        for layer, trajectories in store.layers.items():
            for name, array in vars(trajectories).items():
                file.create_dataset(
                    f"{layer}/{name}", data=array, chunks=array.shape, fletcher32=True
                )
    with replacing(path) as partial:
        partial.write_bytes(image.getbuffer())


def read_store(path: str | Path, layer: str) -> Store:
    """One layer of a store or, for `all`, each that it holds."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            if (found := file.attrs["format"]) > FORMAT:
                raise GeoPhysError(f"{path} has store format {found}; upgrade geophys to read it")
            layers = {
                name: Trajectories(*(file[name][each.name][()] for each in fields(Trajectories)))
                for name in (file if layer == ALL_LAYERS else [layer])
            }
            return Store(layers, float(file.attrs["motion"]))
    except PermissionError:
        raise
    except (OSError, KeyError, RuntimeError) as error:
        raise UnusableStoreError(f"{path}: {error}") from error
