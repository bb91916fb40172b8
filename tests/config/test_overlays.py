"""What an overlay inherits from the default config, and where its files are looked for."""

import pytest
from factory import TOP, plan_of

from syntaxlab.config.document import read_document
from syntaxlab.plan.build import build_plan

ENGLISH = "workflow/presets/grammars/english.pcfg"


def overlaid(folder, text, **values):
    (path := folder / "mine.yaml").write_text(text)
    return read_document([TOP / "config.yaml", path], {"results": str(folder), **values})


@pytest.mark.parametrize("by_file", [True, False])
def test_a_study_with_its_own_source_replaces_the_default_one(tmp_path, by_file):
    study = {"source": "dyck1", "model": "lstm"}
    text, values = ("", {"studies": {"capacity": study}})
    if by_file:
        text, values = f"studies: {{capacity: {study}}}", {}
    plan = build_plan(overlaid(tmp_path, f"seeds: 0\n{text}", run="capacity", **values))
    alone = plan_of(tmp_path, **study)
    assert plan.units.keys() == alone.units.keys()
    assert any("capacity gives its own source, so it replaces" in note for note in plan.notes)


def test_an_entry_with_its_own_kind_replaces_and_any_other_amends(tmp_path):
    text = "models: {tf64: {kind: lstm}, tf32: {width: 8}}\nstudies: {capacity: {width: 4}}"
    document = overlaid(tmp_path, text)
    assert document.values["models"]["tf64"] == {"kind": "lstm"}
    assert document.values["models"]["tf32"]["kind"] == "transformer"
    assert document.values["studies"]["capacity"]["source"] == "arithmetic"
    assert len(document.notices) == 1


def test_a_bundled_grammar_is_found_from_any_folder(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    plan = plan_of(tmp_path, source=ENGLISH, model="ngram", task="next_token", makes="runs")
    assert plan.outputs["mine"]["summary"][0].coordinates["source"] == "english"
    assert len(command("sample", ENGLISH, "--length=5")[1].split()) == 5
    assert not command("init", ENGLISH)[0]
