"""Decoding ahead of the encoders, and making sure that the frames are the planned video's."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import torch

from geophys_core.stores.identity import CHANGED, content_digest, signature
from geophys_core.stores.plan import Need, clip_of
from geophys_core.stores.runtime import Runtime
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.frames import View, read_array, read_file
from geophys_core.video.preprocess import Frames
from geophys_core.video.sources import Video

log = logging.getLogger("geophys")

MOST_THREADS_PER_DECODER = 4


class Decoded(NamedTuple):
    need: Need
    """With its video as decoding found it."""
    frames: dict[View, Frames]
    """Empty if there is nothing to encode."""


def decode_ahead(
    needs: Sequence[Need], runtime: Runtime, device: torch.device
) -> Iterator[Decoded]:
    """In the order of `needs`, with a bounded number of videos waiting."""
    # On a CPU the encoders use every core; frames already on a GPU are resized there, in turn.
    on_gpu = any(getattr(need.video.source, "is_cuda", False) for need in needs)
    workers = 1 if device.type == "cpu" or on_gpu else min(max(1, runtime.workers - 1), len(needs))
    threads = min(max(1, runtime.workers // workers), MOST_THREADS_PER_DECODER)

    def prepare(need: Need) -> Decoded:
        decoded = _decode(need, runtime, threads)
        for view, (distinct, order) in decoded.frames.items():
            if device.type == "cuda" and distinct.is_cpu:
                decoded.frames[view] = Frames(distinct.pin_memory(), order)
        return decoded

    def use_device() -> None:
        if device.type == "cuda":
            torch.cuda.set_device(device)

    waiting: deque[Future[Decoded]] = deque()
    pool = ThreadPoolExecutor(workers, initializer=use_device)
    try:
        for need in needs:
            waiting.append(pool.submit(prepare, need))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _views(need: Need, video: Video) -> set[View]:
    return {
        (video.selection(sampling), kind.prep)
        for sampling, kind in need.wishes
        if clip_of(video, sampling)
    }


def _decode(need: Need, runtime: Runtime, threads: int) -> Decoded:
    planned, path = need.video, need.video.source
    if not isinstance(path, str):
        return Decoded(need, read_array(path, _views(need, planned)))
    try:
        before = signature(path)
        video, frames = _decode_file(need, path, threads)
        unchanged = content_digest(path) == planned.digest and signature(path) == before
    except OSError:
        unchanged = False
    if not unchanged:
        log.warning("%s: %s", path, CHANGED)
        return Decoded(need, {})
    if video != planned:
        runtime.cache.record_finding(video)
    return Decoded(need._replace(video=video), frames)


def _decode_file(need: Need, path: str, threads: int) -> tuple[Video, dict[View, Frames]]:
    try:
        frames, count = read_file(path, _views(need, need.video), threads)
        if not count:
            raise UnreadableVideoError("none of its frames decodes")
        video = need.video._replace(frames=count)
        # Packets nearly always foretell the count. Where they did not, other frames may be due.
        if (views := _views(need, video)) != frames.keys():
            frames, _ = read_file(path, views, threads)
    except UnreadableVideoError as error:
        return need.video._replace(problem=str(error)), {}
    return video, frames
