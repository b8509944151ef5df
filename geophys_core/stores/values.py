"""Member values from stores, and the tables that save them for the next run."""

import io
import os
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.files import fingerprint, list_names, replacing
from geophys_core.progress import track
from geophys_core.stores.cache import Cache, StoreKind
from geophys_core.stores.fill import fill
from geophys_core.stores.identity import identify
from geophys_core.stores.plan import clips_of
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.repair import repair
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import Store, UnusableStoreError, read_store
from geophys_core.video.sampling import SLOTS, Sampling
from geophys_core.video.sources import Video

Rows = dict[str, Floats]
"""By clip: its `Recipe.row`."""

CLIPS_PER_TABLE = 2000
CLIPS_PER_PIECE = 32
# Reading a store costs about as much as evaluating this many members.
MEMBERS_PER_STORE = 800
# Less would not pay for starting a process.
STORES_PER_PROCESS = 500
DAMAGED_TABLE = (
    OSError,
    ValueError,
    KeyError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


def _tables(recipe: Recipe, cache: Cache) -> Iterator[str]:
    folder = cache.folder("values", recipe.key)
    names = sorted(name for name in list_names(folder) if name.endswith(".npz"))
    return (os.path.join(folder, name) for name in names)


def _read_array(path: str, name: str) -> Any:
    # Read whole, so that the checksum is tested before NumPy trusts the array's header.
    with zipfile.ZipFile(path) as table:
        return np.load(io.BytesIO(table.read(f"{name}.npy")))


def _read_clips(path: str) -> list[str]:
    return [name.decode() for name in _read_array(path, "clips").tolist()]


def saved_clips(recipe: Recipe, cache: Cache) -> set[str]:
    clips: set[str] = set()
    for path in _tables(recipe, cache):
        with suppress(*DAMAGED_TABLE):
            clips.update(_read_clips(path))
    return clips


def saved_rows(clips: Collection[str], recipe: Recipe, cache: Cache) -> Rows:
    rows: Rows = {}
    for path in _tables(recipe, cache):
        with suppress(*DAMAGED_TABLE):
            wanted = {name: at for at, name in enumerate(_read_clips(path)) if name in clips}
            if wanted:
                found = _read_array(path, "rows")[list(wanted.values())]
                rows.update(zip(wanted, found, strict=True))
    return rows


def save_rows(rows: Rows, recipe: Recipe, cache: Cache) -> None:
    path = cache.folder("values", recipe.key, f"{fingerprint(list(rows))}.npz")
    with replacing(path) as partial_file, partial_file.open("wb") as file:
        np.savez(file, clips=np.array(list(rows), dtype="S"), rows=np.stack(list(rows.values())))


def member_rows(
    clips: Mapping[str, Video], recipe: Recipe, runtime: Runtime, *, save: bool
) -> Rows:
    """The row of each clip, from its stores. With `save`, saved rows are used and new ones saved.

    A damaged store is encoded again on the spot. A clip whose video has changed gets no row.
    """
    rows = saved_rows(clips, recipe, runtime.cache) if save else {}
    left = [clip for clip in clips if clip not in rows]
    for start in range(0, len(left), CLIPS_PER_TABLE):
        batch = {clip: clips[clip] for clip in left[start : start + CLIPS_PER_TABLE]}
        new = _compute(batch, recipe, runtime)
        if failed := _unchanged({c: v for c, v in batch.items() if c not in new}, runtime.cache):
            videos = [batch[clip] for clip in failed]
            fill([repair(v, recipe.sampling, recipe.kinds, runtime.cache) for v in videos], runtime)
            videos = runtime.cache.with_findings(videos)
            new |= _compute(clips_of(videos, recipe.sampling), recipe, runtime)
        if save and new:
            save_rows(new, recipe, runtime.cache)
        rows |= new
    return rows


def _unchanged(clips: Mapping[str, Video], cache: Cache) -> list[str]:
    """The clips whose files still hold what was planned. No store can be made for the others."""
    now = identify([str(video.source) for video in clips.values()], cache, Counter())
    return [
        clip for clip, video in zip(clips, now, strict=True) if video.digest == clips[clip].digest
    ]


def _pieces(clips: Mapping[str, Video], sampling: Sampling) -> list[list[str]]:
    """Clips of one length together. Long ones go in smaller pieces, as Gram matrices are square."""
    by_length = defaultdict(list)
    for clip, video in clips.items():
        by_length[video.selection(sampling).kept].append(clip)
    pieces = []
    for frames, names in by_length.items():
        size = max(1, CLIPS_PER_PIECE * SLOTS**2 // max(frames, SLOTS) ** 2)
        pieces += [names[start : start + size] for start in range(0, len(names), size)]
    return pieces


def _compute(clips: Mapping[str, Video], recipe: Recipe, runtime: Runtime) -> Rows:
    pieces = _pieces(clips, recipe.sampling)
    rows_of = partial(stored_rows, recipe=recipe, cache=runtime.cache)
    results: Iterator[list[Floats | None]] = map(rows_of, pieces)
    work = len(clips) * (len(recipe.kinds) + len(recipe.members) // MEMBERS_PER_STORE)
    if min(work // STORES_PER_PROCESS, len(pieces)) > 1 and runtime.workers > 1:
        from joblib import Parallel, delayed

        processes = min(runtime.workers, work // STORES_PER_PROCESS, len(pieces))
        results = Parallel(processes, return_as="generator")(map(delayed(rows_of), pieces))
    found = track(chain.from_iterable(results), "Member values", len(clips))
    names = chain.from_iterable(pieces)
    rows = {clip: row for clip, row in zip(names, found, strict=True) if row is not None}
    runtime.counts["values_computed"] += len(rows)
    return rows


def stored_rows(clips: Sequence[str], recipe: Recipe, cache: Cache) -> list[Floats | None]:
    """A few clips' rows, evaluated together. None for one whose store is absent or damaged."""

    @lru_cache(maxsize=1)
    def gram_matrices(sweep: StoreKind) -> list[Store]:
        """All layers from one opening of each file, without the far larger token steps."""
        paths = [cache.store_path(sweep, clip) for clip in clips]
        try:
            return [read_store(path, sweep.layer, tokens=False) for path in paths]
        except UnusableStoreError:
            return []

    def stores_of(kind: StoreKind) -> list[Store]:
        swept = gram_matrices(kind.sweep) if kind.sweep in recipe.pooled_sweeps else []
        return swept or [cache.read(kind, clip) for clip in clips]

    try:
        return list(recipe.rows(len(clips), stores_of))
    except UnusableStoreError:
        if len(clips) == 1:
            return [None]
    return [row for clip in clips for row in stored_rows([clip], recipe, cache)]
