"""Score any `StringModel` on the items of a test set. Each function returns a row for each item.

An item that is too long for the model, or for which the model gives NaN, has no verdict. It counts
as wrong, and its loss is NaN. A string's `score` is a language model's log-probability of its
tokens with no end token, or a recogniser's logit.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from syntaxlab.measures.test_sets.tokenising import Tokeniser
from syntaxlab.models.interface import END, StringModel, Words
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.suites.contents import Pair, Regions, Suite, sentence_of
from syntaxlab.sources.suites.formulas import TIE, Formula, evaluate, has_tie, parse_formula
from syntaxlab.tasks.next_token.objective import divergences

CHANCE_DRAWS = 100_000
Row = dict[str, Any]  # one item's scores, by the name of their column


class Truth(NamedTuple):
    """A grammar's own distribution of the next token."""

    tokens: Sequence[str]
    #: From a string of indices into `tokens` to log-probabilities [1 + length, token or end].
    next_tokens: Callable[[Sequence[int]], np.ndarray]

    def loss(self, string: Sequence[int]) -> float:
        """Return the grammar's own mean loss on a string's tokens and its end."""
        return -self.next_tokens(string)[range(len(string) + 1), [*string, -1]].mean()


def _log_probabilities(model: StringModel, strings: Sequence[Words]) -> list[np.ndarray]:
    """Return the model's `token_log_probabilities`, with NaN for a string that is too long."""
    fits = [len(string) <= model.max_length for string in strings]
    readable = [string for string, fit in zip(strings, fits, strict=True) if fit]
    found = iter(model.token_log_probabilities(readable) if readable else [])
    return [
        next(found) if fit else np.full(len(string), np.nan)
        for string, fit in zip(strings, fits, strict=True)
    ]


def _word_counts(model: StringModel, *strings: Words) -> Row:
    """Return how many tokens `strings` have in all, and how many are not in the vocabulary."""
    unknown = [model.is_unknown(word) for string in strings for word in string]
    return {"words": len(unknown), "unknown_words": sum(unknown)}


def _loss(logs: np.ndarray) -> Row:
    """Return the mean loss and the number of tokens, given each token's log-probability."""
    mean = -logs.sum() / max(1, len(logs))
    return {"loss": mean, "tokens": len(logs), "no_verdict": math.isnan(mean)}


def score_sentences(
    model: StringModel, strings: Sequence[Words], truth: Truth | None = None
) -> list[Row]:
    """Return a language model's loss and log-probability for each string.

    Given `truth`, a grammar's exact next-token distribution, also return KL(grammar ‖ model).
    """
    logs = _log_probabilities(model, strings)
    rows = [
        {**_loss(each), "score": each[: len(string)].sum(), **_word_counts(model, string)}
        for string, each in zip(strings, logs, strict=True)
    ]
    if truth:
        exact = _against_truth(model, [s for s in strings if len(s) <= model.max_length], truth)
        for row, string in zip(rows, strings, strict=True):
            row |= exact.get(string, {})
    return rows


def _against_truth(model: StringModel, strings: list[Words], truth: Truth) -> dict[Words, Row]:
    """Return each string's mean KL(grammar ‖ model) per token, and the grammar's own loss on it."""
    numbers, found = {token: number for number, token in enumerate(truth.tokens)}, {}
    for words, logs in model.next_token_log_probabilities(strings, [*truth.tokens, END]):
        exact = truth.next_tokens(string := [numbers[word] for word in words])
        found[words] = {
            "kl": divergences(exact, logs).mean(),
            "oracle_loss": -exact[range(len(exact)), [*string, -1]].mean(),
        }
    return found


def score_labelled(
    model: StringModel, strings: Sequence[Words], labels: Sequence[int]
) -> list[Row]:
    """Return a row for each string with a recogniser's logit, its loss and whether it is correct.

    The column `chance` is the share of the commoner label.
    """
    logits, legal = model.verdict_logits(strings), np.array(labels, bool)
    with np.errstate(invalid="ignore"):
        losses = np.logaddexp(0, np.where(legal, -logits, logits))
    chance = max(legal.mean(), 1 - legal.mean())
    return [
        {
            "label": int(label),
            "score": logit,
            "correct": not math.isnan(logit) and (logit > 0) == label,
            "chance": chance,
            "loss": loss,
            "no_verdict": math.isnan(logit),
            **_word_counts(model, string),
        }
        for string, label, logit, loss in zip(strings, legal, logits, losses, strict=True)
    ]


