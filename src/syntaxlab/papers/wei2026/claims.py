"""The claims of Wei 2026 about its automaton."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.measures.recognition.tables.accuracy import accuracy_of, failures_to_converge
from syntaxlab.numerics.intervals import MISSING, Estimate, exact, mean, mean_over_seeds, proportion
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers import published
from syntaxlab.papers.rules import Band, Claim, Null, Premise, around, pick
from syntaxlab.papers.selection import FEWEST_SEEDS, Selection
from syntaxlab.papers.wei2026 import appendix
from syntaxlab.papers.wei2026.accuracies import (
    BALANCED,
    DEEP,
    DEEPER,
    FAILS,
    LEARNED,
    NCA,
    PERFECT,
    TRANSFORMERS,
    at_length,
    augmented,
    depth_claim,
    in_distribution,
    length_claim,
    nca_on,
    partial_accuracy,
    surface_null,
)
from syntaxlab.report.results import Results

R_MARGIN = 0.15
_STRIPES = "a grid of stripes that ignores the string"
_BY_LENGTH, _BY_DEPTH = "length_generalization", "depth_generalization"


def _estimates(frame: pd.DataFrame, value: str) -> list[Estimate]:
    """Return an `Estimate` for each row, from the column `value` and from `low`, `high` and `n`."""
    return [Estimate(*row) for row in frame[[value, "low", "high", "n"]].itertuples(index=False)]


def _matching_parameter_counts(*models: Results) -> Estimate:
    """Count how many of Wei 2026's eight models have their published parameter counts here.

    `models` holds the results of the four NCAs and then the four Transformers, in order of width.
    """
    counts = (model["summary"]["parameters"].iloc[0] for model in models)
    return exact(sum(a == b for a, b in zip(counts, published.PARAMETERS, strict=True)), 8)


def _iteration_slope(results: Results) -> Estimate:
    """Return the log-log slope of an NCA's number of steps to converge against string length.

    It uses only the lengths above 12 at which at least half of the strings converge, since
    elsewhere the mean would cover only the quickest strings.
    """
    timed = results["length"].dropna(subset="converged").query("length > 12")
    timed = timed.astype({"converged": bool})
    mostly = timed.groupby("length")["converged"].transform("mean") >= 0.5
    steps = timed[mostly & timed["converged"]].groupby("length")["iterations"].mean()
    if len(steps) < 3:
        return MISSING
    return power_law(steps.index.to_numpy(float), steps.to_numpy(float))


def _accuracy_by_seed(strings: pd.DataFrame) -> dict[Any, Estimate]:
    """Return the balanced accuracy of each seed."""
    return {seed: accuracy_of(rows) for seed, rows in strings.groupby("seed")}


def _mean_accuracy(results: Results) -> Estimate:
    """Return the mean over seeds of the balanced accuracy at one length."""
    return mean_over_seeds(list(_accuracy_by_seed(results["length"]).values()), is_share=True)


def _difference(a: Estimate, b: Estimate) -> Estimate:
    """Return a - b, with Newcombe's interval for independent samples."""
    below = math.hypot(a.value - a.low, b.high - b.value)
    above = math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(gap := a.value - b.value, gap - below, gap + above, a.n + b.n)


def _length_cost(results: Results) -> Estimate:
    """Return how much accuracy on long strings falls when training adds deeply nested examples.

    The drop in balanced accuracy is averaged over seeds.
    """
    standard, deep = (_accuracy_by_seed(pick(results["length"], deep=share)) for share in (0, DEEP))
    return mean_over_seeds([_difference(standard[k], deep[k]) for k in standard if k in deep])


def _convergence() -> Iterator[Claim]:
    """Yield the two claims of Fig. 1's right panel: long strings converge, in linear time.

    A grid that never converges stops at the cap of L steps, which is linear too. So the slope is
    taken only where most strings converge, and convergence is a claim of its own.
    """
    timed = at_length(NCA, convergence=("all", "legal")).leaving(convergence="all")
    yield Claim(
        "The grid converges at length 100",
        None,
        "share of strings that converge before the cap",
        Band(low=0.5),
        lambda results: proportion(results["length"]["converged"].dropna().to_numpy(bool)),
        [timed.replace(length=101)],
        is_share=True,
        figure=_BY_LENGTH,
        premises=[LEARNED],
    )
    yield Claim(
        "Steps to convergence grow about linearly with length",
        1,
        "log-log slope, over three or more lengths above 12 at which most strings converge",
        around(1, 0.3),
        _iteration_slope,
        [replace(timed, over=("length",))],
        on_strings=False,
        figure=_BY_LENGTH,
        premises=[Premise("converge at three lengths", lambda r: _iteration_slope(r).n > 0)],
    )


