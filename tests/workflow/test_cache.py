"""Looking into the cache, pruning it, and trusting what it remembers."""

import os
from collections import Counter
from pathlib import Path

import numpy as np

from geophys_core.files import file_digest, read_memo, write_memo
from geophys_core.stores import identity
from geophys_core.stores.cache import Cache
from geophys_core.stores.recipe import Recipe
from geophys_core.stores.values import save_rows, saved_clips, saved_rows
from geophys_core.video.sampling import Sampling


def test_status_counts_the_stores_and_their_size(encoded, cli):
    size = sum(store.stat().st_size for store in encoded.stores())
    result = cli("extract", "--status")
    assert result.status == 0 and f"8 stores, {size / 1000:.1f} kB." in result.out
    (row,) = (line.split() for line in result.out.splitlines() if line.startswith("vonenet"))
    assert row[2:5] == ["direct", "vone_block", "8"]
    assert "0 stores, 0 bytes." in cli("extract", "--status", "--stores", "absent").out
    assert not Path("absent").exists()


def test_prune_says_what_it_would_remove_and_removes_only_stores(encoded, cli):
    stores = encoded.stores()
    shard = stores[0].parent
    in_flight, abandoned = (shard / f".{digit * 32}.partial" for digit in "01")
    others = [shard / "notes.h5", encoded / "stores/video.mp4", in_flight]
    for file in (*others, abandoned):
        file.write_text("not a store")
    os.utime(abandoned, (0, 0))

    result = cli("prune")
    assert "9 stores" in result.out and "Nothing was removed" in result.out
    assert "0 stores" in cli("prune", "--encoders", "dinov2", "--yes").out
    assert cli("prune", "--keep", "typo", "--yes").status == 2
    assert all(file.exists() for file in (*stores, abandoned))

    assert "8 stores" in cli("prune", "--keep", "videos/3.mp4", "--yes").out
    assert [store.name[:32] for store in stores if store.exists()] == [file_digest("videos/3.mp4")]
    assert cli("prune", "--yes").status == 0
    assert not any(file.exists() for file in (*stores, abandoned))
    assert all(file.exists() for file in others)


def test_a_file_is_read_again_only_when_it_may_have_changed(monkeypatch):
    file, cache = Path("video.mp4").absolute(), Cache("stores")

    def was_read():
        counts = Counter()
        (video,) = identity.identify([str(file)], cache, counts)
        assert video.digest == file_digest(file)
        return bool(counts["videos_hashed"])

    file.write_text("one")
    monkeypatch.setattr(identity, "SETTLING_NANOSECONDS", 10**12)
    assert was_read() and was_read(), "a file just written may change again within a clock tick"
    monkeypatch.setattr(identity, "SETTLING_NANOSECONDS", 0)
    assert was_read() and not was_read()

    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("two")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert was_read(), "the size and modification time are the same, but not the content"


def damaged_forms(content):
    """Cut, and with a bit flipped, at every byte near its ends, where the headers are."""
    for place, byte in enumerate(content):
        if place < 400 or place > len(content) - 200 or place % 100 == 0:
            yield content[:place]
            yield content[:place] + bytes([byte ^ 1 << place % 8]) + content[place + 1 :]


def test_a_damaged_memo_is_never_believed():
    file, content = Path("memo"), {"/videos/a.mp4": [[1, 2, 3], "0123456789abcdef", 5, 24.0, ""]}
    write_memo(file, content)
    assert read_memo(file) == content
    for damaged in damaged_forms(file.read_bytes()):
        file.write_bytes(damaged)
        assert read_memo(file) in (None, content)


def test_a_damaged_table_of_values_is_never_believed():
    cache, recipe = Cache("stores"), Recipe((), {}, Sampling())
    # Longer than zipfile reads ahead, so that a header with a smaller shape could pass unchecked.
    rows = dict(zip("ab", np.random.default_rng(0).random((2, 399)), strict=True))
    save_rows(rows, recipe, cache)
    assert saved_rows(rows, recipe, cache).keys() == rows.keys()
    (file,) = Path("stores").rglob("*.npz")
    for damaged in damaged_forms(file.read_bytes()):
        file.write_bytes(damaged)
        assert saved_clips(recipe, cache) <= rows.keys()
        found = saved_rows(rows, recipe, cache)
        assert all(np.array_equal(row, rows[clip]) for clip, row in found.items())
