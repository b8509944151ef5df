"""A configuration that suits the user's own labelled pairs."""

import os
import time
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from geophys_core.datasets.benchmarks import VideoSet
from geophys_core.datasets.pairs import describe_order, is_pair_list, labelled_pairs
from geophys_core.decisions.calibration import Metric
from geophys_core.encoders.registry import ALL_LAYERS, ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.files import fingerprint, write_json
from geophys_core.progress import track
from geophys_core.reports.calibration import Assessment
from geophys_core.reports.plan import describe_steps
from geophys_core.reports.run_record import RECORD_SUFFIX
from geophys_core.reports.terminal import Summary
from geophys_core.stores.cache import Cache
from geophys_core.stores.plan import Demand
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, plan_analysis
from geophys_core.tasks.commands import PLAN_HELP, Command, show
from geophys_core.tasks.encoded import encode_missing, store_kinds
from geophys_core.tasks.fitting import FEWEST_TO_FIT, Fitter, Halves
from geophys_core.tasks.measuring import describe, measure, report_problems
from geophys_core.tasks.options import (
    DATA_ROOT_HELP,
    ENCODER_CHOICES,
    PAIRS_HELP,
    EncoderNames,
    MeasuringOptions,
    UserPath,
)
from geophys_core.tasks.output import (
    OutputFolder,
    checked_file,
    refuse_inside,
    refuse_to_replace,
    write_record,
)
from geophys_core.tasks.pairs import PairOptions, consecutive_pairs
from geophys_core.video.sampling import PREPS

FILE_NAME = "calibration.json"
METHOD = "GeoPhys, calibrated"


class Calibrated(NamedTuple):
    content: dict[str, Any]
    """The configuration, as its file holds it."""
    findings: Findings


class CalibrateTask(Analysis, MeasuringOptions):
    """Choose members that suit your labelled pairs."""

    file_names = (FILE_NAME,)

    pairs: UserPath = Field(description=PAIRS_HELP)
    data_root: UserPath | None = Field(None, description=DATA_ROOT_HELP)
    metric: Metric = Field(
        "accuracy",
        description="accuracy adds the members that most improve the vote, at the readout layers;"
        " curvature encodes every layer, chooses one and takes the members with the largest gaps.",
    )
    size: int = Field(5, ge=1, description="How many members to choose.")
    encoders: EncoderNames | None = Field(
        None,
        description="The encoders to choose from, as in a,b (default: the paper's four)."
        f" Of: {ENCODER_CHOICES}.",
    )

    @cached_property
    def default(self) -> PairOptions:
        """The default configuration, which the fit is held against."""
        shared = {*MeasuringOptions.model_fields, "encoders"}
        return PairOptions.parse(self.model_dump(include=shared))

    @cached_property
    def _video_set(self) -> VideoSet:
        found = labelled_pairs(self.pairs, self.data_root)
        if len(found.roles.pairs) < FEWEST_TO_FIT:
            raise GeoPhysError(f"{self.pairs} has one pair: too few pairs to calibrate on")
        return found

    @cached_property
    def _paths(self) -> list[str]:
        """Plausible, implausible, plausible, and so on."""
        _, index, paths = self._video_set
        return [paths[row] for pair in index.pairs for row in (pair.vi, pair.ii)]

    @property
    def backbones(self) -> list[str]:
        """In the registry's order, so that the order in which they are named decides no tie."""
        used = {member.backbone for member in self.default.members()}
        return [name for name in ENCODERS if name in used]

    def input_files(self) -> list[str]:
        listed = [os.path.expanduser(self.pairs)] if is_pair_list(self.pairs) else []
        return [*listed, *self._video_set.paths]

    def demands(self, runtime: Runtime) -> list[Demand]:
        wanted = [
            (name, prep, ALL_LAYERS if self.metric == "curvature" else ENCODERS[name].readout)
            for name in self.backbones
            for prep in PREPS
        ]
        videos = describe(self._paths, runtime, self.source_fps)
        videos = self.on_steps(videos, consecutive_pairs(len(videos)))
        return [Demand(videos, self.sampling, store_kinds(wanted, runtime))]

    def check_out(self, folder: str) -> None:
        refuse_inside(folder, [self.pairs])

    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        content, findings = self.calibrate(runtime)
        folder.write({FILE_NAME: content})
        return findings

    def calibrate(self, runtime: Runtime) -> Calibrated:
        (demand,) = self.demands(runtime)
        encode_missing(demand, runtime)
        recipe = Recipe.of(self.default.members(), self.sampling, runtime)
        measured = measure(demand.videos, recipe, runtime, allow_still=self.allow_still)
        report_problems(self._paths, measured)
        usable = (np.array(measured.status) == "ok").reshape(-1, 2).all(1)
        if usable.sum() < FEWEST_TO_FIT:
            raise GeoPhysError(
                f"too few pairs to calibrate on: {usable.sum()} of {len(usable)} have two videos"
                " that are ok"
            )
        verdicts = self.default.verdicts(measured)
        default = np.array([0.5 if each is None else each for each, _ in verdicts], np.float64)

        fitter = Fitter(demand.videos, usable, self.backbones, self.sampling, runtime)
        fit = fitter.fit(usable, self.metric, self.size)
        if not fit.members:
            raise GeoPhysError(
                f"no member varies between the pairs of {self.pairs}; are they copies?"
            )
        held_out = None
        labels = [(pair.group, pair.sub) for pair in self._video_set.roles.pairs]
        if halves := Halves.of(demand.videos, labels, usable):
            trainings = track(halves.training, "Held-out splits", len(halves.training))
            credit = [fitter.fit(each, self.metric, self.size).credit for each in trainings]
            held_out = halves.held_out(np.array(credit), default)
        accuracies = (100 * float(fit.credit.mean()), 100 * float(default.mean()))
        assessment = Assessment(len(usable), int((~usable).sum()), *accuracies, held_out)

        settings = self.model_dump(include={"metric", "size", "protocol", "fps"})
        content = {
            "method": METHOD,
            "task": "detection",
            "fusion": "sumz_scale",
            "calibration": {**settings, "layers": fit.layers, **assessment.to_json()},
            "members": [
                {**member._asdict(), "scale": scale}
                for member, scale in zip(fit.members, fit.scales, strict=True)
            ],
        }
        layers = ", ".join(f"{name} {layer}" for name, layer in fit.layers.items())
        summary: Summary = [
            f"Members chosen by {self.metric} on {usable.sum()} pairs: {len(fit.members)}."
            f" Layers: {layers}.",
            *describe_steps(demand.videos, self.sampling),
            *describe_order(self.pairs, self._paths),
        ]
        return Calibrated(content, Findings([*summary, *assessment.summary()], measured.status))


