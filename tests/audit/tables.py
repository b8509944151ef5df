"""Small tables in, and an audit's tables out."""

import csv
from pathlib import Path

VOTE_COLUMNS = ("scene", "model_a", "model_b", "winner", "rater", "question")


def write(path, columns, rows, **dialect):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([columns, *rows])
    return path


def write_metric(path, values):
    """From {model: {scene: value}}."""
    rows = [(scene, model, value) for model, own in values.items() for scene, value in own.items()]
    return write(path, ("scene", "model", "value"), rows)


def write_votes(path, rows):
    return write(path, VOTE_COLUMNS[: len(rows[0])], rows)


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
