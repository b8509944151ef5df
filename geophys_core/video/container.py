"""Opening a video file, and learning its length and rate without decoding it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer
from av.video.stream import VideoStream

LONGEST_SIDE = 8192
LONGEST_ASPECT = 32
MOST_SOURCE_FRAMES = 1_000_000

# FFmpeg picks a reader by content. Playlists and the like are left out, so that a file can never
# make it open another file or a network address.
OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,gif,mpegts,mpeg,flv,ogg,asf,yuv4mpegpipe",
}
CUT_SHORT = "the file is cut short"


class UnreadableVideoError(Exception):
    """A fault in a file's content, which will be there until the file changes."""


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


def check_frame_size(width: float, height: float) -> None:
    longer, shorter = max(width, height), min(width, height)
    if longer > LONGEST_SIDE or longer > LONGEST_ASPECT * shorter:
        raise UnreadableVideoError(
            f"its frames are {width:.0f}x{height:.0f}; the limits are {LONGEST_SIDE} pixels a side"
            f" and an aspect of {LONGEST_ASPECT}:1"
        )


def probe(path: str) -> tuple[int, float]:
    """The number of frames and their mean rate, from the packets: headers are often wrong."""
    with open_video(path) as (container, stream):
        check_frame_size(stream.width, stream.height)
        size = os.path.getsize(path)
        if any(entry.pos + entry.size > size for entry in stream.index_entries):
            raise UnreadableVideoError(CUT_SHORT)
        times: list[float] = []
        end = 0.0
        for packet in container.demux():
            if not packet.size:
                continue
            stamp = packet.dts if packet.pts is None else packet.pts
            time = float((stamp or 0) * packet.time_base)
            end = max(end, time + float((packet.duration or 0) * packet.time_base))
            if packet.stream.index != stream.index or packet.is_discard:
                continue
            if packet.is_corrupt:
                raise UnreadableVideoError(f"{CUT_SHORT} or damaged")
            times.append(time)
            if len(times) > MOST_SOURCE_FRAMES:
                raise UnreadableVideoError(f"it has more than {MOST_SOURCE_FRAMES:,} frames")
        if not times:
            raise UnreadableVideoError("it holds no frames")
        span = max(times) - min(times)
        fps = (len(times) - 1) / span if span else float(stream.guessed_rate or 1)
        if _ends_early(path, container, end, fps):
            raise UnreadableVideoError(CUT_SHORT)
        return len(times), round(fps, 3)


def _ends_early(path: str, container: InputContainer, end: float, fps: float) -> bool:
    """Whether a container with no index at its front holds less than it promises."""
    name = container.format.name
    if name == "gif":
        with open(path, "rb") as file:
            file.seek(-2, os.SEEK_END)
            return file.read() != b"\x00;"
    if name in ("matroska,webm", "flv") and container.duration:
        return end < container.duration / av.time_base - 2 / fps - 0.05
    return False
