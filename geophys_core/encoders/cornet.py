"""CORnet-S (Kubilius et al., 2019), with the parameter names of the official checkpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from geophys_core.encoders.base import Activations, Encoder, run_stages
from geophys_core.encoders.weights import check_hash


class _FirstArea(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)
        self.norm1 = nn.BatchNorm2d(64)
        self.conv2 = nn.Conv2d(64, 64, 3, padding=1, bias=False)
        self.norm2 = nn.BatchNorm2d(64)

    def forward(self, images: Tensor) -> Tensor:
        """[n, 3, 224, 224] -> float32 [n, 64, 56, 56]"""
        maps = self.norm1(self.conv1(images.to(self.conv1.weight.dtype))).relu_()
        maps = self.norm2(self.conv2(max_pool2d(maps, 3, stride=2, padding=1))).relu_()
        return torch.as_tensor(maps, dtype=torch.float32)


class _RecurrentArea(nn.Module):
    """One bottleneck run several times: its convolutions are shared, its norms are not."""

    def __init__(self, inputs: int, width: int, passes: int) -> None:
        super().__init__()
        self.passes = passes
        self.conv_input = nn.Conv2d(inputs, width, 1, bias=False)
        self.skip = nn.Conv2d(width, width, 1, stride=2, bias=False)
        self.norm_skip = nn.BatchNorm2d(width)
        self.conv1 = nn.Conv2d(width, 4 * width, 1, bias=False)
        self.conv2 = nn.Conv2d(4 * width, 4 * width, 3, bias=False)
        self.conv3 = nn.Conv2d(4 * width, width, 1, bias=False)
        for time in range(passes):
            for stage, channels in enumerate((4 * width, 4 * width, width), start=1):
                self.add_module(f"norm{stage}_{time}", nn.BatchNorm2d(channels))

    def forward(self, maps: Tensor) -> Tensor:
        """[n, inputs, H, W] -> float32 [n, width, H / 2, W / 2]"""
        operands = self.conv1.weight.dtype
        maps = self.conv_input(maps.to(operands))
        stream: Tensor = self.norm_skip(self.skip(maps)).float()
        for time in range(self.passes):
            norm1, norm2, norm3 = (getattr(self, f"norm{stage}_{time}") for stage in (1, 2, 3))
            hidden = norm1(self.conv1(stream.to(operands) if time else maps)).relu_()
            hidden = torch.conv2d(hidden, self.conv2.weight, stride=1 if time else 2, padding=1)
            stream = stream.add_(norm3(self.conv3(norm2(hidden).relu_()))).relu_()
        return stream


def architecture() -> nn.ModuleDict:
    """The whole network, classifier included, so that the checkpoint loads strictly."""
    return nn.ModuleDict(
        {
            "V1": _FirstArea(),
            "V2": _RecurrentArea(64, 128, passes=2),
            "V4": _RecurrentArea(128, 256, passes=4),
            "IT": _RecurrentArea(256, 512, passes=2),
            "decoder": nn.ModuleDict({"linear": nn.Linear(512, 1000)}),
        }
    )


class CORnet(Encoder):
    # Its last area is 7x7 with 150 MB of weights, which a small batch spends its time reading.
    frames_per_batch: ClassVar = {"cpu": 15, "cuda": 60}

    def __init__(
        self, weights: Path | None, layers: Sequence[str], device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(weights, layers, device, dtype)
        assert weights is not None
        check_hash(weights)
        saved = torch.load(weights, map_location="cpu", weights_only=True)["state_dict"]
        with torch.device("meta"):
            self.areas = architecture()
        state = {key.removeprefix("module."): tensor for key, tensor in saved.items()}
        self.areas.load_state_dict(state, strict=True, assign=True)
        self.areas.eval().requires_grad_(False).to(device)
        for part in self.areas.modules():
            if isinstance(part, nn.Conv2d):
                part.weight.data = part.weight.to(
                    self.operand_type, memory_format=torch.channels_last
                )

    def forward(self, images: Tensor, layers: Sequence[str]) -> Activations:
        return run_stages(self.areas.items(), images, layers)
