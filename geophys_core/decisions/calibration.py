"""Choosing layers, members and scales on labelled pairs.

All of it works on `deltas` [members, pairs]: implausible minus plausible, NaN where missing. It
is handed the training pairs alone.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats
from geophys_core.decisions.vote import cell_vote, pair_credit
from geophys_core.geometry.statistics import EPS, deviation, mean

Metric = Literal["curvature", "accuracy"]
Places = NDArray[np.intp]

MOST_MISSING = 0.1
# Members worked on at a time, so that the temporary arrays stay in the processor's cache.
ELEMENTS_AT_ONCE = 2**16


def gap(deltas: Floats) -> Floats:
    """[..., pairs] -> [...]: the mean over the deviation."""
    return mean(deltas) / (deviation(deltas) + 1e-12)


def best_layer(curvature: Floats) -> int:
    """From the deltas [layers, preps, pairs] of `curv` on the mean trajectory."""
    return int(np.nan_to_num(mean(gap(curvature)), nan=-np.inf).argmax())


def choose_members(
    deltas: NDArray[Any], cells: Places, metric: Metric, size: int, *, published: bool
) -> tuple[Places, Floats]:
    """The places of at most `size` members, in the order chosen, and their scales."""
    blocks = (_survey(deltas[places]) for places in _blocks(np.arange(len(deltas)), deltas))
    usable, scales, gaps = map(np.concatenate, zip(*blocks, strict=True))
    kept = np.flatnonzero(usable)
    if metric == "curvature":
        chosen = kept[np.argsort(-gaps[kept], kind="stable")[:size]]
    else:
        z = np.nan_to_num(deltas[kept], copy=False)
        z /= (scales[kept, None] + EPS).astype(z.dtype)
        chosen = kept[add_greedily(z, cells[kept], size, published=published)]
    return chosen, scales[chosen]


def _blocks(places: Places, deltas: NDArray[Any]) -> list[Places]:
    rows = max(1, ELEMENTS_AT_ONCE // deltas.shape[1])
    return [places[start : start + rows] for start in range(0, len(places), rows)]


def _survey(deltas: NDArray[Any]) -> tuple[NDArray[np.bool_], Floats, Floats]:
    """[members] each: whether it is a candidate, its scale and its gap."""
    exact = deltas.astype(np.float64)
    present = np.isnan(exact).mean(1) <= MOST_MISSING
    varies = np.fmax.reduce(exact, 1) > np.fmin.reduce(exact, 1)
    return present & varies, np.sqrt(mean(np.square(exact))), gap(exact)


def add_greedily(z: NDArray[Any], cells: Places, size: int, *, published: bool) -> list[int]:
    """Add, `size` times, the member that gives the best accuracy under the pair vote.

    `z` [members, pairs] are scaled deltas, none missing. Ties go to the earliest cell, then to the
    earliest member.
    """
    names, cells = np.unique(cells, return_inverse=True)
    order = np.argsort(cells, kind="stable")
    by_cell = [order[cells[order] == cell] for cell in range(len(names))]
    # Of each cell and pair, over the members chosen so far.
    signs, sums, votes = np.zeros((3, len(names), z.shape[1]), z.dtype)
    chosen: list[int] = []
    for _ in range(min(size, len(z))):
        right, tally, total = np.empty(len(z)), votes.sum(0), sums.sum(0)
        for cell, members in enumerate(by_cell):
            others = tally - votes[cell]
            # Where the other cells lead by two, no member of this one changes the verdict.
            close, settled = np.flatnonzero(abs(others) < 2), np.count_nonzero(others >= 2)
            own_signs, own_sums, lead, so_far = (
                each[close] for each in (signs[cell], sums[cell], others, total)
            )
            for block in _blocks(members, z):
                added = z[block].take(close, 1)
                own = cell_vote(own_signs + np.sign(added), own_sums + added, published=published)
                # The sum of all z counts only where the cells tie.
                verdicts = 2 * (lead + own) + np.sign(so_far + added)
                right[block] = settled + pair_credit(verdicts).sum(1)
        right[chosen] = -1
        chosen.append(best := int(order[right[order].argmax()]))
        cell = cells[best]
        signs[cell] += np.sign(z[best])
        sums[cell] += z[best]
        votes[cell] = cell_vote(signs[cell], sums[cell], published=published)
    return chosen
