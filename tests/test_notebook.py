"""The demo notebook runs as committed, from any folder, and its words match its results."""

import io

import nbformat
import pandas as pd
from nbclient import NotebookClient
from traitlets.config import Config

from tests.conftest import ROOT


def test_the_demo_runs_and_says_what_it_finds():
    notebook = nbformat.read(ROOT / "notebooks" / "demo.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell("print(verdicts.to_csv())"))
    no_ports = Config({"KernelManager": {"transport": "ipc"}})
    NotebookClient(notebook, timeout=600, config=no_ports).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert shown.count("<video") == 2 * 6 + 3
    assert shown.count("<img") == 3 * 3

    verdicts = pd.read_csv(io.StringIO(outputs[-1].text), index_col=0)
    assert verdicts.verdict.tolist() == ["right"] * 3 + ["wrong"] * 3
    sudden = verdicts[:3]
    assert sudden["event at frame"].tolist() == sudden["breaks at frame"].tolist()
    assert sudden["its strength"].min() > verdicts["plausible clip's strength"].max()
    assert verdicts["its strength"]["falls upwards"] < 1
