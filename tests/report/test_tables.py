import textwrap

import pandas as pd
from factory import TINY, compute, plan_of

from syntaxlab.measures.recognition.figures.generalization import length as length_figure
from syntaxlab.measures.recognition.figures.near_misses import shortcuts
from syntaxlab.measures.recognition.tables.parsing import parsing
from syntaxlab.papers import findings
from syntaxlab.papers.cagnetta2024.tables.steps import loss_steps
from syntaxlab.report.export import csv
from syntaxlab.report.tables import curves

CONFIG = """
studies:
  plain: {source: rhm, model: ngram, t: 1, P: [8, 2048], held_out: 500, makes: [loss_steps, runs]}
  swept: {source: rhm, model: ngram, t: 1, grammar_seed: [1, 2], makes: [rhm_learning_curves]}
"""


def test_one_studys_axis_does_not_hide_anothers_settings_or_theory(tmp_path):
    results = compute(plan_of(tmp_path, CONFIG))
    assert results.runs["grammar_seed"].tolist() == [0, 0, 1, 2]
    (step,) = loss_steps(results).query("study == 'plain'")["P_step"]
    assert 8 < step < 2048
    assert curves.learning_curves(results)["bayes_loss"].nunique() == 2


def test_findings_give_length_and_depth_once_for_a_run_that_two_studies_share(tmp_path):
    config = """
    measures:
      depth: {depth: [1, 2], inputs: mixed, strings: 4}
      near_misses: {length: 13, shape: [flat, nested], strings: 40}
    studies:
      one: &one {source: arithmetic, model: nca, width: 4, steps: 2, held_out: 8, makes: [parsing]}
      again: *one
    """
    results = compute(plan_of(tmp_path, textwrap.dedent(config)))
    table = parsing(results).query("study == 'one'").set_index("test")
    assert set(table["recipe"]) == {"nca"}
    found = findings.findings(results).query("topic.str.contains('Balanced accuracy')")
    assert found["setting"].tolist() == [
        "nca, shape = flat, length = 13",
        "nca, shape = nested, length = 13",
        "nca, inputs = mixed, depth = 2",
    ]
    assert found["mean"].tolist() == table["accuracy"].iloc[[2, 3, 1]].tolist()
    assert set(found["seeds"]) == {1}


def test_findings_keep_languages_apart(tmp_path):
    config = """
    measures:
      depth: {depth: 2, inputs: mixed, negatives: near, strings: 4}
      near_misses: {length: 13, shape: nested, strings: 40}
    studies:
      one: &one {source: arithmetic, model: lstm, width: 4, steps: 2, held_out: 8,
                 makes: [near_misses, depth]}
      two: {<<: *one, source: dyck1}
    """
    found = findings.findings(compute(plan_of(tmp_path, textwrap.dedent(config))))
    hard = found[found["topic"].str.contains("baselines")]
    assert hard["setting"].str.split(",").str[0].tolist() == ["arithmetic", "dyck1"]


def test_each_seeds_better_channel_is_pooled_though_another_study_sweeps_the_channel(tmp_path):
    config = """
    seeds: [0, 1, 2]
    studies:
      tree: {source: rhm, task: membership, model: nca, width: 4, steps: 2, P: 16, held_out: 40,
             makes: [tree_alignment]}
      other: {source: arithmetic, model: nca, width: 4, steps: 2, held_out: 8, max_seeds: 1,
              makes: [alignment_controls],
              measures: {alignment_controls: {channel: [0, 1], strings: 4}}}
    """
    found = findings.findings(compute(plan_of(tmp_path, textwrap.dedent(config))))
    assert found[found["topic"].str.contains("intact")]["seeds"].tolist() == [3] * 6
    unsigned = found[found["topic"].str.startswith("|r|")]
    assert unsigned["low"].min() == 0 and unsigned["high"].max() <= 1


def test_a_line_over_seeds_does_not_join_a_point_that_has_fewer(tmp_path):
    config = """
    seeds: [0, 1]
    studies:
      all: &all {source: arithmetic, model: lstm, width: 4, steps: 2, held_out: 8,
                 makes: [length_generalization], measures: {length: {length: [5, 9], strings: 4}}}
      one: {<<: *all, max_seeds: 1, measures: {length: {length: [7], strings: 4}}}
    """
    figure, _ = length_figure(compute(plan_of(tmp_path, textwrap.dedent(config))))
    joined, apart = figure.axes[0].lines[:2]
    assert list(joined.get_xdata()) == [5, 9] and list(apart.get_xdata()) == [7]
    assert apart.get_linestyle() == "None"


def test_a_test_that_two_measures_share_is_drawn_once(tmp_path):
    same = {"length": 9, "negatives": "near"}
    measures = {"length": same | {"strings": 2}, "near_misses": same | {"strings": 4}}
    study = TINY | {"model": "lstm", "makes": ["shortcuts"], "measures": measures}
    (ax,) = shortcuts(compute(plan_of(tmp_path, **study))).figure.axes
    assert ax.get_title() == "Negatives: near"
    assert sum(len(dots.lines[0].get_xdata()) for dots in ax.containers) == 2  # flat and nested


def test_only_a_last_token_run_has_a_bayes_loss_and_a_loss_above_it(tmp_path):
    config = """
    seeds: 100
    studies:
      tasks: {source: rhm, L: 2, v: 4, m: 2, task: [last_token, root, next_token], model: ngram,
              P: 8, makes: [learning_curves]}
    """
    results = compute(plan_of(tmp_path, textwrap.dedent(config)))
    table = curves.learning_curves(results).set_index("task")
    last, floor = table.loc["last_token"], results["bayes_floor"]["bayes_loss"].item()
    assert last["excess_loss"] == last["test_loss"] - floor
    assert table.drop("last_token")[["bayes_loss", "excess_loss"]].isna().all(axis=None)


def test_an_integer_setting_that_some_runs_lack_is_exported_as_an_integer():
    frame = pd.DataFrame(
        {"width": [16, None], "loss": [2, 0.5], "perplexity": [4, float("inf")], "vast": [1, 1e300]}
    )
    assert csv(frame).splitlines()[1:] == ["16,2.0,4.0,1.0", ",0.5,inf,1e+300"]
