"""The grid's correlation with the CKY chart, beside predictors that use no model."""

import pandas as pd

from syntaxlab.report.figures.series import dots, facets
from syntaxlab.report.figures.style import GREY, Captioned, legend, panels
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import Sweep

_WITH_NO_MODEL = "last token", "end tokens", "span length"
_PREDICTORS = ["model", "untrained", *_WITH_NO_MODEL, "model, partial", "untrained, partial"]
_SAMPLES = {
    "training": "Strings as in training",
    "nested": "Strings of every depth",
    "flat": "Flat strings",
}


def draw_controls(sweep: Sweep, table: pd.DataFrame) -> Captioned:
    """Draw the correlation with the CKY chart of a trained NCA, an untrained one and baselines.

    There is a panel for each NCA channel and each way of sampling the test strings.
    """
    groups = facets(sweep, table, ["channel", "sample"])
    figure, axes = panels(len(groups), table["sample"].nunique(), (4.4, 3.4), sharey=True)
    for ax, panel in zip(axes, groups, strict=True):
        for each in panel.series:
            dots(ax, each, "predictor", _PREDICTORS, "r", width=0.5)
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.axvspan(1.5, 4.5, color="#f2f2f2", zorder=0, label="uses no model")
        title = f"{_SAMPLES[panel.where['sample']]}, channel {panel.where['channel']}"
        ax.set(title=title, xlabel="Predictor", ylabel="Pearson r with the CKY chart")
    legend(figure)
    return Captioned(
        figure,
        "The grid's correlation with the chart, beside look-up tables on a span's tokens or "
        "length. The partial r compares only cells with the same end tokens and span length: it "
        "is the part of Proto-CKY that such tables cannot explain. Each dot is one seed, "
        "with its 95% interval over strings.",
    )


def alignment_controls(results: Results) -> Captioned:
    """Draw the correlation with the CKY chart of a trained NCA, an untrained one and baselines."""
    return draw_controls(results, results["alignment_controls"])
