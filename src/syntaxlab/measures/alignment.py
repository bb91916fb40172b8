"""Pearson r between the converged grid and the CKY chart, over the upper triangle."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from syntaxlab.intervals import exact
from syntaxlab.measures.cells import Cells, pearson, pooled_r
from syntaxlab.measures.probes import example_of, members
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.streams import derive
from syntaxlab.training.run import Run

SCHEMA = schema(
    "scope:str untrained:int nonterminal:str is_start:bool channel:int r:float low:float "
    "high:float n:int"
)
MOST_NONTERMINALS = 12


def _rows(
    run: Run, model: Any, cells: Cells, nonterminals: int, channels: int
) -> Iterator[dict[str, Any]]:
    names, activations = run.language.grammar.nonterminals, cells.activations(model)
    for number, chart in enumerate(cells.chart(run.language)[:nonterminals]):
        for channel, values in enumerate(activations[:channels]):
            several = len(cells.strings) > 1
            r = (
                pooled_r(values, chart, cells.places[0])
                if several
                else exact(pearson(values, chart))
            )
            which = {"nonterminal": str(names[number]), "is_start": number == 0, "channel": channel}
            yield which | {"r": r.value, "low": r.low, "high": r.high, "n": r.n}


def measure(run: Run, example: str | None, strings: int, untrained: int) -> pa.Table:
    """On one example and on many strings. `untrained` numbers the models with fresh weights."""
    scopes = {
        "example": Cells([example_of(run, example)]),
        "strings": Cells(members(run, strings, "alignment")),
    }
    rows = []
    for scope, cells in scopes.items():
        rows += [
            {"scope": scope, **row} for row in _rows(run, run.model, cells, MOST_NONTERMINALS, 2)
        ]
        for number in range(untrained):
            model = run.untrained(derive(run.seed, "untrained", number))
            rows += [
                {"scope": scope, "untrained": number, **row}
                for row in _rows(run, model, cells, 1, 1)
            ]
    return from_rows(rows, SCHEMA)
