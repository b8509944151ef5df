"""A ViT's rounding on a GPU, imitated on the CPU."""

from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import torch

from geophys_core.encoders import engine, linear
from geophys_core.encoders.base import operand_type


def rounding_as_on(device, backbone):
    """The operands and results of the linear layers, which attention then reads, are rounded.
    Sums stay in float32, as on tensor cores. Give such a run a cache of its own."""
    dtype = operand_type(backbone, torch.device(device))
    return nullcontext() if dtype == torch.float32 else _rounding_to(dtype)


@contextmanager
def _rounding_to(dtype):
    def rounded(tensor):
        return tensor.to(dtype).float()

    def multiply(layer, inputs):
        operands = map(rounded, (inputs, layer.weight, layer.bias))
        return rounded(torch.nn.functional.linear(*operands))

    with (
        patch.object(engine, "_loaded", {}),
        patch.object(linear, "prefers_onednn", lambda _: False),
        patch.object(linear.Linear, "__call__", multiply),
    ):
        yield
