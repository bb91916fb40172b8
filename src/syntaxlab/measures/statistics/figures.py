"""Token correlations against distance and sample size: Fig. 1 of Cagnetta & Wyart."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter, NullFormatter

from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.panels import SOURCE, source_title
from syntaxlab.report.figures.series import identify, mean_and_range, over_seeds, series
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    MOST_PANELS,
    Captioned,
    legend,
    literal,
    panels,
    shades,
)
from syntaxlab.report.results import Results


def power_name(count: int) -> str:
    """Return a count as text for a legend, written as a power of two if it is one."""
    return f"$2^{{{int(count).bit_length() - 1}}}$" if int(count).bit_count() == 1 else str(count)


def distance_axes(ax: Axes) -> None:
    """Label the axes as correlation against distance, and make both logarithmic."""
    ax.set_xscale("log", base=2)
    ax.set(yscale="log", xlabel="Distance, t", ylabel=r"Correlation, $\tilde{C}(t)$")
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(NullFormatter())


def sampled_curves(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw token correlation against distance, with a curve for each sample size in `rows`.

    A dotted line marks each curve's noise floor: the correlation that sampling noise alone gives.
    """
    colours = shades(rows["samples"])
    for samples, curve in rows.groupby("samples"):
        colour, label = colours[samples], f"P = {power_name(samples)}"
        mean_and_range(ax, curve, "distance", "correlation", **DOT, color=colour, label=label)
        floor = ax.axhline(curve["noise_floor"].iloc[0], color=colour, ls=":", linewidth=0.9)
        identify(floor, curve, f"noise floor: {label}")
    distance_axes(ax)


def _theory(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the exact and the theoretically predicted token correlation at each distance.

    They are the columns `exact` and `predicted` of `rows`, averaged over seeds.
    """
    once = rows[rows["samples"] == rows["samples"].max()]  # they are the same for every sample size
    means = {name: over_seeds(once, "distance", name)["mean"] for name in ("exact", "predicted")}
    return pd.DataFrame(means).dropna()


def token_correlations(results: Results) -> Captioned:
    """Draw sampled and exact correlations between two tokens against their distance.

    There is a panel for each grammar or corpus and each choice of its settings.
    """
    frame = results["token_correlations"]
    shown = at_most(MOST_PANELS, series(results, frame, ["samples"]), "panels")
    sources = results.settings(frame, SOURCE)
    source = sources.groupby(list(sources), dropna=False).ngroup()
    others = results.labels(frame, ["samples", *SOURCE], source)
    figure, axes = panels(len(shown), size=(5.8, 3.8), sharey=True)
    for ax, each in zip(axes, shown, strict=True):
        where = results.settings(each.rows, SOURCE).iloc[0].dropna().to_dict()
        sampled_curves(ax, each.rows)
        ax.plot([], ":", color=GREY, label="noise floor")
        theory = _theory(each.rows)
        if len(theory):
            ax.plot(theory["exact"], "x", color="black", markersize=7, label="exact")
        if len(theory) and where.get("zipf", "0") == "0":
            ax.plot(theory["predicted"], "--", color="black", label="Eq. 8")
        rest = literal(others[each.rows.index[0]])
        ax.set_title(source_title(where) + (f"\n{rest}" if rest else ""))
    legend(figure, 5)
    return Captioned(
        figure,
        "Correlation between the last token and the one t before it (Eq. 6), estimated from P "
        "samples. A dotted line is the noise floor of each estimate, 1/(v√P), which is what "
        "independent tokens would give.",
    )
