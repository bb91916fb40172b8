"""Runs that withhold some of a grammar's depths or rules."""

import pytest
from factory import TOP, compute, plan_of, trained

from syntaxlab.errors import InputError
from syntaxlab.training.run import Run

ENGLISH = str(TOP / "workflow/presets/grammars/english.pcfg")
OBJECT_RELATIVES = [f"{left} -> 'that' NPs VTs | 'that' NPp VTp" for left in ("RCs", "RCp")]
COUNTING = {"task": "next_token", "model": "ngram", "P": 200, "held_out": 40, "seeds": [100]}


def test_a_language_model_is_measured_on_what_is_left_of_the_grammar(tmp_path):
    measures = {"language_model": {"own_samples": 5, "longer": 3}}
    study = COUNTING | {"max_length": 12, "makes": "language_model", "measures": measures}
    results = compute(plan_of(tmp_path, source=ENGLISH, without_rules=["RCs", "RCp"], **study))
    run, rows = Run(results.root / results.runs["run"][0]), results["language_model"]
    assert not any(run.encode("that")[0] in split.flat for split in run.data.splits.values())
    assert (rows["kl"] >= 0).all() and "position in longer strings" in set(rows["by"])


def test_a_recogniser_can_train_on_deep_strings_that_use_a_rule(tmp_path):
    limits = {"min_depth": 2, "max_length": 14, "using_rules": OBJECT_RELATIVES}
    run = trained(tmp_path, source=ENGLISH, model="lstm", batch=4, negatives="near", **limits)
    train = run.data.splits["train"]
    for string, label in zip(train.strings(), train.labels, strict=True):
        assert run.language.depth(string) >= 2 if label else not run.language.accepts(string)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"without_rules": ["RCs -> 'that' VP"]}, "in without_rules, .* Did you mean"),
        ({"without_rules": "S"}, "no string with without_rules"),
        ({"min_depth": 2, "max_depth": 1}, "above max_depth"),
        ({"min_depth": 3, "max_length": 6}, "with min_depth: 3. Raise max_length"),
        ({"source": "majority", "min_depth": 1}, "needs a grammar"),
    ],
)
def test_impossible_limits_are_refused_in_planning(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        plan_of(tmp_path, **{"source": ENGLISH, **COUNTING, **settings})
