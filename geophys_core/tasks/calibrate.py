"""A configuration that suits the user's own labelled pairs."""

import json
import os
import time
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from geophys_core.datasets.folders import VIDEO_SUFFIXES, Entry
from geophys_core.decisions.calibration import Metric
from geophys_core.encoders.registry import ALL_LAYERS, ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.files import fingerprint, read_user_text, write_json
from geophys_core.progress import track
from geophys_core.reports.calibration import Assessment
from geophys_core.reports.plan import describe_steps
from geophys_core.reports.run_record import run_record
from geophys_core.reports.terminal import Summary
from geophys_core.stores.fill import check_device, fill
from geophys_core.stores.plan import Demand, make_plan
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, checked_folder, plan_analysis
from geophys_core.tasks.commands import PLAN_HELP, Command, show
from geophys_core.tasks.encoded import store_kinds
from geophys_core.tasks.fitting import FEWEST_TO_FIT, Fitter, Halves
from geophys_core.tasks.measuring import measure, report_problems
from geophys_core.tasks.options import ENCODER_CHOICES, EncoderNames, MeasuringOptions, UserPath
from geophys_core.tasks.pairs import PairsTask
from geophys_core.video.sampling import PREPS

FILE_NAME = "calibration.json"


class Calibrated(NamedTuple):
    content: dict[str, Any]
    """The configuration, as its file holds it."""
    findings: Findings


