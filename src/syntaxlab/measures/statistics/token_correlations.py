"""The token correlation of Cagnetta & Wyart's Eq. 6, estimated from a given number of samples."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.statistics.specs import (
    CorpusCorrelations,
    GrammarCorrelations,
    TokenCorrelations,
)
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources import specs as sources
from syntaxlab.sources.hierarchy import in_chunks, rhm_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.word_corpus import read_corpus
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.last_token.from_language import sentences
from syntaxlab.theory import closed_forms, exact
from syntaxlab.theory.correlations import correlation, count_pairs, covariance

SCHEMA = schema(
    "distance:int correlation:float noise_floor:float level:int exact:float predicted:float "
    "error:float effective_context:int"
)


def _pair_counts(windows: np.ndarray, v: int, max_distance: int) -> Iterator[np.ndarray]:
    """Yield for each distance from 1 up a [v, v] table of counts of (earlier token, last token).

    Each row of `windows` is a sequence of tokens, and `v` is the size of the vocabulary.
    """
    distances = range(1, min(max_distance, windows.shape[1] - 1) + 1)
    return (count_pairs(windows[:, -1 - t], windows[:, -1], v) for t in distances)


def _rows(counts: Iterable[np.ndarray]) -> list[dict[str, float]]:
    """Return a row for each distance, with the token correlation and its level of sampling noise.

    `counts` holds a table of counts of token pairs for each distance, from 1 up.
    """
    return [
        {
            "distance": t,
            "correlation": correlation(pairs),
            "noise_floor": closed_forms.noise_floor(len(pairs), pairs.sum()),
        }
        for t, pairs in enumerate(counts, 1)
    ]


def of_rhm(source: sources.Rhm, spec: TokenCorrelations) -> pa.Table:
    """Estimate token correlation at each distance from samples of a Random Hierarchy Model.

    The table also gives the grammar's exact value, and the prediction of Cagnetta & Wyart's Eq. 8.
    """
    samples, max_distance = spec.samples, spec.max_distance
    rhm, random = rhm_of(source), array_rng(spec.seed, "correlations", samples)
    chunks = (tree[0] for tree in in_chunks(rhm, samples, random))
    counts = np.asarray(
        sum(np.stack([*_pair_counts(c, rhm.shape.v, max_distance)]) for c in chunks)
    )
    rows = _rows(counts)
    for distance, (row, pairs) in enumerate(zip(rows, counts, strict=True), 1):
        joint, level = exact.joint(rhm, distance), closed_forms.level_of(rhm.shape, distance)
        row.update(
            level=level,
            exact=correlation(joint),
            predicted=closed_forms.correlation(rhm.shape, level),
            effective_context=closed_forms.effective_context(rhm.shape, samples),
            error=np.sqrt(np.mean((covariance(pairs) - covariance(joint)) ** 2)),
        )
    return from_rows(rows, SCHEMA)


def of_corpus(source: sources.Corpus, spec: CorpusCorrelations, root: Path) -> pa.Table:
    """Estimate token correlation at each distance from randomly placed windows of a corpus."""
    corpus = read_corpus(root / source.path, spec.unit, spec.max_vocabulary)
    samples, max_distance = spec.samples, spec.max_distance
    if samples > corpus.size - max_distance:
        raise NotApplicable(f"the text has fewer than {samples} windows")
    random = array_rng(spec.seed, "correlations", samples)
    starts = random.choice(corpus.size - max_distance, samples, replace=False)
    windows = corpus.windows(starts + max_distance, max_distance)
    return from_rows(_rows(_pair_counts(windows, len(corpus.vocabulary), max_distance)), SCHEMA)


def of_grammar(source: sources.Grammar, spec: GrammarCorrelations) -> pa.Table:
    """Estimate token correlation at each distance from a grammar's sentences of one length."""
    language, purpose = language_of(source), f"correlations/{spec.samples}"
    strings = sentences(language, spec.sentence_length, spec.samples, spec.seed, purpose)
    counts = _pair_counts(strings, len(language.grammar.tokens), spec.max_distance)
    return from_rows(_rows(counts), SCHEMA)
