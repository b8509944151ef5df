"""What each change redoes. The tests share one folder, and each leaves it up to date."""

import json
import shutil

import pandas as pd
import pytest

from tests.clips import write_clip, write_groups
from tests.workflow.folder import FRAMES, SCORE, TABLES, Folder

BOTH = ["dinov2-small", "vonenet"]
MTIME_ONLY = ("--rerun-triggers", "mtime")


def member(backbone, layer, prep, signal="curv"):
    return {"backbone": backbone, "layer": layer, "prep": prep, "signal": signal, "agg": "mean"}


MEMBERS = [
    member(backbone, layer, prep)
    for backbone, layer in (("dinov2-small", "2"), ("vonenet", "vone_block"))
    for prep in ("direct", "hf")
]


def add_member(folder, new):
    members = json.loads((folder / "members.json").read_text())["members"]
    (folder / "members.json").write_text(json.dumps({"members": [*members, new]}))


def stores_per_video(folder):
    return len(list(folder.path.glob("stores/v1/stores/*/*")))


def names(folder):
    return sorted(folder.statuses())


def distinct_videos(folder):
    return len({file.read_bytes() for file in folder.path.glob("videos/*/*.mp4")})


def no_work(run):
    return (run.decoded, run.loaded, run.stores) == ([], [], [])


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    job = {"task": "select", "videos": "videos", "config": "members.json", "export": "best"}
    folder = Folder(tmp_path_factory.mktemp("changes"), jobs={"job": job})
    write_groups(folder / "videos", {"a": 2, "b": 2}, frames=FRAMES)
    (folder / "members.json").write_text(json.dumps({"members": MEMBERS}))
    return folder, folder.run_as_foretold()


@pytest.fixture
def folder(first_run):
    return first_run[0]


def test_the_first_run_decodes_each_video_once_and_loads_each_encoder_once(first_run):
    _, run = first_run
    assert run.rules == ["collect", "decide", "extract", "fetch_weights", "report", "values"]
    assert (len(run.decoded), run.loaded, len(run.stores)) == (4, BOTH, 16)


def test_adding_and_replacing_a_video_cost_those_videos(folder):
    write_clip(folder / "videos/a/added.mp4", 100, FRAMES)
    write_clip(folder / "videos/a/0.mp4", 101, FRAMES)
    run = folder.run_as_foretold()
    assert (run.decoded, run.loaded) == (["0.mp4", "added.mp4"], BOTH)
    assert len(run.stores) == 2 * stores_per_video(folder)
    counts = folder.counts()
    assert (counts["videos_decoded"], counts["models_loaded"], counts["values_computed"]) == (
        2,
        2,
        2,
    )


def test_copying_renaming_and_removing_redo_only_the_tables(folder):
    shutil.copy(folder / "videos/a/1.mp4", folder / "videos/b/copy.mp4")
    run = folder.run_as_foretold()
    assert run.rules == TABLES and no_work(run)
    assert "copy.mp4" in names(folder)

    # Undone and done again, a change must not be taken for the plan that first made it.
    for old, new in (("copy", "moved"), ("moved", "copy"), ("copy", "moved")):
        (folder / f"videos/b/{old}.mp4").rename(folder / f"videos/b/{new}.mp4")
        run = folder.run(*MTIME_ONLY)
        assert run.rules == TABLES and no_work(run)
        assert f"{new}.mp4" in names(folder) and f"{old}.mp4" not in names(folder)

    (folder / "videos/b/moved.mp4").unlink()
    run = folder.run()
    assert run.rules == TABLES and no_work(run)
    assert "moved.mp4" not in names(folder)
    assert folder.counts()["values_computed"] == 0


def test_touching_every_video_or_deleting_snakemakes_folder_redoes_nothing(folder):
    for video in folder.path.glob("videos/*/*"):
        video.touch()
    assert folder.run().jobs == []
    shutil.rmtree(folder / ".snakemake")
    assert folder.run().jobs == []


def test_a_store_deleted_twice_is_made_again_each_time(folder, cli):
    assert (
        cli("prune", "--stores", folder / "stores", "--keep", folder / "videos", "--yes").status
        == 0
    )
    store = next(store for store in folder.stores() if "vonenet" in str(store))
    tables = folder.tables()
    for _ in range(2):
        store.unlink()
        run = folder.run()
        assert (len(run.decoded), run.loaded, run.stores) == (1, ["vonenet"], [store])
        assert "values" not in run.rules
    assert folder.tables() == tables


def test_other_members_on_the_same_layers_redo_only_the_values(folder):
    add_member(folder, member("vonenet", "vone_block", "hf", "accel"))
    run = folder.run()
    assert run.rules == [*TABLES, "values"] and no_work(run)
    assert "accel" in set(pd.read_parquet(folder / "results/job/members.parquet")["signal"])


def test_a_new_layer_encodes_only_that_layer(folder):
    add_member(folder, member("dinov2-small", "1", "direct"))
    run = folder.run()
    assert (len(run.decoded), run.loaded) == (distinct_videos(folder), ["dinov2-small"])
    assert [store.parts[-3] for store in run.stores] == ["direct@1"] * distinct_videos(folder)


def test_the_export_folder_follows_the_picks_and_comes_back_when_deleted(folder):
    def picked():
        rows = folder.rows("job/picks.csv")
        return {row["scenario_id"]: row["chosen_video"] for row in rows}

    def linked():
        return {link.stem: link.resolve(strict=True).name for link in (folder / "best").iterdir()}

    shutil.rmtree(folder / "best")
    assert folder.run().rules == TABLES
    assert linked() == picked() and len(linked()) == 2
    winner = picked()["b"]
    (folder / "videos/b" / winner).unlink()
    assert folder.run().rules == TABLES
    assert linked() == picked() and linked()["b"] != winner


def test_a_deleted_table_comes_back_and_forcing_everything_encodes_nothing(folder):
    tables = folder.tables()
    (folder / "results/job/members.parquet").unlink()
    assert folder.run().rules == TABLES
    assert no_work(folder.run("--forceall"))
    assert folder.tables() == tables


def test_a_cache_filled_from_outside_leaves_no_encoding_planned(fresh, undisturbed, cli):
    assert "extract" in fresh.run("-n").rules
    assert cli("score", "--videos", "videos", "--backbone", "vonenet").status == 0
    run = fresh.run()
    assert run.rules == [*TABLES, "values"] and no_work(run)
    command_table = (fresh / "scores.csv").read_bytes()
    assert command_table == fresh.tables()["results/job/scores.csv"]
    assert command_table == undisturbed.tables()["results/job/scores.csv"]


def test_jobs_share_decodes_and_a_new_job_leaves_the_others_alone(tmp_path):
    jobs = {
        "direct": SCORE,
        "cropped": SCORE | {"prep": "hf"},
        "verdicts": {"task": "pairs", "videos": "videos", "encoders": "vonenet"},
    }
    folder = Folder(tmp_path, jobs=jobs)
    write_groups(folder / "videos", {"a": 2, "b": 2}, frames=FRAMES)
    run = folder.run()
    assert (len(run.decoded), run.loaded, len(run.stores)) == (4, ["vonenet"], 8)
    assert [row["status"] for row in folder.rows("verdicts/verdicts.csv")] == ["ok", "ok"]

    folder.configure(jobs=jobs | {"part": SCORE | {"videos": "videos/a"}})
    run = folder.run()
    assert run.rules == TABLES
    assert all("results/part/" in outputs for rule, outputs in run.jobs if rule != "report")
