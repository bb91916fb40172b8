"""The claims of Wei 2026. They read the studies of `config.yaml` by name.

"100%" is taken to mean at least 95%, since no finite test can show more.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.intervals import Estimate, exact, mean, proportion
from syntaxlab.report import published
from syntaxlab.report.claims.rules import Band, Claim, around, first_seed, pick
from syntaxlab.report.collapse import power_law
from syntaxlab.report.results import Results
from syntaxlab.report.tables import wei
from syntaxlab.report.tables.accuracy import accuracy_of, failures_to_converge

PERFECT, FAILS = Band(low=0.95), Band(high=0.65)
R_MARGIN, ACCURACY_MARGIN = 0.15, 0.1
_BALANCED = "balanced accuracy, first seed, over strings"
_DEEPER = tuple(range(2, 11))


def _accuracy(measure: str, results: Results, **where: Any) -> Estimate:
    return accuracy_of(first_seed(results[measure], **where))


def _row(frame: pd.DataFrame, value: str) -> Estimate:
    return Estimate(*frame.iloc[0][[value, "low", "high", "n"]])


def _parameters(results: Results) -> Estimate:
    runs = pick(results["summary"], study=("capacity", "transformers"))
    if len(runs.drop_duplicates(["model", "width"])) < len(published.PARAMETERS):
        raise NotApplicable("not all eight models were trained")
    return exact(
        len(set(runs["parameters"]) & set(published.PARAMETERS)), len(published.PARAMETERS)
    )


def _in_distribution(results: Results, **where: Any) -> Estimate:
    """Of the worst model, where there are several."""
    run = (
        first_seed(results["summary"], status="trained", **where)
        .sort_values("test_accuracy")
        .iloc[0]
    )
    return proportion(
        np.arange(run["test_examples"]) < round(run["test_accuracy"] * run["test_examples"])
    )


def _growth(results: Results) -> Estimate:
    strings = pick(results["length"], study="main", converged=True)
    steps = strings[strings["length"] > 12].groupby("length")["iterations"].mean()
    return power_law(steps.index.to_numpy(float), steps.to_numpy(float))


def _length_cost(results: Results) -> Estimate:
    strings = pick(results["length"], study="depth", length=101)
    standard, deep = (pick(strings, model=model) for model in ("nca", "nca_deep"))
    seeds = sorted(set(standard["seed"]) & set(deep["seed"]))
    return mean(
        [
            accuracy_of(pick(standard, seed=s)).value - accuracy_of(pick(deep, seed=s)).value
            for s in seeds
        ]
    )


def _generalisation() -> Iterator[Claim]:
    length, depth = partial(_accuracy, "length"), partial(_accuracy, "depth", study="depth")
    yield Claim(
        "The eight models have the stated parameter counts",
        8,
        "counts matched",
        Band(8, 8),
        _parameters,
    )
    yield Claim(
        "The NCA is right on the training distribution",
        1,
        "test accuracy, over strings",
        Band(low=0.99),
        partial(_in_distribution, study="main"),
    )
    for n in 51, 101, 501, 1001:
        yield Claim(
            f"The NCA is right at length {n - 1}",
            1,
            _BALANCED,
            PERFECT,
            partial(length, study="main", length=n),
        )
    yield Claim(
        "Steps to convergence grow about linearly with length",
        1,
        "log-log slope for strings that converge, over lengths above 12",
        around(1, 0.3),
        _growth,
    )
    yield Claim(
        "The standard NCA handles depths 0 and 1",
        1,
        _BALANCED,
        PERFECT,
        partial(depth, model="nca", inputs="pure", depth=(0, 1)),
    )
    yield Claim(
        "The standard NCA fails on pure nesting from depth 2",
        None,
        _BALANCED,
        FAILS,
        partial(depth, model="nca", inputs="pure", depth=_DEEPER),
    )
    for inputs, reach in ("pure", 10), ("mixed", 7):
        yield Claim(
            f"The deep-augmented NCA reaches depth {reach} on {inputs} inputs",
            1,
            _BALANCED,
            PERFECT,
            partial(depth, model="nca_deep", inputs=inputs, depth=reach),
        )
    yield Claim(
        "Deep augmentation costs length generalisation",
        None,
        "drop in balanced accuracy at length 101, over seeds",
        Band(low=0.01),
        _length_cost,
    )


def _r(results: Results, scope: str = "strings", **where: Any) -> Estimate:
    return _row(first_seed(wei.start_alignment(results, scope), **where), "r")


def _variance(results: Results, source: str) -> Estimate:
    return _row(first_seed(results["variance"], study="languages", source=source), "variance")


def _untrained(results: Results) -> Estimate:
    return mean(
        pick(results["alignment"], study="main", scope="strings").dropna(subset="untrained")["r"]
    )


def _organisation() -> Iterator[Claim]:
    main = published.ALIGNMENT["arithmetic"]
    yield Claim(
        "The grid correlates with the chart of id + id * id",
        main,
        "r, first seed",
        around(main, R_MARGIN),
        partial(_r, scope="example", study="main"),
    )
    for source, r in published.ALIGNMENT.items():
        yield Claim(
            f"The grid correlates with the chart over 200 strings of {source}",
            r,
            "r, first seed, over strings",
            around(r, R_MARGIN),
            partial(_r, study="languages", source=source),
        )
    base = published.UNTRAINED_ALIGNMENT
    yield Claim(
        "An untrained grid does not correlate with the chart",
        base,
        "mean r, over initialisations",
        around(base, R_MARGIN),
        _untrained,
    )
    for source, variance in published.GRID_VARIANCE.items():
        ordered = source in published.ALIGNMENT
        text = f"The grid is {'ordered' if ordered else 'flat'} for {source}"
        yield Claim(
            text,
            variance,
            "grid variance, first seed, over strings",
            Band(low=0.1) if ordered else Band(high=0.01),
            partial(_variance, source=source),
        )


def _over_seeds(column: str, results: Results) -> Estimate:
    return mean(pick(wei.robustness(results), study="seeds", length=501)[column])


def _robustness() -> Iterator[Claim]:
    yield Claim(
        "Ten seeds are right at length 500",
        0.9933,
        "mean balanced accuracy, over seeds",
        PERFECT,
        partial(_over_seeds, "accuracy"),
    )
    yield Claim(
        "Ten seeds align with the chart",
        0.6,
        "mean r, over seeds",
        around(0.6, R_MARGIN),
        partial(_over_seeds, "r"),
    )
    for width in 4, 8, 32:
        yield Claim(
            f"Width {width} is right at length 500",
            1,
            _BALANCED,
            PERFECT,
            partial(_accuracy, "length", study="capacity", width=width, length=501),
        )


def _worst(results: Results, **where: Any) -> Estimate:
    strings = pick(results["interventions"], study="main", **where)
    return min(
        accuracy_of(rows) for _, rows in strings.groupby(["amount", "applied_at"], dropna=False)
    )


def _interventions() -> Iterator[Claim]:
    for name in "noise", "reset", "shuffle":
        yield Claim(
            f"The NCA recovers from one {name} intervention",
            1,
            "balanced accuracy in the worst condition, over strings",
            PERFECT,
            partial(_worst, intervention=name),
        )
    cases: list[tuple[str, dict[str, Any]]] = [
        (name, {})
        for name in ("sustained shuffle", "freeze upper", "freeze lower", "freeze diagonal")
    ]
    for name, amount in cases + [
        ("freeze random", {"amount": share}) for share in published.RANDOM_FREEZE
    ]:
        value = published.intervention_accuracy(name, amount.get("amount", np.nan))
        text = f"Accuracy under {name}" + "".join(f" {share:.0%}" for share in amount.values())
        yield Claim(
            text,
            value,
            _BALANCED,
            PERFECT if value == 1 else around(value, ACCURACY_MARGIN),
            partial(_worst, intervention=name, **amount),
        )
    yield Claim(
        "Sustained shuffling stops convergence",
        0.76,
        "share not converged, over strings",
        around(0.76, 0.15),
        lambda results: failures_to_converge(
            pick(results["interventions"], study="main", intervention="sustained shuffle")
        ),
    )


def _transformers() -> Iterator[Claim]:
    length, depth = (
        partial(_accuracy, "length"),
        partial(_accuracy, "depth", study="transformer_depth", inputs="pure"),
    )
    yield Claim(
        "All four Transformers are right on the training distribution",
        1,
        "the worst one's test accuracy, over strings",
        Band(low=0.99),
        partial(_in_distribution, study="transformers"),
    )
    for width in 8, 16, 32:
        yield Claim(
            f"The Transformer of width {width} is near chance at length 50",
            0.5,
            _BALANCED,
            FAILS,
            partial(length, study="transformers", width=width, length=51),
        )
    yield Claim(
        "The Transformer of width 64 is right at length 1000",
        1,
        _BALANCED,
        PERFECT,
        partial(length, study="transformers", width=64, length=1001),
    )
    yield Claim(
        "Its attention is not local",
        0.33,
        "mean locality score, over probes and layers",
        Band(0.28, 0.38),
        lambda results: mean(pick(wei.locality(results), study="attention")["locality"]),
    )
    yield Claim(
        "It fails on pure nesting from depth 2",
        None,
        _BALANCED,
        FAILS,
        partial(depth, model="tf64", depth=_DEEPER),
    )
    yield Claim(
        "Deep-augmented, it reaches depth 7",
        1,
        _BALANCED,
        PERFECT,
        partial(depth, model="tf64_deep", depth=7),
    )
    yield Claim(
        "Deep-augmented, it regresses at length 100",
        0.745,
        _BALANCED,
        around(0.745, ACCURACY_MARGIN),
        partial(length, study="transformer_depth", model="tf64_deep", length=101),
    )


def claims() -> Iterator[Claim]:
    for group in _generalisation, _organisation, _robustness, _interventions, _transformers:
        yield from group()
