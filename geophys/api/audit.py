"""Holding a metric against a still frame and against people, and collecting their votes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

Paths: TypeAlias = "str | Path | Sequence[str | Path]"


def audit(
    metrics: Paths | None = None,
    votes: Paths | None = None,
    *,
    higher_is_better: Paths | None = None,
    lower_is_better: Paths | None = None,
    still_model: str | None = None,
    key: Paths | None = None,
    gaps: Sequence[float] | None = None,
    out: str | Path | None = None,
    stores: str | Path | None = None,
) -> dict[str, Any]:
    """Audit the results of `physics_iq` or `geophys score`, or your own `scene,model,value` tables.

    Returns the DataFrames `leaderboard`, `scenes`, `agreement`, `ranking`, `correlation`,
    `disagreements`, `unmatched` and `votes_read`, of which all but two are empty without `votes`,
    and `remarks`, which say what was left out. Files are written only if `out` is given.
    """
    options = {name: value for name, value in locals().items() if name != "out"}
    from geophys_core.tasks.audit import AuditTask

    return AuditTask.parse(options).call(out)


def study(
    videos: Sequence[str | Path],
    out: str | Path,
    *,
    real: str | Path | None = None,
    matchups: int = 200,
    question: str | None = None,
    seed: int = 0,
    size: int = 720,
    start: float = 0,
    source_fps: float | None = None,
    whole_clips: bool = False,
    stores: str | Path | None = None,
) -> dict[str, Any]:
    """Write a page on which people vote between the clips in each model's folder.

    Returns the paths of the `page`, of the folder `for_raters` that holds it and of the `key` that
    raters must not get; and `remarks`, which say what was left out or cut.
    """
    options = {name: value for name, value in locals().items() if name != "out"}
    from geophys_core.tasks.study import StudyTask

    return StudyTask.parse(options).call(out)
