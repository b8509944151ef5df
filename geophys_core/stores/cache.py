"""Where everything in the cache lives. A path says all that its file holds."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from geophys_core.encoders.registry import ALL_LAYERS
from geophys_core.files import list_names, read_memo, write_memo
from geophys_core.stores.store import FORMAT, Store, read_store
from geophys_core.video.sampling import Selection
from geophys_core.video.sources import Video

STORE_SUFFIX = ".h5"
FINDING_SUFFIX = ".json.gz"


class StoreKind(NamedTuple):
    backbone: str
    weights: str
    prep: str
    layer: str

    @property
    def sweep(self) -> "StoreKind":
        """The kind that holds every layer, and so serves this one too."""
        return self._replace(layer=ALL_LAYERS)


def clip_name(digest: str, selection: Selection) -> str:
    """Names a clip: a video's content and the frames kept of it."""
    phase = f"+{selection.phase:.3g}" if selection.phase else ""
    return f"{digest}_{selection.stride:g}x{selection.kept}{phase}"


@dataclass(frozen=True)
class Cache:
    root: str

    def folder(self, *parts: str) -> str:
        return os.path.join(self.root, f"v{FORMAT}", *parts)

    def kind_folder(self, kind: StoreKind) -> str:
        return self.folder("stores", f"{kind.backbone}@{kind.weights}", f"{kind.prep}@{kind.layer}")

    def store_path(self, kind: StoreKind, clip: str) -> str:
        return os.path.join(self.kind_folder(kind), clip[:2], clip + STORE_SUFFIX)

    def read(self, kind: StoreKind, clip: str) -> Store:
        path = self.store_path(kind, clip)
        if not os.path.exists(path):
            path = self.store_path(kind.sweep, clip)
        return read_store(path, kind.layer)

    def absent(self, kind: StoreKind, clips: Collection[str]) -> set[str]:
        """The clips with no store of this kind. Lists folders and opens no file."""
        absent = set(clips)
        for folder in {self.kind_folder(kind), self.kind_folder(kind.sweep)}:
            shards = list_names(folder)
            if not shards:
                continue
            by_shard = defaultdict(list)
            for clip in absent:
                by_shard[clip[:2]].append(clip)
            for shard in by_shard.keys() & shards:
                names = set(list_names(os.path.join(folder, shard)))
                absent -= {clip for clip in by_shard[shard] if clip + STORE_SUFFIX in names}
        return absent

    def record_finding(self, video: Video) -> None:
        """Remember that decoding showed another frame count than the packets did, or a fault."""
        finding = {"frames": video.frames, "problem": video.problem}
        write_memo(self._finding_path(video), finding)

    def with_findings(self, videos: Sequence[Video]) -> list[Video]:
        found = {name.removesuffix(FINDING_SUFFIX) for name in list_names(self.folder("findings"))}
        return [self._corrected(video) if video.digest in found else video for video in videos]

    def _finding_path(self, video: Video) -> str:
        return self.folder("findings", video.digest + FINDING_SUFFIX)

    def _corrected(self, video: Video) -> Video:
        # If the finding is damaged, decoding makes it again.
        return video._replace(**read_memo(self._finding_path(video)) or {})
