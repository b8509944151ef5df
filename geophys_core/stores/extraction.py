"""Encoding videos into stores. Importing this imports torch."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from geophys_core import __version__
from geophys_core.encoders.base import operand_type
from geophys_core.encoders.engine import Model, loaded_model, resolve_device
from geophys_core.encoders.registry import expand_layers
from geophys_core.encoders.weights import weights_identity
from geophys_core.errors import GeoPhysError
from geophys_core.geometry.trajectories import Trajectories
from geophys_core.progress import track
from geophys_core.stores.cache import StoreKind, clip_name
from geophys_core.stores.decoding import Decoded, decode_ahead
from geophys_core.stores.identity import remembered_digest
from geophys_core.stores.plan import Need, layers_by_backbone
from geophys_core.stores.runtime import Runtime
from geophys_core.stores.store import Store, write_store
from geophys_core.video.frames import View
from geophys_core.video.motion import motion
from geophys_core.video.preprocess import Frames
from geophys_core.video.sources import Video

log = logging.getLogger("geophys")

Stores = dict[tuple[str, StoreKind], Store]
"""By clip and kind."""


@dataclass
class _InFlight:
    """One video's results, which a GPU may still be copying to the host."""

    video: Video
    results: dict[tuple[str, StoreKind], tuple[Tensor, dict[str, list[Tensor]]]]
    copied: torch.cuda.Event | None

    def stores(self) -> Stores:
        if self.copied is not None:
            self.copied.synchronize()
        stores = {}
        for (clip, kind), (change, layers) in self.results.items():
            held = {
                layer: Trajectories(*(tensor.numpy() for tensor in tensors))
                for layer, tensors in layers.items()
            }
            if not all(trajectories.is_finite() for trajectories in held.values()):
                name = "a video in memory" if self.video.in_memory else self.video.source
                raise GeoPhysError(
                    f"{kind.backbone} gave non-finite features for {name}, so nothing was stored"
                    " for it; check the weights, or try --device cpu"
                )
            stores[clip, kind] = Store(held, float(change))
        return stores


class _Extractor:
    def __init__(self, needs: Sequence[Need], runtime: Runtime) -> None:
        self.runtime = runtime
        self.device = resolve_device(runtime.device)
        kinds = {kind for need in needs for _, kind in need.wishes}
        self.layers = layers_by_backbone(kinds)
        on_gpu = self.device.type == "cuda"
        self.device_name = torch.cuda.get_device_name(self.device) if on_gpu else "cpu"
        digest = partial(remembered_digest, cache=runtime.cache)
        for backbone, identity in {(kind.backbone, kind.weights) for kind in kinds}:
            if weights_identity(backbone, runtime.weights, digest) != identity:
                raise GeoPhysError(f"the weights of {backbone} changed during the run; run again")

    def model(self, backbone: str, identity: str) -> Model:
        layers, runtime = self.layers[backbone], self.runtime
        model, is_new = loaded_model(backbone, identity, layers, runtime.weights, self.device)
        runtime.counts["models_loaded"] += is_new
        runtime.devices_used.add(self.device_name)
        return model

    def start(self, decoded: Decoded) -> _InFlight:
        video, wishes = decoded.need
        self.runtime.counts["videos_decoded"] += 1
        log.debug("Decoded %s", video.digest if video.in_memory else video.source)
        passes: dict[View, dict[tuple[str, str], set[StoreKind]]] = defaultdict(dict)
        for sampling, kind in wishes:
            view = (video.selection(sampling), kind.prep)
            if view in decoded.frames:
                passes[view].setdefault((kind.backbone, kind.weights), set()).add(kind)

        results = {}
        for view, kinds_by_model in passes.items():
            distinct, order = decoded.frames[view]
            frames = Frames(distinct.to(self.device, non_blocking=distinct.is_cpu), order)
            change = _to_host(motion(frames.distinct))
            for (backbone, identity), kinds in kinds_by_model.items():
                layers = layers_by_backbone(kinds)[backbone]
                found = self.model(backbone, identity).run(
                    frames, layers, self.runtime.frames_per_batch
                )
                for kind in kinds:
                    held = expand_layers(backbone, kind.layer)
                    copies = {layer: [_to_host(each) for each in found[layer]] for layer in held}
                    results[clip_name(video.digest, view[0]), kind] = (change, copies)
        on_gpu = self.device.type == "cuda"
        copied = torch.cuda.current_stream(self.device).record_event() if on_gpu else None
        return _InFlight(video, results, copied)

    def finish(self, flight: _InFlight) -> tuple[Video, Stores]:
        stores = flight.stores()
        for (clip, kind), store in stores.items() if not flight.video.in_memory else ():
            about = {
                **kind._asdict(),
                "clip": clip,
                "source_frames": flight.video.frames,
                "source_fps": flight.video.fps,
                "device": self.device_name,
                "precision": str(operand_type(kind.backbone, self.device)).removeprefix("torch."),
                "geophys": __version__,
                "torch": torch.__version__,
            }
            write_store(self.runtime.cache.store_path(kind, clip), store, about)
            self.runtime.counts["stores_written"] += 1
        return flight.video, stores


def _to_host(tensor: Tensor) -> Tensor:
    return tensor.to("cpu", non_blocking=True)


def extract(needs: Sequence[Need], runtime: Runtime) -> Iterator[tuple[Video, Stores]]:
    """Encode each video in turn and yield its stores. Those of files are written to the cache."""
    extractor = _Extractor(needs, runtime)
    # A GPU starts on the next video before the last one is written, so it never waits for a disk.
    most_in_flight = 1 if extractor.device.type == "cuda" else 0
    in_flight: deque[_InFlight] = deque()
    for decoded in track(decode_ahead(needs, runtime, extractor.device), "Encoding", len(needs)):
        in_flight.append(extractor.start(decoded))
        if len(in_flight) > most_in_flight:
            yield extractor.finish(in_flight.popleft())
    yield from map(extractor.finish, in_flight)
