"""The automaton's grid on one string at every iteration, beside that string's CKY chart."""

import numpy as np
import pyarrow as pa

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.probes import example_of
from syntaxlab.models.nca.grid import history
from syntaxlab.store.schema import schema
from syntaxlab.training.run import Run

SCHEMA = schema("string:str iteration:int i:int j:int channel0:float channel1:float in_chart:bool")


def grid_table(run: Run, string: Tokens) -> pa.Table:
    """`in_chart` says whether the start symbol derives tokens i to j."""
    states = history(run.model.grids()(string))
    iteration, i, j = np.indices(states.shape[:3]).reshape(3, -1)
    text = " ".join(run.vocabulary[token] for token in string)
    has_grammar = run.source["kind"] != "strings"
    chart = run.language.chart(string)[0][i, j] if has_grammar else [None] * len(i)
    return pa.table(
        [[text] * len(i), iteration + 1, i, j, *states.reshape(-1, 2).T.astype(float), chart],
        schema=SCHEMA,
    )


def measure(run: Run, example: str | None) -> pa.Table:
    return grid_table(run, example_of(run, example))
