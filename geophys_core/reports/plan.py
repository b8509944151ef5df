"""A plan in words, for `--plan` and `snakemake -n`."""

from collections import Counter
from collections.abc import Sequence

from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary, size_in_words
from geophys_core.stores.cache import Cache, StoreKind
from geophys_core.stores.plan import Plan, store_bytes, stores_by_length
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video
from geophys_core.video.time_step import obstacle


def describe_plan(plan: Plan, cache: Cache) -> Summary:
    if not plan.wanted:
        return []
    sizes: Counter[StoreKind] = Counter()
    for (kind, frames), stores in stores_by_length(plan.needs).items():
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


def describe_steps(videos: Sequence[Video], sampling: Sampling) -> list[str]:
    """The seconds between the frames that are measured."""
    alike = {video[2:]: video for video in videos}
    measurable = [video for video in alike.values() if not obstacle(video, sampling)]
    steps = sorted(step for video in measurable if (step := video.step(sampling)))
    span = " to ".join(dict.fromkeys(f"{step:.3g}" for step in steps[:1] + steps[-1:]))
    moved = sum(bool(video.rate) for video in videos)
    repeating = 0 if sampling.published else sum(video.repeat != 1 for video in videos)
    sentences = {
        f"Time step: {span} s.": span,
        f"Videos taken off their own step to match the others: {moved}.": moved,
        f"Videos whose regularly repeated frames are passed over: {repeating}.": repeating,
    }
    said = " ".join(sentence for sentence, applies in sentences.items() if applies)
    return [said] if said else []
