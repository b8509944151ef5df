"""Each signal at every layer of an encoder."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self, cast

import numpy as np
from pydantic import Field, model_validator

from geophys_core.datasets.benchmarks import CANDIDATE_SET, PAIR_SETS, Index, VideoSet
from geophys_core.datasets.folders import Entry, collect_videos
from geophys_core.datasets.pairs import describe_order, is_pair_list, labelled_pairs
from geophys_core.decisions.splits import tied_units
from geophys_core.encoders.registry import ALL_LAYERS, ENCODERS
from geophys_core.errors import GeoPhysError, require_known
from geophys_core.geometry.members import PER_TOKEN, SIGNALS, UNUSED, Member
from geophys_core.geometry.steps import TOKEN_SIGNALS
from geophys_core.release.features import StoreName, released_name
from geophys_core.release.layout import ReleasedFeatures, released_root, set_folders
from geophys_core.reports.plan import describe_steps
from geophys_core.reports.terminal import Summary
from geophys_core.stores.pixels import pixel_curvatures
from geophys_core.stores.plan import Demand
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Findings
from geophys_core.tasks.commands import EncodingAnalysisCommand, show
from geophys_core.tasks.configurations import check_member
from geophys_core.tasks.encoded import encode_missing, store_kinds
from geophys_core.tasks.measuring import describe, measure, report_problems
from geophys_core.tasks.options import (
    DATA_ROOT_HELP,
    ENCODER_CHOICES,
    PAIRS_HELP,
    EncoderNames,
    MeasuringOptions,
    UserPath,
    UserPaths,
    Words,
)
from geophys_core.tasks.output import refuse_inside
from geophys_core.tasks.score import by_folder
from geophys_core.tasks.sweeps import FILE_NAMES, Sweep, tabulate
from geophys_core.tasks.tabulating import Results, Tabulation
from geophys_core.video.sampling import PREPS, Prep
from geophys_core.video.time_step import Comparison, on_common_steps

RELEASED_SETS = (*PAIR_SETS, CANDIDATE_SET)


class LayersTask(MeasuringOptions, Tabulation):
    """Follow each signal through the layers of each encoder."""

    file_names = FILE_NAMES

    videos: UserPaths | None = Field(
        None, description="Folders, video files, or text files that list videos."
    )
    pairs: UserPath | None = Field(None, description=f"In place of --videos. {PAIRS_HELP}")
    data_root: UserPath | None = Field(None, description=DATA_ROOT_HELP)
    stores: UserPath | None = Field(
        None,
        description="Released feature stores, in place of videos; else our cache (default:"
        " GEOPHYS_STORES, else ~/geophys_stores).",
    )
    dataset: Literal["likephys", "intphys2", "v2v"] | None = Field(
        None, description="One set of the released stores (default: all that are there)."
    )
    encoders: EncoderNames | None = Field(
        None,
        description=f"As in a,b (default: the paper's four, or all in released stores). Of:"
        f" {ENCODER_CHOICES}.",
    )
    prep: Prep | None = Field(None, description="Default: direct, or all in released stores.")
    signals: Words | None = Field(
        None, description="As in curv,accel (default: all that the trajectory has)."
    )
    agg: Literal["mean", "flat", "cls", "tok"] = Field(
        "mean", description="The trajectory: one of the pooled ones, or tok for each token's own."
    )
    norm: Literal["-", "l2"] = Field("-", description="l2 scales each pooled frame to length 1.")
    tvar: Literal["raw", "l2", "spd"] = Field(
        "raw", description="The tokens that --agg tok and drift_motion read."
    )
    post: str = Field("all", description="How --agg tok reduces the tokens' values to one.")
    window: Literal["full", "first", "last", "mid", "chg"] = Field(
        "full", description="The part of the clip."
    )

    @model_validator(mode="after")
    def _fitting_options(self) -> Self:
        if self.videos and self.pairs:
            raise ValueError("give --videos or --pairs, not both")
        if self.data_root and not self.pairs:
            raise ValueError("--data-root goes with --pairs")
        if self.dataset and (self.videos or self.pairs):
            raise ValueError("--dataset names a set of released stores, and videos are given")
        if self.agg == PER_TOKEN and self.norm != UNUSED:
            raise ValueError("--norm is for pooled trajectories; with --agg tok, use --tvar l2")
        if self.agg != PER_TOKEN and self.post != "all":
            raise ValueError("--post goes with --agg tok")
        for signal in self.signals or ():
            require_known(f"signal for {self.agg}:", signal, self._possible_signals())
        for backbone in self.encoders or ["dinov2"]:
            for member in self._members(backbone, "direct", [ENCODERS[backbone].readout]):
                check_member(member)
        return self

    def _possible_signals(self) -> list[str]:
        if self.agg == PER_TOKEN:
            return [*TOKEN_SIGNALS, "stillness"]
        return [signal for signal in SIGNALS if signal != "stillness"]

    def _members(self, backbone: str, prep: str, layers: Sequence[str]) -> list[Member]:
        """Layer by layer."""
        by_token = self.agg == PER_TOKEN
        return [
            Member(
                *(backbone, layer, prep, signal, self.agg, self.norm),
                tvar=self.tvar if by_token or signal == "drift_motion" else UNUSED,
                post=self.post if by_token and signal != "stillness" else UNUSED,
                window=self.window,
            )
            for layer in layers
            for signal in dict.fromkeys(self.signals or self._possible_signals())
        ]

    def _backbones(self) -> list[str]:
        usual = [
            name
            for name, record in ENCODERS.items()
            if not record.stands_in_for and (record.has_cls or self.agg != "cls")
        ]
        return list(dict.fromkeys(self.encoders or usual))

    def released(self) -> str | None:
        """The root of the released stores, if those are what is read."""
        root, has_videos = released_root(self.cache.root), bool(self.videos or self.pairs)
        if root and has_videos:
            raise GeoPhysError(
                f"{root} holds stores of the released layout; leave out the videos to read those,"
                " or choose another --stores for ours"
            )
        if not root and not has_videos:
            raise GeoPhysError(
                f"give --videos or --pairs, or released --stores; {self.cache.root} holds none"
            )
        if root and self.fps:
            raise GeoPhysError("--fps cannot change the frames that released stores hold")
        return root

    @cached_property
    def _entries(self) -> list[Entry]:
        return collect_videos(self.videos or [])

    @cached_property
    def _video_set(self) -> VideoSet:
        if self.pairs:
            return labelled_pairs(self.pairs, self.data_root)
        paths = [entry.path for entry in self._entries]
        return VideoSet("", Index(paths), paths)

    def _comparisons(self) -> list[Comparison]:
        """All videos, as in a score; or each pair, with those that share a video with it."""
        pairs = self._video_set.roles.pairs
        together: dict[int, set[int]] = {}
        units = tied_units([(pair.vi, pair.ii) for pair in pairs]).tolist()
        for number, pair in zip(units, pairs, strict=True):
            together.setdefault(number, set()).update((pair.vi, pair.ii))
        return [[sorted(rows)] for rows in together.values()] or [by_folder(self._entries)]

    def _released_sets(self, root: str, workers: int = 1) -> list[ReleasedFeatures]:
        names = [self.dataset] if self.dataset else RELEASED_SETS
        return [ReleasedFeatures(root, name, workers) for name in names]

    def input_files(self) -> list[str]:
        if root := self.released():
            states = (each.state() for each in self._released_sets(root))
            return [path for state in states for path in cast("dict[str, object]", state)]
        lists = [self.pairs] if self.pairs and is_pair_list(self.pairs) else self.videos or []
        files = filter(os.path.isfile, map(os.path.expanduser, lists))
        return list(dict.fromkeys([*files, *self._video_set.paths]))

    def check_out(self, folder: str) -> None:
        refuse_inside(folder, [self.pairs])

    def demands(self, runtime: Runtime) -> list[Demand]:
        if self.released():
            return []
        videos = describe(self._video_set.paths, runtime, self.source_fps)
        videos = on_common_steps(videos, self._comparisons(), self.sampling)
        sweeps = [(name, self.prep or "direct", ALL_LAYERS) for name in self._backbones()]
        return [Demand(videos, self.sampling, store_kinds(sweeps, runtime))]

    def results(self, runtime: Runtime) -> Results:
        root = self.released()
        return self._from_release(root, runtime) if root else self._from_videos(runtime)

    def _from_videos(self, runtime: Runtime) -> Results:
        (demand,) = self.demands(runtime)
        encode_missing(demand, runtime)
        prep, (_, index, paths) = self.prep or "direct", self._video_set
        members = [self._members(name, prep, ENCODERS[name].layers) for name in self._backbones()]
        recipe = Recipe.of([each for own in members for each in own], self.sampling, runtime)
        measured = measure(demand.videos, recipe, runtime, allow_still=self.allow_still)
        report_problems(paths, measured)
        usable = measured.usable()
        if not usable:
            raise GeoPhysError(
                f"no video can be used; {paths[0]} is {measured.status[0]} ({measured.detail[0]})"
            )
        measured.values[np.not_equal(measured.status, "ok")] = np.nan
        pixels = None
        if any(member.signal == "curv" for member in recipe.members):
            videos = runtime.cache.with_findings([demand.videos[row] for row in usable])
            pixels = np.full(len(paths), np.nan)
            pixels[usable] = pixel_curvatures(videos, self.sampling, prep, self.window, runtime)
        parts = np.split(measured.values, np.cumsum(list(map(len, members)))[:-1], axis=1)
        folders = [entry.group for entry in self._entries]
        sweeps = [
            Sweep("", index, own, values, folders, pixels)
            for own, values in zip(members, parts, strict=True)
        ]
        notes: Summary = [f"Videos: {len(paths)}. Left out: {len(paths) - len(usable)}."]
        if self.pairs:
            notes += describe_order(self.pairs, paths)
        notes += describe_steps(demand.videos, self.sampling)
        return tabulate(sweeps, Findings(notes, measured.status))

    def _from_release(self, root: str, runtime: Runtime) -> Results:
        sweeps, notes = [], []
        for features in self._released_sets(root, runtime.workers):
            for backbone in self._backbones():
                for prep in [self.prep] if self.prep else PREPS:
                    members, lack = self._held(features, backbone, prep)
                    if lack:
                        notes.append(lack)
                    elif members:
                        index, values = features.measure(members)
                        sweeps.append(Sweep(features.name, index, members, values))
        if not sweeps:
            asked = ", ".join(filter(None, [self.dataset, *(self.encoders or ()), self.prep]))
            nothing = f"{root} has no complete store" + f" for {asked}" * bool(asked)
            raise GeoPhysError("\n".join([nothing, *notes]))
        notes += [
            f"There is no store of {name}."
            for name in self.encoders or ()
            if all(name != sweep.backbone for sweep in sweeps)
        ]
        origin = f"From the released stores in {root}. Straightening needs the videos."
        return tabulate(sweeps, Findings([origin, *notes]))

    def _held(
        self, features: ReleasedFeatures, backbone: str, prep: str
    ) -> tuple[list[Member], str]:
        """The members that one released folder gives, or why it is left out."""
        folders = set_folders(StoreName(features.name, backbone, prep, ""))
        if not any(os.path.isdir(os.path.join(features.root, each)) for each in folders):
            return [], ""
        # A folder that we exported may hold a stand-in under the paper's name.
        stand_ins = [name for name in ENCODERS if released_name(name) == backbone != name]
        held, lacks = features.layers(backbone, prep), []
        for name in [backbone, *stand_ins * (not self.encoders)]:
            layers = [layer for layer in ENCODERS[name].layers if layer in held]
            members = self._members(name, prep, layers or [ENCODERS[name].readout])
            if not (lack := features.lacks(members)):
                return members, ""
            lacks.append(lack)
        return [], f"Left out {lacks[0]}."


class Layers(LayersTask, EncodingAnalysisCommand):
    def run(self) -> int:
        if self.plan and (root := self.released()):
            show([f"Nothing to encode: the released stores in {root} are read as they are."])
            return 0
        return super().run()
