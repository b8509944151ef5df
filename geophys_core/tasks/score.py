"""A score for each video."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import Field

from geophys_core.arrays import Floats
from geophys_core.datasets.folders import Entry, collect_videos
from geophys_core.decisions.paired import paired_differences
from geophys_core.decisions.score import SCORE_SIGNALS, percentile_scores
from geophys_core.encoders.registry import ENCODERS
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.members import Member
from geophys_core.reports.paired import describe_differences
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.tasks.base import Outcome, Task, rows_by_group
from geophys_core.tasks.configurations import check_member
from geophys_core.tasks.measuring import Measurements
from geophys_core.tasks.options import ENCODER_CHOICES, EncoderName, MeasuringOptions, UserPaths
from geophys_core.video.sampling import Prep
from geophys_core.video.time_step import Comparison


class ScoreOptions(MeasuringOptions):
    backbone: EncoderName = Field("dinov3", description=f"The encoder: {ENCODER_CHOICES}.")
    layer: str | None = Field(None, description="Its layer (default: its readout).")
    prep: Prep = Field("direct", description="direct squeezes each frame; hf crops its centre.")

    def members(self) -> list[Member]:
        layer = self.layer or ENCODERS[self.backbone].readout
        members = [Member(self.backbone, layer, self.prep, each, "mean") for each in SCORE_SIGNALS]
        check_member(members[0])
        return members


def check_comparable(is_reference: Sequence[bool]) -> None:
    if len(is_reference) == 1:
        raise GeoPhysError(
            "a score is a percentile among videos, so one video alone has none; add more videos,"
            " or give a reference"
        )


def by_folder(entries: Sequence[Entry]) -> Comparison:
    """A score compares all its videos, those of the reference too."""
    folders: dict[tuple[str, bool], list[int]] = {}
    for row, entry in enumerate(entries):
        folders.setdefault((entry.group, entry.is_reference), []).append(row)
    return list(folders.values())


def score_rows(measured: Measurements, is_reference: Sequence[bool]) -> Floats:
    """[videos, 6]: the score, then the five signals. NaN for a video that is not ok."""
    usable = measured.usable()
    reference = [row for row in usable if is_reference[row]] if any(is_reference) else usable
    if any(is_reference) and not reference:
        first = is_reference.index(True)
        raise GeoPhysError(
            f"no reference video can be used; the first is {measured.status[first]}"
            f" ({measured.detail[first]})"
        )
    signals = measured.values[usable]
    rows = np.full((len(is_reference), 1 + len(SCORE_SIGNALS)), np.nan)
    rows[usable] = np.column_stack(
        [percentile_scores(signals, measured.values[reference]), signals]
    )
    return rows


class ScoreTask(ScoreOptions, Task):
    """Score each video: 0.5 is typical of the reference, and higher is less plausible."""

    table_name = "scores.csv"
    columns = ("folder", "video", "geophys_score", *SCORE_SIGNALS, "status")

    videos: UserPaths = Field(description="Folders, video files, or text files that list videos.")
    reference: UserPaths | None = Field(
        None, description="The videos that set the percentiles (default: those being scored)."
    )

    def entries(self) -> list[Entry]:
        entries = collect_videos(self.videos)
        entries += [
            each._replace(is_reference=True) for each in collect_videos(self.reference or [])
        ]
        check_comparable([entry.is_reference for entry in entries])
        return entries

    def comparisons(self, entries: Sequence[Entry]) -> Iterable[Comparison]:
        return [by_folder(entries)]

    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome:
        scores = score_rows(measured, [entry.is_reference for entry in entries])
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
        scored: dict[str, dict[str, float]] = {folder: {} for folder, *_ in folders}
        for entry, score in zip(entries, scores[:, 0].tolist(), strict=True):
            if not entry.is_reference and not math.isnan(score):
                scored[entry.group][os.path.splitext(entry.name)[0]] = score
        summary += describe_differences(paired_differences(scored))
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
