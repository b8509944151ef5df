"""A trajectory's speed around a reveal, valid minus invalid, set beside an EEG trace."""

import logging
import math
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from geophys_core.arrays import Floats
from geophys_core.datasets.benchmarks import VideoSet
from geophys_core.datasets.pairs import describe_order, is_pair_list, labelled_pairs
from geophys_core.datasets.recordings import Reveal, Trace, condition_key, read_reveals, read_traces
from geophys_core.decisions.courses import ROUNDING, binned, held, shared_part
from geophys_core.decisions.gaps import Resampler
from geophys_core.decisions.lags import FEWEST_SHARED_STEPS, Course, search_lags, usable_lags
from geophys_core.errors import GeoPhysError
from geophys_core.reports import alignment
from geophys_core.reports.alignment import Alignment, Condition
from geophys_core.reports.plan import describe_steps
from geophys_core.reports.plots import plot_files
from geophys_core.reports.terminal import Summary
from geophys_core.stores.plan import Demand
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Findings
from geophys_core.tasks.commands import EncodingAnalysisCommand
from geophys_core.tasks.encoded import encoded
from geophys_core.tasks.measuring import Measurements, describe, report_problems
from geophys_core.tasks.options import DATA_ROOT_HELP, PAIRS_HELP, Rate, UserPath
from geophys_core.tasks.output import refuse_inside
from geophys_core.tasks.pairs import scenes
from geophys_core.tasks.tabulating import LongTable, Results, Tabulation
from geophys_core.tasks.trajectory import TrajectoryOptions
from geophys_core.video.time_step import on_common_steps, require_rates

log = logging.getLogger("geophys")

REVEALS_NAME = "reveals.csv"
NUMBERED = re.compile(r"(.+?)[\s_.-]*\d+")
LONGEST_HOLE = 4
"""In steps. A longer stretch with no EEG sample is not interpolated."""

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Speeds(NamedTuple):
    frames: Floats
    """[T]: the numbers of the source's frames."""
    fps: float
    step: float
    """In seconds."""
    values: Floats
    """[T - 1]"""


