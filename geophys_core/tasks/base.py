"""What a task that turns videos into a table must say. Commands and rules run any such task."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from geophys_core.datasets.folders import Entry
from geophys_core.geometry.members import Member
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.measuring import Measurements, describe
from geophys_core.tasks.options import MeasuringOptions
from geophys_core.video.sources import Video
from geophys_core.video.time_step import Comparison


class Outcome(NamedTuple):
    table: Table
    summary: Summary


class Task(MeasuringOptions):
    table_name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]

    @abstractmethod
    def members(self) -> Sequence[Member]: ...

    @abstractmethod
    def entries(self) -> list[Entry]:
        """Its videos, if it needs any. A wrong call is refused here, before any work."""

    @abstractmethod
    def conclude(self, entries: Sequence[Entry], measured: Measurements) -> Outcome: ...

    def comparisons(self, entries: Sequence[Entry]) -> Iterable[Comparison]:
        """Which videos are compared with each other: by default, those of each group."""
        return ([rows] for rows in rows_by_group(entries).values())

    def described(self, entries: Sequence[Entry], runtime: Runtime) -> list[Video]:
        """What is known of the videos, with one time step for each comparison."""
        videos = describe([entry.path for entry in entries], runtime, self.source_fps)
        return self.on_steps(videos, self.comparisons(entries))

    def store_kinds(self, recipe: Recipe) -> list[StoreKind]:
        """The stores to make of its videos, which have to serve the recipe."""
        return recipe.kinds

    def describe_inputs(self) -> Summary:
        """What a plan should say beside the stores that its videos need."""
        return []

    def other_inputs(self) -> object:
        """What else decides the table, beside options, members and videos, as JSON can hold it."""
        return None

    def side_effects_hold(self) -> bool:
        """Whether what `conclude` left outside its table is still in place."""
        return True


def rows_by_group(entries: Sequence[Entry]) -> dict[str, list[int]]:
    """The places of each group's videos. Reference videos belong to none."""
    groups: dict[str, list[int]] = {}
    for row, entry in enumerate(entries):
        if not entry.is_reference:
            groups.setdefault(entry.group, []).append(row)
    return groups
