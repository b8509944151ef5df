"""From one layer's activations to the inner products that a store keeps, on the same device."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

GRID_SIDE = 16
# Elements per piece of work: what fits a CPU's cache, or a small share of a GPU's memory.
PIECE = {"cpu": 2**19, "cuda": 2**25}


def inner_products(
    activations: Tensor, order: list[int], leading_tokens: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Gram matrices, squared token steps and their products, shaped as in `Trajectories`.

    `activations` are tokens [U, leading + P, width] or maps [U, channels, H, W], and `order` [T]
    gives the row at each time. Repeats come from one row, so their steps are exactly zero.
    """
    if activations.ndim == 4:
        tokens = adaptive_avg_pool2d(activations.contiguous(), GRID_SIDE).flatten(2).transpose(1, 2)
        pooled = [tokens.mean(1), activations.flatten(1)]
    else:
        tokens = activations[:, leading_tokens:]
        pooled = [tokens.mean(1), tokens.flatten(1), activations[:, 0]]
    gram = torch.stack([_gram(trajectory) for trajectory in pooled])
    if order != list(range(len(order))):
        rows = torch.tensor(order).to(tokens.device, non_blocking=True)
        gram, tokens = gram[:, rows][:, :, rows], tokens[rows]

    per_piece = max(1, PIECE[tokens.device.type] // (len(tokens) * tokens.shape[2]))
    squares, products = zip(*map(_steps, tokens.split(per_piece, dim=1)), strict=True)
    return gram, torch.cat(squares, dim=1), torch.cat(products, dim=1)


def _gram(trajectory: Tensor) -> Tensor:
    """[U, D] -> float64 [U, U]. Steps are small differences of these large entries."""
    frames = len(trajectory)
    gram = trajectory.new_zeros((frames, frames), dtype=torch.float64)
    for piece in trajectory.split(PIECE[trajectory.device.type] // frames, dim=1):
        exact = piece.double()
        gram.addmm_(exact, exact.T)
    return gram


def _steps(tokens: Tensor) -> tuple[Tensor, Tensor]:
    """[T, P, width] -> squares [2, P, T - 1] and products [2, P, T - 2], raw then normalised."""
    tokens = tokens.contiguous()
    unit = tokens / (torch.linalg.vector_norm(tokens, dim=-1, keepdim=True) + 1e-8)
    steps = [variant.diff(dim=0) for variant in (tokens, unit)]
    squares = [torch.linalg.vecdot(step, step).T for step in steps]
    products = [torch.linalg.vecdot(step[:-1], step[1:]).T for step in steps]
    return torch.stack(squares), torch.stack(products)
