"""A benchmark in our own cache: its index lies beside the stores, and names videos by content."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from geophys_core.datasets.benchmarks import Index, VideoSet
from geophys_core.errors import GeoPhysError
from geophys_core.files import read_memo, write_memo
from geophys_core.geometry.members import Member
from geophys_core.release.features import Features, SetValues, StoreName
from geophys_core.stores.cache import Cache, StoreKind
from geophys_core.stores.plan import clip_of, clips_of
from geophys_core.stores.recipe import Recipe, identities
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.values import member_rows
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video

PUBLISHED = Sampling("published")


def _index_path(name: str, cache: Cache) -> str:
    return cache.folder("benchmarks", f"{name}.json.gz")


def write_index(video_set: VideoSet, videos: Sequence[Video], cache: Cache) -> None:
    write_memo(_index_path(video_set.name, cache), [video_set.roles.to_json(), videos])


class OwnFeatures(Features):
    """They can be read on a machine that has the stores and not the videos."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name, self.runtime = name, runtime
        meta, videos = read_memo(_index_path(name, runtime.cache)) or ({"videos": []}, [])
        self.index = Index.from_json(meta)
        self.videos = runtime.cache.with_findings([Video(*video) for video in videos])

    @cached_property
    def clips(self) -> dict[str, Video]:
        return clips_of(self.videos, PUBLISHED)

    def kind(self, store: StoreName) -> StoreKind:
        weights = identities([store.backbone], self.runtime)[store.backbone]
        return StoreKind(store.backbone, weights, store.prep, store.layer)

    def lack(self, store: StoreName) -> str:
        cache = self.runtime.cache
        if not self.videos:
            return f"not in {cache.root}"
        absent, clips = len(cache.absent(self.kind(store), self.clips)), len(self.clips)
        return f"only {clips - absent} of {clips} videos are encoded" if absent else ""

    def measure(self, members: Sequence[Member], *, save: bool = True) -> SetValues:
        recipe = Recipe.of(members, PUBLISHED, self.runtime)
        rows = member_rows(self.clips, recipe, self.runtime, save=save)
        values = np.full((len(self.videos), len(members)), np.nan)
        for place, video in enumerate(self.videos):
            if (clip := clip_of(video, PUBLISHED)) and clip not in rows:
                raise GeoPhysError(
                    f"a store of {video.source} is damaged, and that video has changed or gone;"
                    " run `geophys extract --task` again"
                )
            if clip:
                values[place] = rows[clip][: len(members)]
        return SetValues(self.index, values)

    def state(self) -> object:
        return [self.index.to_json(), self.videos]
