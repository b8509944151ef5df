"""The options that tasks share. Each is declared once, for Python, commands and workflow jobs."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from geophys_core.encoders.registry import ENCODERS, encoder_record
from geophys_core.encoders.weights import check_weights_folder
from geophys_core.errors import GeoPhysError
from geophys_core.stores.cache import Cache
from geophys_core.stores.runtime import Runtime
from geophys_core.video.sampling import Protocol, Sampling
from geophys_core.video.sources import Video
from geophys_core.video.time_step import Comparison, on_common_steps


def _as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def split_commas(value: object) -> object:
    words = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return [word.strip() for word in words.split(",") if word.strip()]


def _not_empty(path: str) -> str:
    if not path:
        raise ValueError("the path is empty")
    return path


def _known_encoder(name: str) -> str:
    encoder_record(name)
    return name


def _known_device(name: str) -> str:
    family, colon, index = name.partition(":")
    if name in ("auto", "cpu") or (family == "cuda" and (not colon or index.isdecimal())):
        return name
    raise ValueError(f"unknown device {name!r}; choose from auto, cpu, cuda, cuda:N")


UserPath = Annotated[str, BeforeValidator(_as_text), AfterValidator(_not_empty)]
UserPaths = Annotated[list[UserPath], Field(min_length=1), BeforeValidator(_as_list)]
EncoderName = Annotated[str, AfterValidator(_known_encoder)]
EncoderNames = Annotated[list[EncoderName], Field(min_length=1), BeforeValidator(split_commas)]
Words = Annotated[list[str], Field(min_length=1), BeforeValidator(split_commas)]
Device = Annotated[str, BeforeValidator(str), AfterValidator(_known_device)]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]

ENCODER_CHOICES = ", ".join(ENCODERS)
PAIRS_HELP = (
    "A folder of <case>/ folders with two videos each, the plausible one first in sorted order;"
    " or a JSON list of labelled pairs."
)
DATA_ROOT_HELP = "The folder that a pair list's paths start from (default: the list's own)."


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
        populate_by_name=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _spelled_as_flags(cls, given: Any) -> Any:
        """`allow-still` is `allow_still`, and None stands for the default."""
        if not isinstance(given, Mapping):
            return given
        spelled = {str(key).replace("-", "_"): value for key, value in given.items()}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in spelled.keys() - {*known, *cls.model_fields}:
            if cls.model_config["extra"] == "forbid":
                close = difflib.get_close_matches(name, known, n=1)
                hint = f"did you mean {close[0]}?" if close else f"known: {', '.join(known)}"
                raise ValueError(f"unknown option {name!r}; {hint}")
        return {name: value for name, value in spelled.items() if value is not None}

    @classmethod
    def task_name(cls) -> str:
        """As the command and a job's `task` spell it."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", cls.__name__.removesuffix("Task")).lower()

    @classmethod
    def parse(cls, given: object, where: str = "") -> Self:
        """Validate users' input. `where` says where they wrote it."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ")
            if first["type"] not in ("value_error", "missing"):
                message += f", not {repr(first['input'])[:60]}"
            place = ".".join(map(str, first["loc"]))
            raise GeoPhysError(": ".join(filter(None, (where, place, message)))) from None


class CacheOptions(Options):
    stores: UserPath | None = Field(
        None, description="The cache folder (default: GEOPHYS_STORES, else ~/geophys_stores)."
    )

    @property
    def cache(self) -> Cache:
        root = self.stores or os.environ.get("GEOPHYS_STORES") or "~/geophys_stores"
        folder = os.path.abspath(os.path.expanduser(root))
        if os.path.isfile(folder):
            raise GeoPhysError(f"the cache {root} is a file; name a folder")
        return Cache(folder)


class MachineOptions(CacheOptions):
    device: Device = Field("auto", description="auto (a CUDA GPU if present), cpu, cuda or cuda:N.")
    weights: UserPath | None = Field(
        None,
        description="A folder of weights to use in place of downloads (default: GEOPHYS_WEIGHTS).",
    )
    frames_per_batch: int | None = Field(
        None, ge=1, description="Frames encoded at once (default: what suits encoder and device)."
    )

    def runtime(self, threads: int | None = None) -> Runtime:
        weights = self.weights or os.environ.get("GEOPHYS_WEIGHTS") or None
        if weights is not None:
            weights = os.path.abspath(os.path.expanduser(weights))
            check_weights_folder(weights)
        return Runtime(self.cache, self.device, weights, self.frames_per_batch, threads)


class MeasuringOptions(MachineOptions):
    protocol: Protocol = Field(
        "whole-clip", description="whole-clip covers the whole video; published is the paper's."
    )
    fps: Rate | None = Field(
        None, description="The rate to sample at, in place of the protocol's stride."
    )
    source_fps: Rate | None = Field(
        None, description="The frame rate of videos that state none, such as folders of images."
    )
    allow_still: bool = Field(
        False, description="Let videos in which nothing moves compete, instead of marking them."
    )

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.protocol, self.fps)

    def on_steps(self, videos: Sequence[Video], comparisons: Iterable[Comparison]) -> list[Video]:
        """The videos, with one time step for each comparison."""
        return on_common_steps(videos, comparisons, self.sampling)


class ConfiguredOptions(MeasuringOptions):
    config: UserPath | None = Field(
        None,
        description="The members to use: a JSON file or a shipped name (default:"
        " geophys_plus_detection for pairs, geophys_physicsiq for picks).",
    )
    dataset: str | None = Field(
        None, description="Which of a configuration's member lists to use (default: likephys)."
    )
    encoders: EncoderNames | None = Field(
        None,
        description=f"Keep only these encoders' members, as in a,b. Of: {ENCODER_CHOICES}.",
    )


class PublishedProtocol(ConfiguredOptions):
    """For work on the paper's features, where the frames are not a choice and have no flags."""

    protocol: SkipJsonSchema[Literal["published"]] = "published"
    fps: SkipJsonSchema[None] = None
    source_fps: SkipJsonSchema[None] = None
    allow_still: SkipJsonSchema[Literal[False]] = False
