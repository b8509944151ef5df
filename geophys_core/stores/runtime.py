"""Where and with what a run computes. None of it names a store."""

from collections import Counter
from dataclasses import dataclass, field

from geophys_core.machine import cpu_count
from geophys_core.stores.cache import Cache

COUNTS = ("videos_hashed", "videos_decoded", "models_loaded", "stores_written", "values_computed")


@dataclass
class Runtime:
    cache: Cache
    device: str = "auto"
    weights: str | None = None
    """The user's folder of weights."""
    frames_per_batch: int | None = None
    threads: int | None = None
    counts: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(COUNTS, 0)))
    devices_used: set[str] = field(default_factory=set)
    weights_used: dict[str, str] = field(default_factory=dict)
    """By encoder, as store paths name them."""

    @property
    def workers(self) -> int:
        return min(self.threads or cpu_count(), cpu_count())
