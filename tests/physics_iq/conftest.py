import shutil

import pytest

from tests.physics_iq.miniatures import DATA, write_data, write_model


@pytest.fixture(scope="session")
def _drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("physics-iq")
    write_data(data=folder / DATA)
    write_model(folder / "model")
    return folder


@pytest.fixture
def score(_drawn, tmp_path, cli):
    """Puts the data and ./model into the working folder, and runs the command into ./out."""
    shutil.copytree(_drawn, tmp_path, dirs_exist_ok=True)
    return lambda *flags: cli("physics-iq", "--data", DATA, "--out", "out", *flags)
