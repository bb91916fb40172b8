"""The effects of interventions during inference: Fig. 6 and Table 3 of Wei 2026."""

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from syntaxlab.papers.wei2026 import tables as wei
from syntaxlab.report.figures.series import (
    seed_dots,
    series,
)
from syntaxlab.report.figures.style import (
    Captioned,
    error_bars,
    legend,
    panels,
)
from syntaxlab.report.results import Results


def _intervention_name(row: pd.Series) -> str:
    """Return the axis label for the perturbation of an NCA in `row`, such as 'reset at t = 5'."""
    kind, amount, at = row["intervention"], row["amount"], row["applied_at"]
    if kind in ("noise", "reset", "shuffle"):
        return f"{kind}{f' σ = {amount:g}' if kind == 'noise' else ''} at t = {at}"
    return str(kind) if pd.isna(amount) else f"{kind} {amount:.0%}"


def interventions(results: Results) -> Captioned:
    """Draw how an NCA copes when its cells are perturbed during inference (Wei 2026, Fig. 6).

    For each perturbation, the panels show the accuracy, the extra update steps taken, and the share
    of strings that do not converge.
    """
    table = wei.interventions(results)
    names = table.apply(_intervention_name, axis=1)
    table["place"], order = pd.factorize(names)
    figure, (accuracy, extra, stuck) = panels(3, size=(3.2, 6), sharey=True)
    for each in series(results, table):
        rows, y = each.rows, each.rows["place"] + 0.6 * each.place
        bars = error_bars(rows, "accuracy")
        seed_dots(accuracy, rows["accuracy"], y, rows, xerr=bars, label=each.label, **each.look)
        seed_dots(extra, rows["extra_iterations"], y, rows, **each.look)
        seed_dots(stuck, rows["not_converged"], y, rows, **each.look)
    if len(paper := table[["paper_accuracy", "place"]].dropna().drop_duplicates()):
        accuracy.plot(*paper.to_numpy(float).T, "x", color="black", markersize=5, label="Wei 2026")
    accuracy.set_yticks(np.arange(len(order)), order)
    accuracy.set(xlabel="Balanced accuracy", ylabel="Intervention", ylim=(len(order), -1))
    extra.set_xlabel("Mean extra iterations")
    stuck.set(xlabel="Not converged at the cap", xlim=(-0.04, 1.04))
    for ax in accuracy, stuck:
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for ax in accuracy, extra, stuck:
        ax.grid(axis="y", color="#eeeeee")
    legend(figure)
    frozen_at = sorted(set(table.loc[names == "freeze upper", "applied_at"]))
    return Captioned(
        figure,
        f"Interference during inference, on {table['strings'].max()} strings of the training "
        "distribution, with 95% intervals. See which interventions the grid recovers from, and at "
        "what cost in iterations. A frozen cell keeps the value that it had at iteration "
        f"{' or '.join(map(str, frozen_at))}; at 0, that is zero. A string with no verdict counts "
        "as wrong.",
    )
