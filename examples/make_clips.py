"""Write the example clips and their labels."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from simulator import FRAME_SIZE, FRAMES_PER_SECOND, simulate


@dataclass(frozen=True)
class Example:
    """A clip's path below the output folder, and what the simulator is asked for."""

    video: str
    seed: int
    violation: str | None = None


EXAMPLES = (
    Example("pairs/ball_teleports/a_plausible.mp4", 0),
    Example("pairs/ball_teleports/b_implausible.mp4", 0, "teleport"),
    Example("pairs/ball_falls_upwards/a_plausible.mp4", 1),
    Example("pairs/ball_falls_upwards/b_implausible.mp4", 1, "reverse_gravity"),
    Example("pairs/ball_passes_through/a_plausible.mp4", 2),
    Example("pairs/ball_passes_through/b_implausible.mp4", 2, "pass_through"),
    Example("candidates/bouncing_ball/candidate_000.mp4", 3, "over_bounce"),
    Example("candidates/bouncing_ball/candidate_001.mp4", 3),
    Example("candidates/bouncing_ball/candidate_002.mp4", 3, "freeze"),
    Example("candidates/toppling_blocks/candidate_000.mp4", 5, "teleport"),
    Example("candidates/toppling_blocks/candidate_001.mp4", 5, "vanish"),
    Example("candidates/toppling_blocks/candidate_002.mp4", 5),
    Example("models/faithful/ball_bounces.mp4", 6),
    Example("models/faithful/ball_rolls_down_ramp.mp4", 7),
    Example("models/faithful/ball_hits_blocks.mp4", 8),
    Example("models/faithful/ball_crosses_room.mp4", 9),
    Example("models/glitchy/ball_bounces.mp4", 6, "over_bounce"),
    Example("models/glitchy/ball_rolls_down_ramp.mp4", 7, "vanish"),
    Example("models/glitchy/ball_hits_blocks.mp4", 8, "pass_through"),
    Example("models/glitchy/ball_crosses_room.mp4", 9, "teleport"),
)

# One thread makes the bytes repeat. A fixed quantiser without B-frames keeps later frames from
# affecting earlier ones, so twins still decode to the same pixels until the violation.
X264_OPTIONS = {"threads": "1", "qp": "22", "bf": "0"}


def write_video(path: Path, frames: NDArray[np.uint8], fps: int = FRAMES_PER_SECOND) -> None:
    """Encode RGB frames of shape (time, FRAME_SIZE, FRAME_SIZE, 3) as H.264."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=fps, options=X264_OPTIONS)
        stream.width = stream.height = FRAME_SIZE
        stream.pix_fmt = "yuv420p"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode(None))


def write_examples(folder: Path) -> None:
    """Write every clip in `EXAMPLES` below `folder`, then `labels.csv`."""
    labels = []
    for example in EXAMPLES:
        clip = simulate(example.seed, example.violation)
        write_video(folder / example.video, clip.frames)
        labels.append((example.video, example.violation, clip.violation_frame))
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("video", "violation", "frame"))
        writer.writerows(labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(__file__).parent / "clips",
        metavar="DIR",
        help="folder to write into (default: examples/clips)",
    )
    write_examples(parser.parse_args().out)


if __name__ == "__main__":
    main()
