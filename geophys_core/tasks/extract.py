"""Filling the cache ahead of time, and showing what it holds."""

from typing import Literal, Self

from pydantic import Field, model_validator

from geophys_core.datasets.benchmarks import (
    CANDIDATE_SET,
    INTPHYS2_CONDITIONS,
    PAIR_SETS,
    VideoSet,
    candidate_set,
    pair_set,
)
from geophys_core.datasets.folders import collect_videos
from geophys_core.encoders.registry import ENCODERS
from geophys_core.errors import GeoPhysError, require_known
from geophys_core.release.features import by_store
from geophys_core.release.layout import released_root
from geophys_core.release.own import OwnFeatures, write_index
from geophys_core.reports.inventory import describe_stores
from geophys_core.reports.plan import describe_plan
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.fill import check_device, fill
from geophys_core.stores.inventory import stored_files
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.recipe import Recipe, identities
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.commands import PLAN_HELP, Command, show
from geophys_core.tasks.configurations import (
    DEFAULT_FOR_PAIRS,
    load_configuration,
    members_for_set,
    require_layer,
)
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.options import ConfiguredOptions, EncoderName, UserPath, UserPaths, Words
from geophys_core.video.sampling import PREPS, Prep, Protocol, Sampling
from geophys_core.video.time_step import obstacle


class StoreChoice(ConfiguredOptions):
    task: Literal["detection", "physicsiq"] | None = Field(
        None, description="A benchmark: the pairs of --dataset, or the Physics-IQ candidates."
    )
    backbone: EncoderName | None = Field(
        None, description="One encoder, in place of a configuration's."
    )
    prep: Prep | None = Field(None, description="One prep (default: all that are used).")
    layers: Words | None = Field(
        None, description="Layers in place of the readouts, such as 6,12, or `all` for a sweep."
    )

    def kinds(self, runtime: Runtime, set_name: str | None = None) -> list[StoreKind]:
        """For one of the paper's video sets, the default is what all its methods read."""
        if self.backbone:
            weights, readout = identities([self.backbone], runtime), ENCODERS[self.backbone].readout
            kinds = [StoreKind(self.backbone, weights[self.backbone], p, readout) for p in PREPS]
        else:
            members = (
                members_for_set(set_name, self.config, self.encoders)
                if set_name
                else load_configuration(self, DEFAULT_FOR_PAIRS).members
            )
            kinds = Recipe.of(members, Sampling(), runtime).kinds
        chosen = {
            kind._replace(layer=layer)
            for kind in kinds
            if self.prep in (None, kind.prep)
            for layer in self.layers or [kind.layer]
        }
        if not chosen:
            raise GeoPhysError(f"none of these members uses the prep {self.prep}")
        for kind in chosen:
            require_layer(kind.backbone, kind.layer)
        return sorted(chosen)

    def set_names(self) -> list[str]:
        """The paper's video sets that --task and --dataset leave."""
        if self.task == "physicsiq":
            return [CANDIDATE_SET]
        if self.dataset:
            require_known("data set", self.dataset, PAIR_SETS)
            return [self.dataset]
        return [*PAIR_SETS, *[CANDIDATE_SET] * (self.task is None)]


class Extract(Command, StoreChoice):
    videos: UserPaths | None = Field(
        None, description="Folders, video files, or text files that list videos."
    )
    data_root: UserPath | None = Field(
        None, description="For --task detection: the data set's folder."
    )
    pairs: UserPath | None = Field(
        None, description="A JSON list of its pairs (default: those that its layout gives)."
    )
    candidates: UserPath | None = Field(
        None, description="For --task physicsiq: the folder of <scenario>/candidate_NNN.mp4."
    )
    protocol: Protocol | None = Field(  # type: ignore[assignment]
        None, description="Which frames (default: whole-clip; for a benchmark, published)."
    )
    status: bool = Field(False, description="Print what the cache holds and its size, and stop.")
    plan: bool = Field(False, description=PLAN_HELP)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.pairs and not self.data_root:
            raise ValueError("--pairs needs --data-root, the folder that its paths start from")
        given = [name for name in ("videos", "data_root", "candidates") if getattr(self, name)]
        fitting = {"detection": ["data_root"], "physicsiq": ["candidates"]}.get(self.task or "")
        if fitting and given != fitting and not self.status:
            flag = fitting[0].replace("_", "-")
            raise ValueError(f"--task {self.task} takes its videos from --{flag} alone")
        if len(given) != 1 and not self.status:
            raise ValueError(
                "name the videos with one of --videos, --data-root and --candidates, or ask for"
                " --status"
            )
        return self

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.protocol or ("whole-clip" if self.videos else "published"), self.fps)

    def _video_set(self) -> VideoSet | None:
        if self.candidates:
            return candidate_set(self.candidates)
        if not self.data_root:
            return None
        found = pair_set(self.set_names()[0], self.data_root, self.pairs)
        is_intphys2 = {pair.group for pair in found.roles.pairs} <= INTPHYS2_CONDITIONS
        return found._replace(name="intphys2") if is_intphys2 and not self.dataset else found

    def _benchmark_status(self, runtime: Runtime) -> Summary:
        rows = [
            (store.folder, store.backbone, store.layer, features.lack(store) or "complete")
            for features in (OwnFeatures(name, runtime) for name in self.set_names())
            if features.videos
            for store in by_store(features.name, self.kinds(runtime, features.name))
        ]
        return [Table(("benchmark store", "encoder", "layer", "state"), rows)] if rows else []

    def run(self) -> int:
        runtime = self.runtime()
        if self.status:
            stored = describe_stores(stored_files(self.cache))
            show([f"Stores in {self.cache.root}", *stored, *self._benchmark_status(runtime)])
            return 0
        video_set = self._video_set()
        if video_set and (released := released_root(runtime.cache.root)):
            raise GeoPhysError(
                f"{released} holds stores of the released layout, which `detect` and `verify`"
                " would read in place of ours; choose another --stores"
            )
        kinds = self.kinds(runtime, video_set.name if video_set else None)
        entries = video_set.entries() if video_set else collect_videos(self.videos or [])
        videos = describe([entry.path for entry in entries], runtime, self.source_fps)
        plan = make_plan([Demand(videos, self.sampling, kinds)], runtime.cache)
        show(describe_plan(plan, runtime.cache))
        if self.plan:
            return 0
        check_device(self.device)
        if video_set:
            write_index(video_set, videos, runtime.cache)
        fill(plan.needs, runtime)
        failed = [
            f"{video.source}: {ruled_out[1]}"
            for video in runtime.cache.with_findings(videos)
            if (ruled_out := obstacle(video, self.sampling))
        ]
        show([*failed, f"Wrote {runtime.counts['stores_written']} stores."])
        return int(bool(failed))
