"""Labelled pairs, from a folder of cases or a pair list, for analyses that pool them."""

import os
from collections.abc import Hashable, Iterable, Sequence

from geophys_core.datasets.benchmarks import Index, Pair, VideoSet, pair_set
from geophys_core.errors import GeoPhysError
from geophys_core.tasks.pairs import PairsTask

PAIRS_HELP = (
    "A folder of <case>/ folders with two videos each, the plausible one first in sorted order;"
    " or a JSON list of labelled pairs."
)
DATA_ROOT_HELP = "The folder that a pair list's paths start from (default: the list's own)."


def is_pair_list(pairs: str) -> bool:
    return os.path.isfile(os.path.expanduser(pairs))


def labelled_pairs(pairs: str, data_root: str | None) -> VideoSet:
    """A case folder is its pair's `group`."""
    if is_pair_list(pairs):
        return pair_set("", data_root or os.path.dirname(pairs) or ".", pairs)
    entries = PairsTask(videos=pairs).entries()
    if data_root:
        raise GeoPhysError(f"--data-root goes with a pair list, and {pairs} is a folder")
    paths = [entry.path for entry in entries]
    cases = [Pair(entries[at].group, "", "", "", at, at + 1) for at in range(0, len(paths), 2)]
    return VideoSet("", Index(paths, cases), paths)


def linked(keys: Iterable[Sequence[Hashable]]) -> list[int]:
    """A number for each item, the same for those that a chain of shared keys joins."""
    items = list(keys)
    leaders = list(range(len(items)))

    def leader(item: int) -> int:
        while leaders[item] != item:
            leaders[item] = item = leaders[leaders[item]]
        return item

    first_with: dict[Hashable, int] = {}
    for item, own in enumerate(items):
        for key in own:
            leaders[leader(item)] = leader(first_with.setdefault(key, item))
    return list(map(leader, range(len(items))))


def scenes(pairs: Sequence[Pair]) -> list[int]:
    """Pairs that share a scene or a video are not independent, and get one number."""
    return linked((pair[:2], pair.vi, pair.ii) for pair in pairs)
