"""Whether anything in a clip moves, or one picture is held and only codec noise changes."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

BLOCK_SIDE = 4
# Codecs treat colour more coarsely than brightness, so a change of colour alone counts less.
COLOUR_WEIGHT = 0.25
LEAST_NOISE, MOST_NOISE, LEAST_NOISE_WHEN_FAINT = 4.5, 8.0, 2.0


def motion(frames: Tensor) -> Tensor:
    """The largest change of any block over uint8 [U, 224, 224, 3], as a multiple of what codec
    noise could explain. Below 1, the clip is still.

    Noise is spread over the picture, while a small object changes a few blocks far more than the
    rest. So the noise is judged from the block at the 99th percentile, within fixed bounds in
    8-bit levels, and lower in a picture that has little contrast.
    """
    blocks = avg_pool2d(frames.permute(0, 3, 1, 2).float(), BLOCK_SIDE).flatten(2)
    brightness = 0.299 * blocks[:, 0] + 0.587 * blocks[:, 1] + 0.114 * blocks[:, 2]
    change = torch.maximum(_span(brightness), COLOUR_WEIGHT * _span(blocks).amax(0))
    largest = change.topk(len(change) // 100).values
    noise = (2.5 * largest[-1]).clamp(LEAST_NOISE, MOST_NOISE)
    when_faint = (_span(brightness.flatten()) / 8).clamp(min=LEAST_NOISE_WHEN_FAINT)
    return largest[0] / torch.minimum(noise, when_faint)


def _span(values: Tensor) -> Tensor:
    return values.amax(0) - values.amin(0)
