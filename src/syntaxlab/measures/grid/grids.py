"""The automaton's grid on one string at every iteration, beside that string's CKY chart."""

import numpy as np
import pyarrow as pa

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.grid.specs import Grids
from syntaxlab.measures.samples import example_of
from syntaxlab.models.nca.grid import history
from syntaxlab.spec.abilities import CHART
from syntaxlab.store.schema import schema
from syntaxlab.training.run import Run

SCHEMA = schema("string:str iteration:int i:int j:int channel0:float channel1:float in_chart:bool")


def grid_table(run: Run, string: Tokens) -> pa.Table:
    """Run a trained NCA on the string, and return a row for each iteration and cell of its grid.

    A row holds the cell's first two channels, and whether the start symbol derives its span.
    """
    states = history(run.model.grids()(string))
    iteration, i, j = np.indices(states.shape[:3]).reshape(3, -1)
    has_grammar = CHART in run.task.source.offers
    chart = run.language.chart(string)[0][i, j] if has_grammar else [None] * len(i)
    text, values = [run.decode(string)] * len(i), states.reshape(len(i), -1).T.astype(float)
    channels = [*values, [None] * len(i)][:2]
    return pa.table([text, iteration + 1, i, j, *channels, chart], schema=SCHEMA)


def measure(run: Run, spec: Grids) -> pa.Table:
    return grid_table(run, example_of(run, spec.example))
