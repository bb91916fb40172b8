"""The measure `language_model` for a pretrained model, whose tokens are not the source's words."""

import functools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.language_model import losses
from syntaxlab.models.interface import END, Words
from syntaxlab.models.pretrained.string_model import PretrainedOnStrings
from syntaxlab.store import Record
from syntaxlab.store.schema import from_rows
from syntaxlab.tasks.next_token.from_language import exact_sampler
from syntaxlab.training.pretrained import PretrainedRun

SCHEMA = losses.SCHEMA.append(pa.field("no_verdict", pa.int64()))


def scores_against_truth(
    model: PretrainedOnStrings,
    words: Sequence[str],
    strings: list[Tokens],
    truth: losses.Truth,
    context: Sequence[Words] = (),
) -> list[np.ndarray]:
    """Return for each string the array [position, 5] that `losses.position_scores` describes.

    The strings hold indices into `words`, and the model reads the sentences `context` before each.
    It is asked only about the words that are legal at a position. All its other probability is
    illegal, including that of words which the language lacks.
    """
    spelled = {tuple(words[token] for token in string): string for string in strings}
    exact_of = functools.lru_cache(4096)(lambda string: truth(spelled[string]))
    predictions = model.next_token_log_probabilities(
        spelled, [*words, END], lambda string: exact_of(string) > -np.inf, context
    )
    found = {}
    for string, logs in predictions:
        exact = exact_of(string)
        illegal = 1 - np.exp(logs).sum(1, where=exact > -np.inf)
        found[spelled[string]] = losses.position_scores(spelled[string], exact, logs, illegal)
    return [found[string] for string in strings]


def overall_scores(scores: list[np.ndarray]) -> Record:
    """Return the mean scores of some strings, and the number that were too long for the model.

    If there is any such string the means are NaN, since a mean over the others would be too low.
    """
    return {**losses.mean_scores(scores), "no_verdict": sum(np.isnan(s[0, 0]) for s in scores)}


def measure(run: PretrainedRun) -> pa.Table:
    """Return the model's loss for each word and, where it is known, its KL from the truth.

    The first row is for the whole test set, and the rest are by position and by nesting depth.
    """
    model, strings = run.on_strings(), run.data.splits["test"].strings()
    model.require_distribution()
    if sampler := exact_sampler(run.task):
        scores = scores_against_truth(model, sampler.language.tokens, strings, sampler.truth)
    else:
        found = model.text_scores(list(map(run.decode, strings)), boundaries=True, end=True)
        scores = list(map(losses.observed_scores, found))
    unknown = [model.is_unknown(word) for string in strings for word in run.words(string)]
    overall = {"by": "all", "unknown_share": sum(unknown) / max(1, len(unknown))}
    overall.update(overall_scores(scores))
    rows = [overall, *losses.by_position_and_depth(run, strings, scores)]
    return from_rows(rows, SCHEMA)
