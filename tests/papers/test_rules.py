"""Every claim's rule passes planted results that bear the paper out, and fails wrong ones."""

import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from syntaxlab.papers import published
from syntaxlab.papers.cagnetta2024 import claims as cagnetta2024
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.report.results import Results
from syntaxlab.store.parquet import write_table

WEI = {claim.text: claim for claim in wei2026.claims()}
CLAIMS = WEI | {claim.text: claim for claim in cagnetta2024.claims()}
SEEDS = range(4)
JITTER = np.array([0.999, 1.001, 0.998, 1.002])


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


def curves(step_at, ms=(4,), ts=(7,), floor=0.0):
    """Loss falls by 1 at each level's step, which `step_at(P_level, t)` places."""

    def predicted(m, level):
        return 16 * m ** (2 * level - 1)

    def run(seed, m, t, P):
        steps = (step_at(predicted(m, level), t) * JITTER[seed] for level in (1, 2, 3))
        loss = floor + sum(1 / (1 + (P / at) ** 2) for at in steps) + (JITTER[seed] - 1)
        return {
            "seed": seed,
            "m": m,
            "t": t,
            "P": P,
            "run": f"{seed} {m} {t} {P}",
            "test_loss": loss,
        }

    def level(m, n):
        return {"m": m, "level": n, "P_level": predicted(m, n), "bayes_loss": 3.0 - n, "context": 1}

    return {
        "summary": rows(run, SEEDS[:3], ms, ts, [4**k for k in range(1, 13)]),
        "rhm_theory": rows(level, ms, range(4)),
        "bayes_floor": [{"t": t, "bayes_loss": 0.0} for t in ts],
    }


def text_tables(corpus, beta=1.4, z=2.8, alpha=0.1):
    distances = np.arange(1, 17)

    def sampled(seed, P, d):
        correlation = P**-0.5 * (1 + (d / P ** (1 / z)) ** -1.4) ** JITTER[seed]
        return {"seed": seed, "samples": P, "distance": d, "correlation": correlation}

    def run(seed, P, t):
        loss = t ** (-alpha * z) * (2 + np.exp(-np.log(P / t**z) / 4)) ** JITTER[seed]
        return {"seed": seed, "P": P, "t": t, "run": f"{seed} {P} {t}", "test_loss": loss}

    tables = {
        "text_correlations": {"distance": distances, "correlation": distances**-beta},
        "token_correlations": rows(sampled, SEEDS[:2], [2**8, 2**10, 2**12], distances),
        "summary": rows(run, SEEDS[:2], [2**7, 2**11, 2**15], [1, 2, 4]),
    }
    return {name: pd.DataFrame(each).assign(source=corpus) for name, each in tables.items()}


def cagnetta_cases(claim):
    text, selection = claim.text, claim.selections[0]
    if (corpus := selection.where["builtin_source"]) != "rhm":
        z, alpha = published.COLLAPSE[corpus]
        right = {"beta": published.BETA[corpus], "z": z, "alpha": alpha}
        wrong = {"beta": 0.8} if "power" in text else {"alpha": 0.2} if "α" in text else {"z": 1.2}
        kept = selection.measure, *selection.also
        both = text_tables(corpus, **right), text_tables(corpus, **right | wrong)
        return [{name: tables[name] for name in kept} for tables in both]
    if selection.measure in ("token_correlations", "rhm_theory"):

        def grammars(ratio):
            def row(seed, level):
                ours = dict.fromkeys(["exact", "error", "loss_bound"], ratio * JITTER[seed])
                theirs = {"predicted": 1, "noise_floor": 1, "bayes_loss": 0.9}
                return {"grammar_seed": seed, "level": level, **ours, **theirs}

            return {selection.measure: rows(row, SEEDS, range(1, 5))}

        return [grammars(x) for x in (1, 0.6, 1.5)]
    if selection.measure == "sensitivity":

        def ratios(x):
            def row(seed, P, level, layer):
                ratio = (x if (P == 1) == ("little" in text) else 1 - x) * JITTER[seed]
                return {"seed": seed, "P": P, "level": level, "layer": layer, "ratio": ratio}

            return {"sensitivity": rows(row, SEEDS, [1, 2], [1, 2, 3], [1, 4])}

        return [ratios(x) for x in (claim.paper_value, 1 - claim.paper_value)]
    if "near" in text:
        return [curves(lambda P, t, k=k: k * P) for k in (1, 8, 1 / 8)]
    if "scales" in text:
        return [curves(lambda P, t, k=k: P**k, ms=(4, 8)) for k in (1, 0.5)]
    if "t + 1" in text:
        return [curves(lambda P, t, k=k: P * (t + 1) ** k, ts=(1, 7)) for k in (1, 0)]
    if "before" in text:
        return [curves(lambda P, t, k=k: k * P) for k in (0.3, 2)]
    floors = (1, 0) if "n-gram" in text else (0, 0.3)
    return [curves(lambda P, t: P, floor=floor) for floor in floors]


@pytest.mark.parametrize("text", [text for text in CLAIMS if "parameter counts" not in text])
def test_a_rule_passes_the_papers_result_and_fails_planted_wrong_ones(tmp_path, text):
    claim, plant = CLAIMS[text], Planter(tmp_path)
    cases = (wei_cases if text in WEI else cagnetta_cases)(claim)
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
