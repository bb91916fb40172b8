"""A Transformer's attention maps, averaged over heads, on flat and nested probe strings."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.activations import attention_maps
from syntaxlab.measures.probing.specs import Attention
from syntaxlab.measures.recognition.depth import length_for
from syntaxlab.measures.samples import example_of
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.spec.abilities import CHART
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema("probe:str string:str layer:int query:int key:int weight:float")


def measure(run: Run, spec: Attention) -> pa.Table:
    """Return a Transformer's attention weights, by example string, layer, query and key."""
    language, random = run.language, scalar_rng(run.seed, "attention")
    probes = {"example": example_of(run, spec.example)}
    for length in filter(None, map(language.nearest_length, (11, 21))):
        probes[f"flat, {length} tokens"] = language.sample_flat(length, random)
    for depth in (2, 4) if CHART in run.task.source.offers else ():
        with suppress(NotApplicable):
            if string := language.sample_at_depth(length_for(language, depth, 2), depth, random):
                probes[f"depth {depth}"] = string
    rows = []
    for name, string in probes.items():
        if not run.too_long(string):
            maps, text = attention_maps(run, string), run.decode(string)
            text = "<s> " * (maps.shape[1] > len(string)) + text
            rows += [(name, text, *place, float(w)) for place, w in np.ndenumerate(maps)]
    return from_rows(rows, SCHEMA)
