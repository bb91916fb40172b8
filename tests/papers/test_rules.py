"""Each of Wei's rules passes planted results that bear the paper out, and fails wrong ones."""

import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from syntaxlab.papers import published
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.report.results import Results
from syntaxlab.store.parquet import write_table

WEI = {claim.text: claim for claim in wei2026.claims()}
SEEDS = range(4)


class Planter:
    def __init__(self, folder):
        self.folder, self.numbers = folder, itertools.count()

    def __call__(self, **tables):
        """Each table has its coordinates among its columns."""
        outputs = {}
        for measure, rows in tables.items():
            frame = pd.DataFrame(rows).assign(study="s")
            frame = frame.assign(**({} if "source" in frame else {"source": "x"}))
            frame = frame.assign(**({"model": "y"} if "run" in frame else {}))
            names = "study source model seed grammar_seed run P t m deep depth samples"
            keys = [name for name in names.split() if name in frame]
            outputs[f"s/{measure}"] = listed = []
            for values, part in frame.groupby(keys):
                file = f"{next(self.numbers)}.parquet"
                write_table(self.folder / file, pa.Table.from_pandas(part.drop(columns=keys)), {})
                where = {k: np.asarray(v).item() for k, v in zip(keys, values, strict=True)}
                traits = {"builtin_source": where["source"], "given": {}}
                traits |= {"builtin_model": None} if "model" in where else {}
                listed.append((file, where, traits))
        return Results(self.folder, outputs, {}, (), published.VALUES)


def strings(accuracy, n=2000, **columns):
    legal = np.arange(n) % 2 == 0
    right = np.arange(n) < accuracy * n
    return pd.DataFrame({"legal": legal, "accepted": legal == right, **columns})


def rows(make, *axes):
    return [make(*values) for values in itertools.product(*axes)]


def attention(weights):
    cells = np.ndenumerate(weights / weights.sum(1, keepdims=True))
    each = [{"query": q, "key": k, "weight": w} for (q, k), w in cells]
    one = pd.DataFrame(each).assign(probe="p", string=" ".join("x" * 11))
    return pd.concat(one.assign(layer=layer) for layer in range(2))


def wei_cases(claim):
    """The tables of a right result, and then those of wrong ones."""
    text, value, selection = claim.text, claim.paper_value, claim.selections[0]
    measure, fails = selection.measure, claim.band.low < 0
    if measure == "summary":
        run = {"run": "r", "test_examples": 4000, "test_no_verdict": 0}
        return [{measure: [run | {"test_accuracy": x}]} for x in (1.0, 0.97)]
    if "converges" in text:
        return [{measure: {"converged": np.arange(200) < n}} for n in (200, 40)]
    if "Steps" in text:

        def steps(power, converging):
            n = np.repeat([25, 51, 101], 10)
            converged = np.arange(30) % 10 < converging
            return {measure: {"length": n, "iterations": n**power, "converged": converged}}

        return [steps(1, 10), steps(0.3, 10), steps(2, 10), steps(1, 1)]
    if "costs" in text or "Ten seeds are" in text:

        def runs(standard, deep):
            def run(seed, share):
                return strings((deep if share else standard) - seed / 1000, seed=seed, deep=share)

            return {measure: pd.concat(rows(run, SEEDS, [0, 0.3]))}

        return [runs(1, 0.97), runs(0.8, 0.8)]
    if measure == "length":
        wrong = {1: [0.9], 0.5: [0.75], 0.745: [1, 0.5]}[value]
        return [{measure: strings(x)} for x in (value, *wrong)]
    if measure == "depth":

        def by_depth(most, one):
            depths = selection.where["depth"]
            each = (strings(one if d == depths[1] else most, depth=d) for d in depths)
            return {measure: pd.concat(each)}

        return (
            [by_depth(0.5, 0.5), by_depth(0.5, 1)] if fails else [by_depth(1, 1), by_depth(1, 0.8)]
        )
    if measure == "alignment":

        def aligned(r):
            def row(seed, scope, untrained):
                known = {"seed": seed, "scope": scope, "untrained": untrained, "is_start": True}
                at = r + seed / 1000
                return known | {
                    "channel": 0,
                    "r": at,
                    "low": at - 0.01,
                    "high": at + 0.01,
                    "n": 200,
                }

            return {measure: rows(row, SEEDS, ["example", "strings"], [None, 0])}

        return [aligned(r) for r in (value, 0.95, 0.4 if fails else 0)]
    if measure == "variance":
        wrong = 0.05
        return [{measure: [{"variance": x, "low": x, "high": x, "n": 100}]} for x in (value, wrong)]
    if measure == "attention":
        i, j = np.indices((11, 11))
        maps = 1 + 50 * (j == 1), np.ones((11, 11)), 1.0 * (abs(i - j) <= 1)
        return [{measure: attention(each)} for each in maps]
    names = [(name, None) for name in published.INTERVENTIONS]
    names += [("freeze random", share) for share in published.RANDOM_FREEZE]

    def interfered(x):
        converged = np.arange(2000) >= x * 2000
        each = (
            strings(x, intervention=n, amount=a, applied_at=1, converged=converged)
            for n, a in names
        )
        return {measure: pd.concat(each).astype({"amount": float})}

    wrong = [0.9] if value > 0.95 else [1] if value < 0.55 else [1, 0.5]
    return [interfered(x) for x in (value, *wrong)]


@pytest.mark.parametrize("text", [text for text in WEI if "parameter counts" not in text])
def test_a_rule_passes_the_papers_result_and_fails_planted_wrong_ones(tmp_path, text):
    claim, plant = WEI[text], Planter(tmp_path)
    cases = wei_cases(claim)
    right, *wrong = (claim.measure(*[plant(**each)] * len(claim.selections)) for each in cases)
    assert claim.band.verdict(right) == "reproduced"
    for estimate in wrong:
        assert estimate.value not in claim.band
        assert claim.band.verdict(estimate) != "reproduced"


def test_one_wrong_parameter_count_fails(tmp_path):
    claim, plant = WEI["The eight models have the stated parameter counts"], Planter(tmp_path)
    for last, verdict in (0, "reproduced"), (1, "not reproduced"):
        counts = *published.PARAMETERS[:-1], published.PARAMETERS[-1] + last
        models = (plant(summary=[{"run": "r", "parameters": n}]) for n in counts)
        assert claim.band.verdict(claim.measure(*models)) == verdict
