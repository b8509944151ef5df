"""The three benchmarks' own layouts, small. `write(path, seed)` makes one video."""

import csv
import hashlib
from itertools import count

CONDITIONS = ("solidity", "permanence")


def write_likephys(root, scenarios, subgroups, kinds, write):
    seeds = count(100)
    for scenario in scenarios:
        for sub in range(subgroups):
            for kind in ("valid", *kinds):
                write(root / f"{scenario}_videos/subgroup_{sub:03d}/{kind}_00.mp4", next(seeds))
    return root


def write_intphys2(root, scenes, write):
    rows = [["SceneIndex", "name", "file_name", "condition", "type"]]
    for number, scene in enumerate(scenes):
        for kind in ("1_Impossible", "2_Possible", "1_Possible", "2_Impossible"):
            name = hashlib.sha256(f"{scene} {kind}".encode()).hexdigest()
            write(root / f"Main/Videos/{name}.mp4", 200 + len(rows))
            rows.append([scene, name, f"Videos/{name}.mp4", CONDITIONS[number % 2], kind])
    with open(root / "Main/metadata.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return root


def write_candidates(root, scenarios, candidates, write):
    seeds = count(300)
    for scenario in scenarios:
        for number in range(candidates):
            write(root / scenario / f"candidate_{number:03d}.mp4", next(seeds))
    return root
