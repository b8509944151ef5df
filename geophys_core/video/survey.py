"""All that planning has to know of a video on disk."""

import os
from contextlib import closing

from geophys_core.video.container import probe
from geophys_core.video.decode import decode
from geophys_core.video.faults import UnreadableVideoError
from geophys_core.video.images import frame_files
from geophys_core.video.repeats import find_cadence
from geophys_core.video.sources import Video


def survey(path: str, digest: str, *, find_repeats: bool = True) -> Video:
    """Images state no rate, which leaves `fps` at 0."""
    try:
        frames, fps = (len(frame_files(path)), 0.0) if os.path.isdir(path) else probe(path)
        if not find_repeats:
            return Video(path, digest, frames, fps)
        with closing(decode(path, range(frames))) as pictures:
            cadence = find_cadence(each.pixels for each in pictures if each)
    except UnreadableVideoError as error:
        return Video(path, digest, 0, 0.0, str(error))
    return Video(path, digest, frames, fps, repeat=cadence.repeat, phase=cadence.phase)
