"""The oracle has no KL on any rule, and a planted fault shows on the rule that has it."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from factory import TOP, compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.standard import read_standard
from syntaxlab.grammar.withholding import Withholding, withheld
from syntaxlab.measures.language_model.kl_by_rule import SCHEMA, RuleScorer
from syntaxlab.tasks.next_token.sampler import Sentences

CLAUSES = """%start S
S -> One 'sleeps' [0.5]
S -> Many 'sleep' [0.5]
One -> 'the' 'dog' [0.7]
One -> 'the' 'dog' 'of' Name [0.3]
Many -> 'the' 'dogs' [1]
Name -> 'ann' [0.25]
Name -> 'bob' [0.25]
Name -> 'cy' [0.5]
%tokens 'sleeps' 'sleep' 'the' 'dog' 'dogs' 'of' 'ann' 'bob' 'cy'
"""
STUDY = {"source": "dyck2", "task": "next_token", "model": "lstm", "width": 4, "held_out": 8}


class Exact:
    """A `StringModel` whose predictions are the true distribution of a sampler."""

    def __init__(self, sampler):
        self.sampler = sampler

    def next_token_log_probabilities(self, strings, candidates):
        assert list(candidates[:-1]) == list(self.sampler.language.tokens)
        for words in strings:
            yield words, self.sampler.truth(self.sampler.language.grammar.encode(words))


def sampler_of(text):
    return Sentences(Language(read_standard(text)), 8, False, Random(0))


def scores(language, truth, model, count):
    rows = RuleScorer(language, truth, count, Random(0)).rows(Exact(model))
    return pd.DataFrame(rows, columns=SCHEMA.names[1:]).set_index("rule")


@pytest.mark.parametrize(
    ("source", "even_lengths", "limits"),
    [
        (str(TOP / "workflow/presets/grammars/english.pcfg"), False, Withholding()),
        ("dyck2", False, Withholding()),
        ("dyck2", False, Withholding(max_depth=1)),
        ("arithmetic", True, Withholding()),
    ],
)
def test_the_oracle_has_no_kl_on_any_rule(tmp_path, source, even_lengths, limits):
    plan = plan_of(tmp_path, **STUDY | {"source": source}, makes=["runs"])
    text = next(iter(plan.units.values())).settings["source"]["text"]
    language = Language(read_standard(text))
    truth = Sentences(withheld(language, limits), 12, even_lengths, Random(0))
    table = scores(language, truth, truth, 60)
    assert set(table["nonterminal"]) <= set(language.grammar.nonterminals)
    assert len(table) >= 3 and table["kl"].abs().max() < 1e-9


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        ("'sleep' [0.5]", "'sleep' [2]", {"S -> One 'sleeps'", "S -> Many 'sleep'"}),
        ("Name [0.3]", "Name [2]", {"One -> 'the' 'dog'", "One -> 'the' 'dog' 'of' Name"}),
        ("'ann' [0.25]", "'ann' [1]", {"Name -> 'ann'", "Name -> 'bob'", "Name -> 'cy'"}),
        ("'sleep' [0.5]", "'sleep' [0.4]\nS -> Many 'sleeps' [0.1]", {"S -> Many 'sleep'"}),
    ],
)
def test_a_model_that_is_wrong_about_one_rule_shows_it_there(old, new, wrong):
    """A wrong weight also changes the probabilities of its non-terminal's other rules."""
    truth, model = sampler_of(CLAUSES), sampler_of(CLAUSES.replace(old, new))
    table = scores(truth.language, truth, model, 1500)
    assert set(table.index[table["kl"] > 1e-9]) == wrong
    if "ann" in old:
        assert table["kl"].idxmax() == "Name -> 'ann'"
    # The whole KL is also that between the two distributions of this finite language's strings.
    strings = {truth() for _ in range(300)}
    p, q = (
        np.array([each.truth(s)[range(len(s) + 1), [*s, -1]].sum() for s in strings])
        for each in (truth, model)
    )
    positions = np.exp(p) @ [len(string) + 1 for string in strings]
    assert table["kl_per_token"].sum() == pytest.approx(np.exp(p) @ (p - q) / positions, rel=0.15)


def test_asking_for_it_saves_snapshots_and_scores_each(tmp_path):
    study = {**STUDY, "steps": 20, "batch": 8, "max_length": 8}
    asked = {"makes": ["kl_by_rule"], "measures": {"kl_by_rule": {"strings": 20}}}
    table = compute(plan_of(tmp_path, **study, **asked))["kl_by_rule"]
    by_step = table.groupby("step")["kl_per_token"].sum()
    assert by_step.index.tolist() == [0, 8, 12, 20] and by_step.is_monotonic_decreasing
    for more, saved in ({}, []), ({**asked, "snapshots": [5]}, [5]):
        (run,) = plan_of(tmp_path, **study, **more).outputs["mine"]["summary"]
        assert run.settings["snapshots"] == saved
    with pytest.raises(InputError, match="reads every snapshot"):
        plan_of(tmp_path, **study, measures={"kl_by_rule": {"at": 8}})
