"""Whoever finds a store damaged encodes it again."""

import logging
import os
from collections.abc import Sequence

from geophys_core.stores.cache import Cache, StoreKind, clip_name
from geophys_core.stores.fill import fill
from geophys_core.stores.plan import Need
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import Store, UnusableStoreError
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video

log = logging.getLogger("geophys")


def repair(video: Video, sampling: Sampling, kinds: Sequence[StoreKind], cache: Cache) -> Need:
    """Those of a video's stores that are absent or damaged."""
    clip = clip_name(video.digest, video.selection(sampling))
    lacking: dict[StoreKind, None] = {}
    for kind in kinds:
        try:
            cache.read(kind, clip)
        except UnusableStoreError:
            held = [k for k in (kind, kind.sweep) if os.path.exists(cache.store_path(k, clip))]
            if held:
                log.warning("Rebuilding the damaged store %s", cache.store_path(held[0], clip))
            lacking[held[0] if held else kind] = None
    return Need.of(video, sampling, lacking)


def read_or_rebuild(
    video: Video, sampling: Sampling, kinds: Sequence[StoreKind], runtime: Runtime
) -> dict[StoreKind, Store]:
    """Empty if the file is no longer the video that was planned."""
    clip = clip_name(video.digest, video.selection(sampling))
    for is_retry in (False, True):
        try:
            return {kind: runtime.cache.read(kind, clip) for kind in kinds}
        except UnusableStoreError:
            if not is_retry:
                fill([repair(video, sampling, kinds, runtime.cache)], runtime)
    return {}
