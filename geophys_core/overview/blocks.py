"""What a section of the report is made of. The template has one macro for each block."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True)
class Heading:
    text: str
    explanation: str = ""


@dataclass(frozen=True)
class Notice:
    """Something that is missing or damaged."""

    text: str


@dataclass(frozen=True)
class Facts:
    figures: dict[str, str]
    """By what they count."""


@dataclass(frozen=True)
class Grid:
    """A table that the page's script sorts, filters and pages."""

    name: str
    content: str
    """JSON that may stand in a script element or, if `packed`, its gzip in base 64."""
    packed: bool


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str
    description: str
    width: int
    """As shown on a wide screen, in CSS pixels."""
    captioned: bool = False


@dataclass(frozen=True)
class Folded:
    """Closed until the reader opens it."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Definitions:
    terms: dict[str, str]


@dataclass(frozen=True)
class Timeline:
    svg: bytes
    places: list[float]
    """Of each frame, as a fraction of the picture's width."""
    peaks: list[int]
    """The frames that are marked, counted among those measured."""
    source: str
    """The encoder, layer and prep."""


@dataclass
class Card:
    """A clip. All but its labels is filled in later, as far as its files allow."""

    title: str
    subtitle: str
    label: str
    tone: str
    """good, bad or plain"""
    video: bytes = b""
    poster: bytes = b""
    """Its first frame, as a JPEG."""
    rate: float = 0.0
    """Frames a second of `video`, which has only the frames that were measured."""
    frames: list[int] = field(default_factory=list)
    """Their numbers in the original file."""
    seconds: list[float] = field(default_factory=list)
    """Empty for images, which state no rate."""
    timeline: Timeline | None = None
    remark: str = ""


@dataclass(frozen=True)
class Gallery:
    title: str
    cards: Sequence[Card]


Block: TypeAlias = Heading | Notice | Facts | Grid | Picture | Folded | Definitions | Gallery


@dataclass(frozen=True)
class Section:
    name: str
    kind: str
    blocks: Sequence[Block]
