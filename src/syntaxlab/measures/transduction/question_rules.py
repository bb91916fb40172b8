"""The measure `question_formation`: which rule a model follows when it forms a question."""

import pyarrow as pa

from syntaxlab.measures.transduction.scoring import answers, compare, expected
from syntaxlab.measures.transduction.specs import SPLIT_TESTS
from syntaxlab.sources.questions import by_linear_rule
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.transduction.examples import pairs_in
from syntaxlab.training.run import Run

SCHEMA = schema(
    "test:str item:int hierarchical_first_token:bool linear_first_token:bool "
    "hierarchical_exact_match:bool linear_exact_match:bool"
)


def measure(run: Run) -> pa.Table:
    """Compare the model's answer to each test question with the answer of each rule.

    The hierarchical rule moves the main auxiliary, and the linear rule moves the first.
    """
    rows = []
    for split, test in SPLIT_TESTS.items():
        pairs = pairs_in(run.data, split)
        for item, (pair, answer) in enumerate(zip(pairs, answers(run, pairs), strict=True)):
            hierarchical = compare(answer, expected(run, pair.output), "hierarchical_")
            linear = compare(answer, expected(run, by_linear_rule(pair.tokens)), "linear_")
            rows.append({"test": test, "item": item, **hierarchical, **linear})
    return from_rows(rows, SCHEMA)
