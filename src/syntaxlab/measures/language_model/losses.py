"""The measure `language_model`: loss beside the exact optimum, in all and by position and depth."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.oracle import MAX_LENGTH
from syntaxlab.measures.language_model.own_samples import sample_scores
from syntaxlab.measures.language_model.specs import LanguageModel
from syntaxlab.models.interface import END, StringModel, Words
from syntaxlab.numerics.intervals import margin_over_strings
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.spec.abilities import CHART
from syntaxlab.store import Record
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.next_token.from_language import exact_sampler, ordered_language
from syntaxlab.tasks.next_token.objective import divergences
from syntaxlab.tasks.next_token.sampler import Sentences, oracle_of
from syntaxlab.training.run import Run

SCHEMA = schema(
    "by:str value:int loss:float entropy:float kl:float low:float high:float illegal:float "
    "sampled_loss:float tokens:int perplexity:float unknown_share:float seen_in_training:float "
    "grammatical:float random_grammatical:float copied_samples:float samples:int"
)
#: What is scored at each position of a string.
_SCORES = "loss", "entropy", "kl", "illegal", "sampled_loss"
#: From a string to its exact log-probabilities, [1 + length, token or end].
Truth = Callable[[Tokens], np.ndarray]


def observed_scores(logs: np.ndarray) -> np.ndarray:
    """Return one string's `position_scores` where the true distribution is unknown.

    The first and last columns both hold the negative of `logs`, the observed tokens'
    log-probabilities. The middle three need the true distribution, so they are NaN.
    """
    return np.column_stack([-logs, *np.full((3, len(logs)), np.nan), -logs])


def scores_without_truth(model: StringModel, strings: list[Words]) -> list[np.ndarray]:
    return list(map(observed_scores, model.token_log_probabilities(strings)))


def position_scores(
    string: Tokens, exact: np.ndarray, logs: np.ndarray, illegal: np.ndarray
) -> np.ndarray:
    """Compare a model's log-probabilities `logs` with the `exact` ones, both [position, output].

    Return an array [position, 5]. The columns are the expected loss under the truth, the entropy of
    the truth, the KL divergence from it, the probability `illegal` that the model gives to illegal
    tokens, and the loss on the observed token. The expected loss is the entropy plus the KL.
    """
    entropy, kl = -divergences(exact, np.zeros_like(exact)), divergences(exact, logs)
    sampled = -logs[range(len(logs)), [*string, -1]]
    return np.column_stack([entropy + kl, entropy, kl, illegal, sampled])


def scores_against_truth(
    model: StringModel, language: Language, strings: list[Tokens], truth: Truth
) -> list[np.ndarray]:
    """Return each string's `position_scores` against the exact next-token distribution `truth`."""
    spelled = {tuple(language.tokens[token] for token in string): string for string in strings}
    found = {}
    for words, logs in model.next_token_log_probabilities(spelled, [*language.tokens, END]):
        exact = truth(string := spelled[words])
        illegal = (np.exp(logs) * (exact == -np.inf)).sum(1)
        found[string] = position_scores(string, exact, logs, illegal)
    return [found[string] for string in strings]


def mean_scores(scores: list[np.ndarray]) -> Record:
    """Return a table row of a language model's mean scores over all tokens, and its perplexity.

    `scores` has an array [position, 5] for each string. Its columns are the expected loss under the
    true next-token distribution, that distribution's entropy, the KL from it, the probability put
    on illegal tokens, and the loss on the token that really came next. Where the truth is unknown,
    the first column equals the last. The perplexity is the exponential of the first.

    `low` and `high` give a 95% interval for the KL, or for the loss if the KL is unknown. The
    interval treats whole strings as the independent samples.
    """
    sums, counts = np.array([each.sum(0) for each in scores]), np.array(list(map(len, scores)))
    means = sums.sum(0) / counts.sum()
    named = dict(zip(_SCORES, means, strict=True))
    k = _SCORES.index("loss" if np.isnan(named["entropy"]) else "kl")
    half = margin_over_strings(sums[:, k], counts)
    bounds = {"low": max(0, means[k] - half), "high": means[k] + half} if len(scores) > 1 else {}
    return {**named, **bounds, "tokens": counts.sum(), "perplexity": np.exp(named["loss"])}


