"""A linear layer on the matrix multiply that suits the processor."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

TYPICAL_ROWS = 1536


def prefers_onednn(device: torch.device) -> bool:
    """torch's default, MKL, leaves AVX-512 unused on AMD processors, and oneDNN does not. With
    AVX2 alone MKL is the faster. A rule, not a timing, so that one machine gives one result."""
    wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return device.type == "cpu" and wide and torch.backends.mkldnn.is_available()


class Linear:
    """Several layers with one input, as one product. It owns its weights, so that the file they
    were mapped from can be let go."""

    def __init__(
        self, layers: Sequence[nn.Linear], device: torch.device, dtype: torch.dtype
    ) -> None:
        biases: list[Tensor] = [
            torch.zeros(layer.out_features) if layer.bias is None else layer.bias
            for layer in layers
        ]
        self.bias = torch.cat(biases).to(device, dtype)
        self.weight = torch.cat([layer.weight.to(device) for layer in layers]).to(dtype)
        if prefers_onednn(device):
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)

    def __call__(self, inputs: Tensor) -> Tensor:
        """[..., inputs] -> [..., outputs], in the weights' type."""
        inputs = inputs.to(self.bias.dtype)
        if not self.weight.is_mkldnn:
            return nn.functional.linear(inputs, self.weight, self.bias)
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs, self.weight, self.bias, "none", [], ""
        )
        return outputs
