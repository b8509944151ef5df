"""What a calibration is worth: as a configuration's `calibration` entry, and in words."""

import math
from typing import Literal, NamedTuple

from geophys_core.decisions.bootstrap import FEWEST_CLUSTERS, Estimate
from geophys_core.decisions.splits import SPLITS
from geophys_core.reports.figures import in_words
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary

SplitBy = Literal["group", "scene"]

# With fewer, an accuracy near 75% is known to no better than 12 points either way.
FEWEST_PAIRS = 50
SUSPECT_ACCURACY = 30


class HeldOut(NamedTuple):
    """In percent, as the mean over the test halves."""

    calibrated: Estimate
    default: Estimate
    gain: Estimate
    split_by: SplitBy
    units: int
    """The sets of pairs that no split divides."""
    groups_as_given: bool
    """There were too few groups to resample, so the intervals resample scenes."""


class Assessment(NamedTuple):
    pairs: int
    left_out: int
    """Pairs with a video that is not ok."""
    accuracy: float
    default_accuracy: float
    """With `accuracy`, in percent on all the pairs."""
    held_out: HeldOut | None

    def to_json(self) -> dict[str, object]:
        content: dict[str, object] = {
            "pairs": self.pairs,
            "left_out": self.left_out,
            "accuracy": round(self.accuracy, 2),
            "default_accuracy": round(self.default_accuracy, 2),
        }
        names = ("held_out", "default_held_out", "gain")
        estimates = self.held_out[:3] if self.held_out else [Estimate(*[math.nan] * 3)] * 3
        for name, estimate in zip(names, estimates, strict=True):
            value, low, high = (None if math.isnan(each) else round(each, 2) for each in estimate)
            content |= {name: value, f"{name}_interval": None if low is None else [low, high]}
        split_by = self.held_out.split_by if self.held_out else None
        return content | {"split_by": split_by, "notes": self.notes()}

    def summary(self) -> Summary:
        rows = [
            ("All pairs, fitted on", f"{self.accuracy:.2f}", f"{self.default_accuracy:.2f}", "")
        ]
        if held := self.held_out:
            figures = (in_words(held.calibrated), in_words(held.default), in_words(held.gain, "+"))
            rows.append((f"Held out, {SPLITS} random halves", *figures))
        return [
            Table(("Accuracy in % [95%]", "calibrated", "default", "gain"), rows),
            *self.notes(),
        ]

    def notes(self) -> list[str]:
        held, used, notes = self.held_out, self.pairs - self.left_out, []
        if self.left_out:
            notes.append(
                f"Pairs with a video that is not ok: {self.left_out} of {self.pairs}. They choose"
                " nothing, and count as half right."
            )
        if self.default_accuracy < SUSPECT_ACCURACY:
            notes.append(
                f"The default configuration is right on only {self.default_accuracy:.0f}% of the"
                " pairs. Check that their labels are not the wrong way round."
            )
        if held is None:
            return [
                *notes,
                "There is no held-out accuracy: too few pairs, or too few that share no video or"
                " scene, to make two halves. The fitted accuracy says nothing about other videos.",
            ]
        if held.split_by == "scene":
            notes.append(
                "Groups and shared videos tie most pairs together, so the halves keep scenes and"
                " videos apart but not groups: the held-out accuracy is for new scenes of the same"
                " groups."
            )
        if held.groups_as_given:
            notes.append(
                "With so few groups, the intervals take them as given and resample scenes."
            )
        if used < FEWEST_PAIRS or math.isnan(held.gain.low):
            notes.append(
                f"Too few pairs to rely on: {used}, in {held.units} independent sets. Aim for at"
                f" least {FEWEST_PAIRS}, in {FEWEST_CLUSTERS} or more."
            )
        return [*notes, _verdict(held.gain)]


def _verdict(gain: Estimate) -> str:
    if round(gain.value, 2) <= 0:
        return "Calibrating did not help on held-out pairs: keep the default configuration."
    if gain.low > 0:
        return "Calibrating helped on held-out pairs."
    return "Calibrating did not clearly help: the gain on held-out pairs may be chance."
