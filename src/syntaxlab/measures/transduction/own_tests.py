"""The measure `transduction`: a model's scores on the tests that its source provides."""

import pyarrow as pa

from syntaxlab.measures.transduction.scoring import COLUMNS, Row, answers, score_pairs
from syntaxlab.measures.transduction.specs import LONGER, SPLIT_TESTS, AtLengths
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.string_pairs import StringPair
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.transduction.examples import pairs_in
from syntaxlab.training.run import Run

SCHEMA = schema(f"test:str {COLUMNS}")


def _rows(run: Run, test: str, pairs: list[StringPair]) -> list[Row]:
    return [{"test": test, **row} for row in score_pairs(run, pairs, answers(run, pairs))]


def of_splits(run: Run) -> pa.Table:
    """Return a row for each pair of the test split, and of the withheld split if there is one."""
    splits = [split for split in SPLIT_TESTS if split in run.data.splits]
    rows = [row for s in splits for row in _rows(run, SPLIT_TESTS[s], pairs_in(run.data, s))]
    return from_rows(rows, SCHEMA)


def at_lengths(run: Run, spec: AtLengths) -> pa.Table:
    """Return a row for each pair of the test split, and for new pairs at each of `spec.lengths`."""
    transducer, pairs = language_of(run.task.source), []
    for length in spec.lengths:
        random = scalar_rng(run.seed, LONGER, length)
        pairs += [transducer.pair(length, random) for _ in range(spec.strings)]  # type: ignore[attr-defined]
    return pa.concat_tables([of_splits(run), from_rows(_rows(run, LONGER, pairs), SCHEMA)])
