"""Any per-video metric, held against a still frame and against people's votes."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from geophys_core.audit import wording
from geophys_core.audit.examination import COLUMNS, Examination, examine
from geophys_core.audit.key import keys_near, read_key
from geophys_core.audit.metrics import Metric, with_distinct_names
from geophys_core.audit.names import Names
from geophys_core.audit.plot import plot_agreement
from geophys_core.audit.sources import key_of, read_metric, table_of, vote_files
from geophys_core.audit.votes import read_votes
from geophys_core.errors import GeoPhysError
from geophys_core.physics_iq.scores import STILL_FRAME
from geophys_core.reports.plots import plot_files
from geophys_core.reports.run_record import RECORD_NAME, read_record
from geophys_core.reports.tables import Table
from geophys_core.stores.cache import Cache
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, run_analysis
from geophys_core.tasks.commands import NoEncoderCommand
from geophys_core.tasks.options import Rate, UserPaths, split_commas
from geophys_core.tasks.output import OutputFolder

PLOT = "agreement"
REMARKS = "remarks"
ALL_COLUMNS = COLUMNS | {REMARKS: ("remark",)}


class AuditTask(Analysis):
    """Hold metrics against a still frame and against people's votes."""

    file_names = (*(f"{name}.csv" for name in ALL_COLUMNS), *plot_files([PLOT]))

    metrics: UserPaths | None = Field(
        None, description="Results of `physics-iq` or of `score`: their folders or their tables."
    )
    higher_is_better: UserPaths | None = Field(
        None, description="Your own tables of scene,model,value in which a higher value is better."
    )
    lower_is_better: UserPaths | None = Field(
        None, description="Your own tables of scene,model,value in which a lower value is better."
    )
    still_model: str | None = Field(
        None, description=f"The model that holds the first frame still (default: {STILL_FRAME})."
    )
    votes: UserPaths | None = Field(
        None,
        description="Tables of scene,model_a,model_b,winner and optionally rater,question, such as"
        " a study's page saves; or folders of them.",
    )
    key: UserPaths | None = Field(
        None,
        description="The key.csv or the folder of each study that was voted on (default: a key"
        " beside the votes, or up to two folders above them).",
    )
    gaps: Annotated[list[Rate], BeforeValidator(split_commas)] | None = Field(
        None,
        description="The score gaps at which to divide the votes (default: 5 10 20 for Physics-IQ,"
        " else quartiles).",
    )

    @model_validator(mode="after")
    def _some_metric(self) -> Self:
        if not self._sources():
            raise ValueError(
                "give a metric, with --metrics, --higher-is-better or --lower-is-better"
            )
        if (self.key or self.gaps) and not self.votes:
            raise ValueError("--key and --gaps need --votes")
        return self

    def _sources(self) -> list[tuple[str, bool | None]]:
        """Each metric's place, and whether a higher value is better."""
        kinds = {None: self.metrics, True: self.higher_is_better, False: self.lower_is_better}
        return [(place, higher) for higher, places in kinds.items() for place in places or []]

    def _keys(self, votes: list[str]) -> list[str]:
        near = (path for file in votes for path in keys_near(file))
        return list(dict.fromkeys(map(key_of, self.key) if self.key else near))

    def input_files(self) -> list[str]:
        votes = vote_files(self.votes or [])
        return [*(table_of(place) for place, _ in self._sources()), *votes, *self._keys(votes)]

    def evaluate(self, runtime: Runtime) -> tuple[Examination, list[str]]:
        """With remarks on all that was left out."""
        models, scenes = Names(of_scenes=False), Names(of_scenes=True)
        metrics = [each.joined(models, scenes) for each in self._metrics(runtime)]
        named = self.still_model or STILL_FRAME
        still = models.join([named])[named]
        if self.still_model and not any(still in metric.by_model() for metric in metrics):
            known = ", ".join(dict.fromkeys(name for each in metrics for name in each.by_model()))
            raise GeoPhysError(f"no metric scores the --still-model {named}; they have {known}")
        files = vote_files(self.votes or [])
        clips = [clip for path in self._keys(files) for clip in read_key(path)]
        votes, remarks = read_votes(files, clips, models, scenes)
        if files and not votes:
            raise GeoPhysError(" ".join(["there are no votes to count.", *remarks]))
        found = examine(metrics, votes, still)
        return found, [*remarks, *scenes.remarks(), *wording.remarks(found)]

    def _metrics(self, runtime: Runtime) -> list[Metric]:
        metrics: dict[str, Metric] = {}
        for place, higher in self._sources():
            metric = read_metric(place, higher, self._still_runtime(place, runtime))
            if self.gaps:
                metric = replace(metric, gaps=tuple(sorted(set(self.gaps))))
            if metrics.setdefault(os.path.realpath(metric.path), metric) is not metric:
                raise GeoPhysError(f"{metric.path} is given twice; name it once")
        # Physics-IQ's scene names say the most, so the others are joined to them.
        return with_distinct_names(sorted(metrics.values(), key=lambda each: not each.flags))

    def _still_runtime(self, place: str, runtime: Runtime) -> Runtime | None:
        """A run of Physics-IQ leaves the still frame's scores in its own cache."""
        if self.still_model:
            return None
        record = read_record(Path(table_of(place)).parent / RECORD_NAME)
        cache = record.cache if record and not self.stores else None
        return (
            replace(runtime, cache=Cache(cache)) if cache and os.access(cache, os.W_OK) else runtime
        )

    def check_out(self, folder: str) -> None:
        """A folder below one that is read does no harm, as only the tables right in it count."""
        for place in (*(self.votes or []), *(place for place, _ in self._sources())):
            if Path(place).expanduser().resolve() == Path(folder).resolve():
                raise GeoPhysError(f"--out is {place}, which is read; choose another")

    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        found, remarks = results = self.evaluate(runtime)
        tables = found.tables()
        if remarks:
            tables[REMARKS] = Table(ALL_COLUMNS[REMARKS], [[each] for each in remarks])
        plots = {PLOT: partial(plot_agreement, found)} if found.questions else {}
        folder.write({f"{name}.csv": _spelled(table) for name, table in tables.items()}, plots)
        return Findings([*wording.describe(found), *remarks], results=results)

    def call(self, out: str | Path | None) -> dict[str, Any]:
        """What `geophys.audit` returns."""
        found, remarks = (
            self.evaluate(self.runtime()) if out is None else run_analysis(self, out).results
        )
        tables = {name: Table(columns, []) for name, columns in COLUMNS.items()} | found.tables()
        frames = {name: table.frame() for name, table in tables.items()}
        return {**frames, REMARKS: remarks}


def _spelled(table: Table) -> Table:
    """With true and false as Physics-IQ's tables have them."""
    rows = [[str(x).lower() if isinstance(x, bool) else x for x in row] for row in table.rows]
    return table._replace(rows=rows)


class Audit(NoEncoderCommand, AuditTask):
    pass
