"""The grid's correlation with the CKY chart, beside predictors that use no model."""

from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    dots,
    legend,
    panels,
    series,
)
from syntaxlab.report.results import Results

_WITH_NO_MODEL = "last token", "end tokens", "span length"
_PREDICTORS = ["model", "untrained", *_WITH_NO_MODEL, "model, partial", "untrained, partial"]
_SAMPLES = {
    "training": "Strings as in training",
    "nested": "Strings of every depth",
    "flat": "Flat strings",
}


def alignment_controls(results: Results) -> Captioned:
    table = results["alignment_controls"]
    by = ["channel", "sample"] if "channel" in table else ["sample"]
    groups = list(table.groupby(by, sort=False, dropna=False))
    figure, axes = panels(len(groups), table["sample"].nunique(), (4.4, 3.4), sharey=True)
    for ax, ((*channel, sample), rows) in zip(axes, groups, strict=True):
        for each in series(results, rows, by):
            dots(ax, each, "predictor", _PREDICTORS, "r", width=0.5)
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.axvspan(1.5, 4.5, color="#f2f2f2", zorder=0, label="uses no model")
        title = _SAMPLES[sample] + "".join(f", channel {each}" for each in channel)
        ax.set(title=title, xlabel="Predictor", ylabel="Pearson r with the CKY chart")
        ax.label_outer()
    legend(figure)
    return Captioned(
        figure,
        "The grid's correlation with the chart, beside look-up tables on a span's tokens or "
        "length. The partial r compares only cells with the same end tokens and span length: it "
        "is the part of Proto-CKY that such tables cannot explain. Each dot is one seed, "
        "with its 95% interval over strings.",
    )
