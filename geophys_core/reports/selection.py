"""What picks are worth on Physics-IQ, beside the first candidate, a random one and the best."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.decisions.bootstrap import Estimate, resample, resampled_mean
from geophys_core.published import event_of, physics_iq_scenes
from geophys_core.reports.figures import in_words
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary

FIRST, RANDOM, ORACLE = "first candidate", "random candidate", "oracle"
COLUMNS = ("picker", "measure", "over", "scenarios", "value", "low", "high")
SCORE, ALL = "score", "all"
GAIN_OVER = {
    FIRST: "percent of oracle gain over first",
    RANDOM: "percent of oracle gain over random",
}
INTERVALS = (
    "In brackets: 95% intervals, from resampling the scenarios; the views of one event are drawn"
    " together."
)


class Figure(NamedTuple):
    picker: str
    measure: str
    over: str
    """All scenarios, or one category's."""
    scenarios: int
    estimate: Estimate

    @property
    def row(self) -> tuple[object, ...]:
        return *self[:-1], *self.estimate


class Scoreboard:
    """Every figure comes from the same resamples, so differences are paired."""

    def __init__(self, scenarios: Sequence[str]) -> None:
        scenes = physics_iq_scenes()
        events = [event_of(name) for name in scenarios]
        categories = [scenes[name].category if name in scenes else "" for name in scenarios]
        self.places = {ALL: np.arange(len(scenarios))} | {
            name: np.flatnonzero(np.equal(categories, name))
            for name in sorted(set(categories) - {""})
        }
        self.weights = {
            over: resample([events[place] for place in places])
            for over, places in self.places.items()
        }

    def mean(self, scores: Floats, over: str = ALL) -> Floats:
        """[draws], from one score per scenario."""
        return resampled_mean(self.weights[over], scores[self.places[over]])

    def figure(self, picker: str, measure: str, draws: Floats, over: str = ALL) -> Figure:
        return Figure(picker, measure, over, len(self.places[over]), Estimate.of(draws))

    def figures(self, earned: Mapping[str, Floats], rival: str | None = None) -> list[Figure]:
        """From the true score [scenarios] of each picker's picks, FIRST, RANDOM and ORACLE among
        them. `rival` is a further picker that the others are compared with."""
        figures = [
            self.figure(picker, SCORE, self.mean(scores, over), over)
            for picker, scores in earned.items()
            for over in self.places
        ]
        for picker in (name for name in earned if name not in (FIRST, RANDOM, ORACLE)):
            for other in (name for name in (FIRST, RANDOM, rival) if name and name != picker):
                gain = self.mean(earned[picker] - earned[other])
                figures.append(self.figure(picker, f"minus {other}", gain))
                if other in GAIN_OVER:
                    with np.errstate(divide="ignore", invalid="ignore"):
                        share = 100 * gain / self.mean(earned[ORACLE] - earned[other])
                    figures.append(self.figure(picker, GAIN_OVER[other], share))
        return figures


def describe_figures(figures: Sequence[Figure], published: Mapping[str, str]) -> Summary:
    """The scores, with a column for `published` ones if there are any; then the breakdowns."""
    scores = [each for each in figures if each.measure == SCORE]
    overall = [
        (each.picker, in_words(each.estimate), *[published.get(each.picker)] * bool(published))
        for each in scores
        if each.over == ALL
    ]
    headings = ("picker", "Physics-IQ score", *["published"] * bool(published))
    summary: Summary = [Table(headings, overall)]
    compared = [each for each in figures if each.measure != SCORE]
    compared.sort(key=lambda each: each.measure in GAIN_OVER.values())
    summary += ["", pivot("paired", [(each.measure, each) for each in compared])]
    if by_category := [each for each in scores if each.over != ALL]:
        named = [(f"{each.over} ({each.scenarios})", each) for each in by_category]
        summary += ["", pivot("category", named)]
    return summary


def pivot(heading: str, figures: Sequence[tuple[str, Figure]]) -> Table:
    """A row for each of the names that figures come with, and a column for each picker."""
    cells = {
        (name, each.picker): in_words(each.estimate, "+" * each.measure.startswith("minus"))
        for name, each in figures
    }
    names, pickers = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    rows = [(name, *(cells.get((name, picker)) for picker in pickers)) for name in names]
    return Table((heading, *pickers), rows)
