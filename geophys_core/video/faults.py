"""What makes a video unreadable."""

LONGEST_SIDE = 8192
LONGEST_ASPECT = 32


class UnreadableVideoError(Exception):
    """A fault in a file's content, which will be there until the file changes."""


def check_frame_size(width: float, height: float) -> None:
    longer, shorter = max(width, height), min(width, height)
    if longer > LONGEST_SIDE or longer > LONGEST_ASPECT * shorter:
        raise UnreadableVideoError(
            f"its frames are {width:.0f}x{height:.0f}; the limits are {LONGEST_SIDE} pixels a side"
            f" and an aspect of {LONGEST_ASPECT}:1"
        )
