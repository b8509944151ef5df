"""Writing files so that a reader never sees half of one, and reading the ones users write."""

import gzip
import hashlib
import json
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from geophys_core.errors import GeoPhysError

PARTIAL_SUFFIX = ".partial"


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a place beside `path` to write to, and rename it into place on success."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        yield partial
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(target)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: str | Path, content: object, *, indent: int | None = None) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=indent) + "\n", encoding="ascii")


def write_memo(path: str | Path, content: object) -> None:
    """Save what could be found out again. Gzip is there for its checksum."""
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(json.dumps(content).encode(), compresslevel=1))


def read_memo(path: str | Path) -> Any:
    """What `write_memo` saved, or None if it is absent or damaged."""
    try:
        return json.loads(gzip.decompress(Path(path).read_bytes()))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        return None


def list_names(folder: str | Path) -> list[str]:
    """The names in a folder of the cache, which may not exist yet."""
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []


def is_litter(name: str) -> bool:
    """What systems leave behind in users' folders."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def natural_order(name: str) -> tuple[str, str]:
    """A sorting key: by character, except that 2 comes before 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(32), name), name


def fingerprint(content: object, digits: int = 16) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:digits]


def file_digest(path: str | Path) -> str:
    """The first 128 bits of a file's SHA-256, in hexadecimal."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def read_user_text(path: str | Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise GeoPhysError(
            f"{path} is not UTF-8 text; save it as that (a table as CSV UTF-8)"
        ) from None
    except OSError as error:
        raise GeoPhysError(f"cannot read {path}: {error.strerror}") from None
