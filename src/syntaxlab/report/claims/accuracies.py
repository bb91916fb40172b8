"""How claims about accuracy are read. "100%" means at least 95%: no finite test shows more."""

from typing import Any

import numpy as np

from syntaxlab.intervals import Estimate, proportion
from syntaxlab.report.claims.rules import Band, first_seed
from syntaxlab.report.results import Results
from syntaxlab.report.tables.accuracy import accuracy_of

PERFECT, FAILS = Band(low=0.95), Band(high=0.65)
ACCURACY_MARGIN = 0.1
BALANCED = "balanced accuracy, first seed, over strings"
DEEPER = tuple(range(2, 11))


def first_accuracy(measure: str, results: Results, **where: Any) -> Estimate:
    return accuracy_of(first_seed(results[measure], **where))


def in_distribution(results: Results, **where: Any) -> Estimate:
    """Of the worst model, where there are several."""
    runs = first_seed(results["summary"], status="trained", **where)
    accuracy, n = runs.sort_values("test_accuracy").iloc[0][["test_accuracy", "test_examples"]]
    return proportion(np.arange(n) < round(accuracy * n))
