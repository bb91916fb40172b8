"""Claims find their runs by settings."""

import pyarrow as pa
import pytest
from factory import TOP, compute, plan_of, results_of

from syntaxlab.config.document import read_document
from syntaxlab.papers.table import claims
from syntaxlab.papers.wei2026.readings import readings
from syntaxlab.plan.build import build_plan
from syntaxlab.store.parquet import write_table

RIGHT = "The NCA is right on the training distribution"
QUICK = "steps: 2, held_out: 8, makes: [runs]"


def decided(tmp_path, *studies):
    config = "studies:\n" + "".join(f"  {study}\n" for study in studies)
    table = claims(compute(plan_of(tmp_path, config))).set_index("claim")
    return table[table["verdict"] != "not run"]


@pytest.mark.parametrize(
    "settings",
    [
        "source: dyck1, model: lstm, negatives: paper",
        "source: arithmetic, model: lstm, width: 16, lr: 0.001, negatives: paper",
        "source: arithmetic.cfg, model: nca, negatives: paper",
        "source: arithmetic, model: nca",
        "source: arithmetic, model: nca, negatives: near",
        "source: arithmetic, model: nca, noise: 1, negatives: paper",
        "source: arithmetic, model: nca, negatives: moved",
        "source: arithmetic, model: nca, optimizer: muon, negatives: paper",
    ],
)
def test_the_papers_names_earn_no_verdict(tmp_path, settings):
    (tmp_path / "arithmetic.cfg").write_text("E -> 'id' | 'id' '+' E")
    assert decided(tmp_path, f"main: {{{settings}, {QUICK}}}").empty


def test_the_papers_settings_do_under_any_name_and_the_closest_study_wins(tmp_path):
    (tmp_path / "g.cfg").write_bytes(
        (TOP / "src/syntaxlab/grammar/languages/arithmetic.cfg").read_bytes()
    )
    table = decided(
        tmp_path,
        f"a: {{source: arithmetic, model: nca, negatives: paper, nesting: 1, {QUICK}}}",
        f"b: {{source: g.cfg, model: nca, negatives: paper, width: [4, 16], {QUICK}}}",
    )
    assert table["study"].to_dict() == {RIGHT: "b"}
    assert table["reason"][RIGHT].endswith("with held_out = 8, steps = 2")


@pytest.mark.parametrize(
    ("right", "verdict", "reason"),
    [
        ({1: 3, None: 5}, "reproduced", "3 of 5 seeds"),
        ({1: 5, None: 2}, "reproduced", "5 of 5 seeds; not under: max_depth = null"),
        (
            {1: 2, None: 4},
            "not reproduced",
            "2 of 5 seeds; only under another reading: max_depth = null",
        ),
        ({1: 0, None: 1}, "not reproduced", "0 of 5 seeds; under no reading tried"),
    ],
)
def test_a_reason_says_what_other_readings_give(tmp_path, right, verdict, reason):
    study = "source: arithmetic, model: nca, negatives: paper, max_depth: [null, 1]"
    plan = plan_of(tmp_path, f"seeds: 0..4\nstudies: {{a: {{{study}, makes: [readings]}}}}")
    for _, file, where, _ in plan.outputs["a"]["summary"]:
        accuracy = 1.0 if where["seed"] < right[where["max_depth"]] else 0.9
        row = {"status": "trained", "test_accuracy": accuracy, "test_examples": 2000}
        write_table(plan.root / file, pa.Table.from_pylist([row]), {})
    claim = claims(results_of(plan)).set_index("claim").loc[RIGHT]
    assert list(claim[["verdict", "reason", "reading"]]) == [verdict, reason, "primary"]
    holding = readings(results_of(plan)).groupby("reading")["holds"].sum()
    assert holding.to_dict() == {"primary": right[1], "max_depth = null": right[None]}


def test_the_default_config_has_the_runs_of_every_claim_but_those_on_corpora(tmp_path):
    plan = build_plan(read_document([TOP / "config.yaml"], {"results": str(tmp_path)}))
    table = claims(results_of(plan)).set_index("claim")
    assert set(table["verdict"]) == {"not run"}  # nothing has been computed
    assert list(table["study"] == "") == list(table.index.str.contains("shakespeare|wikitext"))
    expected = {
        "The NCA is right at length 500": "main",  # the ten seeds have under 100 strings
        "The NCA is right at length 100": "seeds",
        "Steps to convergence grow about linearly with length": "seeds",
        "An untrained grid does not correlate with the chart": "seeds",
        "Ten seeds are right at length 500": "seeds",
        "Ten seeds align with the chart": "seeds",
        "Deep augmentation costs length generalisation": "depth",
        "Eq. 8 gives the correlation at level 1 of 3": "theory",
        "The CNN's step 1 scales with m as P_1 does": "rules",
        "The first step's P grows as t + 1": "context",
    }
    assert table["study"][list(expected)].to_dict() == expected
