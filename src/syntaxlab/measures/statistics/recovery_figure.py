"""The recovery of each level's hidden symbols against the training set size."""

from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.panels import SOURCE, source_title
from syntaxlab.report.figures.series import facets, identify, mean_and_range, over_seeds
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    MOST_PANELS,
    Captioned,
    accuracy_axis,
    legend,
    panels,
    shades,
)
from syntaxlab.report.results import Results


def symbol_recovery(results: Results) -> Captioned:
    """Draw the share of hidden symbols recovered at each tree level against training set size.

    Lines mark chance, and the size that theory predicts each level to need. There is a panel for
    each Random Hierarchy Model and each choice of the other settings.
    """
    sources = facets(results, results["symbol_recovery"], SOURCE, ["P"])
    shown = at_most(MOST_PANELS, [(s, each) for s in sources for each in s.series], "panels")
    figure, axes = panels(len(shown), size=(4.2, 3.2), sharey=True)
    colours = shades(results["symbol_recovery"]["level"])
    for ax, (source, each) in zip(axes, shown, strict=True):
        for level, rows in each.rows.groupby("level"):
            colour = colours[level]
            mean_and_range(ax, rows, "P", "accuracy", **DOT, color=colour, label=f"level {level}")
            (line,) = ax.plot(over_seeds(rows, "P", "chance")["mean"], "--", color=colour, lw=0.9)
            identify(line, rows, f"chance: level {level}")
            for P in rows["P_predicted"].dropna().unique():
                line = ax.axvline(P, color=colour, linestyle=":", linewidth=1, zorder=0)
                identify(line, rows, f"predicted size: level {level}")
                name, at_foot = f"$P_{{{level + 1}}}$", ("data", "axes fraction")
                ax.annotate(name, (P, 0), (2, 4), at_foot, "offset points", color=colour)
        ax.set_xscale("log", base=2)
        accuracy_axis(ax, "Hidden symbols recovered")
        condition = f"\n{each.label}" if len(shown) > len(sources) else ""
        ax.set(xlabel="Training examples, P", title=source_title(source.where) + condition)
    axes[-1].plot([], "--", color=GREY, linewidth=0.9, label="chance")
    if results["symbol_recovery"]["P_predicted"].notna().any():
        axes[-1].plot([], ":", color=GREY, linewidth=1, label="predicted P (Eq. 12)")
    legend(figure)
    return Captioned(
        figure,
        "The share of each level's hidden symbols that is recovered, up to relabelling, by "
        "grouping tuples by their correlations with the last token. Dashed lines are the same "
        "groups shuffled among the tuples. Eq. 12 predicts that level ℓ needs P_(ℓ+1) examples "
        "(dotted, for equally likely rules). This shows whether correlations suffice, and not "
        "that networks use them.",
    )
