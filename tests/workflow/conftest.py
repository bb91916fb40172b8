import shutil

import pytest
from project import COUNTING, Project


@pytest.fixture(scope="module")
def _counted(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("counted"), COUNTING)
    shutil.rmtree(project.folder / "workflow/presets")
    (project.folder / "second.yaml").write_text("run: [second]")
    project.make()
    return project


@pytest.fixture
def counted(_counted, tmp_path):
    """Return a project whose first study, of one n-gram model, is finished."""
    return _counted.copy(tmp_path / "copy")
