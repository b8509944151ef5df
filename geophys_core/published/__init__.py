"""The paper's tables, shipped with the package. README.md beside this file gives the credit."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
SCORE_TABLE = str(FOLDER / "magi_v2v_16_per_seed_24fps.csv")


class Scene(NamedTuple):
    category: str
    event: str
    """What was filmed. Each event has three scenes, one per camera."""


def read_tsv(name: str) -> list[dict[str, str]]:
    with (FOLDER / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def event_of(scenario_id: str) -> str:
    """A name such as Physics-IQ's without its ID and view. Any other is an event of its own."""
    return re.sub(r"^(\d+_)?perspective-[a-z]+_", "", scenario_id)


@cache
def physics_iq_scenes() -> dict[str, Scene]:
    """By scenario_id."""
    categories = {
        row["generated_video_name"].removesuffix(".mp4"): row["category"]
        for row in read_tsv("physics_iq_scenes")
    }
    return {name: Scene(category, event_of(name)) for name, category in categories.items()}


def published_figure(video_set: str, name: str) -> float | None:
    """The macro accuracy or Physics-IQ score of a method, an encoder or a reference."""
    figures = {(row["set"], row["name"]): float(row["value"]) for row in read_tsv("results")}
    return figures.get((video_set, name))
