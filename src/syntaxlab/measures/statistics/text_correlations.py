"""The token correlation of Cagnetta & Wyart's Eq. 6, over all pairs of tokens in a text."""

from pathlib import Path

import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.measures.statistics.specs import TextCorrelations
from syntaxlab.sources import specs as sources
from syntaxlab.sources.word_corpus import read_corpus
from syntaxlab.store.schema import schema
from syntaxlab.theory.correlations import stream_correlations

SCHEMA = schema("distance:int correlation:float")
MAX_COUNTS = 1 << 25  # held at once. A large alphabet takes several passes over the text.


def of_file(
    path: Path, max_distance: int, unit: str = "character", max_vocabulary: int = 0
) -> pa.Table:
    """Return the correlation of a text's tokens at each distance up to `max_distance`."""
    corpus = read_corpus(path, unit, max_vocabulary)
    v = len(corpus.vocabulary)
    if max_distance >= corpus.size:
        raise InputError(
            f"{path}: with {corpus.size} {unit}s, distances go up to {corpus.size - 1}."
        )
    values, at_once = [], max(1, MAX_COUNTS // v**2)
    for least in range(1, max_distance + 1, at_once):
        most = min(max_distance, least + at_once - 1)
        values += stream_correlations(corpus.pieces(), v, most, least)
    return pa.table([range(1, max_distance + 1), values], schema=SCHEMA)


def measure(source: sources.Corpus, spec: TextCorrelations, root: Path) -> pa.Table:
    return of_file(root / source.path, spec.max_distance, spec.unit, spec.max_vocabulary)
