"""The claims of Wei 2026. They read the studies of `config.yaml` by name."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.intervals import Estimate, exact, mean
from syntaxlab.report import published
from syntaxlab.report.claims import wei2026_appendix
from syntaxlab.report.claims.accuracies import (
    ACCURACY_MARGIN,
    BALANCED,
    DEEPER,
    FAILS,
    PERFECT,
    first_accuracy,
    in_distribution,
)
from syntaxlab.report.claims.rules import Band, Claim, around, first_seed, pick
from syntaxlab.report.collapse import power_law
from syntaxlab.report.results import Results
from syntaxlab.report.tables import wei
from syntaxlab.report.tables.accuracy import accuracy_of, failures_to_converge

R_MARGIN = 0.15


def _row(frame: pd.DataFrame, value: str) -> Estimate:
    return Estimate(*frame.iloc[0][[value, "low", "high", "n"]])


def _parameters(results: Results) -> Estimate:
    runs = pick(results["summary"], study=("capacity", "transformers"))
    stated = set(published.PARAMETERS)
    if len(runs.drop_duplicates(["model", "width"])) < len(stated):
        raise NotApplicable("not all eight models were trained")
    return exact(len(stated & set(runs["parameters"])), len(stated))


def _growth(results: Results) -> Estimate:
    strings = pick(results["length"], study="main", converged=True)
    steps = strings[strings["length"] > 12].groupby("length")["iterations"].mean()
    return power_law(steps.index.to_numpy(float), steps.to_numpy(float))


def _length_cost(results: Results) -> Estimate:
    strings = pick(results["length"], study="depth", length=101)
    standard, deep = (pick(strings, model=model) for model in ("nca", "nca_deep"))
    seeds = sorted(set(standard["seed"]) & set(deep["seed"]))
    pairs = [(pick(standard, seed=seed), pick(deep, seed=seed)) for seed in seeds]
    return mean([accuracy_of(a).value - accuracy_of(b).value for a, b in pairs])


def _generalisation() -> Iterator[Claim]:
    length = partial(first_accuracy, "length")
    depth = partial(first_accuracy, "depth", study="depth")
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
        partial(in_distribution, study="main"),
    )
    for n in 51, 101, 501, 1001:
        yield Claim(
            f"The NCA is right at length {n - 1}",
            1,
            BALANCED,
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
        BALANCED,
        PERFECT,
        partial(depth, model="nca", inputs="pure", depth=(0, 1)),
    )
    yield Claim(
        "The standard NCA fails on pure nesting from depth 2",
        None,
        BALANCED,
        FAILS,
        partial(depth, model="nca", inputs="pure", depth=DEEPER),
    )
    for inputs, reach in ("pure", 10), ("mixed", 7):
        yield Claim(
            f"The deep-augmented NCA reaches depth {reach} on {inputs} inputs",
            1,
            BALANCED,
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
    rows = pick(results["alignment"], study="main", scope="strings")
    return mean(rows.dropna(subset="untrained")["r"])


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
            BALANCED,
            PERFECT,
            partial(first_accuracy, "length", study="capacity", width=width, length=501),
        )


def _worst(results: Results, **where: Any) -> Estimate:
    strings = pick(results["interventions"], study="main", **where)
    conditions = strings.groupby(["amount", "applied_at"], dropna=False)
    return min(accuracy_of(rows) for _, rows in conditions)


def _unsettled(results: Results) -> Estimate:
    strings = pick(results["interventions"], study="main", intervention="sustained shuffle")
    return failures_to_converge(strings)


def _interventions() -> Iterator[Claim]:
    for name in "noise", "reset", "shuffle":
        yield Claim(
            f"The NCA recovers from one {name} intervention",
            1,
            "balanced accuracy in the worst condition, over strings",
            PERFECT,
            partial(_worst, intervention=name),
        )
    lasting = "sustained shuffle", "freeze upper", "freeze lower", "freeze diagonal"
    cases: list[tuple[str, dict[str, Any]]] = [(name, {}) for name in lasting]
    cases += [("freeze random", {"amount": share}) for share in published.RANDOM_FREEZE]
    for name, amount in cases:
        value = published.intervention_accuracy(name, amount.get("amount", np.nan))
        text = f"Accuracy under {name}" + "".join(f" {share:.0%}" for share in amount.values())
        yield Claim(
            text,
            value,
            BALANCED,
            PERFECT if value == 1 else around(value, ACCURACY_MARGIN),
            partial(_worst, intervention=name, **amount),
        )
    yield Claim(
        "Sustained shuffling stops convergence",
        0.76,
        "share not converged, over strings",
        around(0.76, 0.15),
        _unsettled,
    )


def claims() -> Iterator[Claim]:
    for group in _generalisation, _organisation, _robustness, _interventions:
        yield from group()
    yield from wei2026_appendix.claims()
