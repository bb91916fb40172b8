"""The figure `comparison`: models side by side, with a panel for each language."""

import numpy as np
import pandas as pd

from syntaxlab.measures.recognition.tables.accuracy import BASELINES, TEST_NEGATIVES, is_right
from syntaxlab.measures.recognition.tables.comparison import scored_strings
from syntaxlab.report.figures.panels import (
    SOURCE,
    source_title,
)
from syntaxlab.report.figures.series import (
    Facet,
    baseline_curves,
    each_seed,
    facets,
    mean_and_range,
    over_seeds,
)
from syntaxlab.report.figures.style import (
    Captioned,
    accuracy_axis,
    legend,
    literal,
    log_ticks,
    mark_training_length,
    panels,
)
from syntaxlab.report.results import Results

MOST_LANGUAGES = 24
#: The settings that define a test set, and how a title gives each.
_TEST_SET = {"up_to": "up to {}", TEST_NEGATIVES: "{} negatives"}


def _bin_ends(rows: pd.DataFrame) -> np.ndarray:
    """Return the upper edges of bins of string length, each about twice the one before.

    The longest training length is one of the edges, if the test strings in `rows` reach it.
    """
    longest = max(1, rows["tokens"].max())
    anchor = longest if pd.isna(trained := rows["trained_to"].min()) else min(trained, longest)
    ends = (anchor * 2.0 ** np.arange(-2 if anchor < longest else -3, 13)).round()
    inner = ends[
        (ends >= max(2, rows["tokens"].min())) & ((ends <= anchor) | (ends * 1.3 < longest))
    ]
    return np.unique([*inner, longest])


def _best_baseline(strings: pd.DataFrame) -> pd.Series:
    """Return the accuracy of the best baseline in each bin of string length, averaged over seeds.

    A baseline checks only length, token counts or bigrams, or all three, or it rejects everything.
    `strings` has a row for each test string of one model, and the column `end` names its bin.
    """
    verdicts = {name: is_right(strings, name) for name in BASELINES}
    verdicts["reject_all"] = ~strings["legal"]
    scores = each_seed(strings.assign(**verdicts), "end")[list(verdicts)].mean()
    means = [over_seeds(scores, "end", name)["mean"] for name in verdicts]
    return pd.concat(means, axis=1).max(axis=1)


def _languages(results: Results) -> list[tuple[str, Facet]]:
    """Return a title and the data of a figure's panel, for each language and test set."""
    found = facets(results, scored_strings(results), [*SOURCE, *_TEST_SET], most=MOST_LANGUAGES)
    titled = []
    for panel in found:
        others = [each.where for each in found if each.where["source"] == panel.where["source"]]
        differing = [
            literal(words.format(panel.where.get(name)))
            for name, words in _TEST_SET.items()
            if len({where.get(name) for where in others}) > 1
        ]
        titled.append(("\n".join([source_title(panel.where), *differing]), panel))
    return titled


def comparison(results: Results) -> Captioned:
    """Draw each model's test accuracy against string length, with a panel for each language."""
    languages = _languages(results)
    across = 4 if len(languages) > 6 and len(languages) % 3 else 2 if len(languages) == 4 else 3
    figure, axes = panels(len(languages), across, (3.0, 2.5), sharey=True)
    lowest = 0.4
    for each in (each for _, panel in languages for each in panel.series):
        axes[0].plot([], [], label=each.label, **each.look)  # the legend lists the models first
    for ax, (title, panel) in zip(axes, languages, strict=True):
        ends, baselines = _bin_ends(panel.rows), []
        for each in panel.series:
            rows = each.rows.assign(end=ends[np.searchsorted(ends, each.rows["tokens"])])
            scores = each_seed(rows, "end")["right"].mean()
            mean_and_range(ax, scores, "end", "right", label=each.label, **each.look)
            lowest = min(lowest, scores["right"].min())
            baselines.append((each, _best_baseline(rows)))
        baseline_curves(ax, baselines, "best baseline")
        log_ticks(ax, ends, "Length, up to (tokens)")
        mark_training_length(ax, results, panel.rows)
        accuracy_axis(ax, "Accuracy" if ax.get_subplotspec().is_first_col() else "")  # type: ignore[union-attr]
        ax.set_title(title)
    axes[0].set_ylim(lowest - 0.03, 1.03)
    legend(figure, 8)
    return Captioned(
        figure,
        "Accuracy on the whole test set of each language. A point covers the lengths above the "
        "point before it. The dashed line is "
        "the best of five baselines on the same strings: length alone, token counts, legal "
        "bigrams, all three together, and rejecting everything. A string with no verdict counts "
        "as wrong.",
    )
