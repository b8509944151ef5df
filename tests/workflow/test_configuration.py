import re
import sys
import tomllib

import jsonschema
import pytest
import yaml

from tests.conftest import ROOT, run_process, snakemake
from tests.workflow.folder import SCORE


def read_yaml(name):
    return yaml.safe_load((ROOT / name).read_text())


def test_a_configfile_replaces_the_jobs_and_keeps_the_other_settings(encoded):
    (encoded / "other.yaml").write_text(yaml.safe_dump({"jobs": {"other": SCORE}}))
    run = encoded.run("--configfile", "other.yaml", "--config", "results=other tables")
    assert run.decoded == [] and "extract" not in run.rules
    assert [path.parent.name for path in encoded.path.glob("*/*/scores.csv")] == ["other"]
    assert (encoded / "other tables/other/scores.csv").exists()


def test_with_no_configuration_the_example_runs_from_any_folder():
    result = snakemake("-n")
    assert result.status == 0, result.err
    for table in ("example_scores/scores", "example_pairs/verdicts", "example_picks/picks"):
        assert f"results/{table}.csv" in result.out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"result": "out"}, "unknown option 'result'; did you mean results?"),
        ({"jobs": None}, "jobs: Field required"),
        ({"jobs": {"../up": SCORE}}, "job '../up' names a folder"),
        ({"jobs": {"a": {"videos": "videos"}}}, "job a needs a task"),
        ({"jobs": {"a": SCORE | {"backbone": "dino"}}}, "job a: backbone: unknown encoder 'dino'"),
        ({"jobs": {"a": SCORE | {"videos": "typo"}}}, "job a: no such folder or file: typo"),
        ({"slurm": {"gpu_flag": "gpu"}}, "slurm.gpu_flag: Input should be 'gpus' or 'gres'"),
    ],
)
def test_a_mistake_gets_one_message_before_any_job(fresh, settings, message):
    fresh.configure(**settings)
    run = fresh.attempt()
    assert run.status == 2 and run.jobs == []
    (line,) = (line for line in run.text.splitlines() if "error" in line.lower())
    assert line.startswith("geophys: error: ") and message in line
    assert "Traceback" not in run.text


def test_the_schema_is_the_one_that_the_settings_write():
    written = run_process(sys.executable, "-m", "geophys_core.workflow.settings")
    assert written.out == (ROOT / "config/schema.yaml").read_text()


def test_the_schema_describes_every_setting_and_accepts_the_example():
    schema, example = read_yaml("config/schema.yaml"), read_yaml("config/config.yaml")
    for part in (schema, *schema["$defs"].values()):
        for name, setting in part["properties"].items():
            assert setting.keys() & {"description", "$ref", "const"}, name
    jsonschema.validate(example, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(example | {"jobs": {"a": SCORE | {"labelled": True}}}, schema)


def test_the_conda_environment_has_the_packages_libraries():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = read_yaml("envs/geophys.yaml")["dependencies"]
    assert f"python {project['requires-python']}" in conda
    assert pip["pip"] == [
        each for each in project["dependencies"] if not re.match("snakemake", each)
    ]
