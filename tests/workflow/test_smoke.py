"""The smoke preset, and the paper preset's dry run."""

import re

import pytest
from browser import needs_browser, probe
from PIL import Image
from project import Project

from syntaxlab.papers import published

FIGURES = """
length_generalization depth_generalization proto_cky grammar_grids cky_alignment interventions
transformer_length attention transformer_depth rhm_correlations rhm_learning_curves
rhm_sensitivity text_pydoc cnn_learning_curves cnn_first_step cnn_second_step context_first_step
"""


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("smoke"), config=None)
    project.made = project.run("--configfile", "workflow/presets/smoke.yaml")
    return project


def test_it_runs_every_rule_and_then_nothing(smoke):
    rules = {
        name
        for path in smoke.folder.glob("workflow/rules/*")
        for name in re.findall(r"^rule (\w+)", path.read_text(), re.M)
    }
    assert rules == set(re.findall(r"^(\w+) +\d+$", smoke.output, re.M)) - {"all", "total"}
    assert smoke.run("--configfile", "workflow/presets/smoke.yaml") == {}


def test_every_figure_is_drawn_with_a_caption(smoke):
    assert set(FIGURES.split()) <= smoke.made["figures"]
    for path in smoke.results.glob("figures/*.png"):
        with Image.open(path) as image:
            assert not image.info["Description"].startswith("Nothing to show"), path
        assert path.with_suffix(".pdf").exists()


def test_tables_and_claims(smoke):
    assert set(published.PARAMETERS) <= set(smoke.table("runs")["parameters"])
    assert {
        "study",
        "source",
        "model",
        "width",
        "seed",
        "length",
        "accuracy",
        "low",
        "high",
    } <= set(smoke.table("length"))
    claims = smoke.table("claims").set_index("claim")
    assert claims.index.is_unique
    assert (claims["paper"].value_counts() >= 20).all()
    assert claims["verdict"]["The eight models have the stated parameter counts"] == "reproduced"
    assert claims["verdict"]["The NCA is right on the training distribution"] == "not reproduced"
    assert set(claims[claims.index.str.contains("shakespeare|wikitext")]["verdict"]) == {"not run"}


def test_intermediates_are_parquet(smoke):
    files = [
        path
        for name in ("data", "runs", "measures", "tables")
        for path in (smoke.results / name).rglob("*")
        if path.is_file()
    ]
    assert {path.suffix for path in files} == {".parquet"}


@needs_browser
def test_a_browser_shows_the_report_from_the_one_file(smoke, tmp_path):
    page = (smoke.results / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    script = """return [page.querySelector('h2').id, page.documentElement.scrollWidth <= 375,
        [...page.images].filter(image => image.naturalWidth).length]"""
    shown = probe(smoke.results / "report.html", script, tmp_path, width=375)
    assert shown == ["claims", True, len(smoke.made["figures"])]


def test_the_paper_preset_passes_a_dry_run_that_writes_nothing(tmp_path):
    project = Project.create(tmp_path, config=None)
    output = project.command("run", "-n", "--configfile", "workflow/presets/paper.yaml")
    assert "This was a dry-run" in output
    assert not project.results.exists()
