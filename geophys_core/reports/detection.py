"""The paper's table of pair accuracies, with intervals and breakdowns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from geophys_core.datasets.benchmarks import PAIR_SETS
from geophys_core.decisions.bootstrap import Accuracies, Estimate
from geophys_core.published import published_figure
from geophys_core.reports.figures import in_words, two_decimals
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary

COLUMNS = ("dataset", "method", "measure", "over", "pairs", "value", "low", "high", "published")
MISSING = "missing store"


class Detection(NamedTuple):
    """One method on one data set."""

    group_sizes: Counter[str]
    overall: Accuracies
    by_encoder: dict[str, Accuracies]


Detections = Mapping[str, Mapping[str, Detection]]
"""By data set and the title of a method. One whose features are missing has no entry."""


def detection_table(found: Detections) -> Table:
    rows: list[tuple[object, ...]] = []
    for dataset, methods in found.items():
        for method, (sizes, overall, by_encoder) in methods.items():
            figures: list[tuple[str, str, int, Estimate, float | None]] = []
            for over, each in {"all": overall, **by_encoder}.items():
                published = published_figure(dataset, method if over == "all" else over)
                figures.append(("macro", over, sizes.total(), each.macro, published))
                figures.append(("micro", over, sizes.total(), each.micro, None))
            figures += [
                ("group", name, sizes[name], overall.groups[name], None) for name in sorted(sizes)
            ]
            rows += [(dataset, method, *head, *value, paper) for *head, value, paper in figures]
    return Table(COLUMNS, rows)


def describe_detections(found: Detections, methods: Sequence[str]) -> Summary:
    def cell(each: Detection | None) -> str:
        return " / ".join(f"{at.value:.2f}" for at in each.overall[:2]) if each else MISSING

    headline = [(name, *(cell(each.get(name)) for each in found.values())) for name in methods]
    summary: Summary = [
        "Pair accuracy in percent, macro / micro",
        Table(("method", *(PAIR_SETS[name] for name in found)), headline),
    ]
    for dataset, results in found.items():
        if results:
            summary += _describe_dataset(dataset, results)
    return [*summary, "", "In brackets: 95% intervals, from resampling the scenes of each group."]


def _describe_dataset(dataset: str, results: Mapping[str, Detection]) -> Summary:
    sizes = next(iter(results.values())).group_sizes
    overall = [
        (name, *map(in_words, each.overall[:2]), two_decimals(published_figure(dataset, name)))
        for name, each in results.items()
    ]
    groups = [
        (name, sizes[name], *(_cell(each.overall.groups.get(name)) for each in results.values()))
        for name in sorted(sizes)
    ]
    macros = [
        {name: alone.macro for name, alone in each.by_encoder.items()} for each in results.values()
    ]
    encoders = [
        (
            name,
            *(_cell(each.get(name)) for each in macros),
            two_decimals(published_figure(dataset, name)),
        )
        for name in sorted({name for each in macros for name in each})
    ]
    return [
        *("", f"{PAIR_SETS[dataset]}, {sizes.total()} pairs"),
        Table(("method", "macro", "micro", "published macro"), overall),
        "",
        Table(("group", "pairs", *results), groups),
        "",
        Table(("one encoder's members, macro", *results, "published for the encoder"), encoders),
    ]


def _cell(estimate: Estimate | None) -> str:
    return in_words(estimate) if estimate else "-"
