"""When and where a video's physics breaks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from geophys.api.videos import MemberSettings
    from geophys_core.reports.explanation import Explanation
    from geophys_core.video.sampling import Prep
    from geophys_core.video.sources import Source


def explain(
    videos: Source | Sequence[Source],
    *,
    pair: bool = False,
    out: str | Path | None = None,
    prep: Prep | None = None,
    show: int | None = None,
    config: str | Path | None = None,
    dataset: str | None = None,
    **settings: Unpack[MemberSettings],
) -> Explanation:
    """Find the sudden changes in videos, or in all those in folders. A notebook shows the result
    as a page, with the `show` (20) videos whose events are strongest.

    Its `events` are a DataFrame of `video`, `frame`, `seconds`, `x`, `y` and `strength`. With
    `pair`, two videos are set side by side, and it also has a `verdict`, `votes` and a `parting`.
    `out` names a folder for the files that the command writes.
    """
    from geophys_core.tasks import explain as task

    options = {"pair": pair, "prep": prep, "show": show, "config": config, "dataset": dataset}
    return task.explain(videos, out, {**options, **settings})
