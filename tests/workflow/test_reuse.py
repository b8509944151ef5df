"""The workflow away from a checkout: from a wheel, and inside another workflow."""

import sys
import zipfile

from tests.conftest import ROOT, run_process
from tests.workflow.folder import SCORE

HOST = """
import geophys

configfile: "config/config.yaml"

rule mine:
    input: "results/job/scores.csv"
    output: "lines.txt"
    shell: "wc -l < {input} > {output}"

module physics:
    snakefile: geophys.snakefile()
    config: config["geophys"]

use rule * from physics as geophys_*
"""


def test_init_from_a_wheel_gives_a_folder_that_runs(encoded, undisturbed, tmp_path):
    built = run_process(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
    assert built.status == 0, built.err
    site, work = tmp_path / "site", tmp_path / "my work"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)

    def run(*command, cwd=work):
        result = run_process(*command, cwd=cwd, PYTHONPATH=str(site))
        assert result.status == 0, result.err
        return result.out + result.err

    run("geophys", "init", work, cwd=tmp_path)
    location = run(sys.executable, "-c", "import geophys; print(geophys.snakefile())")
    assert location.startswith(str(site))
    assert "results/example_picks/picks.csv" in run("snakemake", "--profile", "slurm", "-n")

    (work / "config/config.yaml").write_text((encoded / "config/config.yaml").read_text())
    for name in ("videos", "stores"):
        (encoded / name).rename(work / name)
    assert "8 videos (8 ok)" in run("snakemake")
    table = "results/job/scores.csv"
    assert (work / table).read_bytes() == undisturbed.tables()[table]


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "work/config").mkdir(parents=True)
    (tmp_path / "work/config/config.yaml").write_text("mine")
    result = cli("init", "work")
    assert result.status == 2 and "work/config/config.yaml exists already" in result.err
    assert [file.read_text() for file in tmp_path.rglob("*") if file.is_file()] == ["mine"]


def test_another_workflow_uses_ours_as_a_module(encoded, undisturbed):
    encoded.configure(geophys={"stores": "stores", "jobs": {"job": SCORE}}, their_own="setting")
    (encoded / "Snakefile").write_text(HOST)
    encoded.stores()[0].unlink()
    planned = run_process("snakemake", "-n", "--executor", "slurm", "--jobs", "5")
    assert planned.status == 0 and "rule geophys_extract:" in planned.out, planned.err
    result = run_process("snakemake", "--cores", "2")
    assert result.status == 0, result.err
    assert (encoded / "lines.txt").read_text().strip() == "9"
    assert encoded.tables() == undisturbed.tables()
