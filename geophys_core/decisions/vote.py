"""The verdict on pairs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.geometry.members import Member
from geophys_core.geometry.statistics import EPS


def cell_numbers(members: Sequence[Member]) -> NDArray[np.intp]:
    """[members]: members of one signal and backbone share a cell, numbered by first mention."""
    cells: dict[tuple[str, str], int] = {}
    keys = [(member.signal, member.backbone) for member in members]
    return np.array([cells.setdefault(key, len(cells)) for key in keys], dtype=np.intp)


def cell_vote(signs: Floats, total: Floats, *, published: bool) -> Floats:
    """+1, -1 or 0, from the sum of the signs of a cell's z and, on a tie, the sum of the z."""
    on_a_tie = np.sign(total)
    if published:
        on_a_tie -= total == 0
    return np.sign(2 * signs + on_a_tie)


def vote(
    deltas: Floats, scales: Floats, cells: NDArray[np.intp], *, published: bool
) -> tuple[Floats, Floats]:
    """Votes [pairs] and their confidence [pairs], from second minus first [members, pairs].

    A positive vote calls the second video implausible, a negative one the first, and 0 neither.
    The `published` rule lets a cell with no evidence vote against the first video; the other
    rule is antisymmetric.
    """
    z = np.where(np.isnan(deltas), 0.0, deltas) / (scales[:, None] + EPS)
    names = np.unique(cells)
    tally = np.zeros(deltas.shape[1])
    for name in names:
        cell = z[cells == name]
        tally += cell_vote(np.sign(cell).sum(0), cell.sum(0), published=published)
    votes = np.where(tally != 0, tally, z.sum(0))
    return votes, np.minimum(np.abs(votes if published else tally) / len(names), 1.0)


def pair_credit(votes: Floats) -> Floats:
    """1, 0.5 or 0 for each vote on a pair whose second video is the implausible one."""
    credit: Floats = (np.sign(votes) + 1) / 2
    return credit


def accuracy(credit: Floats, groups: Sequence[str]) -> tuple[float, float]:
    """Macro and micro accuracy in percent, from each pair's credit [pairs]: 1, 0.5 or 0."""
    group = np.unique(groups, return_inverse=True)[1]
    per_group = np.bincount(group, weights=credit) / np.bincount(group)
    return 100 * float(per_group.mean()), 100 * float(credit.mean())
