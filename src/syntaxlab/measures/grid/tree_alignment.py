"""An automaton's grid against the true tree of a Random Hierarchy Model, level by level."""

import numpy as np
import pyarrow as pa

from syntaxlab.measures.grid.cells import Cells, pooled_r
from syntaxlab.measures.grid.specs import TreeAlignment
from syntaxlab.measures.samples import untrained_model
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema(
    "trained:bool question:str level:int channel:int r:float low:float high:float n:int"
)


def measure(run: Run, spec: TreeAlignment) -> pa.Table:
    """Return how each channel of an NCA's cells correlates with a Random Hierarchy Model's trees.

    The NCA (neural cellular automaton) has a cell for each span of a test string. Each level of the
    tree uses only the spans as long as its constituents. A channel is correlated with two yes/no
    labels. `position` says whether a span of a legal string is a constituent. `intact` says whether
    a span in a constituent's place parses, in any test string, legal or not. The table covers both
    the trained model and an untrained one.
    """
    shape, test = rhm_of(run.task.source).shape, run.data.splits["test"]
    cells = Cells(test.strings()[: spec.strings])
    owners, i, j, _, _ = cells.places
    parses, legal = cells.chart(run.language).any(axis=0), test.labels[owners] == 1
    rows = []
    for trained, model in (True, run.model), (False, untrained_model(run)):
        for channel, values in enumerate(cells.activations(model)):
            for level in range(1, shape.L + 1):
                spans, on_tree = j - i + 1 == shape.s**level, i % shape.s**level == 0
                questions = {
                    "position": (spans & legal, on_tree),
                    "intact": (spans & on_tree, parses),
                }
                for question, (asked, answer) in questions.items():
                    r = pooled_r(values[asked], answer[asked].astype(np.float64), owners[asked])
                    rows.append((trained, question, level, channel, *r))
    return from_rows(rows, SCHEMA)