class CalibrateTask(Analysis, MeasuringOptions):
    """Choose members that suit your labelled pairs."""

    file_names = (FILE_NAME,)

    pairs: UserPath = Field(
        description="A folder of <case>/ folders with two videos each, of which the first in sorted"
        " order is the plausible one; or a JSON list of pairs."
    )
    data_root: UserPath | None = Field(
        None, description="The folder that a list's paths start from."
    )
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
    def default(self) -> PairsTask:
        """The same pairs under the default configuration."""
        path = os.path.expanduser(self.pairs)
        if not os.path.exists(path):
            raise GeoPhysError(f"no such folder or pair list: {self.pairs}")
        if os.path.isdir(path) and self.data_root:
            raise GeoPhysError(f"--data-root goes with a pair list, and {self.pairs} is a folder")
        if not os.path.isdir(path) and not self.data_root:
            raise GeoPhysError(
                f"{self.pairs} is no folder of cases; a pair list needs --data-root, the folder"
                " that its paths start from"
            )
        shared = self.model_dump(include={*MeasuringOptions.model_fields, "encoders", "data_root"})
        return PairsTask.parse(shared | {"pairs" if self.data_root else "videos": self.pairs})

    @cached_property
    def entries(self) -> list[Entry]:
        """Plausible, implausible, plausible, and so on."""
        entries = self.default.entries()
        if len(entries) < 2 * FEWEST_TO_FIT:
            raise GeoPhysError(f"{self.pairs} has one pair: too few pairs to calibrate on")
        return entries

    @property
    def backbones(self) -> list[str]:
        """In the registry's order, so that the order in which they are named decides no tie."""
        used = {member.backbone for member in self.default.members()}
        return [name for name in ENCODERS if name in used]

    def input_files(self) -> list[str]:
        listed = [os.path.expanduser(self.pairs)] if self.data_root else []
        return [*listed, *dict.fromkeys(entry.path for entry in self.entries)]

    def demands(self, runtime: Runtime) -> list[Demand]:
        wanted = [
            (name, prep, ALL_LAYERS if self.metric == "curvature" else ENCODERS[name].readout)
            for name in self.backbones
            for prep in PREPS
        ]
        kinds = store_kinds(wanted, runtime)
        return [Demand(self.default.described(self.entries, runtime), self.sampling, kinds)]

    def analyse(self, folder: str, runtime: Runtime) -> Findings:
        content, findings = self.calibrate(runtime)
        write_json(os.path.join(folder, FILE_NAME), content, indent=2)
        return findings

    def calibrate(self, runtime: Runtime) -> Calibrated:
        (demand,) = self.demands(runtime)
        check_device(runtime.device)
        fill(make_plan([demand], runtime.cache).needs, runtime)
        recipe = Recipe.of(self.default.members(), self.sampling, runtime)
        measured = measure(demand.videos, recipe, runtime, allow_still=self.allow_still)
        report_problems([entry.path for entry in self.entries], measured)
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
        if halves := Halves.of(demand.videos, self._labels(), usable):
            trainings = track(halves.training, "Held-out splits", len(halves.training))
            credit = [fitter.fit(each, self.metric, self.size).credit for each in trainings]
            held_out = halves.held_out(np.array(credit), default)
        accuracies = (100 * float(fit.credit.mean()), 100 * float(default.mean()))
        assessment = Assessment(len(usable), int((~usable).sum()), *accuracies, held_out)

        settings = self.model_dump(include={"metric", "size", "protocol", "fps"})
        content = {
            "method": "GeoPhys, calibrated",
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
            f"Chose {len(fit.members)} members by {self.metric} on {usable.sum()} pairs."
            f" Layers: {layers}.",
            *describe_steps(demand.videos, self.sampling),
        ]
        if not self.data_root:
            first = self.entries[0].path
            summary.append(f"The first in sorted order, such as {first}, counts as plausible.")
        return Calibrated(content, Findings([*summary, *assessment.summary()], measured.status))

    def _labels(self) -> list[tuple[str, str]]:
        """Each pair's group and its scene within that. In a folder, a case is both."""
        if self.data_root:
            return [(pair.group, pair.sub) for pair in self.default.listed.roles.pairs]
        return [(entry.group, "") for entry in self.entries[::2]]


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
        show([*findings.summary, f"Wrote {path}; use it with --config."])
        return int(findings.some_failed)

    def write(self) -> tuple[str, Calibrated]:
        """Write the configuration and its run record."""
        started, runtime, path = time.perf_counter(), self.runtime(), self._checked_path()
        calibrated = self.calibrate(runtime)
        write_json(os.path.realpath(path), calibrated.content, indent=2)
        statuses, seconds = calibrated.findings.statuses, {"total": time.perf_counter() - started}
        record = run_record(self.task_name(), self.model_dump(), runtime, statuses, seconds)
        write_json(f"{path}.run.json", record, indent=2)
        return path, calibrated

    def _checked_path(self) -> str:
        """Checked before the work, so that hours of encoding do not end on a bad path."""
        path, inputs = os.path.expanduser(self.out or FILE_NAME), self.input_files()
        folder, name = os.path.split(path)
        if not name or (os.path.exists(path) and not os.path.isfile(path)):
            raise GeoPhysError(f"--out names the configuration's file, and {path} cannot be one")
        if path.lower().endswith((*VIDEO_SUFFIXES, ".webp")):
            raise GeoPhysError(f"--out names a JSON file, and {path} is a video's name")
        if os.path.exists(path) and os.path.realpath(path) in map(os.path.realpath, inputs):
            raise GeoPhysError(f"the results would replace the input {path}; choose another --out")
        if self.out is None and os.path.exists(path) and not _is_calibration(path):
            raise GeoPhysError(f"{path} is here already and is not ours; choose with --out")
        os.makedirs(folder or ".", exist_ok=True)
        checked_folder(folder or ".", (name, f"{name}.run.json"), self)
        return path


def _is_calibration(path: str) -> bool:
    with suppress(GeoPhysError, ValueError, TypeError, KeyError):
        return "held_out" in json.loads(read_user_text(path))["calibration"]
    return False


def fit(given: dict[str, object]) -> tuple[str, dict[str, Any]]:
    """The configuration's path and content. With no `out` it is kept in the cache."""
    command = Calibrate.parse(given)
    if command.out:
        path, (content, _) = command.write()
        return os.path.abspath(path), content
    content, _ = command.calibrate(command.runtime())
    path = command.cache.folder("calibrations", f"{fingerprint(content)}.json")
    write_json(path, content, indent=2)
    return path, content
