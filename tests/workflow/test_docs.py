"""The commands that the docs show, at a small size; and an installation with no checkout."""

import os
import re
import shlex
import shutil
import site
import subprocess
import sys
from itertools import dropwhile

import pytest
from factory import TOP
from pages import blocks, run_page, run_syntaxlab

from syntaxlab.config import artifacts, manual
from syntaxlab.config.document import read_document
from syntaxlab.config.keys import OfStudy
from syntaxlab.plan.build import build_plan

SMALL = """
studies:
  mine: {steps: 3, max_seeds: 1}
  first: {steps: 3, held_out: 10}
  pretraining: {steps: 3, makes: runs}
  depths: {steps: 3, held_out: 10}
measures:
  length: {length: [5], strings: 3}
  near_misses: {length: [5], strings: 3}
  depth: {depth: [0, 1], strings: 2}
  interventions: {strings: 2}
  alignment: {strings: 5, untrained: 1}
  alignment_controls: {strings: 5}
  whole_test: {strings: 5}
  probes: {strings: 10}
  brackets: {strings: 10}
  minimal_pairs: {members: 100}
  language_model: {own_samples: 5, longer: 2}
"""


@pytest.mark.integration
@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("docs/config.md", "results/tables/language_model.parquet"),
        ("docs/own-grammar.md", "results/figures/mine/proto_cky.png"),
        ("docs/own-model.md", "results/figures/by_length.png"),
        ("docs/own-data.md", "results/figures/mine/text_prose.png"),
        ("docs/withholding.md", "results/figures/mine/language_model.png"),
        ("docs/language-models.md", "results/figures/mine/language_model.png"),
        ("docs/fine-tuning.md", "results/figures/mine/fine_tuning.png"),
        ("docs/test-sets.md", "results/figures/tests.png"),
        ("docs/transduction.md", "results/figures/mine/transduction.png"),
        ("docs/figures.md", "losses.tex"),
        ("docs/comparison.md", "comparison.tex"),
        ("docs/python.md", "grid.gif"),
        ("docs/beyond.md", "nested.png"),
        ("README.md", "grid.gif"),
    ],
)
def test_a_pages_commands_work(tmp_path, monkeypatch, page, made):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/reference").symlink_to(TOP / "results/reference")
    (small := tmp_path / "small.yaml").write_text(SMALL)
    run_page(page, small)
    assert (tmp_path / made).exists()


def test_the_long_commands_name_real_commands_flags_and_files():
    """These are in `sh` blocks, and are not run. tests/config plans every preset."""
    from snakemake.cli import get_argument_parser

    pages = "README.md", *(f"docs/{path.name}" for path in sorted(TOP.glob("docs/*.md")))
    lines = "\n".join(blocks(page, "sh") for page in pages).splitlines()
    commands = [shlex.split(line, comments=True) for line in dict.fromkeys(lines)]
    parser, workflows = get_argument_parser(), 0
    for words in commands:
        program, *arguments = [*dropwhile(lambda word: re.match(r"\w+=", word), words)] or [""]
        for path in (each for each in arguments if each.startswith(("workflow/", "profiles/"))):
            assert (TOP / path).exists(), words
        if program == "syntaxlab":
            run_syntaxlab([*arguments, "--help"])
        elif program in ("./run", "snakemake") and arguments[:1] != ["test"]:
            workflows += bool(parser.parse_args(arguments))
    assert workflows > 5


@pytest.mark.usefixtures("no_downloads")
def test_the_readmes_study_plans_its_figure(tmp_path):
    (study := tmp_path / "mine.yaml").write_text(blocks("README.md", "yaml"))
    plan = build_plan(read_document([TOP / "config.yaml", study], {"results": str(tmp_path)}))
    assert "figures/language_model" in plan.publications


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("config.md", OfStudy.settings()),
        ("results.md", {*artifacts.TABLES, *artifacts.FIGURES}),
    ],
)
def test_every_name_is_documented(page, names):
    text = (TOP / "docs" / page).read_text(encoding="utf-8")
    assert {name for name in names if f"`{name}`" not in text} == set()


def test_the_tables_of_settings_are_those_of_the_specs():
    page = (TOP / "docs/settings.md").read_text(encoding="utf-8")
    assert page == manual.refreshed(page), "run: python -m syntaxlab.config.manual docs/settings.md"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    pages = TOP / "README.md", *TOP.glob("results/reference/**/README.md"), *TOP.glob("docs/*.md")
    for page in pages:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8"))
        for link, anchor in links:
            target = page.parent / link if link else page
            assert target.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {link}#{anchor}"


def test_an_installed_wheel_runs_in_an_empty_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=TOP,
        check=True,
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    packages = next(tmp_path.glob("env/lib/*/site-packages"))
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), packages, "zip")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])  # not the checkout itself
    (folder := tmp_path / "empty").mkdir()
    target, overlay = "results/figures/rhm_correlations.png", "workflow/presets/smoke.yaml"

    def installed(*arguments):
        return subprocess.run(
            [tmp_path / "env/bin/python", "-m", "syntaxlab", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            capture_output=True,
            text=True,
        )

    done = installed("run", target, "--configfile", overlay)
    assert (folder / target).exists(), done.stderr
    assert "bundled/profiles/default" in done.stderr
    done = installed("show", "results/reference/models/paper", "id + id")
    assert (folder / "grid.png").exists(), done.stderr
