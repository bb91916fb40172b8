"""How each layer responds to changes of an RHM's hidden symbols: Fig. 3 of Cagnetta & Wyart."""

from syntaxlab.report.figures.curves import mark_thresholds
from syntaxlab.report.figures.series import (
    mean_and_range,
    series,
)
from syntaxlab.report.figures.style import (
    DOT,
    MOST_PANELS,
    Captioned,
    legend,
    panels,
    shades,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import joined


def sensitivity(results: Results) -> Captioned:
    """Draw each layer's sensitivity to a change of grammar rule, against the training set size.

    The y axis is a ratio of two changes in the layer's activations (Cagnetta & Wyart's Eq. 14). The
    numerator comes from expanding a non-terminal by another rule, and the denominator from
    replacing the non-terminal itself. Near 0, the layer encodes only the non-terminal. There is a
    panel for each level of the tree and each experimental condition.
    """
    frame, theory = results["sensitivity"], results.get("rhm_theory")
    groups = [
        (each.label, level, rows)
        for each in series(results, frame, ["P"])
        for level, rows in each.rows.groupby("level")
    ][:MOST_PANELS]
    figure, axes = panels(len(groups), sharey=True)
    colours = shades(frame["layer"])
    for ax, (label, level, rows) in zip(axes, groups, strict=True):
        for layer, curve in rows.groupby("layer"):
            look = DOT | {"color": colours[layer], "label": f"layer {layer}"}
            mean_and_range(ax, curve, "P", "ratio", **look)
        ax.set_xscale("log", base=2)
        ax.set(xlabel="Training examples, P", ylabel=f"$r_{level} / s_{level}$", ylim=(0, 1.2))
        ax.set_title(f"{label}: level {level}")
        if len(theory):
            levels = joined(results, rows.drop(columns="level"), theory).dropna(subset="level")
            mark_thresholds(ax, levels.astype({"level": int}))
    legend(figure)
    return Captioned(
        figure,
        "How much each layer changes when a hidden symbol takes another rule, relative to when "
        "the symbol itself is replaced (Eq. 14). Near 0, the layer encodes the symbol alone. See "
        "that only layers above a level get there, and that higher levels need more data. "
        "Bands span the seeds.",
    )