class AlignTask(TrajectoryOptions, Tabulation):
    """Lock each pair's speeds to its reveal, and correlate their difference with EEG by lag."""

    file_names = (
        *("align.csv", "align_means.csv", "align_lags.csv", "align_peaks.csv"),
        *plot_files(["align"]),
    )

    pairs: UserPath = Field(description=PAIRS_HELP)
    data_root: UserPath | None = Field(None, description=DATA_ROOT_HELP)
    eeg: UserPath | None = Field(
        None, description="A table of seconds (from the reveal), condition and value."
    )
    eeg_unit: str = Field("a.u.", description="The unit of its values, for the plot.")
    reveal: Seconds | None = Field(
        None, description="The reveal's time in every clip, in seconds from its start."
    )
    reveals: UserPath | None = Field(
        None,
        description="A table of case (or video), seconds (or frame) and, if wanted, condition"
        f" (default: {REVEALS_NAME} in the folder of cases, or beside the pair list).",
    )
    span: Rate | None = Field(
        None, description="Seconds to keep on each side of the reveal (default: all)."
    )
    max_lag: Seconds = Field(0.5, description="The longest lag to try each way, in seconds.")

    @cached_property
    def _video_set(self) -> VideoSet:
        return labelled_pairs(self.pairs, self.data_root)

    @cached_property
    def _reveals_table(self) -> str | None:
        folder = os.path.dirname(self.pairs) if is_pair_list(self.pairs) else self.pairs
        usual = os.path.join(folder, REVEALS_NAME)
        return self.reveals or (usual if os.path.isfile(os.path.expanduser(usual)) else None)

    @cached_property
    def _reveals(self) -> list[Reveal]:
        """Of each pair, with its condition filled in."""
        _, index, _ = self._video_set
        is_list = is_pair_list(self.pairs)
        names = [
            [index.videos[pair.ii], "/".join(pair[:4]), os.path.dirname(index.videos[pair.ii])]
            if is_list
            else [pair.group, f"{pair.group}/{os.path.basename(index.videos[pair.ii])}"]
            for pair in index.pairs
        ]
        listed = [Reveal("", math.nan, math.nan)] * len(names)
        if self._reveals_table:
            listed = read_reveals(self._reveals_table, names)
        reveals = []
        for pair, each in zip(index.pairs, listed, strict=True):
            numbered = None if is_list else NUMBERED.fullmatch(pair.group)
            usual = numbered[1] if numbered else pair.group
            usual = "all" if usual.isdecimal() and not is_list else usual
            timed = each if self.reveal is None else Reveal("", self.reveal, math.nan)
            reveals.append(timed._replace(condition=each.condition or usual))
        return reveals

    @property
    def _is_locked(self) -> bool:
        return not (math.isnan(self._reveals[0].seconds) and math.isnan(self._reveals[0].frame))

    @cached_property
    def _traces(self) -> dict[str, Trace]:
        if not self.eeg:
            return {}
        traces = read_traces(self.eeg)
        conditions = dict.fromkeys(each.condition for each in self._reveals)
        if not any(condition_key(name) in traces for name in conditions):
            raise GeoPhysError(
                f"the conditions of {self.eeg} ({', '.join(list(traces)[:5])}) are none of the"
                f" pairs' ({', '.join(list(conditions)[:5])}); rename them, or give each pair its"
                " condition in --reveals"
            )
        if not self._is_locked and any(each.seconds[0] < 0 for each in traces.values()):
            raise GeoPhysError(
                f"the seconds of {self.eeg} count from an event, as some are negative; say when"
                " it is in the clips with --reveal or --reveals"
            )
        return traces

    def input_files(self) -> list[str]:
        tables = [self.pairs if is_pair_list(self.pairs) else None, self._reveals_table, self.eeg]
        return [*map(os.path.expanduser, filter(None, tables)), *self._video_set.paths]

    def check_out(self, folder: str) -> None:
        refuse_inside(folder, [self.pairs])

    def demands(self, runtime: Runtime) -> list[Demand]:
        videos = describe(self._video_set.paths, runtime, self.source_fps)
        require_rates(videos, "align")
        # Speeds are averaged over pairs, so all the clips share one time step.
        videos = on_common_steps(videos, [[range(len(videos))]], self.sampling)
        return [self.demand(videos, runtime)]

    def results(self, runtime: Runtime) -> Results:
        # The tables are read first, so that a slip in one costs no encoding.
        reveals, traces = self._reveals, self._traces
        (demand,) = self.demands(runtime)
        speeds, measured = self._speeds(demand, runtime)
        pairs = self._video_set.roles.pairs
        places: dict[str, list[int]] = {}
        spellings: dict[str, str] = {}
        for place, (pair, reveal) in enumerate(zip(pairs, reveals, strict=True)):
            if pair.vi in speeds and pair.ii in speeds:
                name = spellings.setdefault(condition_key(reveal.condition), reveal.condition)
                places.setdefault(name, []).append(place)
        if not places:
            raise GeoPhysError("no pair has two videos that can be used")
        steps = sorted(each.step for each in speeds.values())
        step = steps[len(steps) // 2]
        conditions = [self._condition(name, at, speeds, step) for name, at in places.items()]
        searches = len(spellings.keys() & traces)
        conditions = [self._with_trace(each, step, searches) for each in conditions]
        found = Alignment(self.member, step, self._is_locked, conditions, self.eeg_unit)

        used = sum(map(len, places.values()))
        summary: Summary = [
            *alignment.describe(found),
            f"Pairs: {len(pairs)}. Left out: {len(pairs) - used}.",
            *self._notes(spellings),
            *describe_steps(demand.videos, self.sampling),
        ]
        tables = {
            stem: LongTable(table.columns, partial(iter, table.rows))
            for stem, table in alignment.tables(found).items()
        }
        plots = {"align": partial(alignment.plot, found)}
        return Results(tables, plots, Findings(summary, measured.status))

    def _speeds(self, demand: Demand, runtime: Runtime) -> tuple[dict[int, Speeds], Measurements]:
        """By row, of the videos that are ok."""
        speeds, measured = {}, Measurements(np.empty(0), [], [])
        for row, found in enumerate(encoded(demand, runtime, allow_still=self.allow_still)):
            measured.status.append(found.status)
            measured.detail.append(found.detail)
            if found.status == "ok":
                frames = np.array(found.video.selection(self.sampling).indices, np.float64)
                step = found.video.step(self.sampling) or math.nan
                values = self.geometry(found).pooled_steps(self.agg, self.norm).speeds
                speeds[row] = Speeds(frames, found.video.fps, step, values)
        report_problems(self._video_set.paths, measured)
        return speeds, measured

    def _locked(self, row: int, speeds: Speeds, reveal: Reveal, step: float) -> Course:
        frames, fps, own_step, values = speeds
        # The nearest frame, as a time typed with few decimals may fall just beside it.
        frame = round(reveal.seconds * fps) if reveal.seconds >= 0 else np.nan_to_num(reveal.frame)
        if frame > frames[-1]:
            raise GeoPhysError(
                f"the reveal of {self._video_set.paths[row]} is at {frame / fps:.3g} s, and its"
                f" last measured frame at {frames[-1] / fps:.3g} s"
            )
        # Counted in measured frames, which are evenly spaced even where a file repeats some.
        places = np.arange(len(frames))
        course = held((places - np.interp(frame, frames, places)) * own_step / step, values)
        reach = math.floor(self.span / step + ROUNDING) if self.span else len(frames) * 2
        return course.between(-reach, reach + 1)

    def _condition(
        self, name: str, places: Sequence[int], speeds: Mapping[int, Speeds], step: float
    ) -> Condition:
        pairs = [self._video_set.roles.pairs[place] for place in places]
        start, both = shared_part(
            [
                self._locked(row, speeds[row], self._reveals[place], step)
                for place, pair in zip(places, pairs, strict=True)
                for row in (pair.vi, pair.ii)
            ]
        )
        if not both.size:
            raise GeoPhysError(f"the clips of {name} share no time around their reveals")
        valid, invalid = both[::2], both[1::2]
        differences = Course(start, valid - invalid)
        sides = (differences.between(start, 0), differences.between(0, differences.stop))
        before, after = (
            side.values.mean(1) if side.steps else np.full(len(pairs), np.nan) for side in sides
        )
        resampler = Resampler(scenes(pairs))
        means = resampler.estimates(np.column_stack([before, after, after - before]))
        course = Course(start, np.array(resampler.estimates(differences.values)).T)
        return Condition(name, len(pairs), course, valid.mean(0), invalid.mean(0), means)

    def _with_trace(self, condition: Condition, step: float, searches: int) -> Condition:
        if (trace := self._traces.get(condition_key(condition.name))) is None:
            return condition
        model = condition.course._replace(values=condition.course.values[0])
        most = min(math.floor(self.max_lag / step + ROUNDING), 10 * len(model.steps))
        times = trace.seconds / step
        near = (times >= model.start - most - 0.5) & (times < model.stop + most - 0.5)
        recorded = binned(times[near], trace.values[near]) if near.any() else None
        lags = usable_lags(model, recorded, most) if recorded else []
        if recorded is None or not lags or len(np.unique(times[near])) < FEWEST_SHARED_STEPS:
            raise GeoPhysError(
                f"{self.eeg} covers {trace.seconds[0]:g} to {trace.seconds[-1]:g} s of"
                f" {condition.name}, and the clips {model.start * step:.3g} to"
                f" {(model.stop - 1) * step:.3g} s; they must share {FEWEST_SHARED_STEPS} samples"
                f" and steps of {step:.3g} s. Are its times in seconds, from the reveal?"
            )
        if (holes := np.diff(times[near])).max() > LONGEST_HOLE + ROUNDING:
            first, last = trace.seconds[near][holes.argmax() :][:2]
            raise GeoPhysError(
                f"{self.eeg} has no value of {condition.name} between {first:g} and {last:g} s;"
                " fill that hole, or cut the trace at it"
            )
        search = search_lags(model, recorded, lags, searches)
        return condition._replace(trace=recorded, search=search)

    def _notes(self, conditions: Mapping[str, str]) -> Summary:
        notes: Summary = []
        if not self._is_locked:
            log.warning("No --reveal or --reveals was given, so times count from each clip's start")
        elif self.reveal is None:
            notes.append(f"The reveals are those in {self._reveals_table}.")
        notes += describe_order(self.pairs, self._video_set.paths)
        if self.eeg and (bare := [at for key, at in conditions.items() if key not in self._traces]):
            notes.append(f"{self.eeg} has no trace of {', '.join(bare)}.")
        if spare := [name for name in self._traces if name not in conditions]:
            notes.append(f"No pair is of the EEG's {', '.join(spare)}.")
        return notes


class Align(AlignTask, EncodingAnalysisCommand):
    pass
