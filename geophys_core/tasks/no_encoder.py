"""For a command that runs no encoder."""

from pydantic.json_schema import SkipJsonSchema

from geophys_core.tasks.commands import AnalysisCommand
from geophys_core.tasks.options import Device


class NoEncoderCommand(AnalysisCommand):
    """These options would change nothing, so they have no flags."""

    device: SkipJsonSchema[Device] = "auto"
    weights: SkipJsonSchema[None] = None
    frames_per_batch: SkipJsonSchema[None] = None
