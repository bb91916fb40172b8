from factory import compute, plan_of

from syntaxlab.report.tables import curves

CONFIG = """
studies:
  plain: {source: rhm, model: ngram, t: 1, P: [8, 2048], held_out: 500, makes: [loss_steps, runs]}
  swept: {source: rhm, model: ngram, t: 1, grammar_seed: [1, 2], makes: [rhm_learning_curves]}
"""


def test_one_studys_axis_does_not_hide_anothers_settings_or_theory(tmp_path):
    results = compute(plan_of(tmp_path, CONFIG))
    assert results.runs["grammar_seed"].tolist() == [0, 0, 1, 2]
    (step,) = curves.loss_steps(results).query("study == 'plain'")["P_step"]
    assert 8 < step < 2048
    assert curves.learning_curves(results)["bayes_loss"].nunique() == 2
