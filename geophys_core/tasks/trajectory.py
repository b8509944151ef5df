"""One pooled trajectory of a video, frame by frame."""

import os
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from geophys_core.encoders.registry import ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.evaluate import Geometry
from geophys_core.geometry.members import Member
from geophys_core.stores.plan import Demand
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.configurations import check_member
from geophys_core.tasks.encoded import Encoded, encoded, store_kinds
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.options import ENCODER_CHOICES, EncoderName, MeasuringOptions
from geophys_core.video.sampling import Prep
from geophys_core.video.sources import Source, Video


class TrajectoryOptions(MeasuringOptions):
    backbone: EncoderName = Field("cornet", description=f"The encoder: {ENCODER_CHOICES}.")
    layer: str | None = Field(None, description="Its layer (default: its readout).")
    prep: Prep = Field("direct", description="direct squeezes each frame; hf crops its centre.")
    agg: Literal["mean", "flat", "cls"] = Field("mean", description="How each frame is pooled.")
    norm: Literal["-", "l2"] = Field("-", description="l2 scales each pooled frame to length 1.")

    @property
    def member(self) -> Member:
        """Any signal of the trajectory would do."""
        layer = self.layer or ENCODERS[self.backbone].readout
        member = Member(self.backbone, layer, self.prep, "curv", self.agg, self.norm)
        check_member(member)
        return member

    def demand(self, videos: list[Video], runtime: Runtime) -> Demand:
        wanted = (self.backbone, self.prep, self.member.layer)
        return Demand(videos, self.sampling, store_kinds([wanted], runtime))

    def geometry(self, found: Encoded) -> Geometry:
        (store,) = found.stores.values()
        return Geometry(store.layers[self.member.layer])


def trajectory(source: Source, given: Mapping[str, object]) -> dict[str, Any]:
    call = TrajectoryOptions.parse(given)
    runtime = call.runtime()
    demand = call.demand(describe([source], runtime, call.source_fps), runtime)
    (found,) = encoded(demand, runtime, allow_still=call.allow_still)
    if not found.stores:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the video"
        raise GeoPhysError(f"{name}: {found.status} ({found.detail})")
    geometry = call.geometry(found)
    steps = geometry.pooled_steps(call.agg, call.norm)
    frames = np.array(found.video.selection(call.sampling).indices)
    return {
        "gram": geometry.gram(call.agg, call.norm),
        "speed": steps.speeds,
        "angle": steps.angles,
        "acceleration": steps.accelerations,
        "frames": frames,
        "seconds": frames / found.video.fps if found.video.fps else None,
        "status": found.status,
    }
