"""Planted models, whose scores are known."""

from collections import Counter
from random import Random

import numpy as np
import pytest
import torch
from factory import TOP, compute, plan_of, trained
from scipy.stats import chisquare

from syntaxlab import InputError, load_run
from syntaxlab.grammar.labels import facts, labelled
from syntaxlab.grammar.normal import normal_form
from syntaxlab.grammar.sampling import Sampler
from syntaxlab.measures.language_model import losses as language_model
from syntaxlab.measures.language_model import minimal_pairs
from syntaxlab.measures.language_model.specs import LanguageModel, MinimalPairs
from syntaxlab.measures.probing import probes, rhm_probes
from syntaxlab.measures.probing.specs import Probes, RhmProbes
from syntaxlab.models.ngram import NGram
from syntaxlab.tasks.examples import Examples
from syntaxlab.tasks.next_token.from_language import members

ENGLISH = str(TOP / "workflow/presets/grammars/english.pcfg")


def run_of(folder, **study):
    return trained(folder, **{"task": "next_token", "model": "lstm", "held_out": 100} | study)


class Truthful(torch.nn.Module):
    def __init__(self, run):
        super().__init__()
        self.truth, self.size = (
            members(run.language, run.task, Random()).truth,
            len(run.vocabulary),
        )
        self.register_buffer("anchor", torch.zeros(1))

    def position_logits(self, tokens):
        rows = [self.truth(tuple(np.minimum(row, self.size - 1))) for row in tokens.tolist()]
        return torch.tensor(np.stack(rows))


@pytest.mark.parametrize(
    "study",
    [
        {"source": "dyck2", "max_length": 8},
        {"source": "arithmetic", "max_length": 9, "sampler": "by_length"},
        {"source": "rhm", "L": 2, "v": 4, "m": 2, "zipf": 1},
    ],
)
def test_the_oracle_scores_no_kl_and_the_data_follow_it(tmp_path, study):
    run = run_of(tmp_path, **study | {"held_out": 1500})
    run.model = Truthful(run)
    table = language_model.measure(run, LanguageModel(own_samples=30, longer=0)).to_pandas()
    assert table["kl"].abs().max() < 1e-12 and table["illegal"].max() == 0
    assert table["grammatical"][0] == 1
    counts = Counter(run.data.splits["test"].strings())
    each = run.on_strings().token_log_probabilities(list(map(run.words, counts)))
    logs = dict(zip(counts, map(sum, each), strict=True))
    common = sorted(logs, key=logs.get)[-8:]
    expected = [1500 * np.exp(logs[string]) for string in common]
    seen = [counts[string] for string in common]
    assert chisquare([*seen, 1500 - sum(seen)], [*expected, 1500 - sum(expected)]).pvalue > 1e-3


def test_a_uniform_models_scores_are_the_closed_forms(tmp_path):
    (tmp_path / "g.pcfg").write_text("S -> 'a' S [0.5] | [0.5]\n%tokens 'b'")
    run = run_of(tmp_path, source="g.pcfg")
    for parameter in run.model.output.parameters():
        parameter.data.zero_()
    row = language_model.measure(run, LanguageModel(longer=2)).to_pylist()[0]
    expected = {"loss": np.log(3), "entropy": np.log(2), "kl": np.log(1.5), "illegal": 1 / 3}
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["grammatical"] == pytest.approx(0.5, abs=0.07)  # the end comes before any b


def test_pairs_catch_a_model_of_trigrams_and_pass_the_oracle(tmp_path):
    study = {"source": ENGLISH, "task": "next_token", "model": "ngram", "order": 3, "P": 5000}
    results = compute(plan_of(tmp_path, **study, held_out=100, makes=["runs"]))
    run, spec = load_run(results.root / results.runs["run"][0]), MinimalPairs(members=1500)
    counted = minimal_pairs.measure(run, spec).to_pandas()
    assert counted["window"].min() == 4
    assert counted.query("window >= 7")["right"].mean() == pytest.approx(0.5, abs=0.1)
    for member, twin in counted[["member", "twin"]].head(50).itertuples(index=False):
        assert [run.language.accepts(run.encode(s)) for s in (member, twin)] == [True, False]
    run.model = Truthful(run)
    run.model.truth = lambda s, truth=run.model.truth: np.nan_to_num(truth(s), nan=-50, neginf=-50)
    assert minimal_pairs.measure(run, spec.replace(pairs=10)).to_pandas()["right"].min() == 1


