"""The claims of Wei 2026 about its automaton."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.measures.recognition.tables.accuracy import failures_to_converge
from syntaxlab.numerics.intervals import MISSING, Estimate, exact, mean
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers import published
from syntaxlab.papers.rules import Band, Claim, around, pick
from syntaxlab.papers.selection import Selection
from syntaxlab.papers.wei2026 import appendix
from syntaxlab.papers.wei2026.accuracies import (
    BALANCED,
    DEEP,
    DEEPER,
    FAILS,
    NCA,
    PERFECT,
    TRANSFORMERS,
    accuracy_claim,
    at_length,
    augmented,
    depth_claim,
    in_distribution,
    judged_accuracy,
    nca_on,
    partial_accuracy,
)
from syntaxlab.report.results import Results

R_MARGIN = 0.15


def _first_estimate(frame: pd.DataFrame, value: str) -> Estimate:
    """Return an `Estimate` made from the first row of `frame`.

    `value` names the column with the point estimate. The columns `low` and `high` give its
    confidence interval, and `n` its sample size.
    """
    return Estimate(*frame.iloc[0][[value, "low", "high", "n"]])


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


def _accuracy_by_seed(strings: pd.DataFrame) -> pd.Series:
    """Return the balanced accuracy of each seed."""
    return pd.Series({seed: judged_accuracy(rows).value for seed, rows in strings.groupby("seed")})


def _length_cost(results: Results) -> Estimate:
    """Return how much accuracy on long strings falls when training adds deeply nested examples.

    The drop in balanced accuracy is averaged over seeds.
    """
    standard, deep = (_accuracy_by_seed(pick(results["length"], deep=share)) for share in (0, DEEP))
    return mean(standard - deep)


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
    )
    text, quantity = "The NCA is right on the training distribution", "test accuracy"
    yield Claim(text, 1, quantity, Band(low=0.99), in_distribution, [NCA])
    for n in 51, 101, 501, 1001:
        text = f"The NCA is right at length {n - 1}"
        yield accuracy_claim(text, 1, PERFECT, at_length(NCA, length=n))
    timed = at_length(NCA, convergence=("all", "legal")).leaving(convergence="all")
    yield Claim(
        "Steps to convergence grow about linearly with length",
        1,
        "log-log slope, over three or more lengths above 12 at which most strings converge",
        around(1, 0.3),
        _iteration_slope,
        [replace(timed, over=("length",))],
        on_strings=False,
    )
    pure = NCA.of("depth", inputs="pure")
    text = "The standard NCA handles depths 0 and 1"
    yield depth_claim(text, PERFECT, pure.replace(depth=(0, 1)))
    text = "The standard NCA fails on pure nesting from depth 2"
    yield depth_claim(text, FAILS, pure.replace(depth=DEEPER))
    for inputs, reach in ("pure", 10), ("mixed", 7):
        text = f"The deep-augmented NCA reaches depth {reach} on {inputs} inputs"
        depths = tuple(range(reach + 1))
        yield depth_claim(text, PERFECT, augmented(pure).replace(inputs=inputs, depth=depths))
    yield Claim(
        "Deep augmentation costs length generalisation",
        None,
        "drop in balanced accuracy at length 101, over seeds",
        Band(low=0.01),
        _length_cost,
        [at_length(augmented(NCA), length=101, deep=(0, DEEP)).across("deep")],
    )


def _trained_r(results: Results, scope: str = "strings") -> Estimate:
    """Return the Pearson correlation between a trained NCA's final cells and the CKY chart.

    It compares channel 0 of each cell with whether the start symbol derives that cell's span.
    `scope` is 'strings' for a sample of strings, or 'example' for a single example string.
    """
    return _first_estimate(start_alignment(results, scope), "r")


def _untrained_r(results: Results) -> Estimate:
    """Return the mean Pearson correlation between untrained NCAs' cell states and the CKY chart."""
    rows = pick(results["alignment"], scope="strings").dropna(subset="untrained")
    if rows.empty:
        raise NotApplicable("no untrained model was measured")
    return mean(rows["r"])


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
    )
    for source, r in published.ALIGNMENT.items():
        yield Claim(
            f"The grid correlates with the chart over 200 strings of {source}",
            r,
            "r",
            around(r, R_MARGIN),
            _trained_r,
            [_aligned(source)],
        )
    base = published.UNTRAINED_ALIGNMENT
    yield Claim(
        "An untrained grid does not correlate with the chart",
        base,
        "mean r, over initialisations",
        around(base, R_MARGIN),
        _untrained_r,
        [_aligned("arithmetic")],
        on_strings=False,
    )
    for source, variance in published.GRID_VARIANCE.items():
        ordered = source in published.ALIGNMENT
        yield Claim(
            f"The grid is {'ordered' if ordered else 'flat'} for {source}",
            variance,
            "grid variance",
            Band(low=0.1) if ordered else Band(high=0.01),
            lambda results: _first_estimate(results["variance"], "variance"),
            [nca_on(source).of("variance")],
        )


