"""What names a scene's result, and where it is kept. Every name comes from files' content."""

import os
from importlib import metadata
from typing import NamedTuple

from geophys_core.files import file_digest, fingerprint, read_memo, write_memo
from geophys_core.physics_iq.metrics import SceneResult
from geophys_core.stores.cache import Cache
from geophys_core.stores.identity import CHANGED
from geophys_core.video.faults import UnreadableVideoError

# Raise it with any change to what a scene's result would be.
METHOD = 1


class File(NamedTuple):
    path: str
    digest: str

    def check_unchanged(self) -> None:
        """After reading it, so that no result is saved under another content's name."""
        if file_digest(self.path) != self.digest:
            raise UnreadableVideoError(CHANGED)


class Real(NamedTuple):
    """All that one scene's generated videos at one rate are compared with."""

    fps: int
    takes: tuple[File, ...]
    masks: tuple[File, ...]
    encoder: str
    """What converts the takes to `fps`; empty if they are at that rate."""
    switch_frame: File | None

    @property
    def key(self) -> list[object]:
        digests = [file.digest for file in (*self.takes, *self.masks)]
        return [METHOD, self.fps, digests, self.encoder]


class Trial(NamedTuple):
    """One generated video against one scene."""

    real: Real
    video: File | None
    """None for the still frame."""
    first_frame: int = 0

    @property
    def key(self) -> str:
        if self.video:
            return fingerprint([self.real.key, self.video.digest, self.first_frame])
        held = self.real.switch_frame
        return fingerprint([self.real.key, "still", held and held.digest])


def encoder_in_use() -> str:
    """PyAV's wheels carry x264, and another build may give other pixels."""
    return f"av {metadata.version('av')}"


def place_in(cache: Cache, kind: str, name: str) -> str:
    return cache.folder("physics-iq", kind, name[:2], name)


def saved_result(trial: Trial, cache: Cache) -> SceneResult | None:
    saved = read_memo(_result_path(trial, cache))
    return SceneResult.from_json(saved) if saved else None


def save_result(trial: Trial, result: SceneResult, cache: Cache) -> None:
    write_memo(_result_path(trial, cache), result)


def _result_path(trial: Trial, cache: Cache) -> str:
    return place_in(cache, "results", f"{trial.key}.json.gz")


def converted_path(take: File, real: Real, cache: Cache) -> str:
    name = fingerprint([METHOD, take.digest, real.fps, real.encoder])
    return place_in(cache, "converted", f"{name}.mp4")


def record_checksum(path: str) -> None:
    write_memo(f"{path}.json.gz", file_digest(path))


def is_intact(path: str) -> bool:
    return os.path.isfile(path) and bool(read_memo(f"{path}.json.gz") == file_digest(path))
