"""The Physics-IQ score, Original and Verified."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from geophys_core.errors import GeoPhysError
from geophys_core.physics_iq import tables
from geophys_core.physics_iq.data import (
    FOLDER_NAMES,
    Benchmark,
    Variant,
    read_categories,
)
from geophys_core.physics_iq.evaluation import Scored, evaluate
from geophys_core.physics_iq.models import (
    Model,
    candidates_model,
    folder_model,
    model_names,
    picks_model,
    record_of_picks,
    recorded_candidates,
)
from geophys_core.physics_iq.scores import STILL_FRAME, official_metrics
from geophys_core.physics_iq.summary import describe_asides, describe_candidates, describe_models
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, run_analysis
from geophys_core.tasks.commands import NoEncoderCommand
from geophys_core.tasks.options import UserPath, UserPaths, split_commas
from geophys_core.tasks.output import Content, OutputFolder, refuse_inside

if TYPE_CHECKING:
    from pydantic import JsonValue

TABLES = ("summary", "scenes", "categories", "candidates", "problems")

Second = Annotated[float, Field(ge=0, le=1e6)]


def _official(flag: str) -> "dict[str, JsonValue]":
    return {"other_flags": [flag]}


def _files_of(model: str, folder: str) -> tuple[str, str]:
    """As the official program names a model's table and scores."""
    return os.path.join(folder, f"{model}.csv"), os.path.join(folder, f"{model}_metrics.json")


class _Results(NamedTuple):
    models: list[Scored]
    tables: dict[str, Table]
    findings: Findings