def _generalisation() -> Iterator[Claim]:
    """Yield Wei 2026's claims about generalisation to longer and more deeply nested strings.

    They also cover parameter counts, in-distribution accuracy and the number of steps to converge.
    """
    models = *(NCA.replace(width=width) for width in (4, 8, 16, 32)), *TRANSFORMERS.values()
    yield Claim(
        "The eight models have the stated parameter counts",
        8,
        "counts matched",
        Band(8, 8),
        _matching_parameter_counts,
        [model.across() for model in models],
        fewest_seeds=1,  # training does not change them
    )
    text, quantity = "The NCA is right on the training distribution", "test accuracy"
    yield Claim(text, 1, quantity, Band(low=0.99), in_distribution, [NCA], is_share=True)
    for n in 51, 101, 501, 1001:
        text = f"The NCA is right at length {n - 1}"
        yield length_claim(text, 1, PERFECT, at_length(NCA, length=n), _BY_LENGTH)
    yield from _convergence()
    pure = NCA.of("depth", inputs="pure")
    text = "The standard NCA handles depths 0 and 1"
    yield depth_claim(text, PERFECT, pure.replace(depth=(0, 1)), _BY_DEPTH)
    text = "The standard NCA fails on pure nesting from depth 2"
    yield depth_claim(text, FAILS, pure.replace(depth=DEEPER), _BY_DEPTH)
    for inputs, reach in ("pure", 10), ("mixed", 7):
        text = f"The deep-augmented NCA reaches depth {reach} on {inputs} inputs"
        tests = augmented(pure).replace(inputs=inputs, depth=tuple(range(reach + 1)))
        yield depth_claim(text, PERFECT, tests, _BY_DEPTH)
    yield Claim(
        "Deep augmentation costs length generalisation",
        None,
        "drop in balanced accuracy at length 101, over seeds",
        Band(low=0.01),
        _length_cost,
        [at_length(augmented(NCA), length=101, deep=(0, DEEP)).across("deep")],
        fewest_seeds=FEWEST_SEEDS,
    )


def _trained_r(results: Results, scope: str = "strings") -> Estimate:
    """Return the Pearson correlation between a trained NCA's final cells and the CKY chart.

    It compares channel 0 of each cell with whether the start symbol derives that cell's span.
    `scope` is 'strings' for a sample of strings, or 'example' for a single example string. With
    several seeds, the result is their mean.
    """
    return mean_over_seeds(_estimates(start_alignment(results, scope), "r"))


def _stripes(rows: pd.DataFrame, column: str) -> float:
    """Return the mean of a column that scores a grid of stripes, or NaN if it was not measured."""
    return mean(rows.reindex(columns=[column])[column].to_numpy(float)).value


def _r_of_stripes(scope: str = "strings") -> Null:
    """Return the null for `_trained_r`, which is a grid of stripes on the same strings."""
    return Null(_STRIPES, lambda results: _stripes(start_alignment(results, scope), "stripes_r"))


def _untrained_r(results: Results) -> Estimate:
    """Return the root mean square of untrained NCAs' Pearson correlations with the CKY chart.

    The signed mean would be near 0 however large each r is, since either sign is equally likely. A
    constant grid, which has no r, counts as uncorrelated.
    """
    rows = pick(results["alignment"], scope="strings").dropna(subset="untrained")
    if rows.empty:
        raise NotApplicable("no untrained model was measured")
    *squares, n = mean(rows["r"].fillna(0) ** 2)
    value, low, high = np.sqrt(np.clip(squares, 0, 1))
    return Estimate(value, low, high, n)


def _aligned(source: str) -> Selection:
    """Return a query for the correlations between the cells of Wei 2026's NCA and the CKY chart.

    `source` names the built-in language that the NCA was trained on.
    """
    return nca_on(source).of("alignment").leaving(sample="training")


def _organisation() -> Iterator[Claim]:
    """Yield Wei 2026's claims about the structure of the NCA's final grid of cells.

    They concern the cells' correlation with the CKY chart, and their variance across the grid.
    """
    main = published.ALIGNMENT["arithmetic"]
    yield Claim(
        "The grid correlates with the chart of id + id * id",
        main,
        "r",
        around(main, R_MARGIN),
        partial(_trained_r, scope="example"),
        [NCA.of("alignment", example="id + id * id")],
        on_strings=False,
        figure="cky_alignment",
        null=_r_of_stripes("example"),
        premises=[LEARNED],
    )
    for source, r in published.ALIGNMENT.items():
        yield Claim(
            f"The grid's r with the chart, on 200 strings of {source}, is near the paper's",
            r,
            "r",
            around(r, R_MARGIN),
            _trained_r,
            [_aligned(source)],
            figure="cky_alignment" if source == "arithmetic" else "regular_controls",
            null=_r_of_stripes(),
            premises=[LEARNED],
        )
    base = round(math.hypot(published.UNTRAINED_ALIGNMENT, published.UNTRAINED_ALIGNMENT_SD), 3)
    yield Claim(
        "An untrained grid does not correlate with the chart",
        base,
        "root mean square of r, over initialisations",
        Band(high=base + R_MARGIN),
        _untrained_r,
        [_aligned("arithmetic").across()],
        figure="cky_alignment",
        fewest_seeds=FEWEST_SEEDS,
    )
    stripes = Null(_STRIPES, lambda results: _stripes(results["variance"], "stripes_variance"))
    for source, variance in published.GRID_VARIANCE.items():
        ordered = source in published.ALIGNMENT
        yield Claim(
            f"The grid is {'ordered' if ordered else 'flat'} for {source}",
            variance,
            "grid variance",
            Band(low=0.1) if ordered else Band(high=0.01),
            lambda results: _estimates(results["variance"], "variance")[0],
            [nca_on(source).of("variance")],
            figure="regular_controls",
            null=stripes if ordered else None,
            premises=[LEARNED],
        )


