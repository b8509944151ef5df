"""An explanation as tables, pictures and a page, in a folder or in a notebook."""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from geophys_core.geometry.events import NOTABLE
from geophys_core.reports import explain_plots as plots
from geophys_core.reports.explained import (
    SIDES,
    VOTE_COLUMNS,
    ExplainedClip,
    Name,
    PairVerdict,
    title,
)
from geophys_core.reports.heat import side_by_side, with_heat
from geophys_core.reports.pages import render_page
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary, render
from geophys_core.video.parting import Parting, parting
from geophys_core.video.playable import playable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

EVENT_COLUMNS = ("video", "frame", "seconds", "x", "y", "strength")
PAGE = "explanation.html"
MEDIA_TYPES = {".png": "image/png", ".mp4": "video/mp4"}
DOTS_PER_INCH = 120


class Problem(NamedTuple):
    video: Name
    status: str
    detail: str


class _Section(NamedTuple):
    clips: Sequence[ExplainedClip]
    stem: str
    media: dict[str, bytes]
    """By the end of each file's name."""


def event_rows(clip: ExplainedClip) -> list[tuple[Any, ...]]:
    """With EVENT_COLUMNS."""
    frames = clip.frames
    return [
        (clip.name, frames[place], clip.seconds(frames[place]), *(round(each, 4) for each in rest))
        for place, *rest in clip.events
    ]


@dataclass(frozen=True, repr=False)
class Explanation:
    """Pictures are drawn when it is first shown, from the videos as they are then."""

    event_table: Table
    shown: Sequence[ExplainedClip]
    """The clips with the strongest events or, of a pair, both in their order."""
    explained: int
    problems: Sequence[Problem]
    """The videos that are not `ok`, and so have no events."""
    pair: PairVerdict | None

    @property
    def events(self) -> "pd.DataFrame":
        """`video`, `frame`, `seconds`, `x`, `y` and `strength`, strongest first."""
        return self.event_table.frame().astype({"seconds": float, "strength": float})

    @property
    def votes(self) -> "pd.DataFrame":
        """For a pair: how the members of each encoder and signal voted."""
        return (self.pair.votes if self.pair else Table(VOTE_COLUMNS, [])).frame()

    @property
    def verdict(self) -> dict[str, Any] | None:
        """For a pair: what `geophys.compare` returns."""
        if self.pair is None:
            return None
        blamed, confidence, _ = self.pair
        names = [None, None] if blamed is None else [self.shown[blamed - n].name for n in (0, 1)]
        status = "undecided" if blamed is None else "ok"
        keys = ("implausible", "plausible", "confidence", "status")
        return dict(zip(keys, (*names, confidence, status), strict=True))

    @property
    def parting(self) -> dict[str, Any] | None:
        """For a pair: the `frame`, `seconds`, `x` and `y` at which its pictures first differ,
        counted in the first video. None if they never do."""
        if self._parted is None:
            return None
        place, x, y = self._parted
        frame = self.shown[0].frames[place]
        return {"frame": frame, "seconds": self.shown[0].seconds(frame), "x": x, "y": y}

    def files(self) -> dict[str, bytes]:
        """The page, and the pictures and clips that it holds, by file name."""
        media = {
            f"{section.stem}_{ending}": content
            for section in self._sections
            for ending, content in section.media.items()
        }
        return {**media, PAGE: render_page("explain.html", **self._content()).encode()}

    def summary(self) -> Summary:
        rows: Sequence[Sequence[Any]] = self.event_table.rows
        notable = {video for video, *_, strength in rows if strength >= NOTABLE}
        counts = (
            f"Videos explained: {self.explained} of {self.explained + len(self.problems)}."
            f" With a notable event (strength {NOTABLE} or more): {len(notable)}."
        )
        return [self.event_table.head(), counts, *self._pair_in_words()]

    def __repr__(self) -> str:
        return render(self.summary())

    def _repr_html_(self) -> str:
        return render_page("explain_body.html", **self._content())

    @property
    def _is_whole_pair(self) -> bool:
        return self.pair is not None and not self.problems

    @cached_property
    def _parted(self) -> Parting | None:
        return parting(*(clip.footage() for clip in self.shown)) if self._is_whole_pair else None

    def _pair_in_words(self) -> list[str]:
        if self.pair is None:
            return []
        blamed, confidence, _ = self.pair
        verdict = "The pair is undecided."
        if blamed is not None:
            verdict = (
                f"Judged implausible: the {SIDES[blamed]} video,"
                f" {title(self.shown[blamed].name)} (confidence {confidence:.2f})."
            )
        if not self._is_whole_pair:
            return [verdict]
        if (parted := self.parting) is None:
            return [verdict, "They look alike for as long as both run."]
        if parted["frame"] == 0:
            return [verdict, "They differ from the first frame on."]
        return [verdict, "They part at frame {frame}, at x {x:.2f}, y {y:.2f}.".format(**parted)]

    @cached_property
    def _sections(self) -> list[_Section]:
        if self._is_whole_pair:
            return [_Section(self.shown, "pair", _media(self.shown, self._parted))]
        return [
            _Section([clip], f"{rank:02}_{_plain_stem(clip.name)}", _media([clip], None))
            for rank, clip in enumerate(self.shown, start=1)
        ]

    def _content(self) -> dict[str, object]:
        sections = [
            {
                "titles": [title(clip.name) for clip in clips],
                "events": sorted(_listed_events(clips), key=lambda row: -row["strength"]),
                "media": {ending: _embedded(ending, each) for ending, each in media.items()},
            }
            for clips, _, media in self._sections
        ]
        return {
            "sections": sections,
            "explained": self.explained,
            "problems": Table(Problem._fields, self.problems).head().rows,
            "verdict": self._pair_in_words(),
            "votes": self.pair.votes.rows if self.pair else [],
            "sides": SIDES,
            "notable": NOTABLE,
        }


def _media(clips: Sequence[ExplainedClip], parted: Parting | None) -> dict[str, bytes]:
    footage = [clip.footage() for clip in clips]
    heated = [
        list(map(with_heat, frames, clip.heat)) for frames, clip in zip(footage, clips, strict=True)
    ]
    return {
        "heat.mp4": playable(side_by_side(heated), clips[0].playing_rate),
        "event.png": _png(plots.event_figure(clips, footage, parted)),
        "timeline.png": _png(plots.timeline_figure(clips, parted)),
        "trajectory.png": _png(plots.trajectory_figure(clips)),
    }


def _listed_events(clips: Sequence[ExplainedClip]) -> Iterator[dict[str, Any]]:
    for side, clip in zip(SIDES, clips, strict=False):
        for event, row in zip(clip.events, event_rows(clip), strict=True):
            # The middle of the frame's time on screen, which no rounding moves to its neighbour.
            seek = (event.place + 0.5) / clips[0].playing_rate
            yield {**dict(zip(EVENT_COLUMNS, row, strict=True)), "side": side, "seek": seek}


def _plain_stem(name: Name) -> str:
    """Part of a file name that any system takes."""
    return re.sub(r"[^A-Za-z0-9-]+", "_", Path(title(name)).stem)[:60].strip("_") or "video"


def _png(figure: "Figure") -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=DOTS_PER_INCH)
    return file.getvalue()


def _embedded(name: str, content: bytes) -> str:
    return f"data:{MEDIA_TYPES[Path(name).suffix]};base64,{base64.b64encode(content).decode()}"
