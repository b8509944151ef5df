import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from geophys.cli import main

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# Commands such as `snakemake` are those of this interpreter, activated or not.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
# Tests run side by side, and torch's idle threads would spin on the others' cores.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


class Result(NamedTuple):
    status: int
    out: str
    err: str


def unavailable(reason):
    """Skip, except in CI, where everything has to run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """Reference values from the published programs, and real clips."""
    folder = ROOT.parent / "shared"
    if not (folder / "golden").is_dir():
        unavailable("the reference data in ../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def _own_folder_and_cache(tmp_path, monkeypatch):
    """Each test works in its own folder, with ./stores as its default cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GEOPHYS_STORES", str(tmp_path / "stores"))
    monkeypatch.delenv("GEOPHYS_WEIGHTS", raising=False)


@pytest.fixture
def cli(capsys):
    """The `geophys` command, in this process so that its models stay loaded between tests."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


def run_process(*command, cwd=None, **environment):
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        check=False,
    )
    return Result(done.returncode, done.stdout, done.stderr)


def snakemake(*arguments, **options):
    """The checkout's workflow, run in the present folder."""
    return run_process("snakemake", "-s", ROOT / "Snakefile", *arguments, **options)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        unavailable("neither chromium nor google-chrome is on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab with no network. The test fails if the page logs an error or asks for an address."""
    context, faults = browser.new_context(offline=True), []
    tab = context.new_page()
    tab.on("pageerror", faults.append)
    tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
    tab.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
    yield tab
    context.close()
    assert not faults


@pytest.fixture(scope="session")
def seeded_weights(tmp_path_factory):
    """A --weights folder with CORnet-S, and narrow stand-ins for the two large ViTs."""
    from tests.seeded_weights import VIT_TINY, write_cornet, write_vit

    folder = tmp_path_factory.mktemp("weights")
    write_cornet(folder)
    for backbone in ("dinov2", "dinov3"):
        write_vit(folder, backbone, VIT_TINY)
    return folder
