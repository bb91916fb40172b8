"""A reference run that is made in parts equals one that is made at once."""

import dataclasses
import shutil
import subprocess

import pandas as pd
import pytest
from factory import TOP, compute
from PIL import Image
from simulated_gpu import simulated_gpu

from syntaxlab.config.document import read_document
from syntaxlab.errors import InputError
from syntaxlab.jobs.publish import publish
from syntaxlab.plan.build import build_plan
from syntaxlab.plan.code import Code
from syntaxlab.reference import benchmarks
from syntaxlab.reference.collecting import commit_behind, finished_measurements
from syntaxlab.reference.page import summary_page
from syntaxlab.reference.redrawing import redraw
from syntaxlab.reference.rows import read_measurements
from syntaxlab.reference.updating import ReferenceRun
from syntaxlab.schedule.freeze import freeze, plan_folder
from syntaxlab.schedule.packs import schedule
from syntaxlab.store.provenance import cpu_name

CONFIG = """
seeds: [100, 101]
studies:
  short: &short
    {source: dyck1, model: lstm, width: 4, steps: 2, held_out: 8, makes: [length_generalization],
     measures: {length: {length: 8, strings: 4}}}
  long: {<<: *short, measures: {length: {length: 20, strings: 4}}}
  counts: {source: rhm, L: 2, v: 4, m: 2, model: ngram, P: 8, held_out: 4, makes: [runs]}
"""


def run(config, root, **overrides):
    """Compute a config in the results folder `root`, and return its frozen plan and jobs."""
    plan = build_plan(read_document([config], {"results": str(root), **overrides}))
    compute(plan)
    freeze(plan, jobs := schedule(plan), folder := plan_folder(plan, jobs))
    return folder, jobs


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Return a folder with the config and its whole run, and each study's measurements alone."""
    top = tmp_path_factory.mktemp("made")
    (config := top / "c.yaml").write_text(CONFIG)
    folder, jobs = run(config, top / "whole")
    for name in "tables/length", "figures/length_generalization":
        publish(folder, jobs[name])
    parts = {}
    for study in "short", "long", "counts":
        run(config, top / study, run=[study])
        parts[study] = finished_measurements(top / study, f"commit of {study}")
    return top, parts


def add(folder, config, measurements=(), text=None, forget=False):
    if text:
        (config := folder / "edited.yaml").write_text(text)
    reference = ReferenceRun(folder, [config], forget)
    reference.add(measurements)
    reference.save()
    return reference


def test_parts_give_the_tables_and_figures_of_a_whole_run_after_the_code_changed(
    made, tmp_path, monkeypatch
):
    top, parts = made
    assert add(tmp_path, top / "c.yaml", parts["long"]).unfinished() == ["counts", "short"]
    monkeypatch.setattr(Code, "of", lambda *_: "another hash")
    assert not add(tmp_path, top / "c.yaml", parts["short"] + parts["counts"]).unfinished()
    redraw(tmp_path, tmp_path)
    ours, whole = (
        pd.read_parquet(at / "tables/length.parquet") for at in (tmp_path, top / "whole")
    )
    assert len(ours) == 4
    pd.testing.assert_frame_equal(ours, whole)
    name = "figures/length_generalization.png"
    with Image.open(tmp_path / name) as redrawn, Image.open(top / "whole" / name) as drawn:
        assert redrawn.tobytes() == drawn.tobytes()
    page = summary_page(tmp_path, "c.yaml")
    assert all(f"commit of {study}" in page for study in parts) and "not complete" not in page


def test_a_study_with_a_seed_missing_is_kept_and_is_not_shown(made, tmp_path):
    top, parts = made
    half = [each for each in parts["counts"] if "seed100" in each.run]
    assert add(tmp_path, top / "c.yaml", parts["short"] + half).unfinished() == ["counts", "long"]
    assert len(read_measurements(tmp_path / "rows")) == len(parts["short"] + half)
    (path,) = redraw(tmp_path, tmp_path, ["runs"])
    assert set(pd.read_parquet(path)["study"]) == {"short"}
    with pytest.raises(InputError, match=r"no table or figure 'rums'.*runs"):
        redraw(tmp_path, tmp_path, ["rums"])


@pytest.mark.parametrize(
    ("old", "new"),
    [("steps: 2", "steps: 3"), ("strings: 4", "strings: 5"), ("dyck1", "dyck2"), ("101", "102")],
)
def test_rows_of_other_settings_are_never_shown_and_are_deleted_only_on_request(
    made, tmp_path, old, new
):
    top, parts = made
    add(tmp_path, top / "c.yaml", parts["short"])
    with pytest.raises(InputError, match=r"does not plan.*--forget"):
        add(tmp_path, None, text=CONFIG.replace(old, new))
    assert len(read_measurements(tmp_path / "rows")) == len(parts["short"])
    assert "short" in add(tmp_path, None, text=CONFIG.replace(old, new), forget=True).unfinished()


