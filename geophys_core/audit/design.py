"""Which clips a study puts side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Mask


class Matchup(NamedTuple):
    scene: int
    left: int
    right: int


def balanced_matchups(present: Mask, count: int, random: np.random.Generator) -> list[Matchup]:
    """Up to `count` different matchups, shuffled, from which clips there are [models, scenes].

    The pairs of models take turns, each time in a scene that has been shown least. Within a pair,
    each model is on the left half of the time.
    """
    pairs = list(_round_robin(random.permutation(len(present)).tolist()))
    shown = np.zeros(present.shape[1])
    scenes: dict[tuple[int, int], list[int]] = defaultdict(list)
    while pairs and count:
        for first, second in list(pairs):
            unused = present[first] & present[second]
            unused[scenes[first, second]] = False
            if not unused.any():
                pairs.remove((first, second))
            elif count:
                scene = int(random.choice(np.flatnonzero(unused & (shown == shown[unused].min()))))
                scenes[first, second].append(scene)
                shown[scene] += 1
                count -= 1
    matchups = []
    lefts = np.zeros(len(present))
    for pair, chosen in scenes.items():
        # Of an odd number, the last goes to the model that has been on the left less often.
        first, second = sorted(random.permutation(pair).tolist(), key=lefts.__getitem__)
        for turn, scene in enumerate(random.permutation(chosen).tolist()):
            left, right = (second, first) if turn % 2 else (first, second)
            lefts[[left, right]] += (1, -1)
            matchups.append(Matchup(scene, left, right))
    return [matchups[place] for place in random.permutation(len(matchups))]


def _round_robin(models: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Every pair, ordered as in a tournament, so that stopping early favours no model."""
    seats: list[int | None] = [*models, *[None] * (len(models) % 2)]
    for _ in range(len(seats) - 1):
        for first, second in zip(seats[: len(seats) // 2], reversed(seats), strict=False):
            if first is not None and second is not None:
                yield first, second
        seats.insert(1, seats.pop())
