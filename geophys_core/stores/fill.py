"""The one way into encoding. Nothing is imported or loaded unless something is missing."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from geophys_core.encoders.weights import fetch_weights
from geophys_core.machine import visible_gpus
from geophys_core.stores.plan import Need, backbones_with_weights
from geophys_core.stores.runtime import Runtime
from geophys_core.video.sources import Video

if TYPE_CHECKING:
    from geophys_core.stores.extraction import Stores

log = logging.getLogger("geophys")


def check_device(device: str) -> None:
    """Refuse a GPU that is not there, also when a full cache would never have used it."""
    if device.startswith("cuda") and int(device.partition(":")[2] or 0) >= len(visible_gpus()):
        from geophys_core.encoders.engine import resolve_device

        resolve_device(device)


def encode(needs: Sequence[Need], runtime: Runtime) -> Iterator[tuple[Video, "Stores"]]:
    """Each video's new stores, as they are made."""
    if not needs:
        return
    fetch_weights(backbones_with_weights(needs), runtime.weights)
    log.info("Encoding %d video%s", len(needs), "s" * (len(needs) != 1))
    from geophys_core.stores.extraction import extract

    yield from extract(needs, runtime)


def fill(needs: Sequence[Need], runtime: Runtime) -> None:
    for _ in encode(needs, runtime):
        pass
