"""What is wanted, minus what is stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from geophys_core.encoders.registry import ENCODERS, expand_layers
from geophys_core.stores.cache import Cache, StoreKind, clip_name
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video
from geophys_core.video.time_step import obstacle

Wish = tuple[Sampling, StoreKind]


class Demand(NamedTuple):
    """Stores of these kinds are wanted for these videos."""

    videos: Sequence[Video]
    sampling: Sampling
    kinds: Sequence[StoreKind]


class Need(NamedTuple):
    """The stores that one video lacks. One decode serves them all."""

    video: Video
    """With no `rate`, since each comparison that it is in may want another: the wishes hold it."""
    wishes: list[Wish]

    @classmethod
    def of(cls, video: Video, sampling: Sampling, kinds: Iterable[StoreKind]) -> "Need":
        wishes = [(video.sampling(sampling), kind) for kind in kinds]
        return cls(video._replace(rate=0.0) if video.rate else video, wishes)


@dataclass(frozen=True)
class Plan:
    wanted: dict[StoreKind, int]
    missing: dict[StoreKind, int]
    needs: list[Need]

    def videos_left(self, backbone: str) -> int:
        return sum(any(kind.backbone == backbone for _, kind in need.wishes) for need in self.needs)


def clip_of(video: Video, sampling: Sampling) -> str | None:
    """The name of the clip to measure, or None if there is an `obstacle`."""
    return None if obstacle(video, sampling) else clip_name(video.digest, video.selection(sampling))


def clips_of(videos: Iterable[Video], sampling: Sampling) -> dict[str, Video]:
    """The distinct clips that can be measured, each with one video that shows it."""
    return {clip: video for video in videos if (clip := clip_of(video, sampling))}


def make_plan(demands: Iterable[Demand], cache: Cache) -> Plan:
    wanted: dict[StoreKind, set[str]] = defaultdict(set)
    missing: dict[StoreKind, int] = defaultdict(int)
    needs: dict[str, Need] = {}
    for videos, sampling, kinds in demands:
        clips = clips_of(videos, sampling)
        for kind in kinds:
            wish = (sampling, kind)
            absent = cache.absent(kind, clips.keys() - wanted[kind])
            wanted[kind].update(clips)
            missing[kind] += len(absent)
            for clip, video in clips.items() if absent else ():
                if clip in absent:
                    if video.digest not in needs:
                        needs[video.digest] = Need.of(video, sampling, [])
                    own = (video.sampling(sampling), kind) if video.rate else wish
                    needs[video.digest].wishes.append(own)
    counts = {kind: len(clips) for kind, clips in wanted.items()}
    return Plan(counts, dict(missing), list(needs.values()))


def stores_by_length(needs: Iterable[Need]) -> Counter[tuple[StoreKind, int]]:
    """How many stores of each kind and number of frames these needs make."""
    alike = Counter(
        (video.frames, video.clock, video.cadence, tuple(wishes)) for video, wishes in needs
    )
    stores: Counter[tuple[StoreKind, int]] = Counter()
    for (frames, fps, cadence, wishes), videos in alike.items():
        for sampling, kind in wishes:
            stores[kind, sampling.select(frames, fps, cadence).kept] += videos
    return stores


def layers_by_backbone(kinds: Iterable[StoreKind]) -> dict[str, list[str]]:
    layers: dict[str, dict[str, None]] = defaultdict(dict)
    for kind in kinds:
        layers[kind.backbone] |= dict.fromkeys(expand_layers(kind.backbone, kind.layer))
    return {backbone: list(names) for backbone, names in layers.items()}


def backbones_with_weights(needs: Iterable[Need]) -> list[str]:
    """The encoders whose weights these needs read."""
    kinds = sorted({kind for need in needs for _, kind in need.wishes})
    return [
        backbone
        for backbone, layers in layers_by_backbone(kinds).items()
        if not set(layers) <= set(ENCODERS[backbone].weightless_layers)
    ]


def store_bytes(kind: StoreKind, frames: int) -> int:
    """About the size of one store."""
    record = ENCODERS[kind.backbone]
    gram = 8 * (2 + record.has_cls) * frames**2
    steps = 4 * 2 * record.tokens * (2 * frames - 3)
    return (gram + steps + 2048) * len(expand_layers(kind.backbone, kind.layer))
