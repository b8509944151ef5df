"""What is kept of one video's features at one layer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geophys_core.arrays import Floats

POOLINGS = ("mean", "flat", "cls")
STORED_VARIANTS = ("raw", "l2")


@dataclass(frozen=True)
class Trajectories:
    """The inner products from which every signal follows, for T frames and P patch tokens."""

    gram: Floats
    """[poolings, T, T], in the order of POOLINGS. Convolutional encoders have no `cls`."""
    step_squares: NDArray[np.float32]
    """[variants, P, T - 1]: each token's squared step, in the order of STORED_VARIANTS."""
    step_products: NDArray[np.float32]
    """[variants, P, T - 2]: the inner product of each token's consecutive steps."""

    @property
    def frames(self) -> int:
        return int(self.gram.shape[-1])

    def is_finite(self) -> bool:
        arrays = (self.gram, self.step_squares, self.step_products)
        return all(np.isfinite(array).all() for array in arrays)
