"""The figure `kl_by_rule`: the order in which a model learns a grammar's rules."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.image import AxesImage

from syntaxlab.report.figures.context import at_most, notice
from syntaxlab.report.figures.numbers import describe, name_columns
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import Series, each_seed, identify, over_seeds
from syntaxlab.report.figures.style import MOST_PANELS, Captioned, literal, panels
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import largest_sample

LEARNED = 0.05  # nats for each use of a rule
MOST_RULES, MOST_CHARACTERS = 30, 30
_KL = "KL for each use (nats)"


def _names(rows: pd.DataFrame) -> pd.Series:
    """Return a label for each row's grammar rule.

    The label is the rule itself, except that a non-terminal's several rules of the form A ->
    'token' share the label "A → a token".
    """
    siblings = rows["rule"].where(rows["lexical"]).groupby(rows["nonterminal"]).transform("nunique")
    names = rows["rule"].mask(rows["lexical"] & (siblings > 1), rows["nonterminal"] + " -> a token")
    return names.str.replace(" -> ", " → ", n=1)


def _curves(each: Series) -> pd.DataFrame:
    """Return a table [rule, training step] of a model's KL divergence per use of a grammar rule.

    `each` holds the results of one experimental condition, and the table is their mean over seeds.
    Only the `MOST_RULES` most used rules are kept.
    """
    rows = each.rows.assign(name=_names(each.rows), total=each.rows["kl"] * each.rows["uses"])
    rows = each_seed(rows, "name", "step")[["total", "uses"]].sum(skipna=False)
    rows["kl"] = rows["total"] / rows["uses"]
    if rows["name"].nunique() > MOST_RULES:
        notice(f"A panel shows only the {MOST_RULES} most used rules.")
    commonest = rows.groupby("name")["uses"].sum().nlargest(MOST_RULES).index
    means = {n: over_seeds(rows[rows["name"] == n], "step", "kl")["mean"] for n in commonest}
    return pd.DataFrame(means).T


def _draw(ax: Axes, curves: pd.DataFrame) -> AxesImage:
    """Draw `curves`, the KL divergence by grammar rule and training step, as a heat map.

    Rules are sorted by the step from which their KL stays below `LEARNED`, which a dot marks.
    """
    values, columns = curves.to_numpy(float), curves.shape[1]
    learned_at = columns - np.logical_and.accumulate(values[:, ::-1] < LEARNED, axis=1).sum(1)
    order = np.lexsort([values.sum(1), learned_at])
    shown, learned_at = values[order].clip(min=1e-9), learned_at[order]
    image = ax.imshow(shown, aspect="auto", cmap="viridis_r", norm=LogNorm(1e-3, 10))
    rows = np.flatnonzero(learned_at < columns)
    (dots,) = ax.plot(learned_at[rows], rows, "o", color="white", markeredgecolor="black")
    names, steps = curves.index[order], curves.columns
    describe(
        image, x=np.tile(steps, len(names)), y=names.repeat(columns), value=values[order].ravel()
    )
    describe(dots, series="learned", x=steps[learned_at[rows]], y=names[rows])
    name_columns(ax, y="Rule", value=_KL)
    short = (n if len(n) <= MOST_CHARACTERS else n[: MOST_CHARACTERS - 1] + "…" for n in names)
    ax.set_yticks(range(len(order)), map(literal, short))
    ticks = np.unique(np.linspace(0, columns - 1, 7).round().astype(int))
    ax.set_xticks(ticks, [f"{curves.columns[k]:,}" for k in ticks])
    ax.set_xlabel("Training step")
    return image


def kl_by_rule(results: Results) -> Captioned:
    """Draw heat maps of the KL divergence attributed to each grammar rule over training.

    There is a panel for each data source and model.
    """
    sources = by_source(results, largest_sample(results, results["kl_by_rule"]))
    shown = [(f"{title}: {each.label}", each) for title, panel in sources for each in panel.series]
    shown = at_most(MOST_PANELS, shown, "panels")
    curves = [_curves(each) for _, each in shown]
    height = 1.2 + 0.15 * max(map(len, curves))
    figure, axes = panels(len(curves), 2, (5.8, height))
    for ax, (title, each), table in zip(axes, shown, curves, strict=True):
        identify(image := _draw(ax, table), each.rows)
        ax.set_title(title)
        bar = ax.inset_axes((1.03, 0, 0.04, 1), label="<colorbar>")
        figure.colorbar(image, cax=bar, label=_KL, extend="both")
    means = " and averaged over seeds" * any(each.rows["run"].nunique() > 1 for _, each in shown)
    return Captioned(
        figure,
        "The order in which rules are learned, with the earliest at the top. Colour is the KL from "
        "the true distribution that is charged to one use of a rule, at the largest training set "
        f"size{means}. A dot marks the snapshot from which it stays under {LEARNED} nats. A "
        "non-terminal's rules for single tokens share a row.",
    )
