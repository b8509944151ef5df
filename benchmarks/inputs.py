"""Seeded clips and weights for timing, so that nothing has to be downloaded."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import cv2
import numpy as np
import torch
from safetensors.torch import save_file

from geophys_core.arrays import Pixels
from geophys_core.encoders import resnet
from geophys_core.encoders.weights import name_in_folder
from geophys_core.machine import cpu_count
from tests import seeded_weights


class Scene:
    """A textured view that drifts, with balls flying through it. No two frames are alike."""

    def __init__(self, seed: int, height: int = 720, width: int = 1280) -> None:
        random = np.random.default_rng(seed)
        self.height, self.width = height, width
        size = (width + 256, height + 128)
        layers = (random.uniform(0, 255, (rows, 2 * rows, 3)) for rows in (4, 16, 64, 256))
        blend = sum(
            weight * cv2.resize(layer.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
            for weight, layer in zip((0.5, 0.25, 0.15, 0.1), layers, strict=True)
        )
        self.backdrop = np.clip(blend, 0, 255).astype(np.uint8)
        self.balls = random.uniform(0, 1, (4, 7))

    def frame(self, time: int) -> Pixels:
        """[height, width, 3]"""
        top, left = abs(time % 256 - 128), abs(2 * time % 512 - 256)
        image = self.backdrop[top : top + self.height, left : left + self.width].copy()
        for x, y, speed, pace, *colour in self.balls:
            across = (x + time * speed / 100) % 1 * self.width
            down = abs(np.sin(6 * y + time * (0.03 + pace / 10))) * self.height
            shade = [255 * each for each in colour]
            cv2.circle(image, (int(across), int(down)), self.height // 12, shade, -1, cv2.LINE_AA)
        return image

    def array(self, frames: int) -> Pixels:
        """[frames, height, width, 3]"""
        return np.stack([self.frame(time) for time in range(frames)])

    def write(self, path: Path, frames: int, preset: str = "veryfast") -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path, "w") as file:
            stream = file.add_stream("libx264", rate=24, options={"preset": preset, "crf": "23"})
            stream.height, stream.width, stream.thread_count = self.height, self.width, 1
            for time in range(frames):
                planes = cv2.cvtColor(self.frame(time), cv2.COLOR_RGB2YUV_I420)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
            file.mux(stream.encode())
        return path


def write_pairs(folder: Path, videos: int, seed: int, frames: int = 120) -> list[Path]:
    """720p clips as <folder>/<case>/<0 or 1>.mp4."""

    def write(number: int) -> Path:
        return Scene(seed + number).write(
            folder / f"{number // 2:04}" / f"{number % 2}.mp4", frames
        )

    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(write, range(videos)))


def write_weights(folder: Path, backbones: Sequence[str]) -> Path:
    """Of the true shapes, as `--weights` takes them."""
    folder.mkdir(parents=True, exist_ok=True)
    for backbone in backbones:
        if backbone == "cornet":
            seeded_weights.write_cornet(folder)
        elif backbone == "vonenet":
            torch.manual_seed(0)
            (folder / name_in_folder(backbone)).mkdir()
            file = folder / name_in_folder(backbone) / "model.safetensors"
            save_file(resnet.architecture().state_dict(), file)
        else:
            seeded_weights.write_vit(folder, backbone, seeded_weights.VIT_LARGE)
    return folder
