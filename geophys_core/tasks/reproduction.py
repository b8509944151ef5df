"""What `detect` and `verify` share: the ways to the member values of the paper's video sets."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from geophys_core.datasets.benchmarks import VideoSet
from geophys_core.datasets.folders import Entry
from geophys_core.encoders.registry import ALL_LAYERS
from geophys_core.errors import GeoPhysError, require_known
from geophys_core.geometry.members import Member
from geophys_core.release.features import Features, SetValues, StoreName, by_store, released_name
from geophys_core.release.layout import ReleasedFeatures, released_root
from geophys_core.release.member_files import member_file
from geophys_core.release.own import OwnFeatures, write_index
from geophys_core.release.writing import check_target, export_features
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.identity import signature
from geophys_core.stores.recipe import Recipe
from geophys_core.tasks.base import Task, rows_by_group
from geophys_core.tasks.configurations import (
    Configuration,
    load_for_set,
    on_encoders,
    require_layer,
    shipped_for_set,
)
from geophys_core.tasks.measuring import Measurements, describe
from geophys_core.tasks.options import PublishedProtocol, UserPath, Words

Layered = TypeVar("Layered", StoreKind, StoreName)


class Run(NamedTuple):
    """One method on one video set."""

    set: str
    method: str


class Reproduction(PublishedProtocol, Task):
    """Values come from member arrays, released stores, videos or our stores: the first given."""

    remedy: ClassVar[str]

    member_files: UserPath | None = Field(
        None, alias="members", description="A folder of the released member arrays."
    )
    stores: UserPath | None = Field(
        None,
        description="Released feature stores, or our cache (default: GEOPHYS_STORES, else"
        " ~/geophys_stores).",
    )
    method: Words | None = Field(None, description="The paper's methods to run (default: all).")
    config: UserPath | None = Field(
        None, description="A configuration to run in place of the paper's methods."
    )
    export_features: UserPath | None = Field(
        None, description="A folder in which to write our stores in the released layout."
    )
    layers: Words | None = Field(
        None, description="Layers to store and export beside the readouts, such as 6,12, or `all`."
    )

    @model_validator(mode="after")
    def _known_methods(self) -> Self:
        if self.method and self.config:
            raise ValueError("give --method or --config, not both")
        for name in self.method or ():
            require_known("method", name, [*shipped_for_set(self.set_names()[0]), "all"])
        return self

    @abstractmethod
    def set_names(self) -> Sequence[str]: ...

    @abstractmethod
    def given_videos(self) -> list[VideoSet]:
        """The sets that are to be measured from their videos."""

    @abstractmethod
    def read_member_file(self, path: str, name: str, members: int) -> SetValues: ...

    def configuration(self, config: str, name: str) -> Configuration:
        return load_for_set(name, config, self.encoders)

    @cached_property
    def configs(self) -> dict[str, str]:
        """By method."""
        shipped = shipped_for_set(self.set_names()[0])
        if self.config:
            name = Path(self.config).stem
            return {next((at for at in shipped if shipped[at] == name), name): self.config}
        chosen = set(self.method or ["all"])
        return {method: config for method, config in shipped.items() if {method, "all"} & chosen}

    @cached_property
    def runs(self) -> dict[Run, Configuration]:
        return {
            Run(name, method): self.configuration(config, name)
            for name in self.set_names()
            for method, config in self.configs.items()
        }

    def members_of(self, runs: Sequence[Run]) -> list[Member]:
        return list(dict.fromkeys(each for run in runs for each in self.runs[run].members))

    @cached_property
    def released(self) -> str | None:
        """The root of the released stores, if those are what is read."""
        return None if self.member_files else released_root(self.cache.root)

    @cached_property
    def video_sets(self) -> dict[str, VideoSet]:
        return {each.name: each for each in self.given_videos()}

    @cached_property
    def features(self) -> dict[str, Features]:
        runtime = self.runtime()
        return {
            name: ReleasedFeatures(self.released, name, runtime.workers)
            if self.released
            else OwnFeatures(name, runtime)
            for name in self.set_names()
        }

    def _member_file(self, run: Run) -> str:
        return member_file(os.path.expanduser(self.member_files or ""), run.method, run.set)

    def _lack(self, run: Run) -> str:
        if self.member_files:
            return "" if os.path.isfile(path := self._member_file(run)) else f"{path} is absent"
        if self.video_sets:
            return "" if run.set in self.video_sets else "no folder of its videos was given"
        return self.features[run.set].lacks(self.runs[run].members)

    @cached_property
    def missing(self) -> dict[Run, str]:
        """The runs that cannot be made, and why."""
        return {run: lack for run in self.runs if (lack := self._lack(run))}

    @cached_property
    def possible(self) -> list[Run]:
        return [run for run in self.runs if run not in self.missing]

    def members(self) -> Sequence[Member]:
        return self.members_of(self.possible) if self.video_sets else []

    def store_kinds(self, recipe: Recipe) -> list[StoreKind]:
        return sorted(set(_with_layers(recipe.kinds, self.layers or [])))

    def _stores(self, name: str) -> list[StoreName]:
        """What the possible runs read of a set, and any further layers."""
        members = self.members_of([run for run in self.possible if run.set == name])
        return _with_layers(by_store(name, members), self.layers or [])

    def entries(self) -> list[Entry]:
        if not self.possible:
            raise GeoPhysError("\n".join(["nothing to report.", *self._missing_in_words()]))
        if self.layers and not self.video_sets:
            raise GeoPhysError("--layers are stored of videos, and none are being measured")
        if self.export_features and (self.member_files or self.released):
            raise GeoPhysError("--export-features writes our own stores, and none are read")
        stores = [store for name in self.set_names() for store in self._stores(name)]
        for store in stores:
            require_layer(store.backbone, store.layer)
        if self.export_features:
            check_target(os.path.expanduser(self.export_features), stores)
        return [entry for each in self.video_sets.values() for entry in each.entries()]

    def other_inputs(self) -> object:
        state: object
        if self.member_files:
            state = [signature(self._member_file(run)) for run in self.possible]
        elif self.video_sets:
            state = [each.roles.to_json() for each in self.video_sets.values()]
        else:
            recipe = Recipe.of(self.members_of(self.possible), self.sampling, self.runtime())
            state = [recipe.key, *(each.state() for each in self.features.values())]
        return [list(self.runs.values()), self.possible, state]

    def side_effects_hold(self) -> bool:
        root = os.path.expanduser(self.export_features or "")
        return not root or all(
            os.path.isdir(os.path.join(root, store.folder))
            for name in self.set_names()
            for store in self._stores(name)
        )

    def describe_inputs(self) -> Summary:
        if self.member_files:
            files = [(self._member_file(run), run not in self.missing) for run in self.runs]
            rows = [(path, "present" if present else "absent") for path, present in files]
            return [Table(("member file", "state"), rows)]
        stores = [
            store
            for name in self.video_sets or self.set_names()
            for store in by_store(name, self.members_of([at for at in self.runs if at.set == name]))
        ]
        states = [
            f"from {len(self.video_sets[store.set].paths)} videos"
            if self.video_sets
            else self.features[store.set].lack(store) or "present"
            for store in stores
        ]
        return [
            Table(
                ("store", "encoder", "layer", "state"),
                [(s.folder, s.backbone, s.layer, at) for s, at in zip(stores, states, strict=True)],
            )
        ]

    def values(self, entries: Sequence[Entry], measured: Measurements) -> dict[Run, SetValues]:
        """Of each possible run, with a column for each of its members."""
        if self.member_files:
            return {run: self._from_member_file(run) for run in self.possible}
        found = {}
        for name in dict.fromkeys(run.set for run in self.possible):
            runs = [run for run in self.possible if run.set == name]
            members = list(self.members() or self.members_of(runs))
            if self.video_sets:
                video_set, runtime = self.video_sets[name], self.runtime()
                if video_set.entries() != [each for each in entries if each.group == name]:
                    raise GeoPhysError(f"the videos of {name} changed during the run; run again")
                write_index(video_set, describe(video_set.paths, runtime), runtime.cache)
                index, values = video_set.roles, measured.values[rows_by_group(entries)[name]]
            else:
                index, values = self.features[name].measure(members)
            if self.export_features:
                root = os.path.expanduser(self.export_features)
                export_features(OwnFeatures(name, self.runtime()), self._stores(name), root)
            for run in runs:
                columns = list(map(members.index, self.runs[run].members))
                found[run] = SetValues(index, values[:, columns])
        return found

    def _from_member_file(self, run: Run) -> SetValues:
        listed = load_for_set(run.set, self.configs[run.method], None).members
        index, values = self.read_member_file(self._member_file(run), run.set, len(listed))
        columns = [at for at, each in enumerate(listed) for _ in on_encoders(each, self.encoders)]
        return SetValues(index, values[:, columns])

    def notes(self) -> Summary:
        """Where the values came from, and what sets them apart from the paper's."""
        origin = f"our stores in {self.cache.root}"
        if self.member_files or self.released:
            kind = "member arrays" if self.member_files else "stores of the released layout"
            origin = f"the {kind} in {self.member_files or self.released}"
        notes: Summary = [f"From {origin}.", *self._missing_in_words()]
        if self.encoders:
            notes.append(
                f"Only the members of {', '.join(self.encoders)} took part; the published figures"
                " are of all members."
            )
        for name in self.encoders or () if self.member_files or self.released else ():
            if released_name(name) != name:
                notes.append(f"{name} was read from what is named {released_name(name)} there.")
        if self.export_features:
            notes.append(f"The features are in {self.export_features}, in the released layout.")
        return notes

    def _missing_in_words(self) -> list[str]:
        methods: dict[tuple[str, str], list[str]] = {}
        for run, lack in self.missing.items():
            methods.setdefault((run.set, lack), []).append(run.method)
        lines = [
            f"Missing for {', '.join(names)} on {name}: {lack}."
            for (name, lack), names in methods.items()
        ]
        return lines + [self.remedy] * bool(lines)


def _with_layers(stores: Iterable[Layered], layers: Sequence[str]) -> list[Layered]:
    """A sweep serves the readouts, so it takes their place."""
    return [
        store._replace(layer=layer)
        for store in stores
        for layer in ([ALL_LAYERS] if ALL_LAYERS in layers else {store.layer, *layers})
    ]


def encoder_columns(members: Sequence[Member]) -> dict[str, np.ndarray]:
    """By encoder, the places of its members."""
    backbones = [member.backbone for member in members]
    return {name: np.flatnonzero(np.equal(backbones, name)) for name in sorted(set(backbones))}
