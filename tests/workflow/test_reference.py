"""The results and models that are committed in `results/reference`."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from factory import TOP
from matplotlib.figure import Figure
from PIL import Image

import syntaxlab
from syntaxlab.papers import full_run
from syntaxlab.reference.palette import copy_in_256_colours
from syntaxlab.reference.redrawing import has_layout
from syntaxlab.reference.rows import read_measurements

REFERENCE = TOP / "results/reference"
PARTS = sorted(tables.parent for tables in REFERENCE.rglob("tables"))
WITH_ROWS = [part for part in PARTS if has_layout(part)]
MODELS = sorted((REFERENCE / "models").iterdir())


def provenance(part):
    """Return the commit and processor behind each of a part's results."""
    if part in WITH_ROWS:
        return list(map(vars, read_measurements(part / "rows")))
    if part.name == "benchmarks":
        return syntaxlab.load_table("benchmarks", part).to_dict("records")
    return json.loads((part / "made.json").read_text())


def test_it_has_results_and_models_and_stays_under_30_megabytes():
    assert PARTS and MODELS
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*.*")) < 30e6


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_a_part_names_its_commit_and_processor_and_its_tables_open(part):
    page = (part / "README.md").read_text(encoding="utf-8")
    records, tables = provenance(part), [*part.glob("tables/*.parquet")]
    assert records and tables
    for made in records:
        assert re.fullmatch("[0-9a-f]{40}", made["commit"]) and made["commit"] in page
        assert made["processor"]
    for path in tables:
        assert len(syntaxlab.load_table(path.stem, part).columns)


def test_a_figure_that_is_stored_in_256_colours_keeps_its_caption_and_its_pale_bands(tmp_path):
    ax = (figure := Figure()).subplots()
    ax.imshow(np.random.default_rng(100).random((30, 30)))
    ax.plot(3, 3, "o", color="#CC0000")
    ax.axvspan(30, 40, color="#F7EBF2")
    figure.savefig(tmp_path / "full.png", metadata={"Description": "The step is at P ≈ 2¹⁶."})
    copy_in_256_colours(tmp_path / "full.png", tmp_path / "small.png")
    with Image.open(tmp_path / "full.png") as full, Image.open(tmp_path / "small.png") as small:
        assert small.mode == "P" and small.info["Description"] == "The step is at P ≈ 2¹⁶."
        before, after = (np.asarray(image.convert("RGB"), int) for image in (full, small))
    in_band = (before == [0xF7, 0xEB, 0xF2]).all(axis=2)
    assert in_band.any() and (after == before)[in_band].all()
    assert np.abs(before - after).max() <= 12


def test_the_rows_hold_no_sentence_of_a_published_suite():
    tests = [
        m.table for m in read_measurements(REFERENCE / "pretrained/rows") if m.measure == "tests"
    ]
    assert tests
    assert all(t[name].null_count == len(t) for t in tests for name in ("text", "bad_text"))


@pytest.mark.integration
@pytest.mark.parametrize("part", WITH_ROWS, ids=lambda part: part.name)
def test_a_parts_tables_and_figures_are_made_from_its_rows(command, tmp_path, part):
    """If this fails after a change to a table, run `syntaxlab reference PART --no-run`."""
    name = "default" if part == REFERENCE else part.name
    assert command("redraw", name, "--output", tmp_path)[0] == 0
    for path in part.glob("tables/*.parquet"):
        redrawn = pd.read_parquet(tmp_path / name / "tables" / path.name)
        pd.testing.assert_frame_equal(redrawn, pd.read_parquet(path), obj=path.name)
    for path in part.glob("figures/**/*.png"):
        with Image.open(tmp_path / name / path.relative_to(part)) as image:
            assert "Nothing to show" not in image.info["Description"]


@pytest.mark.integration
@pytest.mark.parametrize("name", ["parser", "tradeoff"])
def test_a_part_with_only_tables_is_redrawn_with_their_numbers(command, tmp_path, name):
    assert command("redraw", name, "--output", tmp_path)[0] == 0
    drawn, committed = (
        {path.name for path in folder.glob(f"{name}/figures/*.png")}
        for folder in (tmp_path, REFERENCE)
    )
    assert drawn == committed
    numbers = pd.read_parquet(tmp_path / name / "figures/parsing.parquet")
    table = syntaxlab.load_table("parsing" if name == "parser" else name, REFERENCE / name)
    dots = numbers[~numbers["series"].str.startswith("best baseline")]
    assert sorted(dots["Balanced accuracy"]) == pytest.approx(sorted(table["accuracy"]))


@pytest.mark.parametrize("paper", ["wei2026", "cagnetta2024"])
def test_a_report_is_given_each_papers_verdicts_at_full_size(paper):
    claims = syntaxlab.load_table("claims", REFERENCE / paper).query("paper == @paper")
    stored = full_run.verdicts()
    shown = [stored.get(claim, ["not run"])[0] for claim in claims["claim"]]
    assert shown == list(claims["verdict"]) and "reproduced" in shown


@pytest.mark.parametrize("paper", ["wei2026", "cagnetta2024"])
def test_the_readme_counts_the_committed_verdicts(paper):
    verdicts = "reproduced", "not reproduced", "inconclusive", "not run"
    readme = (TOP / "README.md").read_text(encoding="utf-8")
    for part, link in (paper, f"{paper}/README.md"), ("", f"README.md#claims-{paper}"):
        claims = syntaxlab.load_table("claims", REFERENCE / part).query("paper == @paper")
        counts = " | ".join(str((claims["verdict"] == each).sum()) for each in verdicts)
        assert f"(results/reference/{link}) | {counts} |" in readme


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_model_predicts_and_is_shown(command, tmp_path, model):
    dyck = model.name.startswith("dyck2")
    strings = ["( [ ] ) [ ]", "( [ ( ) ) ]"] if dyck else ["( id + id ) * id", "id + + id"]
    (file := tmp_path / "strings.txt").write_text("\n".join(strings))
    assert command("predict", model, file)[:2] == (0, "1\n0\n")
    assert command("show", model, strings[0], "--output", tmp_path / "grid.png")[0] == 0
    with Image.open(tmp_path / "grid.png") as image:
        assert len(image.convert("RGB").getcolors(2**24)) > 10
