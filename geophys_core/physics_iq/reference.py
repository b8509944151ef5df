"""One scene's real takes in memory, decoded once for however many videos are scored on them."""

import gzip
import math
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from geophys_core.arrays import Pixels
from geophys_core.errors import GeoPhysError
from geophys_core.files import fingerprint, replacing
from geophys_core.physics_iq.cache import File, Real, Trial, converted_path, place_in
from geophys_core.physics_iq.data import SECONDS
from geophys_core.physics_iq.frames import (
    Size,
    first_frame,
    motion_masks,
    read_frames,
    read_masks,
    resized,
    through_codec,
)
from geophys_core.physics_iq.metrics import Motion, SceneResult, compare
from geophys_core.physics_iq.quartering import read_pictures
from geophys_core.stores.cache import Cache
from geophys_core.video.faults import UnreadableVideoError

SHRINKING = 4


class Take(NamedTuple):
    pictures: Pixels
    """BGR [frames, height, width, 3] at the working size."""
    motion: Motion


class Reference:
    def __init__(self, real: Real, cache: Cache, pool: Executor) -> None:
        self.real, self.cache, self.count = real, cache, SECONDS * real.fps
        self.paths = [
            converted_path(take, real, cache) if real.encoder else take.path for take in real.takes
        ]
        with reading_real(self.paths[0]):
            frame = first_frame(self.paths[0])
        height, width, _ = frame.shape
        self.size: Size = (max(1, width // SHRINKING), max(1, height // SHRINKING))
        self.first_picture = resized(frame, self.size)
        same = all(len({file.digest for file in files}) < 2 for files in (real.takes, real.masks))
        takes = list(pool.map(self._load, [0] if same else [0, 1]))
        self.takes = first, second = takes[0], takes[-1]
        errors = list(map(squared_error, first.pictures, second.pictures))
        self.between_takes = compare(first.motion, second.motion, errors)

    def score(self, trial: Trial) -> SceneResult:
        """Raises UnreadableVideoError if the fault is the generated video's."""
        errors: tuple[list[float], list[float]] = ([], [])

        def see(number: int, picture: Pixels) -> None:
            for take, its_errors in zip(self.takes, errors, strict=True):
                its_errors.append(squared_error(picture, take.pictures[number]))

        if trial.video:
            frames = read_frames(trial.video.path, self.count, trial.first_frame)
            motion = self._motion_in(self._shown_to(see, frames))
            trial.video.check_unchanged()
        else:
            held = self._held_picture()
            for number in range(self.count):
                see(number, held)
            motion = Motion(*map(np.zeros_like, self.takes[0].motion))
        first, second = (
            compare(motion, take.motion, mse) for take, mse in zip(self.takes, errors, strict=True)
        )
        return SceneResult(first, second, self.between_takes, not self.takes[0].motion.counts.any())

    def _held_picture(self) -> Pixels:
        if (file := self.real.switch_frame) is None:
            return self.first_picture
        is_readable = file.digest and os.path.getsize(file.path)
        picture = (
            cv2.imdecode(np.fromfile(file.path, np.uint8), cv2.IMREAD_COLOR)
            if is_readable
            else None
        )
        if picture is None:
            raise UnreadableVideoError("it does not decode as a picture")
        file.check_unchanged()
        return resized(np.asarray(picture, np.uint8), self.size)

    def _shown_to(
        self, see: Callable[[int, Pixels], None], frames: Iterable[Pixels]
    ) -> Iterator[Pixels]:
        """Passes frames on, so that one decoding serves the pictures and the masks."""
        for number, frame in enumerate(frames):
            see(number, resized(frame, self.size))
            yield frame

    def _motion_in(self, frames: Iterable[Pixels]) -> Motion:
        return Motion.of(through_codec(motion_masks(frames), self.real.fps, self.size))

    def _load(self, take: int) -> Take:
        memo = place_in(self.cache, "masks", f"{fingerprint([self.real.key, take])}.gz")
        motion = saved = _read_motion(memo, self.count, self.size)
        if not motion and self.real.masks:
            motion = self._shipped_motion(self.real.masks[take])
        path, pictures = self.paths[take], np.empty((self.count, *self.size[::-1], 3), np.uint8)
        with reading_real(path):
            if motion:
                first = resized(first_frame(path), self.size) if take else self.first_picture
                for number, picture in enumerate(read_pictures(path, first, self.count)):
                    pictures[number] = picture
            else:
                frames = read_frames(path, self.count)
                motion = self._motion_in(self._shown_to(pictures.__setitem__, frames))
            self.real.takes[take].check_unchanged()
        if not saved:
            _save_motion(memo, motion)
        return Take(pictures, motion)

    def _shipped_motion(self, mask: File) -> Motion:
        with reading_real(mask.path):
            motion = Motion.of(read_masks(mask.path, self.count, self.size))
            mask.check_unchanged()
        return motion


def squared_error(a: Pixels, b: Pixels) -> float:
    """The mean, of values scaled to [0, 1]."""
    return cv2.norm(a, b, cv2.NORM_L2SQR) / (255**2 * a.size)


@contextmanager
def reading_real(path: str) -> Iterator[None]:
    """No score stands without the real videos, so a fault in one ends the run."""
    try:
        yield
    except UnreadableVideoError as error:
        raise GeoPhysError(f"cannot use {path}: {error}") from None


def _save_motion(path: str, motion: Motion) -> None:
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(motion.bits.tobytes(), compresslevel=1))


def _read_motion(path: str, count: int, size: Size) -> Motion | None:
    """None if it is absent or damaged."""
    try:
        bits = np.frombuffer(gzip.decompress(Path(path).read_bytes()), np.uint8)
        rows = bits.reshape(count, math.ceil(math.prod(size) / 8))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        return None
    return Motion.of(np.unpackbits(row, count=math.prod(size)).view(bool) for row in rows)
