"""Score a user's sentences with a pretrained model or a trained run, outside any study."""

import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.measures.test_sets.of_run import tokeniser_of
from syntaxlab.measures.test_sets.specs import NamedTest, Tokenising
from syntaxlab.measures.test_sets.tokenising import by_spaces
from syntaxlab.models.interface import Words
from syntaxlab.models.pretrained.string_model import PretrainedOnStrings
from syntaxlab.spec.abilities import TEXT
from syntaxlab.training.run import Run

_NO_END = "this model does not predict the end of a sentence."


class Scored(NamedTuple):
    """A sentence's words, and the log-probability of each and then of the end, if that is asked."""

    words: Words
    logs: np.ndarray


def _warn_of_unscored(is_unscored: Sequence[bool], cause: str) -> None:
    if count := sum(is_unscored):
        message = "warning: %d of %d sentences have no score, as they %s. The first is number %d."
        first = 1 + list(is_unscored).index(True)
        logging.getLogger(__name__).warning(message, count, len(is_unscored), cause, first)


def by_pretrained(
    model: PretrainedOnStrings, sentences: Sequence[str], by_word: bool, end: bool
) -> list[Scored]:
    """Score the sentences, with each word's boundary if `by_word`, and else by plain sums."""
    if end and not model.subwords.ends:
        raise InputError(_NO_END)
    texts = [" ".join(by_spaces(text)) for text in sentences]  # a stray space would be a token
    try:
        found = model.text_scores(texts, boundaries=by_word, end=end)
    except NotApplicable as reason:
        raise InputError(f"{reason}.") from None
    _warn_of_unscored([not model.fits(text) for text in texts], "exceed the model's context")
    return list(map(Scored, map(by_spaces, texts), found))


def by_run(run: Run, sentences: Sequence[str], end: bool) -> list[Scored]:
    """Score the sentences with a trained language model, cutting them as its `tests` would."""
    if run.settings["task"] != "next_token":
        raise InputError(
            f"{run.folder}: its task is {run.settings['task']}, and only a model of next_token "
            "gives a sentence a probability."
        )
    if end and run.outputs == len(run.vocabulary):
        raise InputError(_NO_END)
    model, reads_any_word = run.on_strings(), UNKNOWN in run.vocabulary
    tokenising: Tokenising = "words" if reads_any_word else "spaces"
    if TEXT in run.task.source.offers and run.task.unit == "character":
        tokenising = "characters"
    strings = list(map(tokeniser_of(run, NamedTest(path="", tokenising=tokenising)), sentences))
    unknown = [not reads_any_word and any(map(model.is_unknown, string)) for string in strings]
    too_long = [len(string) > model.max_length for string in strings]
    _warn_of_unscored(unknown, "have a token outside the model's vocabulary")
    _warn_of_unscored(too_long, "exceed the model's context")
    readable = [s for s, *faults in zip(strings, unknown, too_long, strict=True) if not any(faults)]
    found = dict(zip(readable, model.token_log_probabilities(readable), strict=True))
    return [
        Scored(s, found[s][: len(s) + end] if s in found else np.full(len(s) + end, math.nan))
        for s in strings
    ]
