"""The measure `probes` on a grammar: what each token's state says about the parse tree."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.labels import Labelled, facts, labelled
from syntaxlab.grammar.oracle import ANY_LENGTH, Oracle
from syntaxlab.grammar.sampling import Sampler
from syntaxlab.measures.activations import string_states
from syntaxlab.measures.probing.linear_probe import SCHEMA, Question
from syntaxlab.measures.probing.specs import Probes
from syntaxlab.measures.samples import untrained_control
from syntaxlab.models.interface import StringModel
from syntaxlab.numerics.rng import array_rng, scalar_rng
from syntaxlab.store.schema import from_rows
from syntaxlab.tasks.next_token.sampler import Sentences
from syntaxlab.training.run import Run

MOST_TOKENS = 12_000


def _by_token(run: Run, model: StringModel, strings: list[Tokens]) -> dict[str, np.ndarray]:
    """Return [token, unit] over all strings, for each layer that has a state for every token."""
    return {
        name: np.concatenate(states)
        for name, states in string_states(run, model, strings).items()
        if all(each.shape[:-1] == (len(s),) for each, s in zip(states, strings, strict=True))
    }


def _causal_layers(run: Run, string: Tokens) -> dict[str, bool]:
    """Return for each layer whether its states are unaffected by later tokens."""
    half = string[: max(1, len(string) // 2)]
    whole, part = (_by_token(run, run.on_strings(), [each]) for each in (string, half))
    shared = (name for name in whole if name in part)
    return {name: np.allclose(whole[name][: len(half)], part[name], atol=1e-4) for name in shared}


def _windows(strings: list[Tokens], size: int, causal: bool) -> np.ndarray:
    """Return [token, place]: each token with those before it, and those after it unless `causal`."""
    edge = (-1,) * (size - 1)
    width = size if causal else 2 * size - 1
    return np.array([(*edge, *s, *edge)[k : k + width] for s in strings for k in range(len(s))])


def _best_guesses(marked: Labelled, oracle: Oracle, string: Tokens, lengths: Any) -> list[str]:
    """Return each token's likeliest label under the grammar, given the string up to that token."""
    ahead = oracle.sweep(string, lengths)[0][:-1, :-1]
    shown = np.array(marked.tokens) == np.array(string)[:, None]
    return [marked.labels[k] for k in np.where(shown, ahead, -np.inf).argmax(1)]


def _is_ambiguous(marked: Labelled, oracle: Oracle, drawn: list[Tokens]) -> bool:
    """Return whether any of these labelled strings could also have had other labels."""
    with_labels = Oracle(marked.grammar).log_probability
    without = (oracle.log_probability([marked.tokens[token] for token in each]) for each in drawn)
    return not np.allclose(list(map(with_labels, drawn)), list(without))


def _probe(
    run: Run, spec: Probes, target: str, marked: Labelled, sentences: Sentences
) -> Iterator[tuple[Any, ...]]:
    """Return a row for each layer, with the accuracy and the controls of a probe for `target`."""
    oracle, random = (
        Oracle(marked.grammar, marked.tokens),
        scalar_rng(run.seed, "probes", target),
    )
    sampler, shares = Sampler(oracle.form), sentences.shares[1:]
    lengths = random.choices(range(1, len(shares) + 1), shares.tolist(), k=2 * spec.strings)
    drawn = [sampler.sample(length, random) for length in lengths]
    strings = [tuple(marked.tokens[token] for token in each) for each in drawn]
    if not (causal := _causal_layers(run, max(strings, key=len))):
        raise NotApplicable("states() gives no tensor [batch, length, units]")
    labels = np.array([marked.labels[token] for each in drawn for token in each])
    seen = (np.arange(len(strings)) < spec.strings).repeat(lengths)
    kept = array_rng(run.seed, "probes").permutation(len(labels))[:MOST_TOKENS]
    weights = sentences.weights.weights
    weighed = oracle.weighing(weights) if len(weights) else ANY_LENGTH
    guesses = [_best_guesses(marked, oracle, s, weighed) for s in strings[spec.strings :]]
    right = np.r_[np.zeros(seen.sum()), np.concatenate(guesses) == labels[~seen]]
    of_prefix = right[kept][~seen[kept]].mean()
    of_whole = np.nan if all(causal.values()) or _is_ambiguous(marked, oracle, drawn) else 1.0
    ceilings = {layer: of_prefix if blind else of_whole for layer, blind in causal.items()}
    control, why_missing = untrained_control(run)
    trained, fresh = (
        {k: states[kept] for k, states in _by_token(run, model, strings).items() if k in causal}
        if model
        else {}
        for model in (run.on_strings(), control)
    )
    window = _windows(strings, spec.context_tokens, all(causal.values()))[kept]
    question = Question(target, labels[kept], seen[kept])
    return question.rows(trained, fresh, window, ceilings, why_missing)


def measure(run: Run, spec: Probes) -> pa.Table:
    """Return the probes' accuracy for each target and layer.

    A language model is probed on its training distribution, and a recogniser on members in which
    every training length is equally likely.
    """
    even_lengths, grammars = getattr(run.task, "even_lengths", True), {}
    random = scalar_rng(run.seed, "probes")
    sentences = Sentences(run.language, run.task.longest, even_lengths, random)
    for target, fact in facts(run.language).items():
        with suppress(NotApplicable):
            grammars[target] = labelled(run.language.grammar, fact)
    try:
        rows = [row for pair in grammars.items() for row in _probe(run, spec, *pair, sentences)]
    except InputError as limit:  # of the oracle, on the labelled grammar
        raise NotApplicable(str(limit).rstrip(".")) from None
    if not rows:
        raise NotApplicable("no label varies" if grammars else "the grammar is too large to label")
    return from_rows(rows, SCHEMA)
