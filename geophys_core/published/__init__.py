"""The paper's tables, shipped with the package. README.md beside this file gives the credit."""

import csv
from pathlib import Path

FOLDER = Path(__file__).parent


def read_tsv(name: str) -> list[dict[str, str]]:
    with (FOLDER / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
