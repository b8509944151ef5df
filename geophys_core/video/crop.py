"""The part of the picture that each prep shows the encoders."""

SIDE = 224
HF_SHORT_SIDE = 256


def resized_sides(prep: str, height: float, width: float) -> tuple[int, int]:
    """What a picture of this displayed size is scaled to, before its centre is cut out."""
    if prep != "hf":
        return SIDE, SIDE
    shorter = min(height, width)
    return round(height * HF_SHORT_SIDE / shorter), round(width * HF_SHORT_SIDE / shorter)


def kept(side: int) -> slice:
    """The SIDE pixels that are cut from a resized side."""
    return slice((side - SIDE) // 2, (side + SIDE) // 2)


def field_of_view(prep: str, height: float, width: float) -> tuple[float, float, float, float]:
    """Top, bottom, left and right of what is kept, as fractions of the displayed picture."""
    rows, columns = resized_sides(prep, height, width)
    down, across = kept(rows), kept(columns)
    return down.start / rows, down.stop / rows, across.start / columns, across.stop / columns
