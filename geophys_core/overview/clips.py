"""Small copies of chosen clips, each with the timeline that its store gives."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from geophys_core.geometry.steps import STEP_SIGNALS, Steps
from geophys_core.machine import cpu_count
from geophys_core.overview.blocks import Card
from geophys_core.overview.charts import Trace, timelines
from geophys_core.overview.sources import Sources
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.sampling import FEWEST_FRAMES, MOST_FRAMES
from geophys_core.video.sources import Video

LONGEST_SIDE = 360
QUALITY = 28
UNTIMED_RATE = 12.0
MOST_STRIDES_TRIED = 1000
MOST_CLIPS = 60
MOST_MEDIA_BYTES = 12_000_000

HOW_TO_READ = (
    "Each clip shows the frames that were measured, above the motion of their features, on scales"
    " that the clips share. Click a peak to see its frame."
)
LEFT_OUT = "Left out to keep the page small. The report of this job alone has room for it."
GONE = "This video has gone or can no longer be read."
NO_STORE = "No timeline: the cache has no store of this video as the run measured it."
NEWER = "This file is newer than the run, so it may not be the one that was judged."


@dataclass
class Room:
    """What the page still has room for."""

    clips: int = MOST_CLIPS
    size: int = MOST_MEDIA_BYTES

    def takes(self, content: bytes) -> bool:
        fits = len(content) <= self.size
        self.size -= len(content) * fits
        return fits


class Chosen(NamedTuple):
    card: Card
    video: Video
    """With the rate that the run sampled it at, unless `signals` is there to find that by."""
    signals: Mapping[str, float] | None = None
    """Its row of the table."""


def fill_cards(chosen: Sequence[Chosen], sources: Sources, room: Room) -> None:
    for each in chosen[room.clips :]:
        each.card.remark = LEFT_OUT
    chosen = chosen[: room.clips]
    room.clips -= len(chosen)

    traces: list[tuple[Card, Trace]] = []
    readable = []
    for card, video, signals in chosen:
        if video.problem:
            card.remark = GONE
            continue
        video, trace = _as_measured(video, signals, sources)
        card.frames = list(video.selection(sources.sampling).indices)
        card.seconds = [round(frame / video.fps, 4) for frame in card.frames if video.fps]
        card.rate = 1 / (video.step(sources.sampling) or 1 / UNTIMED_RATE)
        readable.append((card, str(video.source)))
        if not trace:
            card.remark = NO_STORE
            continue
        traces.append((card, Trace(card.seconds or card.frames, " s" if video.fps else "", *trace)))
        if not signals and _is_newer(str(video.source), sources.record.finished):
            card.remark = NEWER

    with ThreadPoolExecutor(cpu_count()) as pool:
        copies = [pool.submit(_small_copy, path, card.frames, card.rate) for card, path in readable]
        for (card, _), timeline in zip(traces, timelines([t for _, t in traces]), strict=True):
            card.timeline = timeline
    for (card, _), copy in zip(readable, copies, strict=True):
        content, poster = copy.result()
        if content and room.takes(content + poster):
            card.video, card.poster = content, poster
        else:
            card.remark = LEFT_OUT if content else GONE


def _as_measured(
    video: Video, signals: Mapping[str, float] | None, sources: Sources
) -> tuple[Video, tuple[Steps, str] | None]:
    """A score's time step depends on all its videos, which may be 100,000 or have changed. So the
    store is found by its signals instead: they are those in the table."""
    for sampled in _at_each_stride(video, sources) if signals else [video]:
        if found := sources.steps(sampled):
            steps, kind = found
            if all(
                math.isclose(float(STEP_SIGNALS[name](steps)), value, rel_tol=1e-3, abs_tol=1e-9)
                for name, value in (signals or {}).items()
            ):
                return sampled, (steps, f"{kind.backbone}, layer {kind.layer}, {kind.prep}")
    return video, None


def _at_each_stride(video: Video, sources: Sources) -> Iterator[Video]:
    yield video
    if not (sources.sampling.published or sources.sampling.fps):
        frames, rate = video.timing
        strides = range(max(1, frames // MOST_FRAMES), frames // (FEWEST_FRAMES - 1) + 1)
        yield from (video._replace(rate=rate / stride) for stride in strides[:MOST_STRIDES_TRIED])


def _is_newer(path: str, finished: datetime | None) -> bool:
    # The record's time is cut to whole seconds.
    return finished is not None and os.path.getmtime(path) > finished.timestamp() + 1


def _small_copy(path: str, frames: Sequence[int], rate: float) -> tuple[bytes, bytes]:
    """An MP4 and its first frame as a JPEG, both empty if the file no longer decodes."""
    import cv2

    from geophys_core.video.decode import decode
    from geophys_core.video.playable import playable, shrunk

    try:
        with closing(decode(path, set(frames))) as pictures:
            small = [
                shrunk(each, LONGEST_SIDE) for each in islice(pictures, frames[-1] + 1) if each
            ]
    except (UnreadableVideoError, OSError):
        small = []
    if len(small) < len(frames):
        return b"", b""
    _, poster = cv2.imencode(".jpg", small[0][..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 60])
    return playable(small, rate, QUALITY), poster.tobytes()
