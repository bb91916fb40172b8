import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from syntaxlab.numerics.garbage import relax_gc

relax_gc()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["SYNTAXLAB_CORPORA"] = os.devnull  # a user's own corpora must not reach the tests

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="also run the tests that take many minutes"
    )


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: item.path.parent.name != "workflow")  # the long files go first
    if not config.getoption("--slow"):
        for item in items:
            if "slow" in item.keywords:
                item.add_marker(pytest.mark.skip(reason="needs --slow"))


@pytest.fixture
def shared():
    """Other people's files, which are never committed."""
    if not (folder := Path(__file__).parents[2] / "shared").is_dir():
        pytest.skip("no shared folder beside the checkout")
    return folder


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `syntaxlab …` in this process, for its exit status, output and errors."""
    from syntaxlab.cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["syntaxlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
