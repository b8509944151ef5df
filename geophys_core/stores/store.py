"""One store: an HDF5 file with the inner products of one clip, encoder and prep."""

import io
import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from geophys_core.encoders.registry import ALL_LAYERS
from geophys_core.errors import GeoPhysError
from geophys_core.files import replacing
from geophys_core.geometry.trajectories import Trajectories

FORMAT = 1
"""Raise it when a store's layout changes, or anything that changes its numbers."""

_READING = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
_READING.set_file_locking(False, ignore_when_disabled=False)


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


def read_store(path: str | Path, layer: str, *, tokens: bool = True) -> Store:
    """One layer of a store or, for `all`, each that it holds. Without `tokens`, only the Gram
    matrices are read, and the trajectories have no patch tokens."""
    # h5py's low-level calls: its File and Dataset objects cost more than the reading does.
    try:
        with closing(h5py.h5f.open(os.fsencode(path), h5py.h5f.ACC_RDONLY, _READING)) as file:
            if (found := int(_attribute(file, b"format"))) > FORMAT:
                raise GeoPhysError(f"{path} has store format {found}; upgrade geophys to read it")
            names = map(bytes.decode, h5py.h5g.open(file, b"/")) if layer == ALL_LAYERS else [layer]
            layers = {name: _trajectories(file, name, tokens) for name in names}
            return Store(layers, _attribute(file, b"motion"))
    except PermissionError:
        raise
    except (OSError, KeyError, RuntimeError) as error:
        raise UnusableStoreError(f"{path}: {error}") from error


def _attribute(file: h5py.h5f.FileID, name: bytes) -> float:
    value = np.empty(())
    h5py.h5a.open(file, name).read(value, h5py.h5t.NATIVE_DOUBLE)
    return float(value)


def _trajectories(file: h5py.h5f.FileID, layer: str, tokens: bool) -> Trajectories:
    def read(name: str, dtype: type, as_hdf5: h5py.h5t.TypeID) -> NDArray[Any]:
        dataset = h5py.h5d.open(file, f"{layer}/{name}".encode())
        array = np.empty(dataset.shape, dtype)
        dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, array, as_hdf5)
        return array

    squares, products = (
        read(name, np.float32, h5py.h5t.NATIVE_FLOAT) if tokens else np.empty((0, 0, 0), np.float32)
        for name in ("step_squares", "step_products")
    )
    return Trajectories(read("gram", np.float64, h5py.h5t.NATIVE_DOUBLE), squares, products)
