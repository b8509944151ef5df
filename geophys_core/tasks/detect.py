"""The paper's pair accuracies on LikePhys and IntPhys 2."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from geophys_core.datasets.benchmarks import PAIR_SETS, PUBLISHED_PAIRS, VideoSet, pair_set
from geophys_core.datasets.folders import Entry
from geophys_core.decisions.bootstrap import Accuracies, PairSample
from geophys_core.decisions.vote import cell_numbers, vote
from geophys_core.errors import GeoPhysError
from geophys_core.release.features import SetValues
from geophys_core.release.member_files import read_deltas
from geophys_core.reports.detection import (
    COLUMNS,
    Detection,
    describe_detections,
    detection_table,
)
from geophys_core.tasks.base import Outcome
from geophys_core.tasks.configurations import Configuration, require_scales
from geophys_core.tasks.measuring import Measurements
from geophys_core.tasks.options import UserPath
from geophys_core.tasks.reproduction import Reproduction, encoder_columns


class DetectTask(Reproduction):
    """The paper's pair accuracies on LikePhys and IntPhys 2."""

    table_name = "detection.csv"
    columns = COLUMNS
    remedy = (
        "`geophys fetch members` or `fetch features` gets the authors' values; --likephys DIR and"
        " --intphys2 DIR make them from videos; --encoders goes on with fewer encoders."
    )

    dataset: Literal["likephys", "intphys2"] | None = Field(
        None, description="One data set (default: both)."
    )
    likephys: UserPath | None = Field(None, description="LikePhys's folder: measure its videos.")
    intphys2: UserPath | None = Field(None, description="IntPhys 2's folder: measure its videos.")

    def set_names(self) -> Sequence[str]:
        return [self.dataset] if self.dataset else list(PAIR_SETS)

    def given_videos(self) -> list[VideoSet]:
        folders = {name: folder for name in PAIR_SETS if (folder := getattr(self, name))}
        if folders and (other := self.member_files or self.released):
            raise GeoPhysError(
                f"give the videos of {min(folders)} or the values in {other}, not both"
            )
        if unused := folders.keys() - set(self.set_names()):
            raise GeoPhysError(f"--dataset {self.dataset} leaves out the videos of {min(unused)}")
        return [pair_set(name, folder) for name, folder in folders.items()]

    def read_member_file(self, path: str, name: str, members: int) -> SetValues:
        return read_deltas(path, name, members)

    def configuration(self, config: str, name: str) -> Configuration:
        return require_scales(super().configuration(config, name), config)

    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome:
        values = self.values(entries, measured)
        found: dict[str, dict[str, Detection]] = {name: {} for name in self.set_names()}
        remarks: dict[str, None] = {}
        for run, each in values.items():
            found[run.set][self.runs[run].method], blank = _detection(each, self.runs[run])
            title, pairs, papers = (
                PAIR_SETS[run.set],
                len(each.roles.pairs),
                PUBLISHED_PAIRS[run.set],
            )
            if pairs != papers:
                remarks[f"{title} has {pairs} pairs here, and {papers} in the paper."] = None
            if blank:
                remarks[
                    f"{blank} of {title}'s pairs have a video with no values; as in the paper, they"
                    " count as wrong."
                ] = None
        titles = list(dict.fromkeys(each.method for each in self.runs.values()))
        summary = [*describe_detections(found, titles), *self.notes(), *remarks]
        return Outcome(detection_table(found), summary)


def _detection(measured: SetValues, configuration: Configuration) -> tuple[Detection, int]:
    """Also returns the number of pairs on which every member abstains."""
    pairs, values = measured.roles.pairs, measured.values
    deltas = (values[[each.ii for each in pairs]] - values[[each.vi for each in pairs]]).T
    groups = [each.group for each in pairs]
    sample = PairSample(groups, [each.sub for each in pairs])
    scales, cells = np.array(configuration.scales), cell_numbers(configuration.members)

    def accuracies(members: np.ndarray | slice) -> Accuracies:
        votes, _ = vote(deltas[members], scales[members], cells[members], published=True)
        return sample.accuracies((votes > 0).astype(np.float64))

    by_encoder = {
        name: accuracies(places) for name, places in encoder_columns(configuration.members).items()
    }
    detection = Detection(Counter(groups), accuracies(slice(None)), by_encoder)
    return detection, int(np.isnan(deltas).all(0).sum())
