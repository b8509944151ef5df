"""What every encoder offers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

from geophys_core.encoders.registry import ENCODERS
from geophys_core.video.preprocess import Frames

Activations = dict[str, Tensor]
"""float32 per layer: tokens [n, leading + patches, width], or a map [n, channels, H, W]."""


class Encoder:
    """A frozen network, built as far as the deepest of `layers`. A family adds `forward`."""

    pixel_mean: ClassVar = (0.485, 0.456, 0.406)
    pixel_deviation: ClassVar = (0.229, 0.224, 0.225)
    frames_per_batch: ClassVar = {"cpu": 6, "cuda": 60}
    """A CPU is fastest when a batch stays in its cache, a GPU when a batch fills it."""
    leading_tokens = 0
    """CLS and register tokens, which come before the patches."""

    def __init__(
        self, weights: Path | None, layers: Sequence[str], device: torch.device, dtype: torch.dtype
    ) -> None:
        self.device = device
        self.operand_type = dtype
        self._mean = 255 * torch.tensor(self.pixel_mean, device=device)
        self._deviation = 255 * torch.tensor(self.pixel_deviation, device=device)

    def forward(self, images: Tensor, layers: Sequence[str]) -> Activations:
        """From normalised images [n, 3, 224, 224]. Runs no further than `layers` need."""
        raise NotImplementedError

    def encode(
        self, frames: Frames, layers: Sequence[str], batch: int
    ) -> tuple[Activations, list[int]]:
        """A clip's activations, and which of their rows stands at each time."""
        parts = (
            (rows, self.forward(images, layers)) for rows, images in self.batches(frames, batch)
        )
        return gather(parts, len(frames.distinct)), frames.order

    def batches(self, frames: Frames, batch: int) -> Iterator[tuple[range, Tensor]]:
        """Rows of the distinct frames, and those frames normalised [n, 3, 224, 224]."""
        for start in range(0, len(frames.distinct), batch):
            images = (frames.distinct[start : start + batch] - self._mean) / self._deviation
            yield range(start, start + len(images)), images.permute(0, 3, 1, 2)


def operand_type(backbone: str, device: torch.device) -> torch.dtype:
    """Of matrix products and convolutions. Residual streams stay in float32 everywhere."""
    halves = device.type == "cuda" and ENCODERS[backbone].float16_on_gpu
    return torch.float16 if halves else torch.float32


def run_stages(
    stages: Iterable[tuple[str, Callable[[Tensor], Tensor]]], maps: Tensor, layers: Sequence[str]
) -> Activations:
    """Named stages one after another, no further than `layers` need."""
    activations = {}
    for name, stage in stages:
        maps = stage(maps)
        if name in layers:
            activations[name] = maps
        if len(activations) == len(layers):
            break
    return activations


def gather(parts: Iterable[tuple[range, Activations]], rows: int) -> Activations:
    """Join batches in place: concatenating them would hold a clip's activations twice."""
    whole: Activations = {}
    for place, part in parts:
        if len(place) == rows:
            return part
        for layer, activations in part.items():
            if layer not in whole:
                whole[layer] = activations.new_empty((rows, *activations.shape[1:]))
            whole[layer][place.start : place.stop] = activations
    return whole
