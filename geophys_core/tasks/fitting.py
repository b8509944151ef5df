"""Fitting members to labelled pairs, and repeating that on halves to see what it is worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats, Mask
from geophys_core.decisions.bootstrap import FEWEST_CLUSTERS, Estimate
from geophys_core.decisions.calibration import Metric, best_layer, choose_members
from geophys_core.decisions.gaps import Resampler
from geophys_core.decisions.splits import can_be_halved, tied_units, training_halves
from geophys_core.decisions.vote import cell_numbers, pair_credit, vote
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.members import Member, all_members
from geophys_core.geometry.statistics import mean
from geophys_core.reports.calibration import HeldOut, SplitBy
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.measuring import measure
from geophys_core.video.sampling import PREPS, Sampling
from geophys_core.video.sources import Video

# On one pair every member is constant.
FEWEST_TO_FIT = 2


class Fit(NamedTuple):
    layers: dict[str, str]
    """By encoder."""
    members: list[Member]
    scales: list[float]
    credit: Floats
    """[pairs]: 1 for each that it gets right, 0 if wrong, 0.5 if undecided."""


class Fitter:
    """Holds the candidates' deltas on all pairs, so that each layer is measured once.

    Videos 0 and 1 are the first pair, plausible then implausible, 2 and 3 the next.
    """

    def __init__(
        self,
        videos: Sequence[Video],
        usable: Mask,
        backbones: Sequence[str],
        sampling: Sampling,
        runtime: Runtime,
    ) -> None:
        self.videos, self.usable, self.backbones = videos, usable, backbones
        self.sampling, self.runtime = sampling, runtime
        self._curvatures: dict[str, Floats] = {}
        self._candidates: dict[tuple[str, str], tuple[list[Member], NDArray[np.float32]]] = {}

    def fit(self, training: Mask, metric: Metric, size: int) -> Fit:
        """Layers, members and scales come from the `training` pairs alone."""
        pairs, published = np.flatnonzero(training & self.usable), self.sampling.published
        layers = {
            name: self._layer(name, pairs) if metric == "curvature" else ENCODERS[name].readout
            for name in self.backbones
        }
        parts = [self._candidates_at(*each) for each in layers.items()]
        candidates = [member for members, _ in parts for member in members]
        deltas = np.concatenate([each for _, each in parts])
        chosen, scales = choose_members(
            deltas.take(pairs, 1), cell_numbers(candidates), metric, size, published=published
        )
        members, votes = [candidates[place] for place in chosen], np.zeros(len(training))
        if members:
            own = deltas[chosen].astype(np.float64)
            votes, _ = vote(own, scales, cell_numbers(members), published=published)
        return Fit(layers, members, scales.tolist(), pair_credit(votes * self.usable))

    def _layer(self, backbone: str, pairs: NDArray[np.intp]) -> str:
        layers = ENCODERS[backbone].layers
        if backbone not in self._curvatures:
            members = [
                Member(backbone, at, prep, "curv", "mean") for at in layers for prep in PREPS
            ]
            self._curvatures[backbone] = self._deltas(members).reshape(len(layers), len(PREPS), -1)
        return layers[best_layer(self._curvatures[backbone].take(pairs, -1))]

    def _candidates_at(self, backbone: str, layer: str) -> tuple[list[Member], NDArray[np.float32]]:
        if (backbone, layer) not in self._candidates:
            has_cls = ENCODERS[backbone].has_cls
            members = [
                member
                for prep in PREPS
                for member in all_members(backbone, layer, prep, has_cls=has_cls)
            ]
            deltas = self._deltas(members).astype(np.float32, order="C")
            self._candidates[backbone, layer] = members, deltas
        return self._candidates[backbone, layer]

    def _deltas(self, members: Sequence[Member]) -> Floats:
        """[members, pairs]"""
        recipe = Recipe.of(members, self.sampling, self.runtime)
        values = measure(self.videos, recipe, self.runtime, allow_still=True).values
        deltas: Floats = (values[1::2] - values[::2]).T
        return deltas


class Halves(NamedTuple):
    training: NDArray[np.bool_]
    """[splits, pairs]"""
    split_by: SplitBy
    units: NDArray[np.intp]
    scenes: NDArray[np.intp]
    """With `units`, [pairs]: what no split divides, and the same without regard to groups."""

    @classmethod
    def of(
        cls, videos: Sequence[Video], labels: Sequence[tuple[str, str]], usable: Mask
    ) -> "Halves | None":
        """From each pair's group and its scene within that. None if no halves can be made."""
        contents = [
            [("video", video.digest) for video in pair if video.digest]
            for pair in zip(videos[::2], videos[1::2], strict=True)
        ]
        named = list(zip(contents, labels, strict=True))
        groups = tied_units([[*own, ("group", label[0])] for own, label in named])
        scenes = tied_units([[*own, ("scene", label)] for own, label in named])
        ways: dict[SplitBy, NDArray[np.intp]] = {"group": groups, "scene": scenes}
        for split_by, units in ways.items():
            if can_be_halved(units[usable]):
                training = training_halves(units, usable)
                sizes = [(side & usable).sum(1) for side in (training, ~training)]
                return (
                    cls(training, split_by, units, scenes)
                    if np.min(sizes) >= FEWEST_TO_FIT
                    else None
                )
        return None

    def held_out(self, credit: Floats, default_credit: Floats) -> HeldOut:
        """From the credit [splits, pairs] of each half's fit, and the default's [pairs]."""
        units, scenes = int(self.units.max()) + 1, int(self.scenes.max()) + 1
        groups_as_given = units < FEWEST_CLUSTERS <= scenes
        resampler = Resampler((self.scenes if groups_as_given else self.units).tolist())
        calibrated, default = (
            100 * mean(resampler.means(np.where(self.training, np.nan, each).T).T)
            for each in (credit, default_credit)
        )
        estimates = (Estimate.of(calibrated), Estimate.of(default))
        gain = Estimate.of(calibrated - default)
        return HeldOut(*estimates, gain, self.split_by, units, groups_as_given)
