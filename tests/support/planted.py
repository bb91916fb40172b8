"""Results with made-up numbers for every measure that a table or figure reads, held in memory."""

import itertools
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from syntaxlab.papers import published
from syntaxlab.report.results import Results
from syntaxlab.store.summary import SUMMARY

SHAPE = {"L": 2, "s": 2, "v": 4, "m": 2}
SETTINGS = {
    **SHAPE, "n_c": None, "zipf": 0, "tokens": "words", "task": "root", "max_length": 6,
    "width": 4, "lr": 0.1, "steps": 10, "batch": 8, "t": 3, "sentence_length": 4,
}  # fmt: skip
OF_SOURCE = "rhm_theory", "bayes_floor", "token_correlations", "text_correlations"
#: No figure of these has P on an axis, so they get one value of it, which is quicker.
ONE_SIZE = {"length", "depth", "interventions", "decoding", "alignment_controls", "grids"}
ONE_SIZE |= {"transduction", "question_formation"}
#: The settings that each measure sweeps or records in any study.
AXES = {
    "length": {"length": [9]},
    "near_misses": {"length": [13], "shape": ["nested"]},
    "depth": {"depth": [2], "inputs": ["pure"]},
    "alignment_controls": {"sample": ["nested"], "channel": [0]},
    "verdict_steps": {"length": [9], "depth": [2]},
    "in_context": {"context_sentences": [0, 4], "ngram_order": [2]},
    "tests": {"test": ["pairs"]},
    "token_correlations": {"samples": [64, 256]},
}
_OUTPUT_SCORES = {
    "exact_match": bool, "first_token": bool, "right_tokens": float, "scored_tokens": 1,
}  # fmt: skip


