"""Accuracy on a user's test strings, in bins of length that end at powers of two."""

import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recognition.specs import LabelledLength
from syntaxlab.measures.recognition.verdicts import SCHEMA, judge
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.schema import from_rows
from syntaxlab.training.run import Run


def measure(run: Run, spec: LabelledLength) -> pa.Table:
    """Return whether the model accepts each of a batch of a user's labelled test strings.

    Only strings with more than `spec.above` tokens and at most `spec.length` are used. The legal
    and the illegal ones are shuffled separately. From each list, the batch takes up to `spec.count`
    strings, starting at the index `spec.first`.
    """
    test, chosen = run.data.splits["test"], []
    strings, length, above, first = test.strings(), spec.length, spec.above, spec.first
    for label in (1, 0):
        pool = [
            s
            for s, y in zip(strings, test.labels, strict=True)
            if y == label and above < len(s) <= length
        ]
        scalar_rng(run.seed, "length", length, label).shuffle(pool)
        chosen += [(string, bool(label)) for string in pool[first : first + spec.count]]
    if not chosen and not first:
        raise NotApplicable(f"no test string has {above + 1} to {length} tokens")
    rows = judge(run, [string for string, _ in chosen], spec.shortcuts)
    for row, (_, legal) in zip(rows, chosen, strict=True):
        row.update(length=length, legal=legal, kind="legal" if legal else "illegal")
    return from_rows(rows, SCHEMA)
