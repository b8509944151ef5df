"""The paper's three video sets, listed from their own layouts or from the authors' pair lists."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from geophys_core.datasets.folders import Entry, grouped_videos
from geophys_core.datasets.score_table import candidate_number
from geophys_core.datasets.sheets import read_sheet
from geophys_core.errors import GeoPhysError, require_known
from geophys_core.files import read_user_text

PAIR_SETS = {"likephys": "LikePhys", "intphys2": "IntPhys 2"}
CANDIDATE_SET = "v2v"
PUBLISHED_PAIRS = {"likephys": 800, "intphys2": 506}

LIKEPHYS_SUBGROUPS = [f"subgroup_{number:03d}" for number in (6, 0, 7, 4, 2, 8, 1, 5, 3, 9)]
"""The order of the authors' list, which their member arrays follow."""
INTPHYS2_CONDITIONS = {"solidity", "permanence", "immutability", "continuity"}
INTPHYS2_TYPES = ("1_possible", "1_impossible", "2_possible", "2_impossible")
PAIR_KEYS = ("group", "sub", "viol", "idx", "valid", "invalid")


class Pair(NamedTuple):
    group: str
    sub: str
    """Pairs of one group and sub show the same scene."""
    viol: str
    idx: str
    vi: int
    """The row of its plausible video."""
    ii: int
    """The row of its implausible video."""


class Candidate(NamedTuple):
    scen: str
    cand: int
    vi: int
    """The row of its video."""


@dataclass(frozen=True)
class Index:
    """What each video of a set is, in the terms of a released store's `meta.json`."""

    videos: Sequence[str]
    """A label for each row."""
    pairs: Sequence[Pair] = ()
    candidates: Sequence[Candidate] = ()

    @classmethod
    def from_json(cls, meta: dict[str, Any]) -> "Index":
        pairs = [
            Pair._make(
                [*(str(each[key]) for key in PAIR_KEYS[:4]), int(each["vi"]), int(each["ii"])]
            )
            for each in meta.get("pairs") or ()
        ]
        candidates = [
            Candidate(str(each["scen"]), int(each["cand"]), int(each["vi"]))
            for each in meta.get("index") or ()
        ]
        return cls(list(meta["videos"]), pairs, candidates)

    def to_json(self) -> dict[str, Any]:
        if self.pairs:
            return {"videos": self.videos, "pairs": [each._asdict() for each in self.pairs]}
        return {
            "videos": self.videos,
            "scenarios": sorted({each.scen for each in self.candidates}),
            "index": [each._asdict() for each in self.candidates],
        }

    def rows(self) -> dict[tuple[object, ...], int]:
        """Each video's row by its role, which unlike a row or label is the same in any store."""
        rows: dict[tuple[object, ...], int] = {each[:2]: each.vi for each in self.candidates}
        mentions: Counter[tuple[str, ...]] = Counter()
        for pair in self.pairs:
            mentions[name := pair[:4]] += 1
            rows[*name, mentions[name], "valid"] = pair.vi
            rows[*name, mentions[name], "invalid"] = pair.ii
        return rows


class VideoSet(NamedTuple):
    name: str
    roles: Index
    paths: list[str]
    """The file of each row."""

    def entries(self) -> list[Entry]:
        named = zip(self.roles.videos, self.paths, strict=True)
        return [Entry(self.name, label, path) for label, path in named]


def pair_set(name: str, data_root: str, pair_list: str | None = None) -> VideoSet:
    """The pairs in `pair_list`, or else those that the data set's own layout gives."""
    root = os.path.expanduser(data_root)
    if not os.path.isdir(root):
        raise GeoPhysError(f"the data folder {data_root} does not exist")
    if pair_list:
        listed = _read_pair_list(pair_list)
    else:
        require_known("data set", name, PAIR_SETS)
        listed = _likephys_pairs(root) if name == "likephys" else _intphys2_pairs(root)
    rows: dict[str, int] = {}
    pairs = [
        Pair(group, sub, viol, idx, *(rows.setdefault(each, len(rows)) for each in videos))
        for group, sub, viol, idx, *videos in listed
    ]
    # IntPhys 2 names its videos from Main/Videos.
    folders = [root, os.path.join(root, "Videos"), os.path.join(root, "Main", "Videos")]
    absent = {
        folder: [each for each in rows if not os.path.isfile(os.path.join(folder, each))]
        for folder in folders
    }
    folder = min(folders, key=lambda each: len(absent[each]))
    if absent[folder]:
        advice = "; --data-root names the folder that its paths start from" if pair_list else ""
        raise GeoPhysError(
            f"{len(absent[folder])} of the {len(rows)} videos of {pair_list or PAIR_SETS[name]}"
            f" are not in {folder}, such as {absent[folder][0]}{advice}"
        )
    return VideoSet(name, Index(list(rows), pairs), [os.path.join(folder, each) for each in rows])


