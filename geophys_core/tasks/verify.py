"""The paper's best-of-16 scores on Physics-IQ."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from geophys_core.arrays import Floats
from geophys_core.datasets.benchmarks import (
    CANDIDATE_SET,
    Candidate,
    Index,
    VideoSet,
    candidate_set,
)
from geophys_core.datasets.folders import Entry
from geophys_core.datasets.score_table import Scores, read_score_table
from geophys_core.decisions.fusion import fuse
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.statistics import mean
from geophys_core.published import SCORE_TABLE, published_figure
from geophys_core.release.features import SetValues
from geophys_core.release.member_files import read_candidate_values
from geophys_core.release.own import OwnFeatures
from geophys_core.reports import selection
from geophys_core.reports.export import check_export, export_links, is_intact
from geophys_core.reports.figures import two_decimals
from geophys_core.reports.selection import ALL, FIRST, ORACLE, RANDOM, SCORE, Scoreboard
from geophys_core.reports.tables import Table, write_csv
from geophys_core.reports.terminal import Summary
from geophys_core.tasks.base import Outcome
from geophys_core.tasks.measuring import Measurements
from geophys_core.tasks.options import UserPath
from geophys_core.tasks.reproduction import Reproduction, encoder_columns

FETCHED_CANDIDATES = ("videos/candidates", "videos/v2v_candidates")

Scenarios = dict[str, list[Candidate]]
Picks = dict[str, int]


class VerifyTask(Reproduction):
    """The paper's best-of-16 scores on Physics-IQ."""

    table_name = "verification.csv"
    columns = (*selection.COLUMNS, "published")
    remedy = (
        "`geophys fetch members` or `fetch features` gets the authors' values; --candidates DIR"
        " makes them from videos; --encoders goes on with fewer encoders."
    )

    candidates: UserPath | None = Field(
        None,
        description="The folder of <scenario>/candidate_NNN.mp4: measure these or, beside released"
        " values, link to them.",
    )
    export: UserPath | None = Field(
        None, description="A folder in which to link the picks as <method>/<scenario>.mp4."
    )
    gt: UserPath | None = Field(
        None, description="The candidates' true scores (default: the paper's table)."
    )
    dataset: SkipJsonSchema[None] = None

    @cached_property
    def true_scores(self) -> Scores:
        return read_score_table(self.gt or SCORE_TABLE)

    def set_names(self) -> Sequence[str]:
        return [CANDIDATE_SET]

    def given_videos(self) -> list[VideoSet]:
        from_videos = self.candidates and not (self.member_files or self.released)
        return [candidate_set(self.candidates or "")] if from_videos else []

    def read_member_file(self, path: str, name: str, members: int) -> SetValues:
        """Its rows are the paper's scenarios in the paper's order, however `gt` is sorted."""
        papers = list(read_score_table(SCORE_TABLE))
        same = self.true_scores.keys() <= set(papers) and len(self.true_scores) == len(papers)
        return read_candidate_values(path, papers if same else list(self.true_scores), members)

    def entries(self) -> list[Entry]:
        entries = super().entries()
        for each in self.video_sets.values():
            self._scenarios(each.roles)
        for folder in self._export_folders().values():
            names = {scenario + ".mp4" for scenario, _ in self._video_files}
            check_export(folder, names, self.candidates)
        return entries

    def other_inputs(self) -> object:
        files = list(self._video_files.values()) if self.export else None
        return [super().other_inputs(), self.true_scores, files]

    def side_effects_hold(self) -> bool:
        return super().side_effects_hold() and all(map(is_intact, self._export_folders().values()))

    def _scenarios(self, index: Index) -> Scenarios:
        """Both in sorted order. Each candidate has a place in the score table."""
        scenarios: Scenarios = {}
        for each in sorted(index.candidates):
            if not 0 <= each.cand < len(self.true_scores.get(each.scen, ())):
                table = self.gt or "the paper's score table"
                raise GeoPhysError(
                    f"{table} has no score for candidate {each.cand} of {each.scen}; give the true"
                    " scores of these candidates with --gt"
                )
            scenarios.setdefault(each.scen, []).append(each)
        return scenarios

    def _earned(self, picks: Picks) -> Floats:
        return np.array([self.true_scores[name][pick] for name, pick in picks.items()])

    def _references(self, scenarios: Scenarios) -> dict[str, Floats]:
        """Among the candidates that were there to be picked."""
        rows = [
            np.array([self.true_scores[name][each.cand] for each in candidates])
            for name, candidates in scenarios.items()
        ]
        return {
            FIRST: np.array([row[0] for row in rows]),
            RANDOM: np.array([mean(row) for row in rows]),
            ORACLE: np.array([np.fmax.reduce(row) for row in rows]),
        }

    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome:
        values = self.values(entries, measured)
        indices = [each.roles for each in values.values()]
        if any(index.rows() != indices[0].rows() for index in indices):
            raise GeoPhysError(f"the files in {self.member_files} are of different candidates")
        scenarios = self._scenarios(indices[0])
        board, references = Scoreboard(list(scenarios)), self._references(scenarios)
        earned, picks, by_encoder = {FIRST: references[FIRST], RANDOM: references[RANDOM]}, {}, []
        for run, (_, found) in values.items():
            title, members, _, fusion = self.runs[run]
            picks[run.method] = _picks(scenarios, found, fusion)
            earned[title] = self._earned(picks[run.method])
            for encoder, columns in encoder_columns(members).items():
                scores = self._earned(_picks(scenarios, found[:, columns], fusion))
                by_encoder.append(
                    board.figure(title, SCORE, board.mean(scores))._replace(over=encoder)
                )
        figures = board.figures(earned | references)
        published = {name: published_figure(CANDIDATE_SET, name) for name in earned | references}
        rows = [
            (*each.row, published[each.picker] if each[1:3] == (SCORE, ALL) else None)
            for each in figures + by_encoder
        ]
        blank = max(int(np.isnan(each.values).all(1).sum()) for each in values.values())
        summary: Summary = [
            f"Best of N on Physics-IQ: {len(scenarios)} scenarios, {len(indices[0].candidates)}"
            " candidates",
            *selection.describe_figures(
                figures, {k: two_decimals(v) for k, v in published.items()}
            ),
            "",
            selection.pivot("one encoder's members", [(each.over, each) for each in by_encoder]),
            *("", selection.INTERVALS, *self.notes(), *self._remarks(indices[0], blank)),
            *self._export(picks),
        ]
        return Outcome(Table(self.columns, rows), summary)

    def _remarks(self, index: Index, blank: int) -> Summary:
        remarks: Summary = []
        papers = read_score_table(SCORE_TABLE)
        if self.true_scores != papers or len(index.candidates) != sum(map(len, papers.values())):
            remarks.append(
                "The published figures are of the paper's 198 x 16 scores; these differ."
            )
        if blank:
            remarks.append(
                f"{blank} candidates have no values; as in the paper, they still compete."
            )
        return remarks

    def _export_folders(self) -> dict[str, str]:
        """By method."""
        root = self.export
        return {run.method: os.path.join(root, run.method) for run in self.possible} if root else {}

    @cached_property
    def _video_files(self) -> dict[tuple[str, int], str]:
        """By scenario and candidate."""
        source = self.member_files or self.released
        if not (source or self.candidates):
            own = OwnFeatures(CANDIDATE_SET, self.runtime())
            return {each[:2]: str(own.videos[each.vi].source) for each in own.index.candidates}
        near = os.path.abspath(os.path.expanduser(source or ""))
        fetched = [
            os.path.join(folder, name)
            for folder in (near, os.path.dirname(near), "")
            for name in FETCHED_CANDIDATES
        ]
        folder = self.candidates or next(filter(os.path.isdir, fetched), None)
        if folder is None:
            raise GeoPhysError(
                "--export links to the candidate videos; get them with `geophys fetch videos`, or"
                " name their folder with --candidates"
            )
        _, index, paths = candidate_set(folder)
        return {each[:2]: paths[each.vi] for each in index.candidates}

    def _export(self, picks: Mapping[str, Picks]) -> Summary:
        folders = self._export_folders()
        for scenario, number in (pick for method in folders for pick in picks[method].items()):
            if not os.path.isfile(self._video_files.get((scenario, number), "")):
                raise GeoPhysError(
                    f"candidate {number} of {scenario} was picked, and its video is not there to"
                    " export; `geophys fetch videos` gets them all"
                )
        for method, folder in folders.items():
            chosen = list(picks[method].items())
            export_links(folder, {f"{pick[0]}.mp4": self._video_files[pick] for pick in chosen})
            manifest = os.path.expanduser(f"{folder}_manifest.csv")
            write_csv(manifest, Table(("scenario_id", "cand_idx"), chosen))
        return [f"The picks are linked in {', '.join(folders.values())}."] if folders else []


def _picks(scenarios: Scenarios, values: Floats, fusion: str) -> Picks:
    """From values [videos, members]."""
    picks = {}
    for name, candidates in scenarios.items():
        fused = fuse(values[[each.vi for each in candidates]].T, fusion, published=True)
        picks[name] = candidates[int(fused.argmin())].cand
    return picks
