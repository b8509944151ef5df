"""Labelled pairs, from a folder of cases or a pair list, for analyses that pool them."""

import os
import re
from collections.abc import Sequence

from geophys_core.datasets.benchmarks import Index, Pair, VideoSet, pair_set
from geophys_core.decisions.splits import tied_units
from geophys_core.errors import GeoPhysError
from geophys_core.tasks.pairs import PairsTask

PAIRS_HELP = (
    "A folder of <case>/ folders with two videos each, the plausible one first in sorted order;"
    " or a JSON list of labelled pairs."
)
DATA_ROOT_HELP = "The folder that a pair list's paths start from (default: the list's own)."
SAYS_IMPLAUSIBLE = re.compile("invalid|implausible|impossible", re.IGNORECASE)


def is_pair_list(pairs: str) -> bool:
    return os.path.isfile(os.path.expanduser(pairs))


def labelled_pairs(pairs: str, data_root: str | None) -> VideoSet:
    """A case folder is its pair's `group`."""
    if is_pair_list(pairs):
        return pair_set("", data_root or os.path.dirname(pairs) or ".", pairs)
    entries = PairsTask(videos=pairs).entries()
    if data_root:
        raise GeoPhysError(f"--data-root goes with a pair list, and {pairs} is a folder")
    # invalid.mp4 sorts before valid.mp4, which would turn every sign round.
    for first, second in zip(entries[::2], entries[1::2], strict=True):
        if SAYS_IMPLAUSIBLE.search(first.name) and not SAYS_IMPLAUSIBLE.search(second.name):
            raise GeoPhysError(
                f"{first.path} comes first in its folder, and so would count as the plausible one;"
                " start the names with a_ and b_, or give a pair list"
            )
    paths = [entry.path for entry in entries]
    cases = [Pair(entries[at].group, "", "", "", at, at + 1) for at in range(0, len(paths), 2)]
    return VideoSet("", Index(paths, cases), paths)


def scenes(pairs: Sequence[Pair]) -> list[int]:
    """Pairs that share a scene or a video are not independent, and get one number."""
    return list(map(int, tied_units([(pair[:2], pair.vi, pair.ii) for pair in pairs])))