def _verdicts(n=24, **more):
    return {
        "string": [f"s{k}" for k in range(n)],
        "tokens": [2 + k % 7 for k in range(n)],
        "legal": [k % 2 == 0 for k in range(n)],
        "kind": ["legal", "moved"] * (n // 2),
        "too_long": False,
        "iterations": 3,
        **dict.fromkeys(["accepted", "converged", "seen_in_training"], bool),
        **dict.fromkeys(["by_length", "by_counts", "by_bigrams"], bool),
        **more,
    }


def _scores(*names, **more):
    return {**dict.fromkeys(names, float), "low": 0.0, "high": 1.0, "n": 20, **more}


def _columns(measure, where):
    """Return a measure's columns: a value, a list of values, or a type to draw at random."""
    cells = {"string": "a b", "i": [0, 0, 1, 1], "j": [0, 1, 0, 1]}
    return {
        "summary": {
            **dict.fromkeys(["validation_loss", "test_loss", "test_loss_error"], float),
            "test_accuracy": float if where.get("P") == 16 else 0.99,
            "status": "trained", "parameters": 9, "test_no_verdict": 0, "test_set": "a",
            "test_examples": 50,
        },
        "log": _scores("train_loss", "validation_loss", "validation_kl", step=[1, 2]),
        "length": _verdicts(length=where.get("length")),
        "near_misses": _verdicts(length=13),
        "depth": _verdicts(length=7),
        "whole_test": _verdicts(),
        "interventions": _verdicts(
            intervention="freeze upper", amount=np.nan, applied_at=2, extra_iterations=float
        ),
        "language_model": _scores(
            "loss", "entropy", "kl", by=["all", "position", "position"], value=[None, 1, 2],
            tokens=50, grammatical=0.5, samples=9,
        ),
        "in_context": _scores("kl", "ngram_kl", ngram_low=0.0, ngram_high=1.0, no_verdict=0),
        "minimal_pairs": {
            "kind": ["is → are"] * 12 + ["( → a"] * 12, "window": [4, 5] * 12, "right": float,
            "by_trigrams": float, "both": bool, "seen_in_training": bool,
        },
        "probes": _scores(
            "accuracy", "untrained", "window", "majority", "ceiling", target="depth",
            layer=["layer 1", "layer 2"],
        ),
        "brackets": _scores(
            "f1", "untrained", "right_branching", "left_branching", "ceiling",
            layer=["layer 1", "layer 2"],
        ),
        "kl_by_rule": {
            "step": [0, 0, 8, 8], "rule": ["S -> A", "A -> 'a'"] * 2, "nonterminal": ["S", "A"] * 2,
            "lexical": [False, True] * 2, "uses": 4, "kl": float,
        },
        "tests": {
            "item": list(range(24)), "phenomenon": "agreement", "label": None, "chance": 0.5,
            **dict.fromkeys(["correct", "all_predictions", "seen_in_training"], bool),
            **dict.fromkeys(["score", "loss", "oracle_loss", "kl"], float),
            "tie": False, "tokens": 5, "words": 5, "unknown_words": 0, "no_verdict": False,
        },
        "transduction": {
            "test": ["held_out"] * 12 + ["longer"] * 12, "input_length": [4] * 12 + [9] * 12,
            "seen_in_training": bool, "no_verdict": False,
            **{
                prefix + name: value
                for prefix in ("", "copy_", "commonest_")
                for name, value in _OUTPUT_SCORES.items()
            },
        },
        "question_formation": {
            "test": ["held_out"] * 12 + ["withheld"] * 12,
            **dict.fromkeys(["hierarchical_first_token", "linear_first_token"], bool),
            **dict.fromkeys(["hierarchical_exact_match", "linear_exact_match"], bool),
        },
        "symbol_recovery": {
            "level": [1, 2], "accuracy": float, "chance": float, "ungrouped_share": float,
            "P_predicted": [20.0, 40.0],
        },
        "grids": {**cells, "iteration": 1, "channel0": float, "in_chart": bool},
        "variance": _scores("variance", "stripes_variance"),
        "alignment": _scores(
            "r", scope=["example", "strings", "strings"], untrained=[None, None, 0],
            nonterminal="S", is_start=True, channel=0, stripes_r=0.5, r_with_stripes=0.5,
        ),
        "alignment_controls": _scores("r", predictor=["model", "end tokens"]),
        "tree_alignment": _scores(
            "r", trained=[True, True, False], question="intact", level=1, channel=[0, 1, 0]
        ),
        "decoding": _scores("accuracy", target="chart", features="trained grid"),
        "patching": _scores("flipped", region="diagonal", once_at=np.nan, into_legal=True),
        "verdict_steps": _scores("steps", legal=True, tokens=9),
        "attention": {
            "probe": "flat", "string": "a b", "layer": 1, "query": cells["i"], "key": cells["j"],
            "weight": float,
        },
        "sensitivity": {"level": 1, "layer": [1, 2], "ratio": float},
        "rhm_theory": {
            "level": [0, 1, 2], "context": [0, 1, 3], "P_level": [1.0, 20.0, 40.0],
            "loss_bound": float, "bayes_loss": float,
        },
        "bayes_floor": {"bayes_loss": float},
        "token_correlations": {
            "distance": [1, 2, 3], "correlation": float, "noise_floor": 0.01, "exact": float,
            "predicted": float,
        },
        "text_correlations": {"distance": [1, 2, 3], "correlation": float},
    }[measure]  # fmt: skip


def _table(measure, where, numbers):
    """Return a measure's rows. They depend on `numbers`, the seed and the axes, and on no more."""
    columns = _columns(measure, where)
    key = numbers, measure, [where.get(name) for name in ("seed", "P", *AXES.get(measure, []))]
    random = np.random.default_rng(zlib.crc32(repr(key).encode()))
    n = max((len(each) for each in columns.values() if isinstance(each, list)), default=1)
    for name, each in columns.items():
        if each is float:
            columns[name] = np.sort(random.uniform(0.1, 0.9, n))[::-1]
        elif each is bool:
            columns[name] = random.random(n) < 0.7
        elif not isinstance(each, list):
            columns[name] = [each] * n
    return pa.table(columns)


class Planted(Results):
    """Results whose files are tables in memory."""

    tables = {}  # noqa: RUF012
    _absent = frozenset()

    def _table(self, measure, file):
        table = self.tables[file]
        if measure == "summary":
            table = pa.Table.from_pylist(table.to_pylist(), SUMMARY)
        return table, {}


def _outputs(measure, study, numbers, changes, swept, sizes):
    """Yield the file, coordinates and settings of each result of one condition."""
    settings = SETTINGS | {name: changes[name] for name in changes.keys() & SETTINGS.keys()}
    of_source = measure in OF_SOURCE
    if of_source:
        settings = {name: settings[name] for name in (*SHAPE, "n_c", "zipf", "tokens")}
    own = {"measure.negatives": "hard", "at": 30}
    own = {} if of_source or measure in ("summary", "log") else own
    own = {name: changes.get(name, value) for name, value in own.items()}
    axes = AXES.get(measure, {})
    for seed, P, *values in itertools.product(
        [0, 1], [None] if of_source else sizes, *axes.values()
    ):
        where = {"study": study, "source": "mine", **SHAPE, "seed": seed}
        where |= {name: settings[name] for name in swept if name in settings}
        if not of_source:
            run = f"runs/{zlib.crc32(repr([settings, seed, P]).encode())}"
            where |= {"model": "net", "t": 3, "P": P, "run": run}
        where |= own | dict(zip(axes, values, strict=True))
        traits = {"builtin_source": None} | (
            {} if of_source else {"builtin_model": None, "given": {}}
        )
        file = repr([measure, where.get("run"), settings, own, values, seed, numbers])
        Planted.tables[file] = _table(measure, where, numbers)
        yield repr(where), (file, where, settings | traits | ({} if of_source else {"P": P}))


def planted(measures, conditions, choose=None):
    """Return results with two seeds for each (study, numbers, changed settings) in `conditions`.

    Conditions with the same `numbers` get the same made-up values. A setting is swept, and so is a
    coordinate, in a study that has more than one value of it.
    """
    outputs, sizes = defaultdict(dict), [16] if ONE_SIZE & set(measures) else [16, 64]
    for measure, (study, numbers, changes) in itertools.product(measures, conditions):
        mine = [SETTINGS | each for name, _, each in conditions if name == study]
        swept = [name for name in SETTINGS if len({each[name] for each in mine}) > 1]
        for place, output in _outputs(measure, study, numbers, changes, swept, sizes):
            outputs[f"{study}/{measure}"].setdefault(place, output)
    listed = {key: list(each.values()) for key, each in outputs.items()}
    return Planted(Path(), listed, choose or {}, published=published.VALUES)
