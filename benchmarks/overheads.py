"""What is left when encoding is done or cheap: values, start-up and memory."""

import sys
from pathlib import Path

import av
import numpy as np

from benchmarks.baseline_geometry import member_value
from benchmarks.inputs import Scene
from benchmarks.timing import print_table, scratch_folder, seconds_of, time_process
from geophys_core.encoders.registry import ENCODERS
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.plan import clips_of
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.store import Store, write_store
from geophys_core.stores.values import stored_rows
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.pairs import PairOptions
from tests.walks import random_walk

GEOPHYS = (sys.executable, "-m", "geophys")


def values_and_startup() -> None:
    """On stores of the true shapes, filled with random walks."""
    with scratch_folder() as folder:
        paths = [Scene(400 + n, 64, 64).write(folder / f"{n}.mp4", 60) for n in range(32)]
        options = PairOptions(stores=str(folder / "stores"))
        runtime = options.runtime()
        recipe, cache = Recipe.of(options.members(), options.sampling, runtime), runtime.cache
        clips = clips_of(describe(paths, runtime), recipe.sampling)
        random = np.random.default_rng(0)
        for clip in clips:
            for kind in recipe.kinds:
                held = random_walk(random, 60, ENCODERS[kind.backbone].tokens)
                write_store(cache.store_path(kind, clip), Store({kind.layer: held}, 10.0), {})

        def read(clip: str) -> dict[StoreKind, Store]:
            return {kind: cache.read(kind, clip) for kind in recipe.kinds}

        def one_by_one(stores: dict[StoreKind, Store]) -> list[float]:
            return [
                member_value(stores[kind].layers[kind.layer], recipe.members[column])
                for kind, columns in recipe.columns.items()
                for column in columns
            ]

        names, stores = list(clips), list(map(read, clips))
        ways = (
            lambda: [one_by_one(each) for each in stores],
            lambda: recipe.rows(len(stores), lambda kind: [each[kind] for each in stores]),
            lambda: [one_by_one(read(clip)) for clip in names],
            lambda: stored_rows(names, recipe, cache),
            lambda: [stored_rows([clip], recipe, cache) for clip in names],
        )
        times = [[1000 * seconds_of(way) / len(names) for way in ways] for _ in range(3)]
        *in_memory, baseline, together, alone = np.median(times, axis=0)
        cases = {
            "Stores in memory": in_memory,
            "From 8 stores on disk": (baseline, together),
            "The same, one video at a time": (baseline, alone),
        }
        rows = [
            (name, f"{theirs:.0f} ms", f"{ours:.1f} ms", f"{theirs / ours:.1f}x")
            for name, (theirs, ours) in cases.items()
        ]
        print_table(("158 members, a video on one core", "Baseline", "GeoPhys", "Ratio"), rows)

        compare = "import geophys; geophys.compare('0.mp4', '1.mp4', stores='stores')"
        commands = {
            "`python -c pass`": [sys.executable, "-c", "pass"],
            "`geophys --help`": [*GEOPHYS, "--help"],
            "`geophys pairs --help`": [*GEOPHYS, "pairs", "--help"],
            "`import geophys`": [sys.executable, "-c", "import geophys"],
            "A cached `compare`, four encoders": [sys.executable, "-c", compare],
        }
        rows = [
            (name, f"{np.median([time_process(each, folder).seconds for _ in range(5)]):.2f} s")
            for name, each in commands.items()
        ]
        print_table(("Process", "Median of five"), rows)


def _looped(source: Path, path: Path, times: int) -> Path:
    with av.open(path, "w") as looped:
        for turn in range(times):
            with av.open(source) as clip:
                video = clip.streams.video[0]
                stream = looped.streams[0] if turn else looped.add_stream_from_template(video)
                for packet in (each for each in clip.demux(video) if each.size):
                    packet.pts += turn * video.duration
                    packet.dts += turn * video.duration
                    packet.stream = stream
                    looped.mux(packet)
    return path


def memory() -> None:
    with scratch_folder() as folder:
        segment = Scene(501, 1080, 1920).write(folder / "segment.mp4", 125)
        clips = {
            "5 s at 720p": Scene(500).write(folder / "short.mp4", 120),
            "10 minutes at 1080p": _looped(segment, folder / "long.mp4", 116),
            "5 s at 4K": Scene(502, 2160, 3840).write(folder / "large.mp4", 120),
        }
        flags = ("--backbone", "dinov2-small", "--stores", "stores", "--device", "cpu")
        runs = {
            name: time_process([*GEOPHYS, "extract", "--videos", clip, *flags], folder)
            for name, clip in clips.items()
        }
    short = runs["5 s at 720p"].megabytes
    rows = [
        (
            name,
            f"{run.seconds:.1f} s",
            f"{run.megabytes:.0f} MB",
            f"{run.megabytes - short:+.0f} MB",
        )
        for name, run in runs.items()
    ]
    print_table(
        ("`geophys extract`, `dinov2-small`", "Time", "Peak memory", "Over the short clip"), rows
    )
