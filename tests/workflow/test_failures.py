"""Whatever stops a run, the next one ends with the tables of a run that nothing stopped."""

import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager

import av
import h5py
import numpy as np

from geophys_core.files import file_digest
from geophys_core.video.container import probe
from tests.clips import draw, write_clip, write_video
from tests.conftest import run_process, unavailable
from tests.workflow.conftest import VIDEOS
from tests.workflow.folder import FRAMES, Folder, let_videos_settle


def test_kill_9_at_seeded_moments_repeats_at_most_the_video_in_flight(fresh, undisturbed):
    chance = random.Random(0)
    first, second = sorted(chance.sample(range(1, len(VIDEOS)), 2))
    moments = [
        lambda: fresh.decoded().total() >= first,
        lambda: fresh.decoded().total() >= second,
        lambda: fresh.logs("values-*"),
        lambda: fresh.logs("collect-*"),
    ]
    for moment in moments:
        with fresh.started() as process:
            fresh.watch(process, moment)
            time.sleep(chance.uniform(0, 0.1))
        assert process.returncode == -signal.SIGKILL
        fresh.run("--unlock")
    assert fresh.run().decoded == []
    assert fresh.tables() == undisturbed.tables()
    # Only two of the kills fell while videos were being encoded.
    assert len(VIDEOS) <= fresh.decoded().total() <= len(VIDEOS) + 2


@contextmanager
def small_disk(folder, size):
    folder.mkdir()
    if run_process("mount", "-t", "tmpfs", "-o", f"size={size}", "small", folder).status:
        unavailable("a small file system cannot be mounted without root")
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_full_disk_is_named_and_loses_only_the_video_in_flight(fresh, undisturbed):
    with small_disk(fresh / "stores", 4 * undisturbed.stores()[0].stat().st_size + 40_000):
        full = fresh.attempt()
        assert full.status != 0
        assert ".h5: No space left on device" in full.text and "Traceback" not in full.text
        assert 0 < len(full.stores) < len(VIDEOS)
        assert fresh.stores("*.partial") == []

        subprocess.run(["mount", "-o", "remount,size=10m", fresh / "stores"], check=True)
        assert len(fresh.run().decoded) == len(VIDEOS) - len(full.stores)
        assert len(full.decoded) == len(full.stores) + 1
    assert fresh.tables() == undisturbed.tables()


def flip(file, place):
    content = bytearray(file.read_bytes())
    content[place] ^= 1
    file.write_bytes(content)


def test_damaged_stores_values_and_memos_are_made_again(encoded, undisturbed):
    emptied, truncated, corrupt = damaged = encoded.stores()[:3]
    os.truncate(emptied, 0)
    os.truncate(truncated, truncated.stat().st_size // 2)
    flip(corrupt, -100)
    let_videos_settle()
    run = encoded.run()
    assert (run.stores, len(run.decoded)) == (damaged, 3)
    assert encoded.tables() == undisturbed.tables()

    (table,) = encoded.stores("*.npz")
    memos = [*encoded.stores("*.json.gz"), encoded / "results/.plans/jobs/job/finished"]
    assert len(memos) > 1
    for file in (table, *memos):
        os.truncate(file, file.stat().st_size // 2)
    assert encoded.run().decoded == []
    assert encoded.counts()["values_computed"] == len(VIDEOS)
    assert encoded.tables() == undisturbed.tables()


def test_two_runs_and_a_reader_share_a_cache_without_locks(tmp_path, undisturbed, cli):
    cache = tmp_path / "stores"
    one, two = (Folder(tmp_path / name, VIDEOS, stores=str(cache)) for name in ("one", "two"))
    reads, locked = 0, set()
    let_videos_settle()
    with one.started() as first, two.started() as second:
        while first.poll() is None or second.poll() is None:
            with open("/proc/locks") as locks:
                locked |= {int(line.split()[-3].rpartition(":")[2]) for line in locks}
            assert cli("extract", "--status").status == 0
            for store in one.stores():
                with h5py.File(store, locking=False) as file:
                    assert all(np.isfinite(array).all() for array in file["vone_block"].values())
                    reads += 1
            time.sleep(0.1)
        one.finish(first)
        two.finish(second)
    assert reads and one.tables() == two.tables() == undisturbed.tables()
    files = [file for file in cache.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".h5", ".npz", ".gz"}
    assert not locked & {file.stat().st_ino for file in files}


def test_a_video_that_changes_while_its_job_waits_is_not_stored_as_the_old_one(fresh, undisturbed):
    changed, gone = fresh / "videos/0.mp4", fresh / "videos/1.mp4"
    originals = {video: video.read_bytes() for video in (changed, gone)}
    digests = [file_digest(video) for video in originals]
    with fresh.started() as process:
        fresh.watch(process, lambda: list(fresh.path.glob("results/.plans/extract-*.json")))
        os.killpg(process.pid, signal.SIGSTOP)
        assert not fresh.decoded()
        write_clip(changed, 100, FRAMES)
        gone.unlink()
        os.killpg(process.pid, signal.SIGCONT)
        fresh.finish(process)
    assert [store for digest in digests for store in fresh.stores(f"{digest}*")] == []
    details = [row["detail"] for row in fresh.rows("job/videos.csv") if row["status"] != "ok"]
    assert details == ["it changed or went away during the run; run again"] * 2
    assert "Encoding" not in "".join((fresh.logs("values-*") | fresh.logs("collect-*")).values())

    for video, content in originals.items():
        video.write_bytes(content)
    assert fresh.run().decoded == ["0.mp4", "1.mp4"]
    assert fresh.tables() == undisturbed.tables()


def write_undecodable(path):
    """Its container is whole, so only decoding to the end shows that its last frame is not."""
    write_video(path, draw(200, 30))
    with av.open(path) as file:
        start, size = max((each.pos, each.size) for each in file.demux() if each.size)
    content = bytearray(path.read_bytes())
    content[start : start + size] = b"\xff" * size
    path.write_bytes(content)
    assert probe(str(path))[0] == 30


def test_an_unreadable_video_fails_no_job_and_waits_until_it_changes(encoded):
    (encoded / "videos/text.mp4").write_text("not a video")
    write_undecodable(encoded / "videos/inside.mp4")
    write_clip(encoded / "videos/short.mp4", 201, frames=2)
    run = encoded.run()
    assert "11 videos (8 ok, 1 too_short, 2 unreadable)" in run.text
    assert "videos/inside.mp4: unreadable" in run.text and "videos/text.mp4: unreadable" in run.text
    assert (run.decoded, run.loaded) == (["inside.mp4"], [])
    assert encoded.run().jobs == []

    # Nor is it tried by a run that has other work.
    write_clip(encoded / "videos/text.mp4", 202, FRAMES)
    assert encoded.run().decoded == ["text.mp4"]
    assert [encoded.statuses()[name] for name in ("text.mp4", "inside.mp4")] == ["ok", "unreadable"]
