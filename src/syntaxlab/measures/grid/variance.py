"""How much structure the converged grid has: the variance of channel 0 over its upper triangle."""

import numpy as np
import pyarrow as pa

from syntaxlab.measures.grid.cells import Cells
from syntaxlab.measures.grid.specs import Variance
from syntaxlab.measures.samples import legal_strings
from syntaxlab.numerics.intervals import mean
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema("variance:float low:float high:float n:int stripes_variance:float")


def measure(run: Run, spec: Variance) -> pa.Table:
    """Return the variance of channel 0 over an NCA's converged grid, averaged over legal strings.

    Only the grid's upper triangle is used, and strings of one token are left out. The column
    `stripes_variance` is the same score for a grid of stripes that ignores the strings.
    """
    cells = Cells(legal_strings(run, spec.strings, "variance", spec.sample))
    of_strings = [cells.places[0] == n for n, s in enumerate(cells.strings) if len(s) > 1]
    model, stripes = (
        mean([np.var(values[mine]) for mine in of_strings])
        for values in (cells.activations(run.model)[0], cells.stripes)
    )
    return from_rows([(*model, stripes.value)], SCHEMA)
