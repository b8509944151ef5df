"""A reference set saved as one file: its videos' signals, and all that decided them."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.errors import GeoPhysError
from geophys_core.files import read_user_text, write_json

SUFFIX = ".json"
MARK, FORMAT = "geophys_reference", 1


class Reference(NamedTuple):
    settings: dict[str, object]
    step: float | None
    """The seconds between frames; None under `published`, which has no common step."""
    signals: dict[str, list[float | None]]
    """Each signal's values, in rising order, so that the file tells nothing of single videos."""

    @classmethod
    def of(
        cls, settings: dict[str, object], step: float | None, signals: Mapping[str, Floats]
    ) -> "Reference":
        ascending = {
            name: [None if math.isnan(each) else each for each in np.sort(values).tolist()]
            for name, values in signals.items()
        }
        return cls(settings, step, ascending)

    def table(self, names: Sequence[str]) -> Floats:
        """[videos, signals]"""
        return np.array([self.signals[name] for name in names], np.float64).T


def is_saved_reference(place: object) -> bool:
    return isinstance(place, str | os.PathLike) and os.fspath(place).lower().endswith(SUFFIX)


def write_reference(path: str, reference: Reference) -> None:
    write_json(os.path.realpath(os.path.expanduser(path)), {MARK: FORMAT, **reference._asdict()})


def read_reference(path: str, names: Sequence[str]) -> Reference:
    """One that has the signals `names`."""
    text = read_user_text(os.path.expanduser(path))
    try:
        content = json.loads(text)
        version, step = int(content[MARK]), content["step"]
        reference = Reference(dict(content["settings"]), step and float(step), content["signals"])
        is_whole = reference.table(names).ndim == 2 and reference.table(names).size > 0
    except (ValueError, KeyError, TypeError):
        is_whole = False
    if not is_whole:
        raise GeoPhysError(f"{path} is not a whole reference as --save-reference writes it")
    if version > FORMAT:
        raise GeoPhysError(f"{path} has reference format {version}; upgrade geophys to read it")
    return reference


def require_settings(path: str, reference: Reference, settings: Mapping[str, object]) -> None:
    def spelled(value: object) -> str:
        return "unset" if value is None else str(value)

    differences = [
        f"{name} {spelled(reference.settings.get(name))}, not {spelled(value)}"
        for name, value in settings.items()
        if reference.settings.get(name) != value
    ]
    if differences:
        raise GeoPhysError(
            f"scores would not compare with {path}, which was made with {'; '.join(differences)}"
        )
