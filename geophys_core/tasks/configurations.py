"""Configurations: the members that decide, with their scales or their fusion rule."""

import difflib
import json
import logging
import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from geophys_core.datasets.benchmarks import CANDIDATE_SET, PAIR_SETS
from geophys_core.decisions.fusion import FUSIONS
from geophys_core.encoders.registry import ALL_LAYERS, ENCODERS, encoder_record
from geophys_core.errors import GeoPhysError, require_known
from geophys_core.files import read_user_text
from geophys_core.geometry.members import UNUSED, Member, check_measurement
from geophys_core.published import read_tsv
from geophys_core.tasks.options import ConfiguredOptions, Options
from geophys_core.video.sampling import Prep

log = logging.getLogger("geophys")

DEFAULT_FOR_PAIRS = "geophys_plus_detection"
DEFAULT_FOR_PICKS = "geophys_physicsiq"
DEFAULT_DATASET = "likephys"

_DETECTION_METHODS = {"geophys": "GeoPhys", "geophys_plus": "GeoPhys+"}
_SELECTION_METHODS = {
    "geophys": ("GeoPhys", "rank"),
    "geophys_plus": ("GeoPhys+", "sumz_scale"),
    "geophys_plusplus": ("GeoPhys++", "sumz_mad"),
}
SHIPPED = (
    *(f"{method}_detection" for method in _DETECTION_METHODS),
    *(f"{method}_physicsiq" for method in _SELECTION_METHODS),
)


class Configuration(NamedTuple):
    method: str
    members: tuple[Member, ...]
    scales: tuple[float | None, ...]
    fusion: str


def require_layer(backbone: str, layer: str) -> None:
    """One of the encoder's, or all of them."""
    require_known(f"layer of {backbone}:", layer, (*ENCODERS[backbone].layers, ALL_LAYERS))


def check_member(member: Member) -> None:
    record = encoder_record(member.backbone)
    require_known(f"layer of {member.backbone}:", member.layer, record.layers)
    check_measurement(member)
    if member.agg == "cls" and not record.has_cls:
        raise GeoPhysError(f"{member.backbone} has no cls token")


