"""How each layer responds to changes of an RHM's hidden symbols: Fig. 3 of Cagnetta & Wyart."""

from collections.abc import Iterator

from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.figures.captions import (
    about_training,
    by_level,
    caption,
    conditions,
    finding,
)
from syntaxlab.papers.cagnetta2024.figures.marks import marked_curve
from syntaxlab.papers.cagnetta2024.tables.symbols import HALF, sensitivity_curves, sensitivity_falls
from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.curves import mark_thresholds
from syntaxlab.report.figures.series import series
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    MOST_PANELS,
    Captioned,
    legend,
    panels,
    shades,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import joined


def _findings(results: Results) -> Iterator[str]:
    """Yield sentences on where the sensitivity falls, and in which layers."""
    falls, curves = sensitivity_falls(results), sensitivity_curves(results)
    falls = falls[
        falls["layer"] == falls.groupby(results.keys(falls), dropna=False)["layer"].transform("max")
    ]
    for effect, rule, table in (
        ("the sensitivity to level ℓ falls near P_(ℓ+1)", rules.FALL_IS_NEAR, falls),
        ("it falls only in the layers above ℓ", rules.ONLY_LAYERS_ABOVE, curves),
    ):
        found = by_level(conditions(results, table.dropna(subset="P_level")))
        yield finding(effect, rule, found)


def sensitivity(results: Results) -> Captioned:
    """Draw each layer's sensitivity to a change of grammar rule, against the training set size.

    The y axis is a ratio of two changes in the layer's activations (Cagnetta & Wyart's Eq. 14). The
    numerator comes from expanding a non-terminal by another rule, and the denominator from
    replacing the non-terminal itself. Near 0, the layer encodes only the non-terminal. There is a
    panel for each level of the tree and each experimental condition.
    """
    frame, theory = sensitivity_curves(results), results.get("rhm_theory")
    groups = [
        (each.label, level, rows)
        for each in series(results, frame, ["P"])
        for level, rows in each.rows.groupby("level")
    ]
    groups = at_most(MOST_PANELS, groups, "panels")
    figure, axes = panels(len(groups), sharey=True)
    colours = shades(frame["layer"])
    for ax, (label, level, rows) in zip(axes, groups, strict=True):
        for layer, curve in rows.groupby("layer"):
            look = DOT | {"color": colours[layer], "label": f"layer {layer}"}
            marked_curve(ax, curve, "P", "ratio", **look)
        ax.axhline(HALF, color=GREY, linestyle=":", linewidth=0.8)
        ax.set_xscale("log", base=2)
        ax.set(xlabel="Training examples, P", ylim=(0, 1.2))
        ax.set_ylabel(f"Sensitivity, $r_{level} / s_{level}$")
        ax.set_title(f"{label}: level {level}")
        if len(theory):
            levels = joined(results, rows.drop(columns=["level", "P_level"]), theory).dropna(
                subset="level"
            )
            mark_thresholds(ax, levels.astype({"level": int}), height=0.84)
    legend(figure)
    text = caption(
        "How much each layer changes when a hidden symbol takes another rule, relative to when the "
        "symbol itself is replaced (Eq. 14). Near 0, the layer encodes the symbol alone. A symbol "
        "of level ℓ and the last token meet at level ℓ + 1, so we read its threshold as P_(ℓ+1).",
        *_findings(results),
        about_training(results, frame),
    )
    return Captioned(figure, text)