class PhysicsIQTask(Analysis):
    """Score generated videos against the real recordings of Physics-IQ."""

    file_names = tuple(f"{name}.csv" for name in TABLES)

    videos: UserPaths | None = Field(
        None,
        description="A folder for each model, of videos whose names begin with their scene's ID.",
        json_schema_extra=_official("--input_folders"),
    )
    data: UserPath = Field(description="The benchmark's folder, which holds split-videos.")
    variant: Variant | None = Field(
        None, description="Which data that is (default: what the folder's official name says)."
    )
    picks: UserPaths | None = Field(
        None, description="Tables that `select` wrote. The picks in each are scored as a model."
    )
    picks_from: UserPath | None = Field(
        None,
        description="The folder that they were picked from (default: that in the table's run"
        " record, else --candidates).",
    )
    candidates: UserPath | None = Field(
        None,
        description="A folder of <scenario>/ folders. Every video in them is scored into"
        " candidates.csv, which `select --gt` and `benchmark --gt` read.",
    )
    still_baseline: bool = Field(
        False, description=f"Add the model '{STILL_FRAME}', in which nothing ever moves."
    )
    start: Annotated[list[Second], BeforeValidator(split_commas)] | None = Field(
        None,
        description="The second at which the five to score begin; videos longer than 5.5 s need"
        " it. One for all, or one each for --videos, --picks and --candidates in that order.",
    )
    descriptions: UserPath | None = Field(
        None,
        description="The benchmark's descriptions CSV, for its categories (default: the published"
        " ones).",
        json_schema_extra=_official("--descriptions_file"),
    )
    workers: int | None = Field(
        None,
        ge=0,
        description="The most cores to use; at 4K each needs up to 1 GB (default, or 0: all).",
        json_schema_extra=_official("--n_process"),
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        count = len(self.videos or ()) + len(self.picks or ()) + bool(self.candidates)
        if not count and not self.still_baseline:
            raise ValueError("give something to score, with --videos, --picks or --candidates")
        if self.picks_from and not self.picks:
            raise ValueError("--picks-from needs --picks")
        if self.start and len(self.start) not in (1, count):
            raise ValueError(
                f"--start has {len(self.start)} values; give one, or one each: {count}"
            )
        return self

    def _picked_from(self, table: str) -> str:
        if self.picks_from:
            return self.picks_from
        if record := record_of_picks(table):
            return recorded_candidates(table, record)
        if not os.path.isfile(os.path.expanduser(table)):
            raise GeoPhysError(f"--picks names a table, and there is no such file: {table}")
        if not self.candidates:
            raise GeoPhysError(
                f"{table} has no run record; name the candidates' folder with --picks-from"
            )
        return self.candidates

    def _models(self, benchmark: Benchmark) -> list[Model]:
        """The candidates come last."""
        folders, picks, scenes = self.videos or [], self.picks or [], benchmark.scenes()
        names = iter(model_names(folders, picks))
        models = [folder_model(next(names), folder, scenes) for folder in folders]
        models += [
            picks_model(next(names), each, self._picked_from(each), scenes) for each in picks
        ]
        models += [candidates_model(self.candidates, scenes)] if self.candidates else []
        starts = self.start or []
        return [
            model._replace(start=starts[number % len(starts)]) if starts else model
            for number, model in enumerate(models)
        ]

    def _variant(self, benchmark: Benchmark) -> Variant | None:
        if self.variant and benchmark.variant not in (None, self.variant):
            raise GeoPhysError(
                f"{self.data} has the name of the {benchmark.variant} data, not the {self.variant}"
            )
        return self.variant or benchmark.variant

    def input_files(self) -> list[str]:
        benchmark = Benchmark(self.data)
        sheets = [*(self.picks or ()), *filter(None, [self.descriptions])]
        videos = [path for model in self._models(benchmark) for path in model.paths]
        return list(dict.fromkeys([*map(os.path.expanduser, sheets), *videos, *benchmark.files()]))

    def _score(self, benchmark: Benchmark, runtime: Runtime) -> _Results:
        models = self._models(benchmark)
        variant, categories = self._variant(benchmark), read_categories(self.descriptions)
        if self.workers:
            runtime = replace(runtime, threads=min(self.workers, runtime.workers))
        everything = evaluate(benchmark, models, runtime, with_still=self.still_baseline)
        scored = list(everything)
        candidates = scored.pop(len(models) - 1) if self.candidates else None
        made = {
            "summary": tables.summary_table(scored, variant),
            "scenes": tables.scenes_table(scored, categories),
            "categories": tables.categories_table(scored, categories),
            "problems": tables.problems_table(everything),
        }
        summary: Summary = describe_models(scored, variant) if scored else []
        if candidates:
            made["candidates"] = tables.candidates_table(candidates)
            summary += describe_candidates(made["candidates"])
        summary += describe_asides(benchmark, models, everything)
        statuses = [clip.status for model in everything for clip in model.clips]
        return _Results(scored, made, Findings(summary, statuses))

    def _official_folder(self, benchmark: Benchmark) -> str:
        variant = self._variant(benchmark)
        data = FOLDER_NAMES[variant] if variant else os.path.basename(benchmark.folder)
        return os.path.join(data, "results")

    def check_out(self, folder: str) -> None:
        official = os.path.join(folder, self._official_folder(Benchmark(self.data)))
        picked = map(self._picked_from, self.picks or ())
        read = [self.data, *(self.videos or ()), *picked, self.candidates]
        refuse_inside(folder, read)
        refuse_inside(official, read)

    def planned_files(self) -> list[str]:
        official = self._official_folder(Benchmark(self.data))
        names = model_names(self.videos or [], self.picks or [])
        names += [STILL_FRAME] * self.still_baseline
        return [*self.file_names, *(each for name in names for each in _files_of(name, official))]

    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        benchmark = Benchmark(self.data)
        scored, made, findings = self._score(benchmark, runtime)
        files: dict[str, Content] = {
            f"{name}.csv": table for name, table in made.items() if table.rows or name != "problems"
        }
        # The official files have no way to say that scenes are missing.
        for model in (model for model in scored if all(clip.result for clip in model.clips)):
            table, metrics = _files_of(model.name, self._official_folder(benchmark))
            files[table] = tables.official_table(model)
            files[metrics] = official_metrics(tables.quantities_of(model.clips))
        folder.write(files)
        return findings._replace(results=made)

    def call(self, out: str | Path | None) -> dict[str, Any]:
        """What `geophys.physics_iq` returns."""
        if out is None:
            made = self._score(Benchmark(self.data), self.runtime()).tables
        else:
            made = run_analysis(self, out).results
        frames = {name: table.frame() for name, table in made.items()}
        for flag in ("identical_takes", "no_motion"):
            frames["scenes"][flag] = frames["scenes"][flag] == "true"
        return {name: frames.get(name) for name in TABLES}


class PhysicsIQ(NoEncoderCommand, PhysicsIQTask):
    """It also takes the official program's flags."""

    data: UserPath = Field(
        default_factory=str,
        description="The benchmark's folder, which holds split-videos (default: the one of its"
        " official name in this folder).",
    )
    out: UserPath = Field(
        description="The folder to write the results into.",
        json_schema_extra=_official("--output_folder"),
    )
    benchmark_base_folder: UserPath | None = Field(
        None,
        description="In place of --data: the folder that holds the benchmark's folder.",
        json_schema_extra=_official("--benchmark_base_folder"),
    )
    original_physics_iq: bool = Field(
        False,
        description="The same as --variant original.",
        json_schema_extra=_official("--original_physics_iq"),
    )
    lazy_integrity: bool = Field(
        False,
        description="Accepted as the official program's flag; it changes nothing.",
        json_schema_extra=_official("--lazy_integrity"),
    )

    @model_validator(mode="before")
    @classmethod
    def _find_data(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        data, base, variant = map(given.get, ("data", "benchmark_base_folder", "variant"))
        if data is not None and base is not None:
            raise ValueError("give --data or --benchmark_base_folder, not both")
        if given.get("original_physics_iq"):
            if variant == "verified":
                raise ValueError("--original_physics_iq contradicts --variant verified")
            variant = "original"
        if data is None:
            data = os.path.join(base or "", FOLDER_NAMES[variant or "verified"])
        return {**given, "data": data, **({"variant": variant} if variant else {})}