def test_rows_older_than_a_setting_match_unless_the_config_states_it(made, tmp_path):
    top, parts = made

    def before_the_setting(each):
        settings = {k: v for k, v in each.settings.items() if not k.endswith("weight_decay")}
        assert settings != each.settings
        return dataclasses.replace(each, settings=settings)

    older = list(map(before_the_setting, parts["short"]))
    assert "short" not in add(tmp_path / "a", top / "c.yaml", older).unfinished()
    stating = CONFIG.replace("steps: 2", "steps: 2, weight_decay: 0.1")
    assert not add(tmp_path, None, older, text=stating).measured


def test_the_rows_of_one_run_never_mix_two_sets_of_weights(made, tmp_path, caplog):
    top, parts = made

    def retrained(*studies):
        return [dataclasses.replace(each, weights="other") for s in studies for each in parts[s]]

    assert len({each.weights for each in parts["short"] + parts["long"]}) == 2  # one for each seed
    add(tmp_path, top / "c.yaml", parts["short"])
    assert "long" in add(tmp_path, top / "c.yaml", retrained("long")).unfinished()
    assert "together: long, short" in caplog.text
    assert add(tmp_path, top / "c.yaml", retrained("short", "long")).unfinished() == ["counts"]
    assert {each.weights for each in read_measurements(tmp_path / "rows")} == {"other"}


def test_results_are_credited_only_to_the_commit_whose_code_made_them(made, tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *identity, *words], cwd=tmp_path, text=True).strip()

    results, package = tmp_path / "results", tmp_path / "src/syntaxlab"
    shutil.copytree(made[0] / "counts", results)
    shutil.copytree(TOP / "src/syntaxlab", package, ignore=shutil.ignore_patterns("__pycache__"))
    git("init"), git("add", "src"), git("commit", "--message", "First")
    assert commit_behind(results) == git("rev-parse", "HEAD")
    (package / "errors.py").write_text("")
    with pytest.raises(InputError, match="not committed"):
        commit_behind(results)
    git("commit", "--all", "--message", "Second")
    with pytest.raises(InputError, match=r"errors.py has changed since"):
        commit_behind(results)


def test_a_benchmark_that_is_recorded_again_replaces_only_its_own_row(tmp_path):
    def result(name, speedup, **more):
        return {"name": name, "ours_s": 1.0, "baseline_s": speedup, "speedup": speedup, **more}

    benchmarks.record([result("a", 2.0), result("b", 3.0, gap=0.5)], tmp_path, "first")
    benchmarks.record([result("a", 4.0)], tmp_path, "second")
    table = pd.read_parquet(tmp_path / "tables/benchmarks.parquet")
    assert table[["speedup", "commit"]].values.tolist() == [[4, "second"], [3, "first"]]
    assert "gap = 0.5" in (tmp_path / "README.md").read_text()


def test_a_model_whose_width_is_fitted_to_a_budget_is_matched_by_that_budget(tmp_path, caplog):
    text = "studies: {{fitted: {{source: dyck1, model: lstm, steps: 2, held_out: 8, max_seeds: 1, "
    text += "parameter_budget: {}, makes: [length], measures: {{length: {{length: 8}}}}}}}}"
    (config := tmp_path / "c.yaml").write_text(text.format(900))
    run(config, tmp_path / "results")
    measurements = finished_measurements(tmp_path / "results", "commit")
    assert add(tmp_path / "same", config, measurements).unfinished() == []
    assert "left out" not in caplog.text
    assert add(tmp_path, config, measurements, text.format(2000)).unfinished() == ["fitted"]
    assert f"{len(measurements)} of the new measurements are left out" in caplog.text


@pytest.mark.filterwarnings("ignore:PyTorch was compiled without cuDNN")
def test_rows_that_a_gpu_computed_say_so_and_match_the_same_config(made, tmp_path):
    top, parts = made
    with simulated_gpu():
        run(top / "c.yaml", tmp_path, run=["short"], device="cuda")
    on_gpu = finished_measurements(tmp_path, "commit")
    assert {each.processor for each in on_gpu} == {f"a GPU, driven by {cpu_name()}"}
    assert {each.processor for each in parts["short"]} == {cpu_name()}
    assert {each.key for each in on_gpu} == {each.key for each in parts["short"]}
