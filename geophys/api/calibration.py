"""Calibration to labelled pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

if TYPE_CHECKING:
    from pathlib import Path

    from geophys.api.videos import MemberSettings
    from geophys_core.decisions.calibration import Metric
    from geophys_core.tasks.calibrate import Calibration


def fit(
    pairs: str | Path,
    out: str | Path | None = None,
    metric: Metric | None = None,
    size: int | None = None,
    data_root: str | Path | None = None,
    **settings: Unpack[MemberSettings],
) -> Calibration:
    """Choose members that suit labelled pairs: a folder of cases, or a pair list.

    Returns the configuration, which `compare`, `pick` and `measure` take as `config`. Under
    `calibration` it has the fitted `accuracy` and the `held_out` one in percent, and `notes` on
    whether calibrating helped. It is also written to `out`, if that is given.
    """
    from geophys_core.tasks import calibrate

    options = {"pairs": pairs, "out": out, "metric": metric, "size": size, "data_root": data_root}
    return calibrate.fit({**options, **settings})
