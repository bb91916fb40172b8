"""Models side by side, with a panel for each language."""

import numpy as np
import pandas as pd

from syntaxlab.measures.recognition.tables.accuracy import BASELINES
from syntaxlab.measures.recognition.tables.comparison import marked
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    legend,
    literal,
    log_ticks,
    mark_training_length,
    mean_and_range,
    panels,
    series,
)
from syntaxlab.report.results import Results

MOST_LANGUAGES = 24


def _bin_ends(rows: pd.DataFrame) -> np.ndarray:
    """They double, and one is the training length, so that no bin holds both sides of it."""
    longest = max(1, rows["tokens"].max())
    anchor = longest if pd.isna(trained := rows["trained_to"].min()) else min(trained, longest)
    ends = (anchor * 2.0 ** np.arange(-2 if anchor < longest else -3, 13)).round()
    inner = ends[
        (ends >= max(2, rows["tokens"].min())) & ((ends <= anchor) | (ends * 1.3 < longest))
    ]
    return np.unique([*inner, longest])


def comparison(results: Results) -> Captioned:
    strings = marked(results)
    looks = list(series(results, strings, ["source", *results.unswept(strings)]))
    languages = list(strings.groupby(["study", "source"], sort=False))[:MOST_LANGUAGES]
    repeated = len(languages) > strings["source"].nunique()
    across = 4 if len(languages) > 6 and len(languages) % 3 else 2 if len(languages) == 4 else 3
    figure, axes = panels(len(languages), across, (3.0, 2.5), sharey=True)
    lowest = 0.4
    for each in looks:  # so that the legend lists every model first
        axes[0].plot([], [], label=each.label, **each.look)
    for ax, ((study, source), rows) in zip(axes, languages, strict=True):
        ends = _bin_ends(rows)
        rows = rows.assign(end=ends[np.searchsorted(ends, rows["tokens"])])
        for each in looks:
            scores = each.within(rows).rows.groupby(["end", "run"], as_index=False)["right"].mean()
            if len(scores):
                mean_and_range(ax, scores, "end", "right", label=each.label, **each.look)
                lowest = min(lowest, scores["right"].min())
        verdicts = rows[list(BASELINES)].assign(reject_all=False)
        shortcuts = verdicts.eq(rows["legal"], axis=0).groupby(rows["end"]).mean()
        ax.plot(shortcuts.max(axis=1), "--", color=GREY, linewidth=0.9, label="best shortcut")
        log_ticks(ax, ends, "Length, up to (tokens)")
        ax.tick_params(labelsize=8)  # the last two ends may lie close
        mark_training_length(ax, results, rows)
        accuracy_axis(ax, "Accuracy" if ax.get_subplotspec().is_first_col() else "")  # type: ignore[union-attr]
        ax.set_title(literal(f"{source} ({study})" if repeated else source))
    axes[0].set_ylim(lowest - 0.03, 1.03)
    legend(figure, 8)
    return Captioned(
        figure,
        "Accuracy on one test set for each language, the same for every model. A point covers the "
        "lengths above the one before it. Lines are means over seeds, and bands their range. The "
        "best shortcut is that of length alone, token counts, legal bigrams, all three "
        "together, or rejecting everything. A string with no verdict counts as wrong.",
    )
