"""A pick among each scenario's candidates."""

import math
import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field

from geophys_core.datasets.folders import Entry, grouped_videos
from geophys_core.datasets.score_table import read_score_table
from geophys_core.decisions.fusion import fuse
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.members import Member
from geophys_core.geometry.statistics import mean
from geophys_core.reports.export import check_export, export_links, is_intact
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.tasks.base import Outcome, Task, rows_by_group
from geophys_core.tasks.configurations import DEFAULT_FOR_PICKS, Configuration, load_configuration
from geophys_core.tasks.measuring import Measurements
from geophys_core.tasks.options import ConfiguredOptions, UserPath


class Pick(NamedTuple):
    candidate: int | None
    """Its place among the candidates; None if none of them can be measured."""
    fused_score: float
    margin: float
    """To the runner-up; NaN if there is none."""
    status: str
    set_aside: int


class PickOptions(ConfiguredOptions):
    @cached_property
    def configuration(self) -> Configuration:
        return load_configuration(self, DEFAULT_FOR_PICKS)

    def members(self) -> Sequence[Member]:
        return self.configuration.members

    def pick(self, measured: Measurements, rows: Sequence[int]) -> Pick:
        """Among the videos at `rows`. Stills compete only where no candidate moves."""
        for status in ("ok", "still"):
            if places := [at for at, row in enumerate(rows) if measured.status[row] == status]:
                values = measured.values[[rows[place] for place in places]].T
                fused = fuse(values, self.configuration.fusion, published=self.sampling.published)
                best, *others = fused.argsort(kind="stable")
                margin = round(float(fused[others[0]] - fused[best]), 10) if others else math.nan
                return Pick(
                    places[best], float(fused[best]), margin, status, len(rows) - len(places)
                )
        return Pick(None, math.nan, math.nan, "undecided", len(rows))


class SelectTask(PickOptions, Task):
    """Pick the most plausible candidate of each scenario."""

    table_name = "picks.csv"
    columns = (
        "scenario_id",
        "chosen_candidate",
        "fused_score",
        "margin_to_runner_up",
        "chosen_video",
        "status",
    )

    videos: UserPath = Field(description="A folder of <scenario>/ folders with their candidates.")
    export: UserPath | None = Field(
        None, description="A folder in which to link each pick as <scenario>.<extension>."
    )
    gt: UserPath | None = Field(
        None,
        description="A CSV of each scenario's true candidate scores: print that of the picks.",
    )

    @cached_property
    def true_scores(self) -> dict[str, list[float]]:
        return read_score_table(os.path.expanduser(self.gt)) if self.gt else {}

    def entries(self) -> list[Entry]:
        scenarios = grouped_videos(self.videos, "scenario")
        for scenario, videos in scenarios.items() if self.gt else ():
            if (scores := len(self.true_scores.get(scenario, ()))) < len(videos):
                raise GeoPhysError(
                    f"{self.gt} has {scores or 'no'} scores for {scenario}, which has"
                    f" {len(videos)} candidates"
                )
        entries = [video for videos in scenarios.values() for video in videos]
        if self.export:
            check_export(self.export, {_link_name(entry) for entry in entries}, self.videos)
        return entries

    def other_inputs(self) -> object:
        return [self.configuration, self.true_scores]

    def side_effects_hold(self) -> bool:
        return self.export is None or is_intact(self.export)

    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome:
        groups = rows_by_group(entries)
        picks = {scenario: self.pick(measured, rows) for scenario, rows in groups.items()}
        chosen = {
            scenario: entries[groups[scenario][pick.candidate]]
            for scenario, pick in picks.items()
            if pick.candidate is not None
        }
        rows = [
            (name, *pick[:3], chosen[name].name if name in chosen else None, pick.status)
            for name, pick in picks.items()
        ]
        table = Table(self.columns, rows)
        ties = sum(pick.margin == 0 for pick in picks.values())
        set_aside = sum(pick.set_aside for pick in picks.values())
        summary: Summary = [
            table.head(),
            f"Picks: {len(chosen)} of {len(picks)}. Ties, won by the first: {ties}. Candidates set"
            f" aside as not ok: {set_aside}.",
        ]
        if self.gt and chosen:
            summary.append(self._against_truth(picks, groups))
        if self.export:
            export_links(self.export, {_link_name(entry): entry.path for entry in chosen.values()})
            summary.append(f"The picks are linked in {self.export}.")
        return Outcome(table, summary)

    def _against_truth(self, picks: dict[str, Pick], groups: dict[str, list[int]]) -> str:
        figures = []
        for scenario, pick in picks.items():
            if pick.candidate is not None:
                scores = self.true_scores[scenario][: len(groups[scenario])]
                figures.append((scores[pick.candidate], scores[0], np.fmax.reduce(scores)))
        picked, first, best = mean(np.array(figures).T)
        return f"True score: picks {picked:.2f}, first candidate {first:.2f}, oracle {best:.2f}."


def _link_name(entry: Entry) -> str:
    return entry.group + os.path.splitext(entry.name)[1]
