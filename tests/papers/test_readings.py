"""The settings for what Wei 2026 leaves open."""

import numpy as np
import pytest
from factory import trained
from oracles import bracket_depth

from syntaxlab.measures.grid.interventions import table_3
from syntaxlab.measures.grid.specs import Interventions
from syntaxlab.measures.recognition import depth
from syntaxlab.measures.recognition.specs import AtDepth


@pytest.mark.parametrize(("frozen", "value"), [("held", 2), ("zero", 0)])
@pytest.mark.parametrize("exempt", [False, True])
def test_what_a_frozen_cell_keeps(frozen, value, exempt):
    spec = Interventions(frozen=frozen, exempt_readout=exempt)
    upper = next(each for each in table_3(spec) if each.name == "freeze upper")
    hook = upper.hook(3, np.random.default_rng(0))
    *_, state = (hook(step, np.full((3, 3, 2), step, np.float32)) for step in range(1, 6))
    assert state[..., 0].tolist() == [[5, value, 5 if exempt else value], [5, 5, value], [5, 5, 5]]


def test_short_and_flat_inputs_tell_depth_from_length(tmp_path):
    run, shapes = trained(tmp_path), {}
    for inputs in "mixed", "short", "flat":
        table = depth.measure(run, AtDepth(depth=3, inputs=inputs, strings=5)).to_pandas()
        shapes[inputs] = {
            (len(s.split()), bracket_depth(s)) for s in table.query("legal")["string"]
        }
    assert shapes == {"mixed": {(19, 3)}, "short": {(11, 3)}, "flat": {(19, 0)}}
