"""Editing a data file that a user's code reads makes its results again, and nothing else does."""

import shutil
import textwrap
from pathlib import Path

import pandas as pd
import pytest
import torch
from factory import compute, plan_of

from syntaxlab.jobs.publish import publish
from syntaxlab.schedule.freeze import freeze, plan_folder
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.progress import survey
from syntaxlab.schedule.state import is_current

#: Paths are put together at run time, so that only the opening of a file can reveal it.
FILES = {
    "language.py": """
        TOKENS = open("letters" + ".txt").read().split()
        def accepts(string): return len(set(string)) == 1
        def sample(length, random): return [random.choice(TOKENS)] * length or None
    """,
    "net.py": """
        import torch
        WIDTH = int(open("width" + ".txt").read())
        class Net(torch.nn.Module):
            def __init__(self, vocabulary):
                super().__init__()
                self.table = torch.nn.Embedding(vocabulary + 1, WIDTH)
            def forward(self, tokens, lengths): return self.table(tokens).sum((1, 2))[:, None]
    """,
    "checks.py": """
        import functools
        @functools.cache
        def number(): return int(open("number" + ".txt").read())
        def own(run): return {"number": number()}
    """,
    "letters.txt": "a b",
    "width.txt": "2",
    "number.txt": "1",
    "unread.txt": "1",
}
CONFIG = """
seeds: [100, 101]
measures: {own: {kind: "checks.py:own"%s}}
studies:
  mine: {source: language.py, model: "net.py:Net", negatives: random, max_length: 4, steps: 1,
         batch: 4, held_out: 4, makes: own}
"""


def write(name, text):
    Path(name).write_text(textwrap.dedent(text))


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        write(name, text)
    return lambda settings="", more="": plan_of(Path(), CONFIG % settings + more)


def pending(plan):
    """The stage of each unit that is still to do."""
    units = plan.units.values()
    return sorted(unit.stage for unit in units if not (plan.root / unit.files[-1]).exists())


@pytest.mark.parametrize(
    ("file", "text", "stages"),
    [
        ("letters.txt", "a b c", ["data", "measure", "train"]),
        ("width.txt", "3", ["measure", "train"]),
        ("number.txt", "2", ["measure"]),
        ("unread.txt", "2", []),
    ],
)
def test_an_edit_reruns_what_read_the_file_and_destroys_nothing(plan, file, text, stages):
    compute(first := plan())
    assert plan().units.keys() == first.units.keys()
    write(file, text)
    second = plan()
    assert pending(second) == sorted(stages * 2)
    assert survey(second)[0]["mine"]["pending"] == 2 * len(stages)
    for name in "tables/own", "report":
        assert (second.publications[name].stamp != first.publications[name].stamp) == bool(stages)
    results = compute(second)
    rows = len(Path("letters.txt").read_text().split()) + 1
    assert set(results.runs["parameters"]) == {rows * int(Path("width.txt").read_text())}
    assert set(results["own"]["measure.number"]) == {int(Path("number.txt").read_text())}
    assert pending(plan()) == []
    write(file, FILES[file])
    assert plan().units.keys() == first.units.keys() and pending(first) == []


def test_pruning_the_first_result_or_moving_the_project_reruns_nothing(plan, tmp_path, monkeypatch):
    compute(first := plan())
    write("width.txt", "3")
    compute(second := plan())
    for path in first.units.keys() - second.units.keys():
        shutil.rmtree(first.root / path)
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "moved")))
    (tmp_path / "width.txt").unlink()
    assert pending(plan()) == []
    Path("number.txt").unlink()
    assert pending(plan()) == ["measure"] * 2


@pytest.mark.parametrize(
    ("reading", "settings"),
    [
        ('torch.load("x" + ".pt").item()', ""),
        ('np.loadtxt("x" + ".csv", skiprows=1).item()', ""),
        ('pd.read_csv("x" + ".csv").x[0]', ""),
        ('pd.read_parquet("x" + ".parquet").x[0]', ""),
        ('pq.ParquetFile("x.parquet").read()["x"][0].as_py()', ""),
        ('pq.ParquetFile(file).read()["x"][0].as_py()', ", file: x.parquet"),
    ],
)
def test_a_file_is_noticed_whichever_library_reads_it(plan, reading, settings):
    imports = "import torch, numpy as np, pandas as pd, pyarrow.parquet as pq"
    write("checks.py", f"{imports}\ndef own(run, file=None): return dict(got={reading})")
    for value in 1, 2:
        torch.save(torch.tensor(value), "x.pt")
        (frame := pd.DataFrame({"x": [value]})).to_parquet("x.parquet")
        frame.to_csv("x.csv", index=False)
        assert set(compute(plan(settings))["own"]["measure.got"]) == {value}


def test_a_file_that_the_code_writes_is_no_input(plan):
    code = """
        import torch
        def own(run):
            with open("log.txt", "a") as file:
                file.write("again")
            torch.save(torch.tensor(run.seed), "last.pt")
            return {"size": len(open("log.txt").read())}
    """
    write("checks.py", code)
    write("last.pt", "")
    compute(plan())
    assert pending(plan()) == []


def test_a_figure_is_drawn_again_when_its_file_changes(plan):
    code = """
        from matplotlib import pyplot
        def draw(own):
            pyplot.figure(figsize=(1, 1)).add_subplot().set_title(open("title" + ".txt").read())
    """
    write("plots.py", code)
    write("title.txt", "One")

    def is_drawn():
        later = plan(more='figures: {draw: "plots.py:draw"}')
        return is_current(later.root, later.publications["figures/draw"])

    compute(first := plan(more='figures: {draw: "plots.py:draw"}'))
    freeze(first, jobs := schedule(first), folder := plan_folder(first, jobs))
    publish(folder, jobs["figures/draw"])
    assert is_drawn()
    write("title.txt", "Two")
    assert not is_drawn()
