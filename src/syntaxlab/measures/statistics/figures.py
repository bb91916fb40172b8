"""Token correlations against distance and sample size: Fig. 1 of Cagnetta & Wyart."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter, NullFormatter

from syntaxlab.report.figures.curves import title_of
from syntaxlab.report.figures.style import (
    COLOURS,
    DOT,
    GREY,
    MOST_PANELS,
    Captioned,
    legend,
    panels,
    series,
    shades,
)
from syntaxlab.report.results import Results


def power_name(count: int) -> str:
    return f"$2^{{{int(count).bit_length() - 1}}}$" if int(count).bit_count() == 1 else str(count)


def distance_axes(ax: Axes) -> None:
    ax.set_xscale("log", base=2)
    ax.set(yscale="log", xlabel="Distance, t", ylabel=r"Correlation, $\tilde{C}(t)$")
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(NullFormatter())


def sampled_curves(ax: Axes, rows: pd.DataFrame) -> None:
    colours = shades(rows["samples"])
    for samples, curve in rows.groupby("samples"):
        means = curve.groupby("distance")["correlation"].mean()
        ax.plot(means, **DOT, color=colours[samples], label=f"P = {power_name(samples)}")
        ax.axhline(curve["noise_floor"].iloc[0], color=colours[samples], ls=":", linewidth=0.9)
    distance_axes(ax)


def token_correlations(results: Results) -> Captioned:
    shown = list(series(results, results["token_correlations"], ["samples"]))[:MOST_PANELS]
    figure, axes = panels(len(shown), size=(5.8, 3.8), sharey=True)
    for ax, each in zip(axes, shown, strict=True):
        sampled_curves(ax, each.rows)
        ax.plot([], ":", color=GREY, label="noise floor")
        theory = each.rows.groupby("distance")[["exact", "predicted"]].mean().dropna()
        if len(theory):
            ax.plot(theory["exact"], "x", color="black", markersize=7, label="exact")
        if len(theory) and not np.any(each.rows.get("zipf", 0)):
            ax.plot(theory["predicted"], "--", color=COLOURS[1], label="Eq. 8")
        ax.set_title(title_of(each.rows.iloc[0].to_dict()))
    legend(figure, 5)
    return Captioned(
        figure,
        "Correlation between the last token and the one t before it (Eq. 6), estimated from P "
        "samples. Each estimate follows the true curve down to its own noise floor, 1/(v√P), "
        "so more data reveals longer distances.",
    )
