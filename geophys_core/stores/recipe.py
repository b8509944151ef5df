"""A list of members, with all else that decides their values."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.encoders.registry import ENCODERS
from geophys_core.encoders.weights import weights_identity
from geophys_core.files import fingerprint
from geophys_core.geometry.evaluate import member_values
from geophys_core.geometry.members import UNUSED, Member
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.identity import remembered_digest
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import Store
from geophys_core.video.sampling import Sampling

VALUES_VERSION = 2
"""Raise it when a signal changes: saved values are then computed again, from the same stores."""


def identities(backbones: Sequence[str], runtime: Runtime) -> dict[str, str]:
    """Each encoder's weights, as store paths name them."""
    digest = partial(remembered_digest, cache=runtime.cache)
    found = {
        name: weights_identity(name, runtime.weights, digest) for name in sorted(set(backbones))
    }
    runtime.weights_used |= found
    return found


@dataclass(frozen=True)
class Recipe:
    members: tuple[Member, ...]
    weights: dict[str, str]
    sampling: Sampling

    @classmethod
    def of(cls, members: Sequence[Member], sampling: Sampling, runtime: Runtime) -> "Recipe":
        weights = identities([member.backbone for member in members], runtime)
        return cls(tuple(members), weights, sampling)

    @classmethod
    def from_json(cls, content: list[Any]) -> "Recipe":
        members, weights, sampling = content
        return cls(tuple(Member(*member) for member in members), weights, Sampling(*sampling))

    def to_json(self) -> list[Any]:
        return [self.members, self.weights, self.sampling]

    @cached_property
    def key(self) -> str:
        """Names its saved values. The frames kept are part of each clip's own name."""
        return fingerprint([VALUES_VERSION, self.members, self.weights, self.sampling.slots])

    @cached_property
    def columns(self) -> dict[StoreKind, list[int]]:
        """The stores that it reads, and the members that come from each."""
        columns: dict[StoreKind, list[int]] = {}
        for column, (backbone, layer, prep, *_) in enumerate(self.members):
            kind = StoreKind(backbone, self.weights[backbone], prep, layer)
            columns.setdefault(kind, []).append(column)
        return dict(sorted(columns.items()))

    @property
    def kinds(self) -> list[StoreKind]:
        return list(self.columns)

    @cached_property
    def pooled_sweeps(self) -> set[StoreKind]:
        """The sweeps of which it reads every layer, if it needs nothing but Gram matrices."""
        if any(member.tvar != UNUSED for member in self.members):
            return set()
        layers = Counter(kind.sweep for kind in self.kinds)
        return {kind for kind in layers if layers[kind] == len(ENCODERS[kind.backbone].layers)}

    def rows(self, clips: int, stores_of: Callable[[StoreKind], Sequence[Store]]) -> Floats:
        """[clips, members + 1]: each clip's member values, then its motion."""
        rows = np.zeros((clips, len(self.members) + 1))
        for kind, columns in self.columns.items():
            stores, members = stores_of(kind), [self.members[column] for column in columns]
            videos = [store.layers[kind.layer] for store in stores]
            rows[:, columns] = member_values(videos, members, self.sampling.slots)
            rows[:, -1] = np.maximum(rows[:, -1], [store.motion for store in stores])
        return rows

    def row(self, store_of: Callable[[StoreKind], Store]) -> Floats:
        """[members + 1], for one clip."""
        return self.rows(1, lambda kind: [store_of(kind)]).ravel()