def _robustness() -> Iterator[Claim]:
    """Yield Wei 2026's claims that the NCA's results hold for other seeds and network widths."""
    at_500 = at_length(NCA, length=501)
    yield Claim(
        "Ten seeds are right at length 500",
        0.9933,
        "mean balanced accuracy, over seeds",
        PERFECT,
        _mean_accuracy,
        [at_500.across()],
        figure=_BY_LENGTH,
        null=surface_null("length"),
        fewest_seeds=FEWEST_SEEDS,
    )
    yield Claim(
        "Ten seeds align with the chart",
        0.6,
        "mean r, over seeds",
        around(0.6, R_MARGIN),
        _trained_r,
        [_aligned("arithmetic").across()],
        figure="cky_alignment",
        null=_r_of_stripes(),
        fewest_seeds=FEWEST_SEEDS,
    )
    for width in 4, 8, 32:
        text = f"Width {width} is right at length 500"
        yield length_claim(text, 1, PERFECT, at_500.replace(width=width))


def _worst_accuracy(results: Results, **where: Any) -> Estimate:
    """Return an NCA's worst balanced accuracy when its cells are perturbed during inference.

    `where` selects the perturbation, as in `intervention="noise"`. The minimum is taken over the
    strengths and the time steps at which it was applied.
    """
    strings = pick(results["interventions"], **where)
    conditions = strings.groupby(["amount", "applied_at"], dropna=False)
    return min(accuracy_of(rows) for _, rows in conditions)


def _not_converged(results: Results, intervention: str = "sustained shuffle") -> Estimate:
    """Return the share of strings on which an NCA never settles under this intervention."""
    return failures_to_converge(pick(results["interventions"], intervention=intervention))


def _interventions() -> Iterator[Claim]:
    """Yield Wei 2026's claims about adding noise to, resetting, shuffling or freezing NCA cells."""
    runs = [NCA.of("interventions")]
    freezes = [runs[0].leaving(frozen="held", exempt_readout=False)]
    claim = partial(Claim, is_share=True, figure="interventions")
    # Accuracy alone cannot tell a grid that recovers from one that was never harmed.
    untouched = Null("no intervention", lambda r: _worst_accuracy(r, intervention="none").value)
    for name in "noise", "reset", "shuffle":
        text = f"The NCA recovers from one {name} intervention"
        quantity = "balanced accuracy in the worst condition"
        measure = partial(_worst_accuracy, intervention=name)
        yield claim(text, 1, quantity, PERFECT, measure, runs, null=untouched)
    lasting = "sustained shuffle", "freeze upper", "freeze lower", "freeze diagonal"
    cases = [
        (n, published.INTERVENTIONS[n], partial(_worst_accuracy, intervention=n)) for n in lasting
    ]
    for share, value in published.RANDOM_FREEZE.items():
        measure = partial(_worst_accuracy, intervention="freeze random", amount=share)
        cases.append((f"freeze random {share:.0%}", value, measure))
    for name, value, measure in cases:
        band, of = partial_accuracy(value), freezes if name.startswith("freeze") else runs
        premises = [] if band == PERFECT else [LEARNED]
        text = f"Accuracy under the intervention '{name}' is near the paper's"
        yield claim(text, value, BALANCED, band, measure, of, premises=premises)
    yield claim(
        "Sustained shuffling stops convergence",
        0.76,
        "share not converged",
        around(0.76, 0.15),
        _not_converged,
        runs,
        null=Null(untouched.name, lambda results: _not_converged(results, "none").value),
        premises=[LEARNED],
    )


def claims() -> Iterator[Claim]:
    """Yield every claim of Wei 2026, including those of its appendix."""
    for group in _generalisation, _organisation, _robustness, _interventions:
        yield from group()
    yield from appendix.claims()
