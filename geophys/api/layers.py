"""A trajectory frame by frame, its geometry layer by layer, and its alignment with EEG."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    import pandas as pd

    from geophys.api.videos import Settings
    from geophys_core.video.sampling import Prep
    from geophys_core.video.sources import Source


def trajectory(
    video: Source,
    backbone: str = "dinov3",
    layer: int | str | None = None,
    prep: Prep = "direct",
    *,
    agg: str = "mean",
    norm: str | None = None,
    **settings: Unpack[Settings],
) -> dict[str, Any]:
    """One video's pooled trajectory over its T measured frames, from a path or an array.

    Returns the float64 arrays `gram` [T, T], `speed` [T - 1], `angle` (radians) [T - 2] and
    `acceleration` [T - 2]; the source's `frames` [T] and their `seconds` (None for an array with
    no `source_fps`); and `status`. `speed[t]` is from frame t to t + 1, and `angle[t]` and
    `acceleration[t]` are at frame t + 1. A video that cannot be measured raises GeoPhysError.
    """
    from geophys_core.tasks.trajectory import trajectory

    options = {"backbone": backbone, "layer": layer, "prep": prep, "agg": agg, "norm": norm}
    return trajectory(video, {**options, **settings})


def layers(
    videos: str | Path | Sequence[str | Path] | None = None,
    *,
    pairs: str | Path | None = None,
    data_root: str | Path | None = None,
    dataset: str | None = None,
    encoders: str | Sequence[str] | None = None,
    prep: Prep | None = None,
    signals: str | Sequence[str] | None = None,
    agg: str = "mean",
    norm: str | None = None,
    tvar: str = "raw",
    post: str = "all",
    window: str = "full",
    out: str | Path | None = None,
    **settings: Unpack[Settings],
) -> dict[str, pd.DataFrame]:
    """Each signal at every layer, of `videos`, of `pairs`, or of released `stores`.

    Returns the DataFrames `layers`, `straightening` (given videos) and `gaps` (given pairs).
    Tables and plots are written only if `out` is given.
    """
    options = {**locals(), **settings}
    del options["out"], options["settings"]
    from geophys_core.tasks.layers import LayersTask

    return LayersTask.parse(options).call(out)


def align(
    pairs: str | Path,
    eeg: str | Path | None = None,
    *,
    data_root: str | Path | None = None,
    eeg_unit: str = "a.u.",
    reveal: float | None = None,
    reveals: str | Path | None = None,
    span: float | None = None,
    max_lag: float = 0.5,
    backbone: str = "cornet",
    layer: int | str | None = None,
    prep: Prep = "direct",
    agg: str = "mean",
    norm: str | None = None,
    out: str | Path | None = None,
    **settings: Unpack[Settings],
) -> dict[str, pd.DataFrame]:
    """The speed of valid minus invalid clips around their reveal, and its lag to an EEG trace.

    Returns the DataFrames `align` (the time courses) and `means` and, given `eeg`, `lags` and
    `peaks`. Tables and the plot are written only if `out` is given.
    """
    options = {**locals(), **settings}
    del options["out"], options["settings"]
    from geophys_core.tasks.align import AlignTask

    return AlignTask.parse(options).call(out)
