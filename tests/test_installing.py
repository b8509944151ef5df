"""The package works from a wheel and from a git URL, away from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.clips import write_groups
from tests.conftest import ROOT, run_process, unavailable


def built_wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        unavailable("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_pairs_runs_from_an_installed_copy(tmp_path, source):
    site = tmp_path / "site"
    install = ("install", "--no-deps", "--no-build-isolation", "--target", site)
    installed = run_process(sys.executable, "-m", "pip", *install, source(tmp_path))
    assert installed.status == 0, installed.err
    write_groups("pairs", {"a": 2}, frames=4)

    command = (site / "bin/geophys", "pairs", "--videos", "pairs", "--encoders", "vonenet")
    result = run_process(*command, PYTHONPATH=str(site))

    assert result.status == 0, result.err
    assert Path("verdicts.csv").read_text().splitlines()[1].endswith(",ok")
    script = "import geophys; print(geophys.snakefile())"
    where = run_process(sys.executable, "-c", script, PYTHONPATH=str(site)).out.strip()
    assert Path(where).is_relative_to(site)
    assert Path(where).is_file()
    assert (site / "geophys/py.typed").is_file()
