"""The released member arrays: `<method>_<data set>.npz`, in the order of a configuration."""

import os
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geophys_core.datasets.benchmarks import (
    CANDIDATE_SET,
    LIKEPHYS_SUBGROUPS,
    PUBLISHED_PAIRS,
    Candidate,
    Index,
    Pair,
)
from geophys_core.errors import GeoPhysError
from geophys_core.release.features import SetValues

MEMBERS_FOLDER = "members"


def member_file(folder: str, method: str, name: str) -> str:
    """In the folder, or in the `members` that `fetch` made there."""
    below = os.path.join(folder, MEMBERS_FOLDER)
    file = f"{method}_{'physicsiq' if name == CANDIDATE_SET else name}.npz"
    return os.path.join(below if os.path.isfile(os.path.join(below, file)) else folder, file)


def _array(path: str, name: str, *shape: int | None) -> NDArray[Any]:
    try:
        with open(path, "rb") as file:
            array: NDArray[Any] = np.load(file)[name]
    except (ValueError, LookupError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise GeoPhysError(f"cannot read `{name}` from {path}: {error}") from None
    fits = array.ndim == len(shape) and array.size
    if not fits or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True)):
        expected = ", ".join("any" if n is None else str(n) for n in shape)
        raise GeoPhysError(f"`{name}` in {path} has the shape {array.shape}, not ({expected})")
    return array


def read_deltas(path: str, name: str, members: int) -> SetValues:
    """As a set whose first video, with values of zero, is the plausible one of every pair."""
    deltas = _array(path, "deltas", members, None)
    groups = _array(path, "group", deltas.shape[1]).astype(str).tolist()
    pairs = [
        Pair(group, str(scene), "", "", 0, 1 + place)
        for place, (group, scene) in enumerate(zip(groups, _scenes(name, groups), strict=True))
    ]
    values = np.vstack([np.zeros(members), deltas.T])
    return SetValues(Index([""] * len(values), pairs), values)


def _scenes(name: str, groups: list[str]) -> Sequence[int]:
    """The file does not say which pairs share a scene, but the order of the full list does."""
    places = range(len(groups))
    if len(groups) != PUBLISHED_PAIRS[name]:
        return places
    if name == "intphys2":
        return [place // 2 for place in places]
    return [
        (place - groups.index(group)) * len(LIKEPHYS_SUBGROUPS) // groups.count(group)
        for place, group in enumerate(groups)
    ]


def read_candidate_values(path: str, scenarios: Sequence[str], members: int) -> SetValues:
    """`scenarios` are the rows of the score table that the file was made for."""
    values = _array(path, "members", members, len(scenarios), None)
    roles = [(scenario, number) for scenario in scenarios for number in range(values.shape[2])]
    candidates = [Candidate(*role, row) for row, role in enumerate(roles)]
    index = Index([""] * len(roles), candidates=candidates)
    return SetValues(index, values.reshape(members, -1).T.astype(np.float64))
