"""The results and models that are committed in `results/reference`."""

import json
import re

import pytest
from factory import TOP
from PIL import Image

import syntaxlab

REFERENCE = TOP / "results/reference"
PARTS = sorted(tables.parent for tables in REFERENCE.rglob("tables"))
MODELS = sorted((REFERENCE / "models").iterdir())


def test_it_has_results_and_models_and_stays_under_30_megabytes():
    assert PARTS and MODELS
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*.*")) < 30e6


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_a_part_names_its_commit_and_processor_and_its_tables_open(part):
    page = (part / "README.md").read_text(encoding="utf-8")
    records, tables = json.loads((part / "made.json").read_text()), [*part.glob("tables/*.parquet")]
    assert records and tables
    for made in records:
        assert re.fullmatch("[0-9a-f]{40}", made["commit"]) and made["commit"] in page
        assert made["processor"]
    for path in tables:
        assert len(syntaxlab.load_table(path.stem, part).columns)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_model_predicts_and_is_shown(command, tmp_path, model):
    dyck = model.name.startswith("dyck2")
    strings = ["( [ ] ) [ ]", "( [ ( ) ) ]"] if dyck else ["( id + id ) * id", "id + + id"]
    (file := tmp_path / "strings.txt").write_text("\n".join(strings))
    assert command("predict", model, file)[:2] == (0, "1\n0\n")
    assert command("show", model, strings[0], "--output", tmp_path / "grid.png")[0] == 0
    with Image.open(tmp_path / "grid.png") as image:
        assert len(image.convert("RGB").getcolors(2**24)) > 10