def _robustness() -> Iterator[Claim]:
    """Yield Wei 2026's claims that the NCA's results hold for other seeds and network widths."""
    at_500 = at_length(NCA, length=501)
    yield Claim(
        "Ten seeds are right at length 500",
        0.9933,
        "mean balanced accuracy, over seeds",
        PERFECT,
        lambda results: mean(_accuracy_by_seed(results["length"])),
        [at_500.across("seed")],
    )
    yield Claim(
        "Ten seeds align with the chart",
        0.6,
        "mean r, over seeds",
        around(0.6, R_MARGIN),
        lambda results: mean(start_alignment(results)["r"]),
        [_aligned("arithmetic").across("seed")],
    )
    for width in 4, 8, 32:
        text = f"Width {width} is right at length 500"
        yield accuracy_claim(text, 1, PERFECT, at_500.replace(width=width))


def _worst_accuracy(results: Results, **where: Any) -> Estimate:
    """Return an NCA's worst balanced accuracy when its cells are perturbed during inference.

    `where` selects the perturbation, as in `intervention="noise"`. The minimum is taken over the
    strengths and the time steps at which it was applied.
    """
    strings = pick(results["interventions"], **where)
    conditions = strings.groupby(["amount", "applied_at"], dropna=False)
    return min(judged_accuracy(rows) for _, rows in conditions)


def _share_not_converged(results: Results) -> Estimate:
    """Return the share of strings on which a neural cellular automaton never settles if shuffled.

    It uses the "sustained shuffle" test, which shuffles the cells repeatedly during inference.
    """
    return failures_to_converge(pick(results["interventions"], intervention="sustained shuffle"))


def _interventions() -> Iterator[Claim]:
    """Yield Wei 2026's claims about adding noise to, resetting, shuffling or freezing NCA cells."""
    runs = [NCA.of("interventions")]
    freezes = [runs[0].leaving(frozen="zero", exempt_readout=True)]
    for name in "noise", "reset", "shuffle":
        text = f"The NCA recovers from one {name} intervention"
        quantity = "balanced accuracy in the worst condition"
        yield Claim(text, 1, quantity, PERFECT, partial(_worst_accuracy, intervention=name), runs)
    lasting = "sustained shuffle", "freeze upper", "freeze lower", "freeze diagonal"
    cases = [
        (n, published.INTERVENTIONS[n], partial(_worst_accuracy, intervention=n)) for n in lasting
    ]
    for share, value in published.RANDOM_FREEZE.items():
        measure = partial(_worst_accuracy, intervention="freeze random", amount=share)
        cases.append((f"freeze random {share:.0%}", value, measure))
    for name, value, measure in cases:
        band, of = partial_accuracy(value), freezes if name.startswith("freeze") else runs
        yield Claim(f"Accuracy under {name}", value, BALANCED, band, measure, of)
    text, quantity = "Sustained shuffling stops convergence", "share not converged"
    yield Claim(text, 0.76, quantity, around(0.76, 0.15), _share_not_converged, runs)


def claims() -> Iterator[Claim]:
    """Yield every claim of Wei 2026, including those of its appendix."""
    for group in _generalisation, _organisation, _robustness, _interventions:
        yield from group()
    yield from appendix.claims()
