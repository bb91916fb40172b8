"""For each kind of edit, exactly which data sets, runs and measures are made again."""

import pytest
from factory import plan_of

from syntaxlab.models.specs import Cnn
from syntaxlab.plan import code

CONFIG = """
measures: {length: {length: 5}, own: {kind: "probe.py:own"}}
studies:
  words: {source: dyck1, model: [nca, lstm], makes: [length, variance]}
  tree: {source: rhm, model: [cnn, ngram], makes: [sensitivity, rhm_theory]}
  mine: {source: dyck1, model: "nets/net.py:Net", makes: [own]}
"""
FILES = {
    "nets/net.py": "from .parts import WIDTH\nfrom sizes import DEPTH\ndef Net(vocabulary): ...\n",
    "nets/__init__.py": "SCALE = 1\n",
    "nets/parts/__init__.py": "from .inner import WIDTH\n",
    "nets/parts/inner.py": "WIDTH = 1\n",
    "nets/sizes.py": "DEPTH = 1\n",
    "nets/unused.py": "UNUSED = 1\n",
    "probe.py": "def own(run): return {'one': 1}\n",
}
RUNS = {"nca", "lstm", "cnn", "ngram", "Net"}
OF_RUNS = {"length", "variance", "sensitivity", "own"}
OF_GRAMMAR = {"membership", "nca", "lstm", "Net", "length", "variance", "own"}


@pytest.fixture
def reruns(tmp_path):
    """Call it after an edit, for the task, model or measure of each unit that is new."""
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    before = plan_of(tmp_path, CONFIG).units

    def kind(settings):
        return settings.get("kind") or settings.get("model", {}).get("kind") or settings["task"]

    def after(config=CONFIG):
        units = plan_of(tmp_path, config).units
        return {kind(units[path].settings) for path in units.keys() - before.keys()}

    return after


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("grammar/reader.py", "raise InputError(", "raise InputError('Oh. ' + ", set()),
        ("sources/labelled.py", "raise InputError(", "raise InputError('Oh. ' + ", set()),
        ("measures/statistics/specs.py", "Cost(0.3, 500)", "Cost(1, 1)", set()),
        ("jobs/pack.py", "import time", "import os, time", set()),
        ("schedule/packing.py", "PACK_SECONDS = 180", "PACK_SECONDS = 1", set()),
        ("report/results.py", "import json", "import json, os", set()),
        ("models/lstm.py", "Long short-term memory", "An LSTM", set()),
        ("models/transformer.py", "import torch", "import os, torch", set()),
        ("models/recurrent.py", "vocabulary + 1", "vocabulary + 2", {"lstm", "length"}),
        ("measures/grid/variance.py", "np.var", "np.std", {"variance"}),
        ("measures/of_run.py", "manual_seed(run.seed)", "manual_seed(0)", OF_RUNS),
        ("training/loop.py", '"step", step', '"step", step + 1', RUNS | OF_RUNS),
        ("training/weights.py", '"weights")', '"other")', RUNS | OF_RUNS),
        ("numerics/devices.py", "allow_tf32 = False", "allow_tf32 = True", RUNS | OF_RUNS),
        ("store/arrays.py", "np.float32", "np.float16", RUNS | OF_RUNS),
        ("tasks/classification.py", "1 - 2 * labels", "2 * labels", RUNS | OF_RUNS),
        ("tasks/membership/from_language.py", "== LEGAL", "!= LEGAL", OF_GRAMMAR),
        (
            "tasks/rhm_splits.py",
            '"sentences"',
            '"s"',
            {"last_token", "cnn", "ngram", "sensitivity"},
        ),
        ("tasks/membership/side_losses.py", "1 << 16", "1 << 15", set()),
        ("measures/recognition/grid_verdicts.py", "end.steps", "0", {"length"}),
        ("theory/exact.py", "import numpy", "import os, numpy", {"rhm_theory"}),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_an_edit_of_the_package(reruns, monkeypatch, file, old, new, expected):
    files = dict(code._package_files())
    assert old.encode() in files[file]
    files[file] = files[file].replace(old.encode(), new.encode(), 1)
    monkeypatch.setattr(code, "_package_files", files.items)
    assert reruns() == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("training/muon.py", {"muon"}),
        ("training/sgd.py", set()),
        ("training/schedules.py", {"adam", "muon"}),
        *((f"sources/{name}.py", set()) for name in ("hierarchy", "corpus", "words", "repeats")),
        ("grammar/rhm.py", set()),
        ("tasks/next_token/from_rhm.py", set()),
        ("tasks/next_token/from_corpus.py", set()),
        ("models/nca/grid.py", set()),
    ],
)
def test_which_edits_retrain_a_dyck_language_model(tmp_path, monkeypatch, file, expected):
    study = {"source": "dyck1", "task": "next_token", "model": "lstm", "makes": "runs"}
    before = plan_of(tmp_path, **study, optimizer=["adam", "muon"]).units
    files = dict(code._package_files())
    files[file] += b"EDITED = True\n"
    monkeypatch.setattr(code, "_package_files", files.items)
    after = plan_of(tmp_path, **study, optimizer=["adam", "muon"]).units
    new = [after[path].settings for path in after.keys() - before.keys()]
    assert {settings["recipe"]["optimizer"] for settings in new} == expected


def test_an_edit_of_the_grid_measures_no_lstm_again(tmp_path, monkeypatch):
    config = "studies: {words: {source: dyck1, model: [nca, lstm], makes: [length, comparison]}}"
    before, files = plan_of(tmp_path, config).units, dict(code._package_files())
    files["models/nca/grid.py"] += b"EDITED = True\n"
    monkeypatch.setattr(code, "_package_files", files.items)
    changed = plan_of(tmp_path, config).units.keys() - before.keys()
    assert {path.rpartition("/")[2].split("-")[1] for path in changed} == {"nca"}


def test_pointing_a_model_at_another_class(reruns, monkeypatch):
    monkeypatch.setattr(Cnn, "target", "syntaxlab.models.tree:MLP")
    assert reruns() == {"cnn", "sensitivity"}


def test_a_setting_matters_by_its_value_and_only_where_it_is_used(reruns):
    assert reruns(CONFIG + "models: {nca: {width: 16}, lstm: {lr: 5e-3}}") == set()
    assert reruns(CONFIG + "models: {transformer: {width: 8}}") == set()
    assert reruns(CONFIG + "models: {lstm: {lr: 4e-3}}") == {"lstm", "length"}


@pytest.mark.parametrize("file", FILES)
def test_an_edit_of_a_users_file(reruns, tmp_path, file):
    (tmp_path / file).write_text(f"# a note\n{FILES[file]}")
    assert reruns() == set()
    (tmp_path / file).write_text(f"{FILES[file]}MORE = 2\n")
    assert reruns() == {"nets/unused.py": set(), "probe.py": {"own"}}.get(file, {"Net", "own"})
