"""What an analysis may and may not do to the folder that it writes into."""

import json
import shutil
from pathlib import Path

import pytest

from geophys_core.errors import GeoPhysError
from geophys_core.tasks.analysis import Analysis, run_analysis
from geophys_core.tasks.output import LIST_NAME
from geophys_core.tasks.registry import TASKS, task_class
from tests.audit.tables import write_metric
from tests.clips import write_groups
from tests.physics_iq.miniatures import DATA, snapshot, write_data, write_model

ANALYSES = [name for name in TASKS if issubclass(task_class(name), Analysis)]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, seeded_weights):
    """Each analysis's options, and a folder of videos that it reads."""
    folder = tmp_path_factory.mktemp("inputs")
    write_groups(cases := folder / "cases", dict.fromkeys("ab", 2))
    write_data(data=folder / DATA)
    model = write_model(folder / "model")
    metric = write_metric(folder / "metric.csv", {"x": {"s": 1}, "y": {"s": 2}})
    member = {"backbone": "dinov2", "layer": 1, "prep": "direct", "signal": "curv", "agg": "mean"}
    (config := folder / "quick.json").write_text(json.dumps({"members": [member]}))
    quick = {"weights": seeded_weights, "stores": folder / "stores"}
    return {
        "explain": ({"videos": cases / "a", "config": config, "show": 0, **quick}, cases / "a"),
        "calibrate": ({"pairs": cases, "encoders": "dinov2", "size": 1, **quick}, cases),
        "layers": ({"pairs": cases, "encoders": "dinov2", "signals": "accel", **quick}, cases),
        "align": ({"pairs": cases, "backbone": "dinov2", "layer": 1, **quick}, cases),
        "physics-iq": ({"videos": model, "data": folder / DATA}, model),
        "audit": ({"higher_is_better": metric}, None),
        "study": ({"videos": [cases / "a", cases / "b"]}, cases / "a"),
    }


@pytest.fixture
def run(inputs):
    return lambda name, out="out": run_analysis(task_class(name).parse(inputs[name][0]), out)


def plant(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("mine")


@pytest.mark.parametrize("name", ANALYSES)
def test_a_foreign_file_survives(run, name):
    main, *others = task_class(name).file_names
    for taken in (main, *others[-1:], "run.json"):
        plant(f"taken/{taken}")
        before = snapshot("taken")
        with pytest.raises(GeoPhysError, match=f"{taken} is here already and is not ours"):
            run(name, "taken")
        assert snapshot("taken") == before
        shutil.rmtree("taken")

    plant("out/notes.csv")
    run(name)
    Path("out", main).unlink()  # As Snakemake does before a rerun.
    run(name)
    assert Path("out", main).exists()
    assert Path("out/notes.csv").read_text() == "mine"


@pytest.mark.parametrize("name", [name for name in ANALYSES if name != "audit"])
def test_no_folder_is_made_among_the_videos(run, inputs, name):
    out = inputs[name][1] / "results"
    with pytest.raises(GeoPhysError, match="outside the folders that are read"):
        run(name, out)
    assert not out.exists()


@pytest.mark.parametrize("lost", [None, LIST_NAME, "run.json"])
def test_a_folder_serves_one_task_until_its_results_are_removed(run, lost):
    run("audit")
    if lost:
        Path("out", lost).unlink()
    before = snapshot("out")
    with pytest.raises(GeoPhysError, match="holds the results of audit"):
        run("study")
    assert snapshot("out") == before
    run("audit")
    for path in Path("out").glob("[!.]*"):
        path.unlink()
    run("study")
    assert Path("out/key.csv").exists()


def test_a_list_from_elsewhere_removes_nothing_outside_its_folder(run):
    plant("kept.csv")
    run("audit")
    listed = json.loads(Path("out", LIST_NAME).read_text())
    listed["files"] += ["../kept.csv", str(Path("kept.csv").absolute())]
    Path("out", LIST_NAME).write_text(json.dumps(listed))
    run("audit")
    assert Path("kept.csv").read_text() == "mine"
