"""What a job asks a scheduler for. Generous first guesses, which double on each retry."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from geophys_core.encoders.registry import ENCODERS, expand_layers
from geophys_core.stores.plan import Need, stores_by_length
from geophys_core.stores.recipe import Recipe
from geophys_core.workflow.settings import SlurmSettings

START_MINUTES = 10
GPU_GFLOP_PER_SECOND = 10_000
CPU_GFLOP_PER_SECOND = 20
FRAMES_DECODED_PER_CPU_SECOND = 100
PROCESS_MB, MODEL_MB, DECODER_MB = 2500, 1200, 300
ACTIVATIONS_MB_PER_FRAME = 2
ANALYSIS_MB, ANALYSIS_SECONDS_PER_FILE = 6000, 5
VALUES_CPUS = 2
VALUES_SECONDS_PER_STORE = 0.02


class Size(NamedTuple):
    """A batch's work, as its order records it."""

    megabytes: int
    cpu_seconds: float
    gpu_seconds: float = 0.0


def extract_size(needs: Sequence[Need], on_gpu: bool) -> Size:
    gflop, largest, backbones = 0.0, 0, set()
    for (kind, frames), stores in stores_by_length(needs).items():
        record, layers = ENCODERS[kind.backbone], expand_layers(kind.backbone, kind.layer)
        depth = (record.layers.index(layers[-1]) + 1) / (record.layers.index(record.readout) + 1)
        gflop += stores * frames * depth * record.gflop_per_frame
        largest = max(largest, frames * len(layers))
        backbones.add(kind.backbone)
    megabytes = PROCESS_MB + MODEL_MB * len(backbones) + ACTIVATIONS_MB_PER_FRAME * largest
    decoding = sum(need.video.frames for need in needs) / FRAMES_DECODED_PER_CPU_SECOND
    if on_gpu:
        return Size(megabytes, decoding, gflop / GPU_GFLOP_PER_SECOND)
    return Size(megabytes, decoding + gflop / CPU_GFLOP_PER_SECOND)


def values_size(clips: int, recipe: Recipe) -> Size:
    # Room for one model, since a damaged store is encoded again on the spot.
    return Size(PROCESS_MB + MODEL_MB, clips * len(recipe.kinds) * VALUES_SECONDS_PER_STORE)


def analysis_size(files: int) -> Size:
    return Size(PROCESS_MB + MODEL_MB + ANALYSIS_MB, files * ANALYSIS_SECONDS_PER_FILE)


def job_resources(
    stage: str, size: Size, slurm: SlurmSettings, attempt: int
) -> dict[str, str | int | None]:
    """Snakemake resources as the SLURM executor names them. None leaves one out."""
    encodes, growth = stage == "extract", 2 ** (attempt - 1)
    cpus = VALUES_CPUS if stage == "values" else slurm.cpus
    seconds = size.cpu_seconds / cpus + size.gpu_seconds
    gpu_flag = slurm.gpu_flag if size.gpu_seconds else None
    return {
        "mem_mb": (size.megabytes + DECODER_MB * cpus) * growth,
        "runtime": (START_MINUTES + math.ceil(seconds / 60)) * growth,
        "cpus_per_task": cpus,
        "gpu": 1 if gpu_flag == "gpus" else None,
        "gpu_model": slurm.gpu_model if gpu_flag == "gpus" else None,
        "gres": ":".join(filter(None, ("gpu", slurm.gpu_model, "1")))
        if gpu_flag == "gres"
        else None,
        "slurm_account": slurm.account,
        "slurm_partition": slurm.partition if gpu_flag else slurm.cpu_partition or slurm.partition,
        "qos": slurm.qos,
        "constraint": slurm.constraint if encodes else None,
    }
