"""A file is its content. Hashes are remembered by path, size, mtime and ctime."""

import os
import stat
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from geophys_core.files import file_digest, fingerprint, read_memo, write_memo
from geophys_core.machine import cpu_count
from geophys_core.progress import track
from geophys_core.stores.cache import Cache
from geophys_core.video.images import image_files
from geophys_core.video.sources import Video

CHANGED = "it changed or went away during the run; run again"
SHARDS = 256
# File times are coarse, so a file this young could change again without its signature showing it.
SETTLING_NANOSECONDS = 2 * 10**9

Signature = list[int]
Shard = dict[str, list[Any]]
"""path -> [signature, and the fields of its `Video` after `source`]"""


def signature(path: str) -> Signature:
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        images = {file: _file_signature(file, os.stat(file)) for file in image_files(path)}
        changed = max([status.st_ctime_ns, *(each[2] for each in images.values())])
        return [len(images), int(fingerprint(images), 16), changed]
    return _file_signature(path, status)


def content_digest(path: str) -> str:
    """Of a file, or of a folder's numbered images with their names."""
    if not os.path.isdir(path):
        return file_digest(path)
    images = [(os.path.basename(file), file_digest(file)) for file in image_files(path)]
    return fingerprint(images, digits=32)


def _file_signature(path: str, status: os.stat_result) -> Signature:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "it is not a regular file", path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def identify(paths: Sequence[str], cache: Cache, counts: Counter[str]) -> list[Video]:
    """What is known of each file, reading only those not seen before in their present state."""
    known = _look_up(paths, cache.folder("videos"), _describe_video, counts)
    return cache.with_findings([known[path] for path in paths])


def identify_by_packets(paths: Sequence[str], cache: Cache, counts: Counter[str]) -> list[Video]:
    """Each file's hash, length and rate, with no frame decoded and so no repeats looked for."""
    known = _look_up(paths, cache.folder("packets"), _describe_packets, counts)
    return [known[path] for path in paths]


def remembered_digest(path: Path, cache: Cache) -> str:
    """The hash of a file that is not a video."""
    name = os.path.abspath(path)
    known = _look_up([name], cache.folder("known"), _describe_file, Counter())
    if known[name].problem:
        raise OSError(0, known[name].problem, name)
    return known[name].digest


def digests(paths: Sequence[str], cache: Cache) -> list[str]:
    """The same of many files, with an empty text for each that cannot be read."""
    names = [os.path.abspath(os.path.expanduser(path)) for path in paths]
    known = _look_up(names, cache.folder("known"), _describe_file, Counter())
    return [known[name].digest for name in names]


def _describe_file(path: str) -> Video:
    return Video(path, content_digest(path), 0, 0.0)


def _describe_packets(path: str) -> Video:
    from geophys_core.video.survey import survey

    return survey(path, content_digest(path), find_repeats=False)


def _describe_video(path: str) -> Video:
    from geophys_core.video.survey import survey

    return survey(path, content_digest(path))


def _look_up(
    paths: Sequence[str], folder: str, describe: Callable[[str], Video], counts: Counter[str]
) -> dict[str, Video]:
    # Shards keep a call on two videos from reading a memo of 100,000. Two runs may overwrite
    # each other's additions, which costs a second hash and nothing else.
    by_shard = defaultdict(list)
    for path in dict.fromkeys(paths):
        by_shard[zlib.crc32(os.fsencode(path)) % SHARDS].append(path)

    known: dict[str, Video] = {}
    unseen: dict[str, list[str]] = defaultdict(list)
    for number, members in by_shard.items():
        file = os.path.join(folder, f"{number:02x}.json.gz")
        shard = _read_shard(file)
        for path in members:
            try:
                if path in shard and shard[path][0] == signature(path):
                    known[path] = Video(path, *shard[path][1:])
                    continue
            except OSError:
                pass
            unseen[file].append(path)

    total = sum(map(len, unseen.values()))
    for path, video in track(_read_and_remember(unseen, describe), "Reading new files", total):
        known[path] = video
    counts["videos_hashed"] += total
    return known


def _read_and_remember(
    unseen: dict[str, list[str]], describe: Callable[[str], Video]
) -> Iterator[tuple[str, Video]]:
    """Saves after each shard, so that an interrupted first run keeps what it has read."""
    if not unseen:
        return

    def read(path: str) -> tuple[Video, Signature | None]:
        try:
            started, before = time.time_ns(), signature(path)
            video = describe(path)
            if signature(path) != before:
                return Video(path, "", 0, 0.0, CHANGED), None
        except OSError as error:
            return Video(path, "", 0, 0.0, str(error.strerror).lower()), None
        return video, before if started - before[2] > SETTLING_NANOSECONDS else None

    pool = ThreadPoolExecutor(cpu_count())
    try:
        results = pool.map(read, [path for paths in unseen.values() for path in paths])
        for file, paths in unseen.items():
            additions: Shard = {}
            for path, (video, settled) in zip(paths, results, strict=False):
                if settled:
                    additions[path] = [settled, *video[1:]]
                yield path, video
            if additions:
                write_memo(file, _read_shard(file) | additions)
    finally:
        pool.shutdown(cancel_futures=True)


def _read_shard(file: str) -> Shard:
    return read_memo(file) or {}
