"""Opening a video file, and learning its length and rate without decoding it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from geophys_core.video.faults import UnreadableVideoError, check_frame_size
from geophys_core.video.signatures import gif_is_cut_short, is_animated_webp, matroska_is_cut_short
from geophys_core.video.webp import webp_frames

MOST_SOURCE_FRAMES = 1_000_000
UNTIMED_FPS = 25.0
"""FFmpeg's own assumption, for a single frame or a stream with no times."""

# FFmpeg picks a reader by content. Playlists and the like are left out, so that a file can never
# make it open another file or a network address.
OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,gif,mpegts,mpeg,flv,ogg,asf,yuv4mpegpipe",
}
CUT_SHORT = "the file is cut short"


@contextmanager
def open_video(path: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        with av.open(
            f"file:{path}", container_options=OPEN_OPTIONS, metadata_errors="replace"
        ) as container:
            cover_art = av.stream.Disposition.attached_pic
            streams = [
                each for each in container.streams.video if cover_art not in each.disposition
            ]
            if not streams:
                raise UnreadableVideoError("it has no video stream")
            if streams[0].codec_context is None:
                raise UnreadableVideoError("FFmpeg has no decoder for its codec")
            yield container, streams[0]
    except MemoryError:
        raise
    except av.FFmpegError as error:
        raise UnreadableVideoError(f"it does not decode as video ({error.strerror})") from error


def probe(path: str) -> tuple[int, float]:
    """The number of frames and their mean rate, from the packets: headers are often wrong."""
    starts = _webp_starts(path) if is_animated_webp(path) else _packet_times(path)
    times = list(islice(starts, MOST_SOURCE_FRAMES + 1))
    if not times:
        raise UnreadableVideoError("it holds no frames")
    if len(times) > MOST_SOURCE_FRAMES:
        raise UnreadableVideoError(f"it has more than {MOST_SOURCE_FRAMES:,} frames")
    span = max(times) - min(times)
    return len(times), float(f"{(len(times) - 1) / span:.5g}") if span else UNTIMED_FPS


def _webp_starts(path: str) -> Iterator[float]:
    start = 0.0
    for _, seconds in webp_frames(path):
        yield start
        start += seconds


def _packet_times(path: str) -> Iterator[float]:
    with open_video(path) as (container, stream):
        check_frame_size(stream.width, stream.height)
        size, name = os.path.getsize(path), container.format.name
        if (
            any(entry.pos + entry.size > size for entry in stream.index_entries)
            or (name == "gif" and gif_is_cut_short(path))
            or (name == "matroska,webm" and matroska_is_cut_short(path))
        ):
            raise UnreadableVideoError(CUT_SHORT)
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise UnreadableVideoError(f"{CUT_SHORT} or damaged")
            if packet.size and not packet.is_discard:
                stamp = packet.dts if packet.pts is None else packet.pts
                yield float((stamp or 0) * packet.time_base)
