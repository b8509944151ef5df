"""A member: one measurement of a video."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from geophys_core.errors import require_known
from geophys_core.geometry.gram import GRAM_SIGNALS
from geophys_core.geometry.reductions import REDUCTIONS
from geophys_core.geometry.steps import STEP_SIGNALS, TOKEN_SIGNALS
from geophys_core.geometry.trajectories import POOLINGS, STORED_VARIANTS

UNUSED = "-"
PER_TOKEN = "tok"
CHANGE = "chg"
WINDOWS = {"full": (0, 1), "first": (0, 0.5), "last": (0.5, 1), "mid": (0.25, 0.75)}
TOKEN_VARIANTS = (*STORED_VARIANTS, "spd")
SIGNALS = tuple({**STEP_SIGNALS, **GRAM_SIGNALS, "stillness": None, "drift_motion": None})


class Member(NamedTuple):
    backbone: str
    layer: str
    prep: str
    signal: str
    agg: str
    norm: str = UNUSED
    tvar: str = UNUSED
    post: str = UNUSED
    window: str = "full"


def check_measurement(member: Member) -> None:
    """Refuse a signal, or a combination of its fields, that the method does not define."""
    signal = member.signal
    require_known("signal", signal, SIGNALS)
    require_known("window", member.window, (*WINDOWS, CHANGE))
    pooled = POOLINGS if signal != "stillness" else ()
    per_token = (PER_TOKEN,) if signal in (*TOKEN_SIGNALS, "stillness") else ()
    require_known(f"agg for {signal}:", member.agg, (*pooled, *per_token))

    by_token = member.agg == PER_TOKEN
    choices: dict[str, Iterable[str]] = {
        "norm": [UNUSED] if by_token else [UNUSED, "l2"],
        "tvar": TOKEN_VARIANTS if by_token or signal == "drift_motion" else [UNUSED],
        "post": REDUCTIONS if by_token and signal != "stillness" else [UNUSED],
    }
    for field, known in choices.items():
        require_known(f"{field} for {signal} on {member.agg}:", getattr(member, field), known)


def all_members(backbone: str, layer: str, prep: str, *, has_cls: bool) -> list[Member]:
    """The candidates of a calibration at one layer and prep, signal by signal."""
    poolings = [agg for agg in POOLINGS if has_cls or agg != "cls"]
    norms, windows, unused = (UNUSED, "l2"), (*WINDOWS, CHANGE), [UNUSED]
    members = []
    for signal in SIGNALS:
        fields: Iterable[tuple[str, ...]] = product(poolings, norms, unused, unused, windows)
        if signal == "return":
            fields = product(poolings, unused, unused, unused, ["full"])
        elif signal == "stillness":
            fields = product([PER_TOKEN], unused, TOKEN_VARIANTS, unused, windows)
        elif signal == "drift_motion":
            narrow = [agg for agg in poolings if agg != "flat"]
            fields = product(narrow, norms, STORED_VARIANTS, unused, windows)
        elif signal in TOKEN_SIGNALS:
            fields = [*fields, *product([PER_TOKEN], unused, TOKEN_VARIANTS, REDUCTIONS, windows)]
        members += [Member(backbone, layer, prep, signal, *each) for each in fields]
    return members
