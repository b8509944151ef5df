"""Keeping models loaded on a device, and running clips through them."""

import logging
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from geophys_core.encoders.base import Encoder, operand_type
from geophys_core.encoders.reduce import inner_products
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import find_weights
from geophys_core.errors import GeoPhysError
from geophys_core.video.preprocess import Frames

log = logging.getLogger("geophys")


@dataclass
class Model:
    encoder: Encoder
    depth: int
    """The place, among the encoder's layers, of the deepest one that was built."""
    largest_batch: int = 2**31
    """Lowered each time the GPU runs out of memory."""

    def run(
        self, frames: Frames, layers: Sequence[str], batch: int | None
    ) -> dict[str, tuple[Tensor, ...]]:
        """The `inner_products` of each layer. On a GPU the work is queued, not yet done."""
        encoder = self.encoder
        while True:
            size = min(batch or encoder.frames_per_batch[encoder.device.type], self.largest_batch)
            try:
                return self._run(frames, layers, size)
            except torch.OutOfMemoryError:
                if size == 1:
                    self.largest_batch = Model.largest_batch
                    raise GeoPhysError(
                        f"{encoder.device} has too little free memory for even one frame at a"
                        " time; free some, or use --device cpu"
                    ) from None
            self.largest_batch = size // 2
            log.info("Out of GPU memory: going on with %d frames at a time", self.largest_batch)

    def _run(
        self, frames: Frames, layers: Sequence[str], batch: int
    ) -> dict[str, tuple[Tensor, ...]]:
        with _own_numerics(self.encoder.device):
            activations, order = self.encoder.encode(frames, layers, batch)
            leading = self.encoder.leading_tokens
            return {name: inner_products(activations.pop(name), order, leading) for name in layers}


_loaded: dict[tuple[str, str, torch.device], Model] = {}


def resolve_device(name: str) -> torch.device:
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    if name == "cpu" or (name == "auto" and not gpus):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or (torch.cuda.current_device() if gpus else 0))
    if index >= gpus:
        raise GeoPhysError(
            f"device {name} was asked for, but torch {torch.__version__} finds {gpus or 'no'} CUDA"
            " GPU here; leave the device out, or use --device cpu"
        )
    return torch.device("cuda", index)


def loaded_model(
    backbone: str, identity: str, layers: Sequence[str], folder: str | None, device: torch.device
) -> tuple[Model, bool]:
    """A model that reaches `layers`, and whether it had to be loaded. It then stays loaded."""
    record, key = ENCODERS[backbone], (backbone, identity, device)
    depth = max(record.layers.index(layer) for layer in layers)
    if key in _loaded and _loaded[key].depth >= depth:
        return _loaded[key], False
    _loaded.pop(key, None)
    weightless = set(layers) <= set(record.weightless_layers)
    weights = None if weightless else find_weights(backbone, folder)
    log.info("Loading %s on %s", backbone, device)
    try:
        # Building a module draws random numbers, which must not disturb a caller's own stream.
        with _own_numerics(device), torch.random.fork_rng(devices=[]):
            network = pkgutil.resolve_name(record.network)
            encoder = network(weights, layers, device, operand_type(backbone, device))
    except (GeoPhysError, ImportError):
        raise
    except Exception as error:  # torch, safetensors and transformers each have their own errors.
        reason = " ".join(str(error).split())[:300]
        raise GeoPhysError(f"cannot load {backbone} from {weights}: {reason}") from error
    _loaded[key] = Model(encoder, depth)
    return _loaded[key], True


@contextmanager
def _own_numerics(device: torch.device) -> Iterator[None]:
    """Set aside the precision that a caller chose for a generator running in the same process."""
    onednn: Any = torch.backends.mkldnn  # Its settings have no type annotations.
    backends = (torch.backends.cuda.matmul, onednn.matmul, onednn.conv)
    default_type, precisions = torch.get_default_dtype(), [each.fp32_precision for each in backends]
    torch.set_default_dtype(torch.float32)
    for backend in backends:
        backend.fp32_precision = "ieee"  # Neither TensorFloat-32 nor bfloat16.
    try:
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            yield
    finally:
        torch.set_default_dtype(default_type)
        for backend, precision in zip(backends, precisions, strict=True):
            backend.fp32_precision = precision
