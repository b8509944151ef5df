"""When and where videos change suddenly, and how the verdict on a pair came about."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import Field, PrivateAttr

from geophys_core.datasets.folders import collect_videos
from geophys_core.errors import GeoPhysError
from geophys_core.reports.plan import describe_steps
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.plan import Demand
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, run_analysis
from geophys_core.tasks.calls import as_list, expanded, is_path
from geophys_core.tasks.commands import EncodingAnalysisCommand
from geophys_core.tasks.configurations import (
    DEFAULT_FOR_PAIRS,
    Configuration,
    load_configuration,
    require_scales,
)
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.options import UserPaths
from geophys_core.tasks.output import OutputFolder, refuse_inside
from geophys_core.tasks.pairs import PairOptions, consecutive_pairs
from geophys_core.video.sampling import Prep
from geophys_core.video.sources import Source
from geophys_core.video.time_step import on_common_steps

if TYPE_CHECKING:
    from geophys_core.reports.explanation import Explanation


class ExplainTask(PairOptions, Analysis):
    """Show when and where a video's physics breaks."""

    file_names = ("events.csv", "votes.csv", "explanation.html")

    videos: UserPaths = Field(description="Video files, folders of them, or text files of paths.")
    pair: bool = Field(
        False, description="Set two videos side by side, with their verdict and its votes."
    )
    prep: Prep | None = Field(
        None,
        description="The stores to find events in; hf sees only the centre (default: direct, unless"
        " an encoder's members are all hf).",
    )
    show: int = Field(
        20, ge=0, description="How many videos to draw, those with the strongest events."
    )

    _given: Sequence[Source] = PrivateAttr(())
    """Python's own list, since arrays have no place among options."""

    @cached_property
    def configuration(self) -> Configuration:
        configuration = load_configuration(self, DEFAULT_FOR_PAIRS)
        return require_scales(configuration, self.config) if self.pair else configuration

    @cached_property
    def sources(self) -> Sequence[Source]:
        return self._given or [entry.path for entry in collect_videos(self.videos)]

    def input_files(self) -> list[str]:
        config = os.path.expanduser(self.config or "")
        return [*self._paths(), *[config] * os.path.isfile(config)]

    def demands(self, runtime: Runtime) -> list[Demand]:
        if self.pair and len(self.sources) != 2:
            raise GeoPhysError(f"a pair is two videos, not {len(self.sources)}")
        recipe = Recipe.of(self.members(), self.sampling, runtime)
        videos, kinds = describe(self.sources, runtime, self.source_fps), self.event_kinds(recipe)
        if self.pair:
            videos = on_common_steps(videos, consecutive_pairs(2), self.sampling)
            kinds = sorted({*kinds, *recipe.kinds})
        return [Demand(videos, self.sampling, kinds)]

    def event_kinds(self, recipe: Recipe) -> list[StoreKind]:
        """One prep of each encoder and layer: a second would show the same motion again."""
        kinds: dict[StoreKind, None] = {}
        for kind in recipe.kinds:
            whole_picture = kind._replace(prep="direct")
            usual = whole_picture if whole_picture in recipe.columns else kind
            kinds[kind._replace(prep=self.prep) if self.prep else usual] = None
        return list(kinds)

    def check_out(self, folder: str) -> None:
        """Its heat-map clips would pass for videos to explain."""
        refuse_inside(folder, self.videos)

    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        from geophys_core.tasks.explaining import explain_demand

        folder.spare(self._paths())
        (demand,) = self.demands(runtime)
        explanation, statuses = explain_demand(self, demand, runtime)
        votes = {"votes.csv": explanation.pair.votes} if explanation.pair else {}
        folder.write({**explanation.files(), **votes, "events.csv": explanation.event_table})
        steps = describe_steps(demand.videos, self.sampling)
        return Findings([*explanation.summary(), *steps], statuses, explanation)

    def _paths(self) -> list[str]:
        return [os.fspath(each) for each in self.sources if isinstance(each, str | os.PathLike)]


class Explain(ExplainTask, EncodingAnalysisCommand):
    positional = ("videos",)


def explain(videos: Any, out: str | Path | None, given: Mapping[str, object]) -> "Explanation":
    """On Python's own arguments: paths, arrays, and lists of them."""
    from geophys_core.tasks.explaining import explain_demand

    items = as_list(videos)
    sources = [source for _, source in expanded(items)]
    places = [item if is_path(item) else "<array>" for item in items]
    task = ExplainTask.parse({**given, "videos": places})
    task._given = sources
    if out is not None:
        return cast("Explanation", run_analysis(task, out).results)
    runtime = task.runtime()
    return explain_demand(task, task.demands(runtime)[0], runtime)[0]