def score_pairs(
    model: StringModel, pairs: Sequence[Pair], tokenise: Tokeniser, by_verdict: bool = False
) -> list[Row]:
    """Return for each minimal pair whether the model prefers the grammatical sentence.

    A tie counts as wrong. Sentences are compared by log-probability, or with `by_verdict` by a
    recogniser's logit. A language model's row also has its loss on the grammatical sentence.
    """
    strings = [tokenise(text) for pair in pairs for text in (pair.good, pair.bad)]
    if by_verdict:
        scores, losses = model.verdict_logits(strings).tolist(), [Row() for _ in pairs]
    else:
        logs = _log_probabilities(model, strings)
        scores = [float(each[: len(s)].sum()) for s, each in zip(strings, logs, strict=True)]
        losses = list(map(_loss, logs[::2]))
    rows = []
    for k, pair in enumerate(pairs):
        good, bad = scores[2 * k : 2 * k + 2]
        verdict = {
            "phenomenon": pair.phenomenon,
            "text": pair.good,
            "bad_text": pair.bad,
            "score": good,
            "bad_score": bad,
            "correct": good - bad > TIE,
            "tie": good == bad or abs(good - bad) <= TIE,
            "chance": 0.5,
            "no_verdict": math.isnan(good) or math.isnan(bad),
        }
        rows.append(losses[k] | verdict | _word_counts(model, *strings[2 * k : 2 * k + 2]))
    return rows


def _region_tokens(regions: Regions, tokenise: Tokeniser) -> list[Words]:
    """Return the tokens of each region (a numbered stretch) of a SyntaxGym sentence.

    The space between two regions belongs to the later one.
    """
    tokens: list[Words] = []
    for text in regions.values():
        tokens.append(tokenise(f" {text}" if text and any(tokens) else text))
    return tokens


def _bits_by_region(regions: Regions, tokens: list[Words], logs: np.ndarray) -> dict[int, float]:
    """Return the surprisal in bits of each region (a numbered stretch) of a SyntaxGym sentence.

    `tokens` holds each region's tokens, and `logs` the log-probability of each token in nats.
    """
    spans = pairwise(accumulate(map(len, tokens), initial=0))
    return {
        number: -float(logs[start:end].sum()) / math.log(2)
        for number, (start, end) in zip(regions, spans, strict=True)
    }


def chance_of(formula: Formula, item: dict[str, Regions]) -> float:
    """Return the chance that a SyntaxGym prediction holds if the item's surprisals are random.

    It is estimated, to two decimals, with independent Gaussian noise for each part of each
    sentence.
    """
    random = array_rng(0, "chance")
    noise = {
        condition: {number: random.standard_normal(CHANCE_DRAWS) for number in regions}
        for condition, regions in item.items()
    }
    return round(float(evaluate(formula, noise).mean()), 2)


def score_suite(model: StringModel, suite: Suite, tokenise: Tokeniser) -> list[Row]:
    """Return for each item of a SyntaxGym suite whether the model's surprisals are as predicted.

    The column `correct` reflects only the suite's first prediction. The loss is averaged over all
    the variants (conditions) of the item's sentence.
    """
    formulas = list(map(parse_formula, suite.predictions))
    first, chance = formulas[0], chance_of(formulas[0], suite.items[0])
    cut = [{name: _region_tokens(r, tokenise) for name, r in item.items()} for item in suite.items]
    sentences = [[sum(parts, ()) for parts in item.values()] for item in cut]
    found = iter(_log_probabilities(model, [string for each in sentences for string in each]))
    rows = []
    for item, tokens, strings in zip(suite.items, cut, sentences, strict=True):
        logs = {name: next(found) for name in item}
        bits = {name: _bits_by_region(item[name], tokens[name], logs[name]) for name in item}
        loss = _loss(np.concatenate(list(logs.values())))
        holds = [bool(evaluate(formula, bits)) and not loss["no_verdict"] for formula in formulas]
        verdict = {
            "phenomenon": suite.phenomenon,
            "text": sentence_of(next(iter(item.values()))),
            "correct": holds[0],
            "all_predictions": all(holds) if len(holds) > 1 else None,
            "tie": not holds[0] and has_tie(first, bits),
            "chance": chance,
        }
        rows.append(loss | verdict | _word_counts(model, *strings))
    return rows
