import shutil

import pytest

from tests.workflow.folder import Folder

VIDEOS = range(8)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """One score job on eight videos, run without mishap. Tests leave it as it is."""
    folder = Folder(tmp_path_factory.mktemp("undisturbed"), VIDEOS)
    folder.run()
    return folder


@pytest.fixture
def fresh(tmp_path):
    """The same job, not yet run."""
    return Folder(tmp_path, VIDEOS)


@pytest.fixture
def encoded(fresh, undisturbed):
    """The same job, with its stores and nothing else."""
    shutil.copytree(undisturbed / "stores/v1/stores", fresh / "stores/v1/stores")
    return fresh
