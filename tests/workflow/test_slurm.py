"""`snakemake --profile slurm` on a real scheduler, whose node has no route to any network."""

import re
import shutil
from contextlib import ExitStack

import pytest

from geophys.cli import main
from tests.workflow.conftest import VIDEOS
from tests.workflow.folder import SCORE, Folder, wait_for
from tests.workflow.slurm import one_node_cluster

QUICK_POLLS = ("--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1")
DINOV2 = {"job": SCORE | {"backbone": "dinov2-small"}}
EXPLAIN = {"why": {"task": "explain", "videos": "videos/0.mp4", "encoders": "dinov2-small"}}
SITE = {"account": "my_lab", "partition": "gpus", "cpu_partition": "cpus", "gpu_model": "fake"}


def working_folder(path, videos, **settings):
    assert main(["init", str(path)]) == 0
    return Folder(path, videos, **settings)


def submit(cluster, folder, *arguments):
    command = [*cluster.prefix, "snakemake", "--profile", "slurm", *QUICK_POLLS, *arguments]
    return folder.started(command)


def rule(job):
    return re.match(r"rule_(\w+?)_wildcards", job["Comment"])[1]


def minutes(job):
    hours, minutes, _ = map(int, job["TimeLimit"].split(":"))
    return 60 * hours + minutes


def megabytes(job):
    memory = job["MinMemoryNode"]
    return int(memory[:-1]) * {"M": 1, "G": 1024}[memory[-1]]


def interrupt_both_batches(cluster, folder, process):
    """Cancel one job and run the other out of time, each when it has stored a video.

    Returns the jobs as they were submitted.
    """
    stopped = {}

    def stop_those_at_work():
        for log, text in folder.logs("extract-*").items():
            order = log.stem.partition("-")[2]
            if text.count("Decoded") > 1 and order not in stopped:
                stopped[order] = next(j for j in cluster.jobs(folder) if order in j["Comment"])
                cluster.call("scancel", "--signal=STOP", stopped[order]["JobId"])
        return len(stopped) == 2

    folder.watch(process, stop_those_at_work)
    wait_for(lambda: all(job["JobState"] == "STOPPED" for job in cluster.jobs(folder)))
    assert folder.decoded().total() >= 4
    cancelled, timed_out = stopped.values()
    cluster.call("scancel", cancelled["JobId"])
    cluster.call("scontrol", "update", f"JobId={timed_out['JobId']}", "EndTime=now+2")
    return cancelled, timed_out


@pytest.fixture(scope="module")
def cluster():
    with one_node_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The run to compare with. It also fetches the weights, while there is a network."""
    folder = Folder(tmp_path_factory.mktemp("local"), range(3), jobs=DINOV2)
    folder.run()
    return folder


@pytest.fixture(scope="module")
def runs(cluster, local, tmp_path_factory):
    """Side by side, since a run spends most of its time waiting for the scheduler."""
    new = tmp_path_factory.mktemp
    plain = working_folder(new("plain"), range(3), jobs=DINOV2, slurm=SITE)
    cached = working_folder(new("cached"), range(3), jobs=DINOV2 | EXPLAIN)
    shutil.copytree(local / "stores/v1/stores", cached / "stores/v1/stores")
    interrupted = working_folder(
        new("interrupted"),
        range(2 * len(VIDEOS)),
        videos_per_job=len(VIDEOS),
        slurm={"gpu_flag": "gres", "gpu_model": "fake", "cpus": 3, "constraint": "fast"},
    )
    twin = Folder(new("twin"), range(2 * len(VIDEOS)))
    with ExitStack() as stack:
        process = stack.enter_context(submit(cluster, interrupted))
        first_tries = interrupt_both_batches(cluster, interrupted, process)
        # Flags that replace a profile's resources must not drop the GPU request.
        other_resources = ("--default-resources", "disk_mb=1")
        processes = {
            plain: stack.enter_context(submit(cluster, plain, *other_resources)),
            cached: stack.enter_context(submit(cluster, cached)),
            twin: stack.enter_context(twin.started()),
            interrupted: process,
        }
        for folder, process in processes.items():
            folder.finish(process)
    return {
        "plain": plain,
        "cached": cached,
        "interrupted": interrupted,
        "twin": twin,
        "first": first_tries,
    }


def test_the_tables_equal_a_local_runs(runs, local):
    assert len(local.tables()) == 3
    assert runs["plain"].tables() == local.tables()
    assert runs["cached"].tables().items() > local.tables().items()
    assert runs["plain"].counts() == local.counts()


def test_only_encoding_asks_for_a_gpu_and_each_job_goes_where_the_settings_say(cluster, runs):
    extract, values = cluster.jobs(runs["plain"])
    assert (rule(extract), rule(values)) == ("extract", "values")
    assert extract["TresPerJob"] == "gres:gpu:fake:1" and "TresPerNode" not in extract
    assert "gpu" not in " ".join(text for key, text in values.items() if "tres" in key.lower())
    assert (extract["Partition"], extract["CPUs/Task"]) == ("gpus", "8")
    assert (values["Partition"], values["CPUs/Task"]) == ("cpus", "2")
    for job in (extract, values):
        assert (job["Account"], job["JobState"], job["Requeue"]) == ("my_lab", "COMPLETED", "1")
        assert minutes(job) == 11 and 4000 < megabytes(job) < 8000
    assert "localrule fetch_weights" in runs["plain"].console()


def test_a_full_cache_asks_for_no_gpu(cluster, runs):
    jobs = cluster.jobs(runs["cached"])
    assert sorted(map(rule, jobs)) == ["analyse", "values"]
    for job in jobs:
        assert (job["Partition"], job["JobState"]) == ("main", "COMPLETED")
        assert "gpu" not in " ".join(text for key, text in job.items() if "tres" in key.lower())


def test_cancelled_and_timed_out_jobs_resume_with_twice_the_memory_and_time(cluster, runs):
    folder = runs["interrupted"]
    for first, ending in zip(runs["first"], ("CANCELLED", "TIMEOUT"), strict=True):
        ended, retry = (job for job in cluster.jobs(folder) if job["Comment"] == first["Comment"])
        assert (ended["JobState"], retry["JobState"]) == (ending, "COMPLETED")
        assert (megabytes(retry), minutes(retry)) == (2 * megabytes(first), 2 * minutes(first))
        for job in (first, retry):
            assert job["TresPerNode"] == "gres:gpu:fake:1" and "TresPerJob" not in job
            assert (job["CPUs/Task"], job["Features"]) == ("3", "fast")
    assert folder.tables() == runs["twin"].tables()
    decodes = folder.decoded()
    assert len(decodes) == 2 * len(VIDEOS) and decodes.total() <= len(decodes) + 2


def test_a_gated_model_fails_before_anything_is_queued(cluster, encoded, monkeypatch):
    # The first job needs no weights, and the second runs on other settings than it.
    jobs = {"ready": SCORE, "gated": SCORE | {"backbone": "dinov3", "frames_per_batch": 4}}
    folder = working_folder(encoded / "work", VIDEOS, jobs=jobs, stores=str(encoded / "stores"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(encoded / "no-models"))
    with submit(cluster, folder) as process:
        assert process.wait() != 0
    assert folder.console().count("Ask for access at https://huggingface.co/facebook/dinov3") == 1
    assert "Traceback" not in folder.console()
    assert cluster.jobs(folder) == []
