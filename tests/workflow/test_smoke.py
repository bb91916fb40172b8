"""The smoke preset makes every measure, table and figure. It runs in this process."""

import functools
from contextlib import ExitStack
from types import FunctionType
from unittest import mock

import pytest
from browser import PHONE
from factory import TOP, compute, publish
from PIL import Image
from project import Project

from syntaxlab import load_table
from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.columns import GUIDES
from syntaxlab.config.document import read_document
from syntaxlab.measures.registry import MEASURES
from syntaxlab.papers import published
from syntaxlab.plan.build import build_plan
from syntaxlab.spec.settings import Spec

PRESET = "workflow/presets/smoke.yaml"
#: These need a pretrained model, so tests/models/pretrained makes them.
OF_PRETRAINED = {"in_context"}


def spec_classes(base=Spec):
    return [base, *(each for child in base.__subclasses__() for each in spec_classes(child))]


def spec_methods():
    """Yield each class with the name of each method or property that the project gave it."""
    for kind in set(spec_classes()):
        for name, member in vars(kind).items():
            if isinstance(member, FunctionType | property | classmethod) and "__" not in name:
                yield kind, name


class Forbidden:
    def __init__(self, name):
        self.name = name

    def __get__(self, *_):
        raise AssertionError(f"{self.name} ran inside a job, but it is in no hash")


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    results = {"results": str(tmp_path_factory.mktemp("smoke"))}
    return build_plan(read_document([TOP / "config.yaml", TOP / PRESET], results))


@pytest.fixture(scope="module")
def smoke(plan):
    """Return the finished plan. Its units ran with every method of every spec made to fail."""
    methods = list(spec_methods())
    assert {"cost", "usual_length", "resolved"} <= {name for _, name in methods}
    with ExitStack() as patches:
        for kind, name in methods:
            patches.enter_context(mock.patch.object(kind, name, Forbidden(f"{kind}.{name}")))
        compute(plan)
    publish(plan, "report")
    return plan


def test_it_covers_every_measure_table_and_figure(plan):
    measured = {measure for each in plan.outputs.values() for measure in each}
    assert measured >= MEASURES.keys() - OF_PRETRAINED
    made = {name.removesuffix("_pydoc") for name in plan.publications}
    made |= {f"{kind}/{name}" for kind in ("tables", "figures") for name in OF_PRETRAINED}
    assert made >= {f"tables/{name}" for name in TABLES} | {f"figures/{name}" for name in FIGURES}


@pytest.mark.integration
def test_every_figure_shows_something_and_has_a_caption(smoke):
    paths = list(smoke.root.glob("figures/*.png"))
    assert len(paths) >= len(FIGURES.keys() - OF_PRETRAINED)
    for path in paths:
        with Image.open(path) as image:
            assert not image.info["Description"].startswith("Nothing to show"), path
        assert path.with_suffix(".pdf").exists()


@pytest.mark.integration
def test_tables_and_claims(smoke):
    table = functools.partial(load_table, results=smoke.root)
    assert set(published.PARAMETERS) <= set(table("runs")["parameters"])
    columns = {"study", "source", "model", "width", "seed", "length", "accuracy", "low", "high"}
    assert columns <= set(table("length"))
    claims = table("claims").set_index("claim")
    assert claims.index.is_unique
    assert (claims["paper"].value_counts() >= 20).all()
    assert claims["verdict"]["The eight models have the stated parameter counts"] == "reproduced"
    assert claims["verdict"]["The NCA is right on the training distribution"] == "inconclusive"
    assert set(claims[claims.index.str.contains("shakespeare|wikitext")]["verdict"]) == {"not run"}


@pytest.mark.integration
def test_intermediates_are_parquet(smoke):
    folders = (smoke.root / name for name in ("data", "runs", "measures", "tables"))
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    assert {path.suffix for path in files} == {".parquet"}


@pytest.mark.integration
def test_every_column_has_a_meaning_and_every_meaning_a_column(smoke):
    guides = smoke.publications["report"].settings["contents"]["guides"]
    assert guides.keys() == GUIDES.keys() - OF_PRETRAINED
    tables = {name: load_table(name, smoke.root) for name in guides}
    unexplained = {
        f"{name}.{column}"
        for name, table in tables.items()
        for column in table
        if not guides[name]["columns"].get(column)
    }
    assert unexplained == set()
    absent = {
        f"{name}.{column}"
        for name, table in tables.items()
        if len(table) and not name.startswith("test")  # whose columns depend on the kind of test
        for column in GUIDES[name].columns.keys() - {*table}
    }
    assert absent == {"language_model.no_verdict", "runs.resolved_revision"}  # of pretrained models


@pytest.mark.integration
@pytest.mark.browser
def test_a_browser_shows_the_report_from_the_one_file(smoke, chromium):
    chromium.open(smoke.root / "report.html", PHONE)
    shown = chromium.run("""return {
        deadLinks: all('[href^="#"]').filter(a => !document.getElementById(a.hash.slice(1))).length,
        sections: all("h2").slice(0, 2).map(heading => heading.id),
        width: document.documentElement.scrollWidth,
        images: all("img").filter(image => image.naturalWidth).length,
    }""")
    images = len(list(smoke.root.glob("figures/*.png")))
    assert shown == {
        "deadLinks": 0,
        "sections": ["results", "claims"],
        "width": 375,
        "images": images,
    }
    assert [url for url in chromium.requests[1:] if not url.startswith("data:")] == []


@pytest.mark.slow
def test_through_snakemake_it_runs_every_rule_and_then_nothing(tmp_path):
    project = Project.create(tmp_path, config=None)
    made = project.run("--configfile", PRESET)
    assert set(made) == {"data", "runs", "measures", "tables", "figures", "report"}
    assert project.run("--configfile", PRESET) == {}


def test_the_paper_preset_passes_a_dry_run_that_writes_nothing(tmp_path):
    project = Project.create(tmp_path, config=None)
    assert "Estimated cost" in project.dry_run("-n", "--configfile", "workflow/presets/paper.yaml")
    assert not project.results.exists()