def _read_pair_list(path: str) -> list[list[str]]:
    try:
        content = json.loads(read_user_text(os.path.expanduser(path)))
    except json.JSONDecodeError as error:
        raise GeoPhysError(f"{path} is not JSON: {error}") from None
    if not isinstance(content, list) or not content:
        raise GeoPhysError(f"{path} must be a JSON array of objects with {', '.join(PAIR_KEYS)}")
    for number, pair in enumerate(content, start=1):
        for key in PAIR_KEYS:
            if not isinstance(pair, dict) or not isinstance(pair.get(key), str | int):
                raise GeoPhysError(f"{path}: pair {number} has no text under {key!r}")
    return [[str(pair[key]) for key in PAIR_KEYS] for pair in content]


def _likephys_pairs(root: str) -> list[list[str]]:
    """In each subgroup, `valid_00.mp4` against every other clip."""
    pairs = []
    for group in sorted(name for name in _visible(root) if name.endswith("_videos")):
        found = {name for name in _visible(root, group) if name.startswith("subgroup_")}
        published = [name for name in LIKEPHYS_SUBGROUPS if name in found]
        for sub in [*published, *sorted(found.difference(published))]:
            clips = [name for name in _visible(root, group, sub) if name.endswith("_00.mp4")]
            kinds = sorted({name.removesuffix("_00.mp4") for name in clips} - {"valid"})
            folder = f"{group}/{sub}"
            pairs += [
                [group, sub, kind, "00", f"{folder}/valid_00.mp4", f"{folder}/{kind}_00.mp4"]
                for kind in kinds
            ]
    if not pairs:
        raise GeoPhysError(
            f"{root} is not LikePhys: expected <scenario>_videos/subgroup_000/<kind>_00.mp4"
        )
    return pairs


def _visible(*parts: str) -> Iterable[str]:
    return (name for name in os.listdir(os.path.join(*parts)) if not name.startswith("."))


def _intphys2_pairs(root: str) -> list[list[str]]:
    """In each scene, `k_Possible` against `k_Impossible`."""
    tables = [os.path.join(root, folder, "metadata.csv") for folder in ("Main", "", os.pardir)]
    table = next(filter(os.path.isfile, tables), None)
    if table is None:
        raise GeoPhysError(f"{root} is not IntPhys 2: expected Main/metadata.csv")
    sheet = read_sheet(table, ["SceneIndex"])
    columns = [sheet.column(name) for name in ("SceneIndex", "type", "condition", "file_name")]
    scenes: dict[str, dict[str, tuple[str, str]]] = {}
    for row in sheet.rows:
        scene, kind, condition, file = map(row.cell, columns)
        if not (scene and condition and file) or kind.lower() not in INTPHYS2_TYPES:
            raise sheet.fault(
                row, "it needs a SceneIndex, a condition, a file_name and a type like 1_Possible"
            )
        if kind.lower() in scenes.setdefault(scene, {}):
            raise sheet.fault(row, f"scene {scene} has {kind} twice")
        scenes[scene][kind.lower()] = (condition, os.path.basename(file))
    pairs = []
    # A SceneIndex is text: 216_0 is a scene apart from 216, and comes after all plain numbers.
    for scene in sorted(scenes, key=lambda name: (not name.isdecimal(), len(name), name)):
        if absent := [kind for kind in INTPHYS2_TYPES if kind not in scenes[scene]]:
            raise GeoPhysError(f"{table}: scene {scene} has no row of type {absent[0].title()}")
        for k in "12":
            condition, valid = scenes[scene][f"{k}_possible"]
            invalid = scenes[scene][f"{k}_impossible"][1]
            pairs.append([condition, scene, condition, k, valid, invalid])
    return pairs


def candidate_set(folder: str) -> VideoSet:
    """From `<scenario>/candidate_NNN.mp4`."""
    top = os.path.basename(os.path.abspath(os.path.expanduser(folder)))
    found: dict[tuple[str, int], Entry] = {}
    for scenario, videos in grouped_videos(folder, "scenario").items():
        for video in videos:
            number = candidate_number(os.path.splitext(video.name)[0])
            if number is None:
                raise GeoPhysError(f"{video.path} is not named like candidate_000.mp4")
            if (other := found.setdefault((scenario, number), video)) != video:
                raise GeoPhysError(f"{other.path} and {video.path} are both candidate {number}")
    keys = sorted(found)
    index = Index(
        [f"{top}/{found[key].group}/{found[key].name}" for key in keys],
        candidates=[Candidate(*key, row) for row, key in enumerate(keys)],
    )
    return VideoSet(CANDIDATE_SET, index, [found[key].path for key in keys])
