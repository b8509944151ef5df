"""Finding a result's videos and stores again. Nothing here encodes, and nothing need be there."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from tempfile import TemporaryDirectory

from geophys_core.encoders.registry import ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.steps import Steps
from geophys_core.geometry.trajectories import POOLINGS
from geophys_core.overview.results import Result
from geophys_core.reports.run_record import Record
from geophys_core.stores.cache import Cache, StoreKind
from geophys_core.stores.identity import identify
from geophys_core.stores.plan import clip_of
from geophys_core.stores.store import UnusableStoreError
from geophys_core.video.sampling import PREPS, Sampling
from geophys_core.video.sources import Video

SPELLED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


def as_on_disk(name: str) -> str:
    """Undoes `as_unicode`."""
    return SPELLED_BYTE.sub(lambda byte: os.fsdecode(bytes.fromhex(byte[1])), name)


class Sources:
    """Where one run's inputs are now: where its record says or, if they have gone from there or
    the record is an early one, in the same place relative to the results or to this process."""

    def __init__(self, result: Result, record: Record, usual_cache: Cache) -> None:
        self.record, self.usual_cache = record, usual_cache
        self.sampling = Sampling(result.option("protocol") or "whole-clip", result.option("fps"))
        near = [result.folder, *result.folder.parents[:2], os.getcwd()]
        self._starts = [str(each) for each in (record.working_folder, *near) if each]

    def place(self, typed: str) -> str:
        """The absolute path of one that was typed for the run."""
        paths = [
            os.path.join(start, os.path.expanduser(spelling))
            for start in self._starts
            for spelling in (typed, as_on_disk(typed))
        ]
        return next(filter(os.path.exists, paths), paths[0])

    @cached_property
    def cache(self) -> Cache:
        typed = self.record.options.get("stores")
        roots = (self.record.cache, typed and self.place(typed))
        return next(
            (Cache(each) for each in roots if each and os.path.isdir(each)), self.usual_cache
        )

    def videos(self, paths: Sequence[str]) -> list[Video]:
        given = self.record.options.get("source_fps") or 0.0
        return [each._replace(fps=each.fps or given) for each in self._identified(paths)]

    def _identified(self, paths: Sequence[str]) -> list[Video]:
        if os.access(self.cache.folder(), os.W_OK):
            with suppress(OSError):
                return identify(paths, self.cache, Counter())
        # Identifying a file leaves a memo, which is no reason to create a cache.
        with TemporaryDirectory() as scratch:
            videos = identify(paths, Cache(scratch), Counter())
        return self.cache.with_findings(videos)

    def steps(self, video: Video) -> tuple[Steps, StoreKind] | None:
        """Of the mean patch feature, from the first of the run's kinds of store that is there."""
        if clip := clip_of(video, self.sampling):
            for kind in self._kinds:
                with suppress(UnusableStoreError, GeoPhysError, OSError):
                    gram = self.cache.read(kind, clip).layers[kind.layer].gram
                    return Steps.from_gram(gram[POOLINGS.index("mean")]), kind
        return None

    @cached_property
    def _kinds(self) -> list[StoreKind]:
        return list(self._possible_kinds())

    def _possible_kinds(self) -> Iterator[StoreKind]:
        options, used = self.record.options, self.record.weights
        transformers_first = sorted(
            used.keys() & ENCODERS, key=lambda n: (not ENCODERS[n].has_cls, n)
        )
        for backbone in transformers_first:
            encoder, weights = ENCODERS[backbone], str(used[backbone].get("identity"))
            if "backbone" in options:
                layer = options.get("layer") or encoder.readout
                yield StoreKind(backbone, weights, options["prep"], layer)
                continue
            for layer in dict.fromkeys((encoder.readout, *encoder.layers)):
                yield from (StoreKind(backbone, weights, prep, layer) for prep in PREPS)
