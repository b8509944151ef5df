"""A score for each video."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import median_low

import numpy as np
from pydantic import Field

from geophys_core.arrays import Floats
from geophys_core.datasets.folders import Entry, collect_videos
from geophys_core.datasets.reference import (
    Reference,
    is_saved_reference,
    read_reference,
    require_settings,
    write_reference,
)
from geophys_core.decisions.paired import paired_differences
from geophys_core.decisions.score import SCORE_SIGNALS, percentile_scores
from geophys_core.encoders.registry import ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.members import Member
from geophys_core.reports.paired import describe_differences
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.stores.recipe import identities
from geophys_core.tasks.base import Outcome, Task, rows_by_group
from geophys_core.tasks.configurations import check_member
from geophys_core.tasks.measuring import Measurements
from geophys_core.tasks.options import (
    ENCODER_CHOICES,
    EncoderName,
    MeasuringOptions,
    UserPath,
    UserPaths,
)
from geophys_core.video.sampling import Prep
from geophys_core.video.sources import Video
from geophys_core.video.time_step import Comparison, on_step, require_rates


class ScoreOptions(MeasuringOptions):
    backbone: EncoderName = Field("dinov3", description=f"The encoder: {ENCODER_CHOICES}.")
    layer: str | None = Field(None, description="Its layer (default: its readout).")
    prep: Prep = Field("direct", description="direct squeezes each frame; hf crops its centre.")
    reference: UserPaths | None = Field(
        None,
        description="The videos that set the percentiles, or a saved reference (default: those"
        " being scored).",
    )
    save_reference: UserPath | None = Field(
        None, description="A .json file in which to save the reference, to give to --reference."
    )

    def members(self) -> list[Member]:
        layer = self.layer or ENCODERS[self.backbone].readout
        members = [Member(self.backbone, layer, self.prep, each, "mean") for each in SCORE_SIGNALS]
        check_member(members[0])
        return members

    def _settings(self) -> dict[str, object]:
        """All that has to agree for two runs' signals to compare."""
        return {
            **self.model_dump(include={"backbone", "prep", "protocol", "fps", "allow_still"}),
            "layer": self.members()[0].layer,
            "weights": identities([self.backbone], self.runtime())[self.backbone],
        }

    @cached_property
    def saved(self) -> Reference | None:
        if not self.reference or not any(map(is_saved_reference, self.reference)):
            return None
        if len(self.reference) > 1:
            raise GeoPhysError("a saved reference stands alone; give --reference nothing else")
        saved = read_reference(self.reference[0], SCORE_SIGNALS)
        require_settings(self.reference[0], saved, self._settings())
        return saved

    def check_call(self, is_reference: Sequence[bool]) -> None:
        if len(is_reference) == 1 and not self.saved:
            raise GeoPhysError(
                "a score is a percentile among videos, so one video alone has none; add more"
                " videos, or give a reference"
            )
        if path := self.save_reference:
            if self.saved:
                raise GeoPhysError("this reference is saved already; leave --save-reference out")
            if not is_saved_reference(path):
                raise GeoPhysError(f"--save-reference names a .json file, and {path} is none")
            if os.path.exists(os.path.expanduser(path)):
                read_reference(path, SCORE_SIGNALS)  # Nobody else's file is replaced.

    def on_steps(self, videos: Sequence[Video], comparisons: Iterable[Comparison]) -> list[Video]:
        if (self.saved or self.save_reference) and not self.sampling.published:
            require_rates(videos, "a saved reference")
        if self.saved and self.saved.step and not self.fps:
            return [on_step(video, self.saved.step) for video in videos]
        return super().on_steps(videos, comparisons)

    def score_rows(self, measured: Measurements, is_reference: Sequence[bool]) -> Floats:
        """[videos, 6]: the score, then the five signals. NaN for a video that is not ok."""
        usable = measured.usable()
        if self.saved:
            reference = self.saved.table(SCORE_SIGNALS)
        else:
            places = _reference_places(measured, is_reference)
            reference = measured.values[places]
            if self.save_reference:
                self._save(self.save_reference, reference, [measured.steps[at] for at in places])
        signals = measured.values[usable]
        rows = np.full((len(is_reference), 1 + len(SCORE_SIGNALS)), np.nan)
        rows[usable] = np.column_stack([percentile_scores(signals, reference), signals])
        return rows

    def _save(self, path: str, signals: Floats, steps: Sequence[float | None]) -> None:
        if not steps:
            raise GeoPhysError(f"no video is ok, so there is no reference to save in {path}")
        step = None if self.sampling.published else median_low(filter(None, steps))
        named = dict(zip(SCORE_SIGNALS, signals.T, strict=True))
        write_reference(path, Reference.of(self._settings(), step, named))


