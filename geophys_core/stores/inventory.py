"""What the cache holds, by listing it."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from geophys_core.files import PARTIAL_SUFFIX
from geophys_core.stores.cache import STORE_SUFFIX, Cache, StoreKind

STORE_NAME = re.compile(rf"([0-9a-f]{{32}})_[\d.]+x\d+(?:\+[\d.]+)?{re.escape(STORE_SUFFIX)}")
PARTIAL_NAME = re.compile(rf"\.[0-9a-f]{{32}}{re.escape(PARTIAL_SUFFIX)}")
ABANDONED_AFTER_SECONDS = 24 * 3600


class StoredFile(NamedTuple):
    kind: StoreKind
    digest: str | None
    """Its video's; None for a half-written store that a killed run left behind."""
    path: str
    size: int


def stored_files(cache: Cache) -> Iterator[StoredFile]:
    """Every store of the present format. Files not named as ours are passed over."""
    for shard in sorted(Path(cache.folder("stores")).glob("*@*/*@*/[0-9a-f][0-9a-f]/")):
        backbone, _, weights = shard.parent.parent.name.partition("@")
        prep, _, layer = shard.parent.name.partition("@")
        kind = StoreKind(backbone, weights, prep, layer)
        for item in list(os.scandir(shard)):
            try:
                status = item.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            abandoned = time.time() - status.st_mtime > ABANDONED_AFTER_SECONDS
            if name := STORE_NAME.fullmatch(item.name):
                yield StoredFile(kind, name[1], item.path, status.st_size)
            elif abandoned and PARTIAL_NAME.fullmatch(item.name):
                yield StoredFile(kind, None, item.path, status.st_size)
