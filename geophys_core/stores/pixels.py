"""The curvature of clips' raw pixels. Their Gram matrices are cached by content, as stores are."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from geophys_core.arrays import Floats
from geophys_core.errors import GeoPhysError
from geophys_core.files import read_memo, write_memo
from geophys_core.geometry.evaluate import Geometry
from geophys_core.geometry.members import Member
from geophys_core.geometry.trajectories import Trajectories
from geophys_core.progress import track
from geophys_core.stores.identity import CHANGED, identify
from geophys_core.stores.plan import clip_of, clips_of
from geophys_core.stores.runtime import Runtime
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video


def pixel_curvatures(
    videos: Sequence[Video], sampling: Sampling, prep: str, window: str, runtime: Runtime
) -> Floats:
    """[videos]: the mean angle in radians, over the frames and window that the encoders see."""
    member = Member("", "", prep, "curv", "mean", window=window)

    def curvature(clip: str) -> float:
        gram = _gram(clip, clips[clip], sampling, prep, runtime) / 255**2
        no_tokens = (np.zeros((2, 0, len(gram) - lost), np.float32) for lost in (1, 2))
        return Geometry(Trajectories(gram[None], *no_tokens), sampling.slots).value(member)

    clips = clips_of(videos, sampling)
    pool = ThreadPoolExecutor(runtime.workers)
    try:
        values = track(pool.map(curvature, clips), "Raw pixels", len(clips))
        found = dict(zip(clips, values, strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    return np.array([found.get(clip_of(video, sampling) or "", math.nan) for video in videos])


def _gram(clip: str, video: Video, sampling: Sampling, prep: str, runtime: Runtime) -> Floats:
    memo = runtime.cache.folder("pixels", prep, clip[:2], f"{clip}.json.gz")
    if saved := read_memo(memo):
        return np.array(saved, np.float64)
    from geophys_core.video.pixels import pixel_gram

    path, indices = str(video.source), video.selection(sampling).indices
    try:
        gram = pixel_gram(path, indices, prep)
    except UnreadableVideoError as error:
        raise GeoPhysError(f"{path}: {error}") from None
    (now,) = identify([path], runtime.cache, runtime.counts)
    if now.digest != video.digest or len(gram) != len(indices):
        raise GeoPhysError(f"{path}: {CHANGED}")
    write_memo(memo, gram.astype(np.int64).tolist())
    return gram
