"""A plain baseline that works as the published program does.

For each encoder and prep it loads the model, decodes and keeps every frame, resizes with Pillow
and runs the whole network (ViTs under float16 autocast on a GPU). It then computes all signals
again for each member. It prints each video's member values as JSON.
"""

import argparse
import json
import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from benchmarks.baseline_geometry import member_value
from geophys_core.encoders import cornet, resnet, vonenet
from geophys_core.encoders.base import Encoder
from geophys_core.encoders.weights import fetch_weights, find_weights
from geophys_core.geometry.members import Member
from geophys_core.geometry.trajectories import Trajectories
from geophys_core.tasks.pairs import PairOptions

Network = Callable[[Tensor], Tensor]
"""Normalised frames [T, 3, 224, 224] -> the readout's tokens [T, n, width] or maps."""


def read_frames(path: str, prep: str) -> Tensor:
    """[T, 3, 224, 224] in [0, 1]"""
    capture, frames = cv2.VideoCapture(path), []
    while (frame := capture.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
    resized = []
    for frame in frames[:: max(1, len(frames) // 60)][:60]:
        image = Image.fromarray(frame)
        scale = 256 / min(image.size)
        width, height = (round(side * scale) if prep == "hf" else 224 for side in image.size)
        left, top = (width - 224) // 2, (height - 224) // 2
        image = image.resize((width, height), Image.Resampling.BICUBIC)
        resized.append(np.asarray(image.crop((left, top, left + 224, top + 224))))
    return torch.from_numpy(np.stack(resized)).permute(0, 3, 1, 2) / 255


def load_network(backbone: str, layer: str, folder: str | None, device: str) -> Network:
    fetch_weights([backbone], folder)
    weights = find_weights(backbone, folder)
    if backbone == "vonenet":
        return _dense_vonenet(resnet.load_stages(weights).to(device), device)
    if backbone == "cornet":
        areas = cornet.architecture()
        state = torch.load(weights, weights_only=True)["state_dict"]
        areas.load_state_dict({key.removeprefix("module."): state[key] for key in state})
        return torch.nn.Sequential(*list(areas.values())[:4]).eval().to(device)
    from transformers import AutoModel

    model = AutoModel.from_pretrained(weights).eval().to(device)

    def transformer(images: Tensor) -> Tensor:
        with torch.autocast("cuda", torch.float16, enabled=images.is_cuda):
            return model(images, output_hidden_states=True).hidden_states[int(layer)].float()

    return transformer


def _dense_vonenet(stages: torch.nn.ModuleDict, device: str) -> Network:
    """1,024 three-colour filters, fresh noise for each video, and the ResNet behind them."""
    kernels, channels = vonenet.gabor_filters()
    dense = torch.zeros(768, 3, 25, 25)
    dense[range(768), channels] = kernels.float()
    first, second = dense[:512].to(device), torch.cat([dense[:256], dense[512:]]).to(device)
    bottleneck = torch.randn(64, 512, 1, 1, device=device) * math.sqrt(2 / 64)

    def network(images: Tensor) -> Tensor:
        q0, q1 = (torch.conv2d(images, bank, stride=4, padding=12) for bank in (first, second))
        energy = torch.sqrt(q0[:, 256:] ** 2 + q1[:, 256:] ** 2) / math.sqrt(2)
        rates = 0.35 * 25 * torch.cat([q0[:, :256].relu(), energy], dim=1) + 0.07
        rates += torch.randn_like(rates) * torch.sqrt(rates.relu() + 1e-4)
        block = ((rates - 0.07) / 0.35).relu()
        torch.nn.Sequential(*stages.values())(torch.conv2d(block, bottleneck))
        return block

    return network


def reduce(features: Tensor) -> Trajectories:
    if features.ndim == 4:
        tokens = torch.nn.functional.adaptive_avg_pool2d(features, 16).flatten(2).transpose(1, 2)
        pooled = [tokens.mean(1), features.flatten(1)]
    else:
        tokens = features[:, -(math.isqrt(features.shape[1]) ** 2) :]
        pooled = [tokens.mean(1), tokens.flatten(1), features[:, 0]]
    steps = torch.stack([tokens, tokens / (tokens.norm(dim=-1, keepdim=True) + 1e-8)]).diff(dim=1)
    return Trajectories(
        torch.stack([each @ each.T for each in pooled]).double().cpu().numpy(),
        (steps**2).sum(-1).transpose(1, 2).cpu().numpy(),
        (steps[:, 1:] * steps[:, :-1]).sum(-1).transpose(1, 2).cpu().numpy(),
    )


@torch.no_grad()
def member_values(
    videos: Sequence[str], members: Sequence[Member], weights: str | None, device: str
) -> dict[str, list[float]]:
    stores: dict[tuple[str, ...], Trajectories] = {}
    for backbone, layer, prep in dict.fromkeys(member[:3] for member in members):
        network = load_network(backbone, layer, weights, device)
        family = vonenet.VOneNet if backbone == "vonenet" else Encoder
        mean, deviation = (
            torch.tensor(each, device=device)[:, None, None]
            for each in (family.pixel_mean, family.pixel_deviation)
        )
        for video in videos:
            images = (read_frames(video, prep).to(device) - mean) / deviation
            stores[video, backbone, layer, prep] = reduce(network(images))
        del network
    return {
        video: [member_value(stores[video, *member[:3]], member) for member in members]
        for video in videos
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--config")
    parser.add_argument("--encoders")
    parser.add_argument("--weights")
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    options = PairOptions.parse(
        {key: value for key, value in vars(given).items() if key != "videos"}
    )
    weights = options.runtime().weights
    print(json.dumps(member_values(given.videos, options.members(), weights, given.device)))


if __name__ == "__main__":
    main()
