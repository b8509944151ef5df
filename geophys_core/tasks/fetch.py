"""Downloading ahead of time."""

from typing import Literal

from pydantic import Field

from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import fetch_weights, find_weights
from geophys_core.reports.tables import Table
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.options import ENCODER_CHOICES, EncoderNames


class Fetch(Command):
    positional = ("what",)

    what: Literal["weights"] = Field(description="What to download.")
    encoders: EncoderNames | None = Field(
        None, description=f"Whose weights (default: the paper's four). Of: {ENCODER_CHOICES}."
    )

    def run(self) -> int:
        papers = [name for name, record in ENCODERS.items() if not record.stands_in_for]
        backbones = self.encoders or papers
        fetch_weights(backbones)
        show(
            [
                Table(
                    ("encoder", "weights"), [(name, find_weights(name, None)) for name in backbones]
                )
            ]
        )
        return 0
