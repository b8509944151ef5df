"""The Physics-IQ score."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from geophys_core.physics_iq.data import Variant


def physics_iq(
    videos: str | Path | Sequence[str | Path] | None = None,
    data: str | Path | None = None,
    out: str | Path | None = None,
    *,
    variant: Variant | None = None,
    picks: str | Path | Sequence[str | Path] | None = None,
    picks_from: str | Path | None = None,
    candidates: str | Path | None = None,
    still_baseline: bool = False,
    start: float | Sequence[float] | None = None,
    descriptions: str | Path | None = None,
    workers: int | None = None,
    stores: str | Path | None = None,
) -> dict[str, Any]:
    """Score each folder of generated videos against the benchmark in `data`, which is required.

    Returns the DataFrames `summary`, `scenes`, `categories`, `problems` and `candidates` (None
    unless asked for), with scores in points. A model whose `missing` is not 0 was scored without
    the scenes that `problems` names. Files are written only if `out` is given.
    """
    options = dict(locals())
    del options["out"]
    from geophys_core.tasks.physics_iq import PhysicsIQTask

    return PhysicsIQTask.parse(options).call(out)
