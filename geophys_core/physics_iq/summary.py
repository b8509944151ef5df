"""What is printed: the score that belongs to the data, and whether it compares with any other."""

from collections.abc import Sequence

import numpy as np

from geophys_core.physics_iq.data import LEADERBOARD_SCENES, Benchmark, Variant, is_whole_benchmark
from geophys_core.physics_iq.evaluation import Scored
from geophys_core.physics_iq.models import Model
from geophys_core.physics_iq.tables import estimates
from geophys_core.reports.figures import in_words, two_decimals
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary


def describe_models(models: Sequence[Scored], variant: Variant | None) -> Summary:
    """Models that lack a scene stand apart, below the ranking."""
    scenes = [clip.scene for clip in models[0].clips]
    headline: Variant = variant or "verified"
    other: Variant = "original" if headline == "verified" else "verified"
    figures = {model.name: estimates(model.clips) for model in models}
    scored = {model.name: sum(bool(clip.result) for clip in model.clips) for model in models}
    ranked = sorted(figures, key=lambda name: -np.nan_to_num(figures[name][headline].value))

    def table(names: Sequence[str]) -> Table:
        aside = f"{other.title()} formula" if variant else other.title()
        rows = [
            (
                *(name, in_words(figures[name][headline]), in_words(figures[name][other])),
                f"{scored[name]} of {len(scenes)}",
            )
            for name in names
        ]
        return Table(("model", headline.title(), aside, "scenes"), rows)

    summary: Summary = []
    if complete := [name for name in ranked if scored[name] == len(scenes)]:
        summary += [_standing(variant, len(scenes), is_whole_benchmark(scenes)), table(complete)]
    if partial := [name for name in ranked if name not in complete]:
        summary += [
            *[""] * bool(complete),
            "Incomplete, so not comparable with a leaderboard or another model (see problems.csv):",
            table(partial),
        ]
    if any(np.isfinite(each[headline].low) for each in figures.values()):
        summary.append("In brackets: 95% intervals, from resampling the scenarios.")
    return summary


def _standing(variant: Variant | None, scenes: int, is_whole: bool) -> str:
    if variant is None:
        subset = "" if is_whole else f" With {scenes} scenes, neither is a leaderboard's figure."
        return (
            "The folder's name does not say whether this is the Original or the Verified data; say"
            f" so with --variant.{subset}"
        )
    name = variant.title()
    if is_whole:
        return f"Physics-IQ {name}. Only the {name} column compares with a leaderboard."
    return (
        f"Physics-IQ {name} on {scenes} scenes. These are not the leaderboard's figures, which"
        f" need the benchmark's {LEADERBOARD_SCENES}."
    )


def describe_candidates(table: Table) -> Summary:
    scores = np.array([row[1:] for row in table.rows], float)
    scores = scores[np.isfinite(scores[:, :1]).any(1)] if table.rows else scores
    if not len(scores):
        return []
    figures = (scores[:, 0], np.nanmean(scores, 1), np.nanmax(scores, 1))
    first, random, best = (two_decimals(each.mean()) for each in figures)
    return [
        f"Candidates of {len(scores)} scenes, by the Verified formula: first {first}, random"
        f" {random}, oracle {best}."
    ]


def describe_asides(
    benchmark: Benchmark, models: Sequence[Model], scored: Sequence[Scored]
) -> Summary:
    """What was passed over or made anew, and may bear on the scores."""
    asides: Summary = [
        f"Ignored in {model.name}, as no scene of the data has their ID or another file is that"
        f" scene's: {len(model.ignored)}, such as {model.ignored[0]}."
        for model in models
        if model.ignored
    ]
    for fps in sorted({model.fps for model in scored} - benchmark.takes.keys()):
        asides.append(f"The data has no {fps}FPS videos, so they were converted from 30FPS.")
    return asides
