"""Videos to their stores, for work that needs more than member values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from geophys_core.stores.cache import StoreKind, clip_name
from geophys_core.stores.fill import check_device, encode, fill
from geophys_core.stores.identity import CHANGED
from geophys_core.stores.plan import Demand, Need, clip_of, make_plan
from geophys_core.stores.recipe import identities
from geophys_core.stores.repair import read_or_rebuild
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import Store
from geophys_core.tasks.measuring import moving_or_still
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Status, Video
from geophys_core.video.time_step import obstacle


class Encoded(NamedTuple):
    video: Video
    """As decoding found it."""
    status: Status
    detail: str
    stores: dict[StoreKind, Store]
    """Empty unless it is `ok` or `still`."""


def store_kinds(wanted: Sequence[tuple[str, str, str]], runtime: Runtime) -> list[StoreKind]:
    """From (backbone, prep, layer). The layer `all` names a sweep."""
    weights = identities([backbone for backbone, _, _ in wanted], runtime)
    return [StoreKind(name, weights[name], prep, layer) for name, prep, layer in wanted]


def encode_missing(demand: Demand, runtime: Runtime) -> None:
    check_device(runtime.device)
    fill(make_plan([demand], runtime.cache).needs, runtime)


def encoded(demand: Demand, runtime: Runtime, *, allow_still: bool) -> Iterator[Encoded]:
    """Each video in turn, so that one video's stores are in memory at a time."""
    videos, sampling, kinds = demand
    files = [video for video in videos if not video.in_memory]
    encode_missing(Demand(files, sampling, kinds), runtime)
    for video in runtime.cache.with_findings(videos):
        stores = _stores(video, sampling, kinds, runtime) if clip_of(video, sampling) else {}
        if stores:
            motion = max(store.motion for store in stores.values())
            yield Encoded(video, *moving_or_still(motion, sampling, allow_still), stores)
        else:
            yield Encoded(video, *obstacle(video, sampling) or ("unreadable", CHANGED), {})


def _stores(
    video: Video, sampling: Sampling, kinds: Sequence[StoreKind], runtime: Runtime
) -> dict[StoreKind, Store]:
    if not video.in_memory:
        return read_or_rebuild(video, sampling, kinds, runtime)
    ((_, stores),) = encode([Need.of(video, sampling, kinds)], runtime)
    clip = clip_name(video.digest, video.selection(sampling))
    return {kind: stores[clip, kind] for kind in kinds}
