"""Pearson r between the converged grid and the CKY chart, over the upper triangle."""

from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from syntaxlab.measures.grid.cells import Cells, pearson, pooled_r
from syntaxlab.measures.grid.specs import Alignment
from syntaxlab.measures.samples import example_of, legal_strings, untrained_model
from syntaxlab.numerics.intervals import Estimate, exact
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema(
    "scope:str untrained:int nonterminal:str is_start:bool channel:int r:float low:float "
    "high:float n:int stripes_r:float r_with_stripes:float"
)
MOST_NONTERMINALS = 12


def _r(cells: Cells, values: np.ndarray, chart: np.ndarray) -> Estimate:
    """Return Pearson's r between an NCA's cell `values` and the CKY `chart` entries of those cells.

    It has a bootstrap interval if the cells come from several strings.
    """
    if len(cells.strings) == 1:
        return exact(pearson(values, chart))
    return pooled_r(values, chart, cells.places[0])


def _scores(cells: Cells, values: np.ndarray, chart: np.ndarray) -> tuple[float, ...]:
    """Return the columns of a row from `r` on."""
    return *_r(cells, values, chart), pearson(cells.stripes, chart), pearson(values, cells.stripes)


def measure(run: Run, spec: Alignment) -> pa.Table:
    """Return Pearson's r between the channels of an NCA's grid and non-terminals' CKY charts.

    Each channel is paired with each of the first `MOST_NONTERMINALS` non-terminals. Each r is
    computed twice: on one example string, and pooled over many strings.

    Rows with a number in the column `untrained` are controls, from models with freshly initialised
    weights. They cover only channel 0 and the start symbol. Two columns show how much of r
    needs no parsing: `stripes_r` is the r that a grid of stripes has with the chart, and
    `r_with_stripes` is the channel's correlation with those stripes.
    """
    scopes = {
        "example": Cells([example_of(run, spec.example)]),
        "strings": Cells(legal_strings(run, spec.strings, "alignment", spec.sample)),
    }
    rows: list[tuple[Any, ...]] = []
    names = [str(name) for name in run.language.grammar.nonterminals[:MOST_NONTERMINALS]]
    for scope, cells in scopes.items():
        charts, channels = cells.chart(run.language), cells.activations(run.model)
        for (k, name), (channel, values) in product(enumerate(names), enumerate(channels)):
            rows.append((scope, None, name, k == 0, channel, *_scores(cells, values, charts[k])))
        for number in range(spec.untrained):
            values = cells.activations(untrained_model(run, number))[0]
            rows.append((scope, number, names[0], True, 0, *_scores(cells, values, charts[0])))
    return from_rows(rows, SCHEMA)
