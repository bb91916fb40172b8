"""The measure `probes` on a grammar or a treebank: what each token's state says about its tree."""

from typing import Any

import numpy as np
import pyarrow as pa

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.depth import Nesting
from syntaxlab.grammar.labels import Fact, Labelled, facts, labelled
from syntaxlab.grammar.oracle import ANY_LENGTH, Oracle
from syntaxlab.measures.probing.linear_probe import SCHEMA, Question
from syntaxlab.measures.probing.specs import Probes
from syntaxlab.measures.probing.true_trees import (
    Tree,
    probed_distribution,
    rules_of,
    token_states,
    true_trees,
)
from syntaxlab.measures.samples import untrained_control
from syntaxlab.numerics.rng import array_rng
from syntaxlab.spec.abilities import CHART
from syntaxlab.store.schema import from_rows
from syntaxlab.training.run import Run

MOST_TOKENS = 12_000


def _causal_layers(run: Run, string: Tokens) -> dict[str, bool]:
    """Return for each layer whether its states are unaffected by later tokens.

    A pretrained model was checked when it was loaded. Its states can be so large that rounding
    alone would fail this test.
    """
    half = string[: max(1, len(string) // 2)]
    states = token_states(run, run.on_strings(), [string, half]).items()
    return {
        name: run.is_pretrained or np.allclose(whole[: len(half)], part, atol=1e-4)
        for name, (whole, part) in states
    }


def _windows(strings: list[Tokens], size: int, causal: bool) -> np.ndarray:
    """Return a row for each token of the strings, holding it and the `size` - 1 tokens before it.

    Unless `causal`, the row also holds as many tokens after it. Places beyond a string hold -1.
    """
    edge = (-1,) * (size - 1)
    width = size if causal else 2 * size - 1
    return np.array([(*edge, *s, *edge)[k : k + width] for s in strings for k in range(len(s))])


def _best_guesses(marked: Labelled, oracle: Oracle, string: Tokens, lengths: Any) -> list[str]:
    """Return the likeliest label of each token, such as its depth, given the string up to it.

    `marked` is a copy of the grammar whose terminals carry these labels. `oracle` computes that
    grammar's exact next-token probabilities, with string lengths weighted by `lengths`.
    """
    ahead = oracle.sweep(string, lengths)[0][:-1, :-1]
    shown = np.array(marked.tokens) == np.array(string)[:, None]
    return [marked.labels[k] for k in np.where(shown, ahead, -np.inf).argmax(1)]


def _is_ambiguous(marked: Labelled, oracle: Oracle, trees: list[Tree], fact: Fact) -> bool:
    """Return whether any tree's string has another parse that labels its tokens differently.

    `fact` is the property that the labels give, such as depth. `marked` is the grammar with those
    labels attached to its terminals, and `oracle` gives the probability of an unlabelled string.
    """
    number = {pair: k for k, pair in enumerate(zip(marked.tokens, marked.labels, strict=True))}
    with_labels = Oracle(marked.grammar)
    for tree in trees:
        string = [number[pair] for pair in zip(tree.tokens, tree.labels(fact), strict=True)]
        if not np.isclose(with_labels.log_probability(string), oracle.log_probability(tree.tokens)):
            return True
    return False


def _ceilings(
    run: Run, fact: Fact, tested: list[Tree], scored: np.ndarray, causal: dict[str, bool]
) -> dict[str, float]:
    """Return for each layer the best accuracy with which any probe could label tokens.

    `fact` is the property to label, such as a token's depth in the tree. The tokens of the trees
    `tested` are joined end to end, and `scored` picks those that count. `causal` says which layers
    see no later tokens. The result is NaN for a corpus with no known grammar, for a very large
    grammar, and for a non-causal layer if a string has parses with different labels.
    """
    unknown = dict.fromkeys(causal, np.nan)
    if CHART not in run.task.source.offers:
        return unknown
    try:
        marked = labelled(run.language.grammar, fact)
        oracle = Oracle(marked.grammar, marked.tokens)
        weights = probed_distribution(run).weights.weights
        lengths = oracle.weighing(weights) if len(weights) else ANY_LENGTH
    except (NotApplicable, InputError):
        return unknown
    guesses = np.concatenate([_best_guesses(marked, oracle, t.tokens, lengths) for t in tested])
    of_prefix = (guesses == np.concatenate([tree.labels(fact) for tree in tested]))[scored].mean()
    unsure = all(causal.values()) or _is_ambiguous(marked, oracle, tested, fact)
    return {k: of_prefix if blind else np.nan if unsure else 1.0 for k, blind in causal.items()}


def measure(run: Run, spec: Probes) -> pa.Table:
    """Return how well linear probes read each token's place in the parse tree from each layer.

    There is a row for each kind of label and each layer. It also gives the accuracy from an
    untrained model, from the nearby raw tokens and from guessing the commonest label.
    """
    fitted, tested = true_trees(run, spec.strings)
    strings = [tree.tokens for tree in fitted + tested]
    if not (causal := _causal_layers(run, max(strings, key=len))):
        raise NotApplicable("states() gives no tensor [batch, length, units]")
    first_tested = sum(len(tree.tokens) for tree in fitted)
    kept = array_rng(run.seed, "probes").permutation(sum(map(len, strings)))[:MOST_TOKENS]
    seen, (control, why_missing) = kept < first_tested, untrained_control(run)
    trained, fresh = (
        {k: np.concatenate(states)[kept] for k, states in layers.items() if k in causal}
        for layers in (token_states(run, model, strings) for model in (run.on_strings(), control))
    )
    window = _windows(strings, spec.context_tokens, all(causal.values()))[kept]
    has_grammar = CHART in run.task.source.offers
    nesting = run.language.nesting if has_grammar else Nesting(rules_of(fitted + tested))
    rows: list[tuple[Any, ...]] = []
    for target, fact in facts(nesting).items():
        labels = np.concatenate([tree.labels(fact) for tree in fitted + tested])[kept]
        ceilings = _ceilings(run, fact, tested, kept[~seen] - first_tested, causal)
        rows += Question(target, labels, seen).rows(trained, fresh, window, ceilings, why_missing)
    if not rows:
        raise NotApplicable("no label varies")
    return from_rows(rows, SCHEMA)
