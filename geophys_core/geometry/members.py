"""A member: one measurement of a video."""

from collections.abc import Iterable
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