def test_an_ngram_counts_every_position_and_the_end():
    model, strings = NGram(2, 3, 0, every_position=True, order=2), [(0, 1), (0, 1), (), (0,)] * 500
    model.fit(*[Examples.from_strings(strings, [0] * len(strings))] * 2)
    expected = [[3 / 4, 0, 1 / 4], [0, 2 / 3, 1 / 3], [0, 0, 1]]
    found = model.position_logits(torch.tensor([[0, 1]]))[0].exp()
    torch.testing.assert_close(found, torch.tensor(expected), atol=1e-3, rtol=0)


def test_labels_are_those_of_the_tree(tmp_path):
    language, found = run_of(tmp_path, source=ENGLISH).language, {}
    wanted = language.grammar.encode(["the", "dog", "that", "the", "cats", "see", "sleeps"])
    kinds = [language.chart((token,))[:, 0, 0].argmax() for token in range(len(language.tokens))]
    for target, fact in facts(language.nesting).items():
        marked, random = labelled(language.grammar, fact), Random(0)
        sampler = Sampler(normal_form(marked.grammar))
        while target not in found:
            drawn = sampler.sample(7, random)
            if all(kinds[marked.tokens[drawn[k]]] == kinds[wanted[k]] for k in (1, 2, 4, 5, 6)):
                found[target] = " ".join(marked.labels[token] for token in drawn)
    assert found == {
        "nonterminal": "NPs NBs RCs NPp NBp RCs VPs",
        "boundary": "None NBs None None NPp NPs S",
        "depth": "0 0 0 1 1 0 0",
    }


class Windows(torch.nn.Module):
    """Its states are the last few tokens, and nothing else."""

    def __init__(self, size):
        super().__init__()
        self.register_buffer("codes", torch.eye(size + 1))

    def states(self, tokens):
        windows = torch.nn.functional.pad(tokens, (1, 0), value=len(self.codes) - 1).unfold(1, 2, 1)
        return {"window": self.codes[windows].flatten(2)}


def test_the_controls_catch_states_that_are_only_a_window(tmp_path):
    run = run_of(tmp_path, source="dyck2", max_length=20)
    run.model = Windows(4)
    run.untrained = lambda seed: run.model
    table = probes.measure(run, Probes(strings=300)).to_pandas().set_index("target")
    assert (table["accuracy"] <= table["window"] + 0.02).all()
    assert table["ceiling"]["depth"] == 1 > table["accuracy"]["depth"] + 0.2


def test_held_out_rules_catch_them_on_the_rhm(tmp_path):
    run = run_of(tmp_path, source="rhm", L=3, v=16, m=4)
    run.model = Windows(16)
    run.untrained = lambda seed: run.model
    assert rhm_probes.measure(run, RhmProbes(strings=400)).to_pandas()["accuracy"].max() < 0.25


def test_states_have_a_row_for_each_token(tmp_path):
    states = run_of(tmp_path, source="dyck1", model="transformer").states(["( )", "(", ""])
    assert list(states) == ["layer 1", "layer 2"]
    assert [each.shape for each in states["layer 2"]] == [(2, 4), (1, 4), (0, 4)]


@pytest.mark.parametrize(("unit", "vocabulary"), [("character", 8), ("word", 3)])
def test_a_corpus_has_a_loss_and_no_truth(tmp_path, unit, vocabulary):
    (tmp_path / "t.txt").write_text("ab cd\nab e f ab cd " * 200)
    study = {"source": "t.txt", "task": "next_token", "model": ["ngram", "lstm"], "steps": 2}
    study["repeats"] = "keep"
    results = compute(plan_of(tmp_path, **study, unit=unit, max_length=8, max_vocabulary=3))
    rows = results["language_model"].query("by == 'all'").set_index("model")
    assert rows["kl"].isna().all()
    assert rows["loss"]["ngram"] < np.log(vocabulary) / 2 < rows["loss"]["lstm"]


def test_a_model_with_no_position_logits_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"nca cannot learn next_token.*position_logits"):
        plan_of(tmp_path, source="dyck1", task="next_token", model="nca")
