"""What a file's first and last bytes say, where no library tells."""

import os
from typing import BinaryIO

MATROSKA_SEGMENT = bytes.fromhex("18538067")


def is_animated_webp(path: str) -> bool:
    """By the animation flag of the extended header."""
    with open(path, "rb") as file:
        head = file.read(21)
    return head[8:16] == b"WEBPVP8X" and bool(head[-1] & 0b10)


def gif_is_cut_short(path: str) -> bool:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - 64))
        return not file.read().rstrip(b"\0\r\n ").endswith(b"\0;")


def matroska_is_cut_short(path: str) -> bool:
    """Whether its segment runs past the end of the file. A live recording states no length."""
    with open(path, "rb") as file:
        file.seek(4)
        file.seek(_element_length(file) or 0, os.SEEK_CUR)
        length = _element_length(file) if file.read(4) == MATROSKA_SEGMENT else None
        return length is not None and file.tell() + length > os.path.getsize(path)


def _element_length(file: BinaryIO) -> int | None:
    """EBML's variable-width number (RFC 8794, section 4), in which all ones means unknown."""
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(first + file.read(width - 1)) & unknown
    return None if length == unknown else length
