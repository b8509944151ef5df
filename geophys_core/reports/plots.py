"""What all plots share: a look that survives printing in grey, and how they are saved."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geophys_core.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v")
GREY = "0.35"
FORMATS = ("png", "pdf")


def line_style(number: int) -> dict[str, Any]:
    """For the `number`-th line of a plot, told from the others without colour too."""
    return {
        "color": COLOURS[number % len(COLOURS)],
        "linestyle": DASHES[number % len(DASHES)],
        "marker": MARKERS[number % len(MARKERS)],
        "markersize": 3.5,
    }


def plain_text(text: str) -> str:
    """Users' text for a label: Matplotlib would read what stands between dollars as mathematics."""
    return text.replace("$", r"\$")


def new_figure(
    size: tuple[float, float], rows: int = 1, columns: int = 1, **sharing: Any
) -> tuple["Figure", Any]:
    """A figure of `size` inches, and its axes [rows, columns]."""
    # A bare Figure needs no display, and leaves the caller's pyplot state alone.
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=200, layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **sharing)
    for axes in grid.flat:
        axes.grid(axis="y", color="0.92")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, grid


def plot_files(stems: Iterable[str]) -> list[str]:
    """What `save_figure` writes."""
    return [f"{stem}.{kind}" for stem in stems for kind in FORMATS]


def save_figure(figure: "Figure", stem: str | Path, formats: Sequence[str] = FORMATS) -> None:
    """As <stem>.png, and so on."""
    from matplotlib import rc_context

    for kind in formats:
        # Journals refuse the Type 3 fonts that Matplotlib embeds by default.
        with replacing(f"{stem}.{kind}") as partial, rc_context({"pdf.fonttype": 42}):
            figure.savefig(partial, format=kind)
        # Laying it out costs more than drawing it, and one layout serves every format.
        figure.set_layout_engine(None)
