"""Claims find their runs by settings."""

import json
from collections import Counter

import pyarrow as pa
import pytest
from factory import TOP, compute, plan_of, results_of

from syntaxlab.config.document import read_document
from syntaxlab.papers.deciding import trials
from syntaxlab.papers.selection import Selector
from syntaxlab.papers.table import claims
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.papers.wei2026.readings import readings
from syntaxlab.plan.build import build_plan
from syntaxlab.store.parquet import write_table

#: The claims whose runs only cagnetta2024.yaml has.
OF_THE_PRESET = "sotu|Open question|Eq. 13|At m = 11, the transformer"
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
        ({None: 4, 1: 5}, "reproduced", "4 of 5 seeds hold"),
        (
            {None: 5, 1: 1},
            "reproduced",
            "5 of 5 seeds hold; not reproduced under another reading (max_depth = 1)",
        ),
        (
            {None: 1, 1: 4},
            "not reproduced",
            "1 of 5 seeds hold; reproduced under another reading (max_depth = 1)",
        ),
        ({1: 5}, "not run", "it was run only under another reading: max_depth = 1"),
    ],
)
def test_a_reason_says_what_other_readings_give(tmp_path, right, verdict, reason):
    study = f"source: arithmetic, model: nca, negatives: paper, max_depth: {json.dumps([*right])}"
    plan = plan_of(tmp_path, f"seeds: 0..4\nstudies: {{a: {{{study}, makes: [readings]}}}}")
    for _, file, where, _ in plan.outputs["a"]["summary"]:
        accuracy = 1.0 if where["seed"] < right[where["max_depth"]] else 0.9
        row = {"status": "trained", "test_accuracy": accuracy, "test_examples": 2000}
        write_table(plan.root / file, pa.Table.from_pylist([row]), {})
    claim = claims(results_of(plan)).set_index("claim").loc[RIGHT]
    assert list(claim[["verdict", "reason"]]) == [verdict, reason]
    holding = readings(results_of(plan)).groupby("reading")["holds"].sum()
    assert holding.to_dict() == {
        f"max_depth = {k}" if k else "primary": n for k, n in right.items()
    }


def test_the_default_config_has_the_runs_of_every_claim_that_it_can_afford(
    tmp_path,
):
    plan = build_plan(read_document([TOP / "config.yaml"], {"results": str(tmp_path)}))
    table = claims(results_of(plan)).set_index("claim")
    assert set(table["verdict"]) == {"not run"}  # nothing has been computed
    assert list(table["study"] == "") == list(
        table.index.str.contains("shakespeare|wikitext|" + OF_THE_PRESET)
    )
    expected = {
        "The NCA is right at length 500": "long",
        "The NCA is right at length 100": "seeds",
        "Steps to convergence grow about linearly with length": "seeds",
        "An untrained grid does not correlate with the chart": "seeds",
        "Ten seeds are right at length 500": "long",
        "Ten seeds align with the chart": "seeds",
        "Deep augmentation costs length generalisation": "depth",
        "Eq. 8 gives the correlation at level 1 of 3": "theory",
        "The CNN's step 1 scales with m as P_1 does": "rules",
        "The first step's P grows as t + 1": "context",
    }
    assert table["study"][list(expected)].to_dict() == expected
    wei = table[table["paper"] == "wei2026"].dropna(subset="figure")
    for claim, row in wei.iterrows():  # its figure draws the results that decide it
        shown = plan.publications[f"figures/{row['figure']}"].reads
        files = {o.file for study, measure in shown for o in plan.outputs[study][measure]}
        used = plan.outputs[row["study"].split(", ")[0]][row["measure"]]
        assert files & {each.file for each in used}, claim


def test_the_full_preset_has_the_papers_counts_for_every_claim_as_written(tmp_path):
    files = TOP / "config.yaml", TOP / "workflow/presets/wei2026.yaml"
    selector = Selector(results_of(build_plan(read_document(files, {"results": str(tmp_path)}))))
    for claim in wei2026.claims():
        first = trials(claim, selector)[0]
        assert first.reading == "primary", claim.text
        for evidence in first.evidence:
            assert len(evidence.by_seed) >= 5 and not evidence.departures
            strings = Counter()
            for each in evidence.results.outputs.get("length", []):
                strings[each.settings["length"]] += each.settings["count"]
            assert min(strings.values(), default=100) >= 100
        if "Steps" in claim.text:  # its lengths come from two studies, and each only once
            assert strings == {11: 1000, 25: 1000, 51: 1000, 101: 1000, 251: 100, 501: 100}
