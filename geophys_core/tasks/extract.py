"""Filling the cache ahead of time, and showing what it holds."""

from pydantic import Field

from geophys_core.datasets.folders import collect_videos
from geophys_core.encoders.registry import ALL_LAYERS, ENCODERS
from geophys_core.errors import GeoPhysError, require_known
from geophys_core.reports.inventory import describe_stores
from geophys_core.reports.plan import describe_plan
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.fill import check_device, fill
from geophys_core.stores.inventory import stored_files
from geophys_core.stores.plan import Demand, clip_of, make_plan
from geophys_core.stores.recipe import Recipe, identities
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.commands import PLAN_HELP, Command, show
from geophys_core.tasks.configurations import DEFAULT_FOR_PAIRS, load_configuration
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.options import ConfiguredOptions, EncoderName, UserPaths, Words
from geophys_core.video.sampling import PREPS, Prep


class Extract(Command, ConfiguredOptions):
    videos: UserPaths | None = Field(
        None, description="Folders, video files, or text files that list videos."
    )
    backbone: EncoderName | None = Field(
        None, description="One encoder, in place of a configuration's."
    )
    prep: Prep | None = Field(None, description="One prep (default: all that are used).")
    layers: Words | None = Field(
        None, description="Layers in place of the readouts, such as 6,12, or `all` for a sweep."
    )
    status: bool = Field(False, description="Print what the cache holds and its size, and stop.")
    plan: bool = Field(False, description=PLAN_HELP)

    def kinds(self, runtime: Runtime) -> list[StoreKind]:
        if self.backbone:
            weights, readout = identities([self.backbone], runtime), ENCODERS[self.backbone].readout
            kinds = [StoreKind(self.backbone, weights[self.backbone], p, readout) for p in PREPS]
        else:
            members = load_configuration(self, DEFAULT_FOR_PAIRS).members
            kinds = Recipe.of(members, self.sampling, runtime).kinds
        chosen = {
            kind._replace(layer=layer)
            for kind in kinds
            if self.prep in (None, kind.prep)
            for layer in self.layers or [kind.layer]
        }
        for kind in chosen:
            known = (*ENCODERS[kind.backbone].layers, ALL_LAYERS)
            require_known(f"layer of {kind.backbone}:", kind.layer, known)
        return sorted(chosen)

    def run(self) -> int:
        if self.status:
            show([f"Stores in {self.cache.root}", *describe_stores(stored_files(self.cache))])
            return 0
        if self.videos is None:
            raise GeoPhysError("name the videos with --videos, or ask for --status")
        runtime = self.runtime()
        kinds = self.kinds(runtime)
        videos = describe([entry.path for entry in collect_videos(self.videos)], runtime)
        plan = make_plan([Demand(videos, self.sampling, kinds)], runtime.cache)
        show(describe_plan(plan, runtime.cache))
        if self.plan:
            return 0
        check_device(self.device)
        fill(plan.needs, runtime)
        failed = [
            f"{video.source}: {video.problem or 'too short'}"
            for video in runtime.cache.with_findings(videos)
            if not clip_of(video, self.sampling)
        ]
        show([*failed, f"Wrote {runtime.counts['stores_written']} stores."])
        return int(bool(failed))
