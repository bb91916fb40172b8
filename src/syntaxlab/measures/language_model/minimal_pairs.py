"""Whether a model prefers a member to its illegal twin, which no trigram can tell from it."""

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.language_model.specs import MinimalPairs
from syntaxlab.measures.language_model.twins import minimal_pairs
from syntaxlab.measures.samples import legal_strings
from syntaxlab.models.interface import StringModel, Words
from syntaxlab.models.ngram import NGram
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.examples import Examples
from syntaxlab.training.run import Run
from syntaxlab.training.string_model import ModuleOnStrings

SCHEMA = schema(
    "member:str twin:str kind:str window:int right:float by_trigrams:float both:bool "
    "seen_in_training:bool"
)
TIE = 1e-6  # scores that differ by less than this are equal


def _log_probabilities(model: StringModel, strings: list[Words]) -> list[float]:
    return [logs.sum() for logs in model.token_log_probabilities(strings)]


def _trigram_baseline(run: Run, members: list[Tokens]) -> StringModel:
    """Return a trigram language model that is fitted to half of the legal strings `members`."""
    size = len(run.vocabulary)
    model = NGram(size, size + 1, 0, every_position=True, order=3)
    model.fit(*(Examples.from_strings(s, [0] * len(s)) for s in (members[1::2], members[:400:2])))
    return ModuleOnStrings(model, run.vocabulary, size + 1)


def _preference(scores: dict[Tokens, float], member: Tokens, twin: Tokens) -> float | None:
    """Return 1 if the legal string `member` scores above the illegal string `twin`, and 0 if below.

    A tie gives 0.5, and a score of NaN gives None.
    """
    gap = scores[member] - scores[twin]
    return None if np.isnan(gap) else 0.5 if abs(gap) < TIE else float(gap > 0)


def measure(run: Run, spec: MinimalPairs) -> pa.Table:
    """Return a row for each minimal pair, saying whether the model prefers its legal string.

    The row also gives a trigram baseline's preference. A language model scores a string by its
    log-probability, and a classifier by its logit.
    """
    members, random = legal_strings(run, spec.members, "pairs"), scalar_rng(run.seed, "twins")
    if not (pairs := minimal_pairs(run.language, members, spec.pairs, random)):
        raise NotApplicable("no change of one token leaves the language with every trigram legal")
    strings = list(dict.fromkeys(string for pair in pairs for string in pair[:2]))
    model, words = run.on_strings(), list(map(run.words, strings))
    trigrams = _trigram_baseline(run, legal_strings(run, spec.members, "trigrams"))
    values = model.verdict_logits(words) if run.is_recogniser else _log_probabilities(model, words)
    scores = dict(zip(strings, map(float, values), strict=True))
    baseline = dict(zip(strings, _log_probabilities(trigrams, words), strict=True))
    seen = None if run.is_pretrained else run.seen_in_training(pair.member for pair in pairs)
    rows = [
        {
            "member": run.decode(member),
            "twin": run.decode(twin),
            "kind": kind,
            "window": window,
            "right": _preference(scores, member, twin),
            "by_trigrams": _preference(baseline, member, twin),
            "both": scores[member] > 0 >= scores[twin] if run.is_recogniser else None,
            "seen_in_training": None if seen is None else member in seen,
        }
        for member, twin, kind, window in pairs
    ]
    return from_rows(rows, SCHEMA)
