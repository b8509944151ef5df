"""The errors that users are meant to read."""

from collections.abc import Iterable, Sequence

MOST_NAMED = 3


class GeoPhysError(ValueError):
    """A wrong call or set-up. The message names the cause and is shown without a traceback."""


def require_known(what: str, name: str, known: Iterable[str]) -> None:
    names = list(known)
    if name not in names:
        raise GeoPhysError(f"unknown {what} {name!r}; choose from {', '.join(names)}")


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + ", ..." * (len(names) > MOST_NAMED)


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer a terminal."""
    return "".join(
        each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text
    )


def explain(error: GeoPhysError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    return printable(str(error))