class Calibrate(CalibrateTask, Command):
    out: UserPath | None = Field(
        None, description=f"The JSON file to write (default: {FILE_NAME} in this folder)."
    )
    plan: bool = Field(False, description=PLAN_HELP)

    def run(self) -> int:
        if self.plan:
            show(plan_analysis(self))
            return 0
        path, (_, findings) = self.write()
        show([*findings.summary, f"Wrote {path}, in the form that --config reads."])
        return int(findings.some_failed)

    def write(self) -> tuple[str, Calibrated]:
        """Write the configuration and its run record."""
        started, runtime, inputs = time.perf_counter(), self.runtime(), self.input_files()
        path = checked_file(self.out, FILE_NAME, "configuration", _is_calibration, self)
        refuse_to_replace([path], inputs)
        calibrated = self.calibrate(runtime)
        write_json(os.path.realpath(path), calibrated.content, indent=2)
        statuses, seconds = calibrated.findings.statuses, {"total": time.perf_counter() - started}
        write_record(path + RECORD_SUFFIX, self, runtime, statuses, seconds)
        return path, calibrated


def _is_calibration(start: bytes) -> bool:
    return f'"method": "{METHOD}"'.encode() in start


class Calibration(dict[str, Any]):
    """A configuration's content, which can be passed as `config`."""

    def __init__(self, content: dict[str, Any], cache: Cache) -> None:
        super().__init__(content)
        self._cache = cache

    def __fspath__(self) -> str:
        """A file of what it holds now: `out` may since have been replaced, or this edited."""
        path = self._cache.folder("calibrations", f"{fingerprint(self)}.json")
        write_json(path, self, indent=2)
        return path


def fit(given: dict[str, object]) -> Calibration:
    command = Calibrate.parse(given)
    content, _ = command.write()[1] if command.out else command.calibrate(command.runtime())
    return Calibration(content, command.cache)