class _Tolerant(Options):
    """Files may carry their own notes, but a key that is nearly one of ours is a typing slip."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _no_slips(self) -> Self:
        unset = type(self).model_fields.keys() - self.model_fields_set
        for key in self.model_extra or ():
            if close := difflib.get_close_matches(key.lower(), unset, n=1, cutoff=0.75):
                raise ValueError(f"unknown key {key!r}; did you mean {close[0]}?")
        return self


class _MemberForm(_Tolerant):
    backbone: str
    layer: str
    prep: Prep
    signal: str
    agg: str
    norm: str = UNUSED
    tvar: str = UNUSED
    post: str = UNUSED
    window: str = "full"
    scale: float | None = Field(None, ge=0, allow_inf_nan=False)

    @property
    def member(self) -> Member:
        return Member(*(getattr(self, field) for field in Member._fields))

    @model_validator(mode="after")
    def _is_defined(self) -> Self:
        check_member(self.member)
        return self


class _MemberList(_Tolerant):
    members: list[_MemberForm] = Field(min_length=1)


class _FileForm(_Tolerant):
    method: str = "custom"
    fusion: str = "sumz_scale"
    members: list[_MemberForm] = Field(default_factory=list)
    datasets: dict[str, _MemberList] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        require_known("fusion", self.fusion, FUSIONS)
        if not self.members and not self.datasets:
            raise ValueError("it needs `members`, or `datasets` that have them")
        return self


@cache
def _shipped(name: str) -> _FileForm:
    method, _, task = name.rpartition("_")
    content: dict[str, Any]
    if task == "detection":
        lists = {each: read_tsv(f"detection_{method}_{each}") for each in ("likephys", "intphys2")}
        datasets = {dataset: {"members": members} for dataset, members in lists.items()}
        content = {"method": _DETECTION_METHODS[method], "datasets": datasets}
    else:
        title, fusion = _SELECTION_METHODS[method]
        content = {"method": title, "fusion": fusion, "members": read_tsv(f"selection_{method}")}
    return _FileForm.parse(content, name)


def _read(config: str) -> _FileForm:
    path = os.path.expanduser(config)
    if config not in SHIPPED and os.path.exists(path):
        try:
            return _FileForm.parse(json.loads(read_user_text(path)), config)
        except json.JSONDecodeError as error:
            raise GeoPhysError(f"{config} is not JSON: {error}") from None
    name = config.removeprefix("./").removeprefix("configs/").removesuffix(".json")
    if name not in SHIPPED:
        raise GeoPhysError(f"configuration {config} is no file, nor one of {', '.join(SHIPPED)}")
    return _shipped(name)


def _warn_of_other_sampling(form: _FileForm, options: ConfiguredOptions) -> None:
    """A calibration records how it sampled, on which its scales depend."""
    made = (form.model_extra or {}).get("calibration")
    for name in ("protocol", "fps"):
        if isinstance(made, dict) and name in made and made[name] != getattr(options, name):
            log.warning("%s was calibrated with %s %s", options.config, name, made[name] or "unset")


def load_configuration(options: ConfiguredOptions, default: str) -> Configuration:
    config, dataset = options.config or default, options.dataset
    form = _read(config)
    _warn_of_other_sampling(form, options)
    members = form.members
    if form.datasets and (dataset or not members):
        dataset = dataset or (DEFAULT_DATASET if len(form.datasets) > 1 else min(form.datasets))
        require_known(f"data set in {config}:", dataset, form.datasets)
        members = form.datasets[dataset].members
    elif dataset:
        raise GeoPhysError(f"{config} has one member list, so no data set {dataset!r} to choose")
    # An encoder with members of its own, as after a calibration, stands in for no other.
    own = {each.backbone for each in members}
    scaled = [
        (kept, each.scale)
        for each in members
        for kept in on_encoders(each.member, options.encoders)
        if kept.backbone == each.backbone or kept.backbone not in own
    ]
    if not scaled:
        raise GeoPhysError(f"{config} has no member of {', '.join(options.encoders or ())}")
    kept_members, scales = zip(*scaled, strict=True)
    return Configuration(form.method, kept_members, scales, form.fusion)


def require_scales(configuration: Configuration, config: str | None) -> Configuration:
    if None in configuration.scales:
        raise GeoPhysError(
            f"{config} has members with no scale, which a verdict needs; use a configuration for"
            f" pairs, such as {DEFAULT_FOR_PAIRS}"
        )
    return configuration


def shipped_for_set(name: str) -> dict[str, str]:
    """By method, the paper's configurations for one of its video sets."""
    suffix = "_physicsiq" if name == CANDIDATE_SET else "_detection"
    return {each.removesuffix(suffix): each for each in SHIPPED if each.endswith(suffix)}


def configured_sets(config: str | None) -> list[str]:
    """The paper's video sets that a configuration is for. All of them, for None."""
    if config is None:
        return [*PAIR_SETS, CANDIDATE_SET]
    form = _read(config)
    if not form.datasets and any(member.scale is None for member in form.members):
        return [CANDIDATE_SET]
    return [name for name in PAIR_SETS if name in form.datasets] or list(PAIR_SETS)


def load_for_set(name: str, config: str, encoders: list[str] | None) -> Configuration:
    """With the member list for this video set, if there are several."""
    dataset = name if name in PAIR_SETS and len(_read(config).datasets) > 1 else None
    options = ConfiguredOptions(config=config, dataset=dataset, encoders=encoders)
    return load_configuration(options, config)


def members_for_set(name: str, config: str | None, encoders: list[str] | None) -> list[Member]:
    """Those of a configuration or, for None, of all the paper's methods."""
    configs = [config] if config else shipped_for_set(name).values()
    loaded = (load_for_set(name, each, encoders) for each in configs)
    return list(dict.fromkeys(member for each in loaded for member in each.members))


def on_encoders(member: Member, encoders: Sequence[str] | None) -> list[Member]:
    """The member if its encoder is named, and its twin on each stand-in that is."""
    kept = [member] if encoders is None or member.backbone in encoders else []
    return kept + [
        member._replace(backbone=name, layer=record.readout)
        for name, record in ENCODERS.items()
        if name in (encoders or ()) and record.stands_in_for == member.backbone
    ]
