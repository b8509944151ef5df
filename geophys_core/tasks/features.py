"""Our stores in the released layout, and how far they are from released ones."""

import os
import warnings
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from geophys_core.arrays import Floats
from geophys_core.datasets.benchmarks import CANDIDATE_SET, PAIR_SETS
from geophys_core.encoders.registry import ENCODERS, expand_layers
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.members import Member
from geophys_core.release.features import Features, StoreName, by_store, released_name
from geophys_core.release.layout import ReleasedFeatures, released_root
from geophys_core.release.own import OwnFeatures
from geophys_core.release.writing import check_target, export_features
from geophys_core.reports.tables import Table
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.configurations import members_for_set
from geophys_core.tasks.extract import StoreChoice
from geophys_core.tasks.options import (
    EncoderNames,
    MachineOptions,
    PublishedProtocol,
    UserPath,
    Words,
)
from geophys_core.video.sampling import PREPS

SETS = (*PAIR_SETS, CANDIDATE_SET)
# What float16 on a GPU and another resize may change, in percent.
MEDIAN_BOUND, TAIL_BOUND = 0.2, 3.0
# The paper drew its colour channels unseeded, and its noise on its own GPU.
UNREPEATABLE = "vonenet"


class ExportFeatures(Command, PublishedProtocol, StoreChoice):
    to: UserPath = Field(description="The folder to write <set>_<encoder>_<prep>/ in.")

    def run(self) -> int:
        runtime, root = self.runtime(), os.path.expanduser(self.to)
        stores = {
            features: list(by_store(features.name, self.kinds(runtime, features.name)))
            for features in (OwnFeatures(name, runtime) for name in self.set_names())
            if features.videos
        }
        if not stores:
            raise GeoPhysError(
                f"{runtime.cache.root} holds no such benchmark; run `geophys extract --task` first"
            )
        for features, wanted in stores.items():
            for store in wanted:
                layers = expand_layers(store.backbone, store.layer)
                for each in (store._replace(layer=layer) for layer in layers):
                    if lack := features.lack(each):
                        raise GeoPhysError(
                            f"{each.folder}, layer {each.layer}: {lack}; run `geophys extract` with"
                            " the same --encoders and --layers first"
                        )
            check_target(root, wanted)
        for features, wanted in stores.items():
            show([f"Wrote {folder}" for folder in export_features(features, wanted, root)])
        return 0


class CheckFeatures(Command, MachineOptions):
    against: UserPath = Field(description="The released feature stores.")
    stores: UserPath | None = Field(
        None,
        description="Our features: an export, or the cache (default: GEOPHYS_STORES, else"
        " ~/geophys_stores).",
    )
    encoders: EncoderNames | None = Field(None, description="Only these of our encoders.")
    layers: Words | None = Field(None, description="Only these layers (default: all in both).")

    def run(self) -> int:
        """Exit status 1 if an encoder is out of bounds."""
        runtime, root = self.runtime(), released_root(os.path.expanduser(self.against))
        if root is None:
            raise GeoPhysError(f"{self.against} holds no stores of the released layout")
        exported = released_root(runtime.cache.root)
        rows, notes = [], []
        for name in SETS:
            theirs = ReleasedFeatures(root, name, runtime.workers)
            ours: Features = (
                ReleasedFeatures(exported, name, runtime.workers)
                if exported
                else OwnFeatures(name, runtime)
            )
            for backbone in (each for each in ENCODERS if released_name(each) == each):
                encoder, members = self._shared_members(ours, theirs, backbone)
                if members:
                    rows.append((name, encoder, *_compared(ours, theirs, members)))
                elif not self.encoders and any(theirs.layers(backbone, prep) for prep in PREPS):
                    notes.append(f"Not compared: {backbone} on {name}, which is not whole in both.")
        if not rows:
            raise GeoPhysError(f"{runtime.cache.root} and {root} have no complete store in common")
        headings = ("set", "encoder", "videos", "members", "median %", "95th percentile %")
        show(
            [
                "Relative difference of member values",
                Table((*headings, "ratio of medians", "result"), rows),
                f"The bounds are {MEDIAN_BOUND:g}% for the median and {TAIL_BOUND:g}% for the 95th"
                " percentile. A value missing on one side counts as 100%.",
                *notes,
            ]
        )
        return int(any(row[-1] == "out of bounds" for row in rows))

    def _shared_members(
        self, ours: Features, theirs: ReleasedFeatures, backbone: str
    ) -> tuple[str, list[Member]]:
        """Our encoder for `backbone`, and the paper's members on it at each layer in both."""
        papers = members_for_set(ours.name, None, [backbone])
        for encoder in (
            name for name in self.encoders or ENCODERS if released_name(name) == backbone
        ):
            stores = [
                StoreName(ours.name, encoder, prep, layer)
                for prep in PREPS
                for layer in theirs.layers(backbone, prep)
                if layer in (self.layers or ENCODERS[encoder].layers)
            ]
            members = [
                member._replace(backbone=encoder, layer=store.layer, prep=store.prep)
                for store in stores
                if not ours.lack(store) and not theirs.lack(store)
                for member in papers
            ]
            if members:
                return encoder, list(dict.fromkeys(members))
        return backbone, []


def _compared(ours: Features, theirs: Features, members: Sequence[Member]) -> tuple[object, ...]:
    """Over the videos that both hold."""
    mine, released = ours.measure(members), theirs.measure(members)
    my_rows, their_rows = mine.roles.rows(), released.roles.rows()
    rows = sorted({(my_rows[role], their_rows[role]) for role in my_rows.keys() & their_rows})
    if not rows:
        raise GeoPhysError(f"the two sides have no video of {ours.name} in common")
    a, b = mine.values[[row for row, _ in rows]], released.values[[row for _, row in rows]]
    median, tail = np.percentile(_relative_difference(a, b), [50, 95]).tolist()
    result = "within bounds" if median < MEDIAN_BOUND and tail < TAIL_BOUND else "out of bounds"
    if members[0].backbone == UNREPEATABLE and result != "within bounds":
        result = "can match in distribution only"
    return len(rows), len(members), median, tail, _ratio_of_medians(a, b), result


def _relative_difference(ours: Floats, theirs: Floats) -> Floats:
    """In percent."""
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = np.nan_to_num(100 * np.abs(ours / theirs - 1), nan=100, posinf=100)
    return np.where((ours == theirs) | (np.isnan(ours) & np.isnan(theirs)), 0, difference)


def _ratio_of_medians(ours: Floats, theirs: Floats) -> float:
    """Of each member's values [videos, members], and then the median over the members."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return float(np.nanmedian(np.nanmedian(ours, 0) / np.nanmedian(theirs, 0)))
