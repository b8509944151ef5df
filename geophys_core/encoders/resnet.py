"""The four stages of a ResNet-50 (He et al., 2016), with torchvision's parameter names."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, width, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, stride, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.conv3 = nn.Conv2d(width, 4 * width, 1, bias=False)
        self.bn3 = nn.BatchNorm2d(4 * width)
        self.downsample = nn.Sequential()
        if inputs != 4 * width:
            self.downsample.append(nn.Conv2d(inputs, 4 * width, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(4 * width))

    def forward(self, maps: Tensor) -> Tensor:
        """[n, inputs, H, W] -> [n, 4 width, H / stride, W / stride]"""
        hidden = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_())).relu_()
        update: Tensor = self.bn3(self.conv3(hidden))
        return update.add_(self.downsample(maps)).relu_()


def architecture() -> nn.ModuleDict:
    """`layer1` to `layer4`. The first takes [n, 64, 56, 56]."""
    stages, inputs = nn.ModuleDict(), 64
    for number, (width, blocks) in enumerate(((64, 3), (128, 4), (256, 6), (512, 3)), start=1):
        first = _Bottleneck(inputs, width, stride=1 if number == 1 else 2)
        inputs = 4 * width
        rest = (_Bottleneck(inputs, width, stride=1) for _ in range(blocks - 1))
        stages[f"layer{number}"] = nn.Sequential(first, *rest)
    return stages


def load_stages(folder: Path) -> nn.ModuleDict:
    stages = architecture()
    saved = load_file(folder / "model.safetensors")
    stages.load_state_dict({key: saved[key] for key in saved if key.startswith("layer")})
    return stages.eval().requires_grad_(False)
