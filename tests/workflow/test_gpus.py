"""Several GPUs in one machine. A stand-in `nvidia-smi` lists them, and the CPU does their work."""

import os
import re
from itertools import combinations

import pytest

from tests.workflow.folder import Folder


@pytest.fixture(autouse=True)
def _two_gpus(tmp_path, monkeypatch):
    program = tmp_path / "bin/nvidia-smi"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho GPU-a\necho GPU-b\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_videos_and_cores_are_divided_among_the_gpus_in_use(tmp_path):
    folder = Folder(tmp_path, range(24))

    def threads_of_each_job(*arguments, **environment):
        plan = folder.run("-n", "--cores", "8", *arguments, **environment).text
        return re.findall(r"rule extract:\n(?:    .*\n)*?    threads: (\d+)", plan)

    assert threads_of_each_job() == ["4", "4"]
    assert threads_of_each_job(CUDA_VISIBLE_DEVICES="1") == ["8"]
    assert threads_of_each_job("--config", "device=cuda:1") == ["8"]


def test_a_gpu_has_one_encoding_job_at_a_time(fresh):
    # Three cores let Snakemake start all three jobs at once.
    fresh.configure(videos_per_job=3)
    fresh.run("--cores", "3")
    spans = [
        (re.search(r"Taking GPU (\S+)", log)[1], log[:23], log.splitlines()[-1][:23])
        for log in fresh.logs("extract-*").values()
    ]
    assert len(spans) == 3 and {gpu for gpu, _, _ in spans} == {"GPU-a", "GPU-b"}
    for (gpu, start, end), (other_gpu, other_start, other_end) in combinations(spans, 2):
        assert gpu != other_gpu or end < other_start or other_end < start
