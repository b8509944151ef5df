"""Physics-IQ scored as the official program goes about it, with none of the package's code.

It reads whole videos into lists, holds them as float64, and decodes take 1 once more for its size.
`python -m benchmarks.physics_iq_baseline DATA VIDEOS FPS` prints each scene's eight quantities.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

Frames = list[np.ndarray]


def read(path: Path) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(path))
    while (frame := capture.read()[1]) is not None:
        yield frame


def write_masks(video: Path, to: Path, fps: int) -> None:
    square = np.ones((5, 5), np.uint8)
    for number, frame in enumerate(read(video)):
        grey = cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (5, 5), 0)
        if number == 0:
            codec, background = cv2.VideoWriter.fourcc(*"mp4v"), grey.astype(np.float64)
            writer = cv2.VideoWriter(str(to), codec, fps, grey.shape[::-1], isColor=False)
            writer.write(np.zeros_like(grey))
            continue
        cv2.accumulateWeighted(grey, background, 0.3)
        change = cv2.absdiff(grey, cv2.convertScaleAbs(background))
        mask = cv2.threshold(change, 10, 255, cv2.THRESH_BINARY)[1]
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, square)
        writer.write(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square))
    writer.release()


def pictures(path: Path, size: tuple[int, int], count: int) -> Frames:
    return [cv2.resize(frame, size) / 255.0 for frame in read(path)][:count]


def masks(path: Path, size: tuple[int, int], count: int) -> Frames:
    return [cv2.resize(frame, size)[..., 0] > 127 for frame in read(path)][:count]


def iou(a: np.ndarray, b: np.ndarray) -> float:
    union = np.logical_or(a, b).sum()
    return float(np.logical_and(a, b).sum() / union) if union else 1.0


def metrics(first: tuple[Frames, Frames], second: tuple[Frames, Frames]) -> list[float]:
    errors = [
        float(np.mean((a.astype(np.float32) - b.astype(np.float32)) ** 2))
        for a, b in zip(first[0], second[0], strict=True)
    ]
    overlaps = [iou(a, b) for a, b in zip(first[1], second[1], strict=True)]
    a, b = np.sum(first[1], axis=0), np.sum(second[1], axis=0)
    most = np.maximum(a, b).sum()
    weighted = float(np.minimum(a, b).sum() / most) if most else 1.0
    means = [float(np.mean([round(value, 4) for value in each])) for each in (overlaps, errors)]
    return [iou(a > 0, b > 0), weighted, *means]


def score_scene(data: Path, video: Path, fps: int) -> list[float]:
    """Of a video with its official name, on data whose masks are shipped."""
    _, view, scenario = video.name.split("_")
    takes, real_masks = (
        [next(data.glob(f"{folder}/{fps}FPS/*_{view}_take-{take}_{scenario}")) for take in (1, 2)]
        for folder in ("split-videos/testing", "video-masks/real")
    )
    whole = list(read(takes[0]))
    size, count = (whole[0].shape[1] // 4, whole[0].shape[0] // 4), 5 * fps
    del whole
    with tempfile.TemporaryDirectory() as scratch:
        write_masks(video, Path(scratch, "mask.mp4"), fps)
        first, second, generated = (
            (pictures(clip, size, count), masks(mask, size, count))
            for clip, mask in zip(
                (*takes, video), (*real_masks, Path(scratch, "mask.mp4")), strict=True
            )
        )
    metrics(generated, second)  # The official table has it, though no score does.
    return metrics(generated, first) + metrics(first, second)


if __name__ == "__main__":
    data, videos, fps = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    print(json.dumps([score_scene(data, video, fps) for video in sorted(videos.iterdir())]))
