"""Scores, verdicts, picks and member values.

A video is a path, or a uint8 RGB array or tensor [frames, height, width, 3]. Results name a path
as it was given, and an array by its position. Models stay loaded between calls.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    import pandas as pd

    from geophys_core.video.sampling import Prep, Protocol
    from geophys_core.video.sources import Source


class Settings(TypedDict, total=False):
    """The keyword options of every function; docs/options.md describes them."""

    device: str | None
    stores: str | Path | None
    weights: str | Path | None
    protocol: Protocol
    fps: float | None
    source_fps: float | None
    allow_still: bool
    frames_per_batch: int | None


class MemberSettings(Settings, total=False):
    encoders: str | Sequence[str] | None


def rate(
    videos: Source | Sequence[Source],
    reference: Source | Sequence[Source] | None = None,
    backbone: str = "dinov3",
    layer: int | str | None = None,
    prep: Prep = "direct",
    *,
    save_reference: str | Path | None = None,
    **settings: Unpack[Settings],
) -> list[dict[str, Any]]:
    """Score videos, or all those in folders, as percentiles among `reference` or each other.

    Returns for each its `video`, `score`, `status` and five signals. 0.5 is typical and higher is
    less plausible. A video whose status is not `ok` has None for its numbers. `reference` may
    also be the .json file that `save_reference` writes.
    """
    from geophys_core.tasks import calls

    options = {"backbone": backbone, "layer": layer, "prep": prep, **settings}
    return calls.rate(videos, reference, options | {"save_reference": save_reference})


@overload
def compare(
    a: Source,
    b: Source,
    config: str | Path | None = None,
    dataset: str | None = None,
    **settings: Unpack[MemberSettings],
) -> dict[str, Any]: ...
@overload
def compare(
    a: Sequence[Sequence[Source]],
    b: None = None,
    config: str | Path | None = None,
    dataset: str | None = None,
    **settings: Unpack[MemberSettings],
) -> list[dict[str, Any]]: ...
def compare(
    a: Source | Sequence[Sequence[Source]],
    b: Source | None = None,
    config: str | Path | None = None,
    dataset: str | None = None,
    **settings: Unpack[MemberSettings],
) -> dict[str, Any] | list[dict[str, Any]]:
    """Say which of two videos is the less plausible; a list of pairs gives a list.

    Returns `implausible`, `plausible`, `confidence` (0 to 1) and `status`. An `undecided` pair,
    in which a video is not `ok` or nothing tells the two apart, has None for both names.
    """
    from geophys_core.tasks import calls

    options = {"config": config, "dataset": dataset, **settings}
    return calls.compare(a, options) if b is None else calls.compare([(a, b)], options)[0]


def pick(
    candidates: Sequence[Source] | Sequence[Sequence[Source]] | Source,
    config: str | Path | None = None,
    **settings: Unpack[MemberSettings],
) -> int | list[int | None] | None:
    """The index of the most plausible candidate, or None if none can be measured.

    A list of lists gives a list. A batch [candidates, frames, height, width, 3] counts as a list.
    """
    from geophys_core.tasks import calls

    return calls.pick(candidates, {"config": config, **settings})


def measure(
    videos: Source | Sequence[Source],
    config: str | Path | None = None,
    dataset: str | None = None,
    **settings: Unpack[MemberSettings],
) -> pd.DataFrame:
    """The value of each member on each video: `video`, the nine member fields and `value`.

    A higher value is less plausible. It is NaN where a member abstains or a video failed.
    """
    from geophys_core.tasks import calls

    return calls.member_values(videos, {"config": config, "dataset": dataset, **settings})
