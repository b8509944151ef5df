"""Users' pairs: a folder of cases with two videos each, or a list."""

import os
import re
from collections.abc import Sequence

from geophys_core.datasets.benchmarks import Index, Pair, VideoSet, pair_set
from geophys_core.datasets.folders import Entry, grouped_videos
from geophys_core.errors import GeoPhysError

SAYS_IMPLAUSIBLE = re.compile("invalid|implausible|impossible|fake", re.IGNORECASE)


def is_pair_list(pairs: str) -> bool:
    return os.path.isfile(os.path.expanduser(pairs))


def list_root(pair_list: str, data_root: str | None) -> str:
    """The folder that a list's paths start from."""
    return data_root or os.path.dirname(pair_list) or "."


def listed_pairs(pair_list: str, data_root: str | None) -> VideoSet:
    return pair_set("", list_root(pair_list, data_root), pair_list)


def case_videos(folder: str, *, labelled: bool) -> list[Entry]:
    """Two for each case. If `labelled`, the first counts as the plausible one."""
    cases = grouped_videos(folder, "case")
    for case, videos in cases.items():
        if len(videos) != 2:
            names = ", ".join(video.name for video in videos[:5])
            raise GeoPhysError(
                f"case {case} in {folder} has {len(videos)} video"
                f"{'s' * (len(videos) > 1)} ({names}); a pair needs exactly two"
            )
        # invalid.mp4 sorts before valid.mp4, which would turn the label round.
        first, second = (SAYS_IMPLAUSIBLE.search(video.name) for video in videos)
        if labelled and first and not second:
            raise GeoPhysError(
                f"{videos[0].path} comes first in its folder, and so would count as the plausible"
                " one; start the names with a_ and b_, or give a pair list"
            )
    return [video for videos in cases.values() for video in videos]


def labelled_pairs(pairs: str, data_root: str | None) -> VideoSet:
    """From a folder or a list. A case folder is its pair's `group`."""
    if is_pair_list(pairs):
        return listed_pairs(pairs, data_root)
    if not os.path.exists(os.path.expanduser(pairs)):
        raise GeoPhysError(f"no such folder or pair list: {pairs}")
    if data_root:
        raise GeoPhysError(f"--data-root goes with a pair list, and {pairs} is a folder")
    entries = case_videos(pairs, labelled=True)
    paths = [entry.path for entry in entries]
    cases = [Pair(entries[at].group, "", "", "", at, at + 1) for at in range(0, len(paths), 2)]
    return VideoSet("", Index(paths, cases), paths)


def describe_order(pairs: str, paths: Sequence[str]) -> list[str]:
    """What a folder's order was taken to mean. A list states its labels."""
    line = f"The first in sorted order, such as {paths[0]}, counts as plausible."
    return [] if is_pair_list(pairs) else [line]
