"""Whether a model prefers a member to its illegal twin, which no trigram can tell from it."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.language_model.specs import MinimalPairs
from syntaxlab.measures.language_model.twins import minimal_pairs
from syntaxlab.measures.samples import legal_strings
from syntaxlab.models.ngram import NGram
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.examples import Examples
from syntaxlab.tasks.next_token.objective import log_predictions
from syntaxlab.training.run import Run

SCHEMA = schema("member:str twin:str kind:str window:int right:float by_trigrams:float both:bool")
TIE = 1e-6


def _totals(predictions: Iterable[tuple[Tokens, np.ndarray]]) -> dict[Tokens, float]:
    return {s: logs[range(len(s) + 1), [*s, -1]].sum() for s, logs in predictions}


def _by_trigrams(run: Run, members: list[Tokens], strings: list[Tokens]) -> dict[Tokens, float]:
    size = len(run.vocabulary)
    model = NGram(size, size + 1, 0, "next_token", order=3)
    model.fit(*(Examples.from_strings(s, [0] * len(s)) for s in (members[1::2], members[:400:2])))
    return _totals(log_predictions(model, strings, size, size + 1))


def _preference(scores: dict[Tokens, float], member: Tokens, twin: Tokens) -> float | None:
    gap = scores[member] - scores[twin]
    return None if np.isnan(gap) else 0.5 if abs(gap) < TIE else float(gap > 0)


def measure(run: Run, spec: MinimalPairs) -> pa.Table:
    """A language model's score is its probability, and a recogniser's its logit."""
    count, recognises = spec.members, run.task.name == "membership"
    members, random = legal_strings(run, count, "pairs"), scalar_rng(run.seed, "twins")
    if not (pairs := minimal_pairs(run.language, members, spec.pairs, random)):
        raise NotApplicable("no change of one token leaves the language with every trigram legal")
    strings = list(dict.fromkeys(string for pair in pairs for string in pair[:2]))
    if recognises:
        scores = dict(zip(strings, run.logits(strings)[:, 0].tolist(), strict=True))
    else:
        scores = _totals(run.log_probabilities(strings))
    counted = _by_trigrams(run, legal_strings(run, count, "trigrams"), strings)
    rows = [
        (
            *map(run.decode, (member, twin)),
            kind,
            window,
            *(_preference(each, member, twin) for each in (scores, counted)),
            scores[member] > 0 >= scores[twin] if recognises else None,
        )
        for member, twin, kind, window in pairs
    ]
    return from_rows(rows, SCHEMA)