def _reference_places(measured: Measurements, is_reference: Sequence[bool]) -> list[int]:
    if not any(is_reference):
        return measured.usable()
    if places := [row for row in measured.usable() if is_reference[row]]:
        return places
    first = is_reference.index(True)
    raise GeoPhysError(
        f"no reference video can be used; the first is {measured.status[first]}"
        f" ({measured.detail[first]})"
    )


def by_folder(entries: Sequence[Entry]) -> Comparison:
    """A score compares all its videos, those of the reference too."""
    folders: dict[tuple[str, bool], list[int]] = {}
    for row, entry in enumerate(entries):
        folders.setdefault((entry.group, entry.is_reference), []).append(row)
    return list(folders.values())


class ScoreTask(ScoreOptions, Task):
    """Score each video: 0.5 is typical of the reference, and higher is less plausible."""

    table_name = "scores.csv"
    columns = ("folder", "video", "geophys_score", *SCORE_SIGNALS, "status")

    videos: UserPaths = Field(description="Folders, video files, or text files that list videos.")

    def entries(self) -> list[Entry]:
        others = collect_videos([] if self.saved else self.reference or [])
        entries = collect_videos(self.videos)
        entries += [each._replace(is_reference=True) for each in others]
        self.check_call([entry.is_reference for entry in entries])
        return entries

    def other_inputs(self) -> object:
        return self.saved

    def side_effects_hold(self) -> bool:
        return not self.save_reference or os.path.exists(os.path.expanduser(self.save_reference))

    def comparisons(self, entries: Sequence[Entry]) -> Iterable[Comparison]:
        return [by_folder(entries)]

    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome:
        scores = self.score_rows(measured, [entry.is_reference for entry in entries])
        rows = [
            (entry.group, entry.name, *numbers, status)
            for entry, numbers, status in zip(
                entries, scores.tolist(), measured.status, strict=True
            )
            if not entry.is_reference
        ]
        folders = [
            (
                folder,
                *_folder_figures(scores[places, 0], Counter(measured.status[p] for p in places)),
            )
            for folder, places in rows_by_group(entries).items()
        ]
        headings = ("folder", "mean score", "standard error", "count", "still", "not measured")
        summary: Summary = [Table(headings, folders), "A higher score is less plausible."]
        if len(folders) == 1 and not self.reference:
            summary.append(
                "A folder scored alone has a mean of 0.5. To compare models, name each one's folder"
                " or give a reference."
            )
        scored = ((row[0], row[1], float(row[2])) for row in rows)
        summary += describe_differences(paired_differences(scored))
        if self.save_reference:
            summary.append(f"The reference is saved in {self.save_reference}.")
        return Outcome(Table(self.columns, rows), summary)


def _folder_figures(scores: Floats, statuses: Counter[str]) -> tuple[float, float, int, str, int]:
    scored = scores[~np.isnan(scores)]
    count = len(scored)
    return (
        float(scored.mean()) if count else math.nan,
        float(scored.std(ddof=1)) / math.sqrt(count) if count > 1 else math.nan,
        count,
        f"{statuses['still'] / len(scores):.0%}",
        len(scores) - statuses["ok"] - statuses["still"],
    )
