"""VOneNet (Dapello et al., 2020): a fixed Gabor model of V1 with neuronal noise, then a ResNet."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from geophys_core.encoders.base import Activations, Encoder, gather, run_stages
from geophys_core.encoders.resnet import load_stages
from geophys_core.published import read_tsv
from geophys_core.video.preprocess import Frames

BLOCK = "vone_block"
CELLS, SIMPLE_CELLS, MAP_SIDE = 512, 256, 56
KERNEL_SIDE, STRIDE, PIXELS_PER_DEGREE = 25, 4, 28
GAIN = 25
NOISE_SCALE, NOISE_LEVEL, NOISE_FLOOR = 0.35, 0.07, 1e-4


def gabor_filters() -> tuple[Tensor, Tensor]:
    """Kernels [768, 25, 25] and the colour channel [768] that each reads: `q0` of the simple
    cells, `q0` of the complex cells, then `q1` of the complex cells. Simple cells use no `q1`."""
    rows = read_tsv("vone_filters")
    uses = [(row, 0) for row in rows] + [(row, 1) for row in rows[SIMPLE_CELLS:]]
    x, y = np.mgrid[:KERNEL_SIDE, :KERNEL_SIDE] - KERNEL_SIDE // 2
    kernels = []
    for row, quarter_turns in uses:
        frequency = float(row["cycles_per_degree"]) / PIXELS_PER_DEGREE
        across, along = float(row["nx"]) / frequency, float(row["ny"]) / frequency
        theta = math.radians(float(row["theta_degrees"]))
        phase = math.radians(float(row["phase_degrees"]) + 90 * quarter_turns)
        u = x * math.cos(theta) + y * math.sin(theta)
        v = -x * math.sin(theta) + y * math.cos(theta)
        envelope = np.exp(-((u / across) ** 2 + (v / along) ** 2) / 2) / (math.tau * across * along)
        kernels.append(envelope * np.cos(math.tau * frequency * u + phase))
    channels = [int(row[f"channel_q{quarter_turns}"]) for row, quarter_turns in uses]
    return torch.from_numpy(np.stack(kernels)), torch.tensor(channels)


@cache
def _normal_quantiles() -> np.ndarray:
    """float16 [65536]: the standard normal's quantile for each 16-bit word."""
    probabilities = (torch.arange(2**16, dtype=torch.float64) + 0.5) / 2**16
    quantiles: np.ndarray = torch.special.ndtri(probabilities).half().numpy()
    return quantiles


def standard_noise(time: int) -> Tensor:
    """float16 [512, 56, 56], for every video's frame at `time`.

    NumPy promises the raw stream of PCG64 for all its versions, and neither it nor torch
    promises that of a normal sampler.
    """
    words = np.random.PCG64([0, time]).random_raw(CELLS * MAP_SIDE**2 // 4).view("<u2")
    return torch.from_numpy(_normal_quantiles().take(words)).view(CELLS, MAP_SIDE, MAP_SIDE)


def add_noise(response: Tensor, noise: Tensor) -> Tensor:
    """Poisson-like noise on responses [n, 512, 56, 56], which are never negative.

    The published steps (r = scale x + level; r += e sqrt(r + floor); relu((r - level) / scale))
    come to relu(x + e sqrt(x / scale + (level + floor) / scale²)).
    """
    offset = (NOISE_LEVEL + NOISE_FLOOR) / NOISE_SCALE
    spread = (response + offset).sqrt_()
    return torch.addcmul(response, noise, spread, value=NOISE_SCALE**-0.5, out=spread).relu_()


class VOneNet(Encoder):
    pixel_mean: ClassVar = (0.5, 0.5, 0.5)
    pixel_deviation: ClassVar = (0.5, 0.5, 0.5)
    frames_per_batch: ClassVar = {"cpu": 1, "cuda": 20}

    def __init__(
        self, weights: Path | None, layers: Sequence[str], device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(weights, layers, device, dtype)
        kernels, channels = gabor_filters()
        kernels *= GAIN
        kernels[SIMPLE_CELLS:] /= math.sqrt(2)
        # Each filter reads one colour, so three one-channel banks do a third of the dense work.
        self.banks = [
            kernels[channels == colour, None].to(device, self.operand_type) for colour in range(3)
        ]
        self.filter_rows = channels.argsort(stable=True).argsort().to(device)
        self.noise: list[Tensor] = []
        if weights is not None:
            mixing = np.random.RandomState(0).normal(0, math.sqrt(2 / 64), (64, CELLS, 1, 1))
            self.bottleneck = torch.from_numpy(mixing).to(device, torch.float32)
            self.stages = load_stages(weights).to(device)

    def respond(self, images: Tensor) -> Tensor:
        """The noiseless response: [n, 3, 224, 224] -> float32 [n, 512, 56, 56]"""
        images = images.to(self.operand_type).contiguous()
        by_colour = [
            torch.conv2d(images[:, colour, None], bank, stride=STRIDE, padding=KERNEL_SIDE // 2)
            for colour, bank in enumerate(self.banks)
        ]
        filtered = torch.cat(by_colour, dim=1)
        response = filtered.index_select(1, self.filter_rows[:CELLS]).float()
        quadrature = filtered.index_select(1, self.filter_rows[CELLS:])
        response[:, :SIMPLE_CELLS].relu_()
        response[:, SIMPLE_CELLS:].square_().addcmul_(quadrature, quadrature).sqrt_()
        return response

    def encode(
        self, frames: Frames, layers: Sequence[str], batch: int
    ) -> tuple[Activations, list[int]]:
        """Repeated frames share their noiseless response, and each then gets its own noise."""
        count = len(frames.order)
        while len(self.noise) < count:
            self.noise.append(standard_noise(len(self.noise)).to(self.device))
        # Output rows go by distinct frame, so that each batch fills one run of them.
        times = sorted(range(count), key=frames.order.__getitem__)
        parts = self._noisy_batches(frames, times, layers, batch)
        return gather(parts, count), np.argsort(times).tolist()

    def _noisy_batches(
        self, frames: Frames, times: list[int], layers: Sequence[str], batch: int
    ) -> Iterator[tuple[range, Activations]]:
        done = 0
        for rows, images in self.batches(frames, batch):
            response = self.respond(images)
            showings = [time for time in times if frames.order[time] in rows]
            for start in range(0, len(showings), batch):
                now = showings[start : start + batch]
                shown = response
                if len(showings) > len(rows):
                    shown = torch.stack([response[frames.order[time] - rows.start] for time in now])
                maps = add_noise(shown, torch.stack([self.noise[time] for time in now]))
                yield range(done, done + len(now)), self._from_block(maps, layers)
                done += len(now)

    def _from_block(self, maps: Tensor, layers: Sequence[str]) -> Activations:
        activations = {BLOCK: maps} if BLOCK in layers else {}
        if deeper := [layer for layer in layers if layer != BLOCK]:
            narrowed = torch.conv2d(maps, self.bottleneck)
            activations |= run_stages(self.stages.items(), narrowed, deeper)
        return activations
