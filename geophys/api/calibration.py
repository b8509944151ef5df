"""Calibration to labelled pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

if TYPE_CHECKING:
    from pathlib import Path

    from geophys.api.videos import MemberSettings
    from geophys_core.decisions.calibration import Metric


class Calibration(dict[str, Any]):
    """A configuration's content. It also stands for its file, so it can be passed as `config`."""

    def __init__(self, path: str, content: dict[str, Any]) -> None:
        super().__init__(content)
        self.path = path

    def __fspath__(self) -> str:
        return self.path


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
    whether calibrating helped. It is written to `out`, or else kept in the cache.
    """
    from geophys_core.tasks import calibrate

    options = {"pairs": pairs, "out": out, "metric": metric, "size": size, "data_root": data_root}
    return Calibration(*calibrate.fit({**options, **settings}))
