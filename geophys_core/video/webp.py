"""Animated WebP, which generators often write and FFmpeg cannot decode."""

from collections.abc import Iterator

from PIL import Image, ImageSequence

from geophys_core.video.faults import UnreadableVideoError, check_frame_size

# Browsers show a frame that gives no duration for this long.
DEFAULT_MILLISECONDS = 100


def webp_frames(path: str) -> Iterator[tuple[Image.Image, float]]:
    """Each frame, valid until the next is asked for, and the seconds for which it is shown."""
    try:
        with Image.open(path, formats=["WEBP"]) as animation:
            check_frame_size(*animation.size)
            for frame in ImageSequence.Iterator(animation):
                frame.load()
                yield frame, (frame.info.get("duration") or DEFAULT_MILLISECONDS) / 1000
    except (OSError, Image.DecompressionBombError) as error:
        raise UnreadableVideoError("it is cut short or damaged") from error
