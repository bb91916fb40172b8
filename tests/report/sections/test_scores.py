"""The main results of real runs agree with the tables, for each kind of study."""

import pytest
import tiny_pretrained
from factory import plan_of, publish, results_of

from syntaxlab import load_table
from syntaxlab.config.columns import GUIDES
from syntaxlab.report.sections.ranking import main_results

pytestmark = pytest.mark.integration
CONFIG = """
seeds: [100, 101]
models: {one: {kind: "%s"}, two: {kind: "%s"}}
studies:
  mixed:
    {source: g.pcfg, task: next_token, model: [one, two, ngram], P: 30, max_length: [4, 8],
     held_out: 6, makes: [language_model, in_context],
     measures: {language_model: {own_samples: 0, longer: 0},
                in_context: {context_sentences: 1, strings: 2}}}
  tested: {model: [one, two], tests: {pairs: pairs.csv}}
  rules:
    {source: [deepmind_reverse_string, question_formation], model: gru, width: [4, 8], steps: 2,
     batch: 4, held_out: 6, max_length: 8, makes: [transduction_summary],
     measures: {transduction: {lengths: [12], strings: 4}}}
  recognisers:
    {source: dyck1, model: [rnn, gru], steps: 2, held_out: 6, makes: [whole_test],
     measures: {whole_test: {up_to: 8, strings: 10}}}
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scores")
    (folder / "g.pcfg").write_text(tiny_pretrained.GRAMMAR)
    (folder / "pairs.csv").write_text("good,bad\ncat sleeps,cats sleeps\ncat sees cat,sees cat\n")
    models = [tiny_pretrained.save(folder / str(seed), seed=seed) for seed in (100, 101)]
    publish(plan := plan_of(folder, CONFIG % tuple(models)), "report")
    return plan


def shown(plan, study):
    """Return each main result of a study as its metric and the sorted means of each group."""
    contents = plan.publications["report"].settings["contents"]
    tables = {name: load_table(name, plan.root) for name in contents["guides"]}
    return {
        result.metric.name: [sorted(row.mean for row in each.scored) for each in result.contests]
        for result in main_results(results_of(plan), study, tables, contents)
    }


def test_a_pretrained_model_is_ranked_on_each_test_set_apart(plan):
    """One pretrained run serves both values of max_length, whose scores must not be pooled."""
    means = load_table("language_model", plan.root).groupby(["max_length", "model"])["kl"].mean()
    due = [pytest.approx(sorted(means[length])) for length in (4, 8)]
    assert shown(plan, "mixed") == {"KL divergence": due}


def test_a_study_with_no_source_shows_its_tests(plan):
    assert shown(plan, "tested") == {
        "accuracy": [sorted(load_table("tests", plan.root)["accuracy"])]
    }
    page = (plan.root / "report.html").read_text(encoding="utf-8")
    assert "<dt>Sources</dt><dd>g, deepmind_reverse_string, question_formation and dyck1<" in page


def test_transduction_leads_with_the_tests_of_generalisation(plan):
    table = load_table("transduction_summary", plan.root)

    def means(test, score):
        groups = table[table["test"] == test].groupby("source")[f"mean_{score}"]
        return [pytest.approx(sorted(values)) for _, values in groups]

    assert list(shown(plan, "rules").items()) == [
        ("first-word accuracy on the withheld questions", means("withheld", "first_token")),
        ("token accuracy on longer inputs", means("longer", "token_accuracy")),
        ("exact match", means("held_out", "exact_match")),
    ]


def test_recognisers_have_the_means_of_the_table_comparison(plan):
    due = pytest.approx(sorted(load_table("comparison", plan.root)["mean"]))
    assert shown(plan, "recognisers") == {"accuracy on the whole test set": [due]}


def test_the_columns_that_only_pretrained_models_have_are_explained(plan):
    guides = plan.publications["report"].settings["contents"]["guides"]
    for name, guide in guides.items():
        columns = load_table(name, plan.root).columns
        assert [each for each in columns if not guide["columns"].get(each)] == [], name
    assert GUIDES["in_context"].columns.keys() <= {*load_table("in_context", plan.root)}
