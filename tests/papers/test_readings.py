"""The settings for what Wei 2026 leaves open."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from factory import trained
from oracles import bracket_depth

from syntaxlab.cli.merging import merge_tables
from syntaxlab.cli.reference import _record
from syntaxlab.measures.grid.interventions import table_3
from syntaxlab.measures.grid.specs import Interventions
from syntaxlab.measures.recognition import depth
from syntaxlab.measures.recognition.specs import AtDepth
from syntaxlab.store.parquet import write_table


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


def test_parts_of_a_reference_run_merge_by_study_and_by_claim(tmp_path):
    def part(study, tried):
        """`tried` gives each claim's number of seeds."""
        seeds = [(claim, seed) for claim, count in tried.items() for seed in range(count)]
        same = {"reading": "primary", "verdict": "reproduced", "holds": True, "decides": True}
        tables = {
            "claims": {"claim": [*"abc"], "study": [study if c in tried else "" for c in "abc"]},
            "readings": pd.DataFrame(seeds, columns=["claim", "seed"]).assign(study=study, **same),
            "runs": {"study": sorted({"first", study})},  # a folder may hold an earlier study's
        }
        for name, rows in tables.items():
            table = pa.Table.from_pandas(pd.DataFrame(rows))
            write_table(tmp_path / study / f"{name}.parquet", table, {})
        merge_tables(sorted((tmp_path / study).iterdir()), tmp_path / "kept/tables", [study])

    part("first", {"b": 3, "c": 2})
    part("second", {"a": 1, "b": 2, "c": 2})
    kept = {path.stem: pd.read_parquet(path) for path in (tmp_path / "kept/tables").iterdir()}
    assert list(kept["claims"]["study"]) == ["second", "first", "second"]
    assert list(kept["readings"]["claim"]) == [*"abbbcc"]
    assert list(kept["runs"]["study"]) == ["first", "second"]


def test_the_record_of_a_reference_run_names_each_study_once(tmp_path):
    for commit, studies in enumerate([["a", "b"], ["c"], ["b", "c"]]):
        _record(tmp_path, studies, commit)
    made = pd.read_json(tmp_path / "made.json")
    assert made[["studies", "commit"]].values.tolist() == [[["a"], 0], [["b", "c"], 2]]
