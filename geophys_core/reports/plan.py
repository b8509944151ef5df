"""A plan in words, for `--plan` and `snakemake -n`."""

from collections import Counter

from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary, size_in_words
from geophys_core.stores.cache import Cache, StoreKind
from geophys_core.stores.plan import Plan, store_bytes


def describe_plan(plan: Plan, cache: Cache) -> Summary:
    if not plan.wanted:
        return []
    frame_counts = Counter(
        (kind, sampling.select(video.frames, video.fps).kept)
        for video, wishes in plan.needs
        for sampling, kind in wishes
    )
    sizes: Counter[StoreKind] = Counter()
    for (kind, frames), stores in frame_counts.items():
        sizes[kind] += stores * store_bytes(kind, frames)
    rows = [
        (
            *(kind.backbone, kind.layer, kind.prep),
            *(wanted, wanted - plan.missing[kind], plan.missing[kind], size_in_words(sizes[kind])),
        )
        for kind, wanted in sorted(plan.wanted.items())
    ]
    backbones = sorted({kind.backbone for kind in plan.wanted})
    left = ", ".join(f"{backbone} {plan.videos_left(backbone)}" for backbone in backbones)
    return [
        f"Stores in {cache.root}",
        Table(("encoder", "layer", "prep", "needed", "stored", "to compute", "size to add"), rows),
        f"Videos left per encoder: {left}. Videos to decode: {len(plan.needs)}.",
    ]