def _by_position(by: str, scores: list[np.ndarray]) -> Iterator[Record]:
    """Yield a table row of the mean loss, KL divergence and other scores at each token position.

    `scores` has an array for each string, with a row for each position and a column for each score.
    Positions are counted from 1. `by` is text to put in every row's column `by`.
    """
    for k in range(max(map(len, scores), default=0)):
        at_position = [each[k : k + 1] for each in scores if len(each) > k]
        yield {"by": by, "value": k + 1, **mean_scores(at_position)}


def _by_depth(language: Language, strings: list[Tokens], scores: list[np.ndarray]) -> list[Record]:
    """Return a table row of the mean loss, KL divergence and other scores for each nesting depth.

    `scores` has an array for each of `strings`, with a row for each position and a column for each
    score. The result is empty if depth is too costly to compute for this grammar.
    """
    groups = defaultdict(list)
    with suppress(InputError):
        depths = {string: language.depth(string) for string in set(strings)}
        for string, each in zip(strings, scores, strict=True):
            groups[depths[string]].append(each)
    return [{"by": "depth", "value": d, **mean_scores(groups[d])} for d in sorted(groups)]


def by_position_and_depth(
    run: Run, strings: list[Tokens], scores: list[np.ndarray]
) -> list[Record]:
    """Return the table's rows for each position, and for each depth if the strings have one."""
    rows, language = list(_by_position("position", scores)), ordered_language(run.task)
    if language and CHART in run.task.source.offers and language.nesting.pivots:
        rows += _by_depth(language, strings, scores)
    return rows


def _scores_on_longer_strings(run: Run, language: Language, count: int) -> list[np.ndarray]:
    """Return a model's loss and KL divergence on `count` strings longer than any it trained on.

    The strings have up to twice the longest training length. They are scored against the exact
    distribution of `language` with no length cap. Each gets an array [position, 5] of expected
    loss, entropy, KL, probability of illegal tokens and observed token's loss. The list is empty if
    there are no such strings, or their exact distribution is not available.
    """
    model, cap = run.on_strings(), run.task.longest
    random, most = scalar_rng(run.seed, "longer"), int(min(2 * cap, MAX_LENGTH, model.max_length))
    if not Sentences(language, most, False, random).has_truth:
        return []
    lengths = list(filter(language.has_length, range(cap + 1, most + 1)))
    strings = [language.sample(random.choice(lengths), random) for _ in range(count) if lengths]
    truth = oracle_of(language).next_tokens
    return scores_against_truth(model, language, strings, truth) if strings else []


def _shares_of_test_set(run: Run, strings: list[Tokens]) -> Record:
    """Return the shares of out-of-vocabulary test tokens and of test strings seen in training."""
    model, seen = run.on_strings(), run.seen_in_training(strings)
    unknown = [model.is_unknown(word) for string in strings for word in run.words(string)]
    return {
        "unknown_share": sum(unknown) / max(1, len(unknown)),
        "seen_in_training": np.mean([string in seen for string in strings]),
    }


def measure(run: Run, spec: LanguageModel) -> pa.Table:
    """Return a trained language model's test loss and, where it is known, its KL from the truth.

    The first row is for the whole test set, and the rest are by token position and by nesting
    depth.
    """
    model, strings = run.on_strings(), run.data.splits["test"].strings()
    language = ordered_language(run.task)
    if sampler := exact_sampler(run.task):
        scores = scores_against_truth(model, sampler.language, strings, sampler.truth)
    else:
        scores = scores_without_truth(model, list(map(run.words, strings)))
    overall = {"by": "all", **mean_scores(scores), **_shares_of_test_set(run, strings)}
    if language and spec.own_samples:
        overall |= sample_scores(run, language, spec.own_samples, list(map(len, strings)))
    rows = [overall, *by_position_and_depth(run, strings, scores)]
    if sampler and not run.task.even_lengths:
        longer = _scores_on_longer_strings(run, sampler.language, spec.longer)
        rows += _by_position("position in longer strings", longer)
    return from_rows(rows, SCHEMA)
