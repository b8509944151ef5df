"""Small real video files, drawn from a seed."""

from pathlib import Path

import av
import numpy as np
from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples" / "clips"


def draw(seed, frames=6, height=48, width=64):
    """uint8 [frames, height, width, 3]: a square wandering over a patterned background."""
    random = np.random.default_rng(seed)
    tiles = random.integers(0, 160, (height // 8 + 1, width // 8 + 1, 3), dtype=np.uint8)
    clip = np.tile(tiles.repeat(8, 0).repeat(8, 1)[:height, :width], (frames, 1, 1, 1))
    side = min(height, width) // 4
    for frame in clip:
        top, left = random.integers(0, height - side), random.integers(0, width - side)
        frame[top : top + side, left : left + side] = 255
    return clip


def write_video(
    path, pixels, fps=24, codec="libx264", pix_fmt="yuv420p", container=None, **options
):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", container_options=container or {}) as file:
        stream = file.add_stream(codec, rate=fps, options=options)
        stream.height, stream.width = pixels.shape[1:3]
        stream.pix_fmt, stream.thread_count = pix_fmt, 1
        for frame in pixels:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        file.mux(stream.encode())
    return path


def write_lossless(path, pixels, fps=24):
    return write_video(path, pixels, fps, "libx264rgb", "rgb24", qp="0")


def write_clip(path, seed, frames=6):
    return write_video(path, draw(seed, frames))


def write_groups(folder, sizes, seed=0, frames=6):
    """<folder>/<group>/<n>.mp4, all different, for a dict of each group's size."""
    places = [(group, number) for group, size in sizes.items() for number in range(size)]
    for offset, (group, number) in enumerate(places):
        write_clip(Path(folder, group, f"{number}.mp4"), seed + offset, frames)
    return Path(folder)


def converted(frames, source_fps, fps):
    """As a frame-rate conversion that repeats frames shows them."""
    return frames[np.arange(len(frames) * fps // source_fps) * source_fps // fps]


def write_images(folder, pixels, pattern="{}.png", first=0):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(pixels, first):
        Image.fromarray(frame).save(Path(folder, pattern.format(number)))
    return Path(folder)


def write_remuxed(path, source, *, first_shown=0.0, turns=0, mirrored=False):
    """The packets of `source`, unchanged. As after `ffmpeg -ss SECONDS -c copy`, those before
    `first_shown` stay in the file and in its header's count, and no player shows them."""
    with av.open(source) as plain, av.open(path, "w") as copy:
        stream = copy.add_stream_from_template(plain.streams.video[0])
        stream.set_display_rotation(90 * turns, hflip=mirrored)
        for packet in (each for each in plain.demux() if each.size):
            shift = round(first_shown / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, stream
            copy.mux(packet)
    return Path(path)
