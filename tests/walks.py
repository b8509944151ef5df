"""What a store holds, made from a seed in place of an encoder."""

import torch

from geophys_core.encoders.reduce import inner_products
from geophys_core.geometry.trajectories import Trajectories


def random_walk(random, frames, tokens, zigzag=0.0):
    """Each token's own walk. `zigzag` is added to every other frame, which bends all of them."""
    walk = random.normal(size=(frames, 1 + tokens, 16)).cumsum(0)
    walk[::2] += zigzag
    products = inner_products(torch.from_numpy(walk).float(), [*range(frames)], leading_tokens=1)
    return Trajectories(*(each.numpy() for each in products))
