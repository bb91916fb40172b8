"""Draw a curve against the training set size, and mark its undertrained runs."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from syntaxlab.report.figures.layout import UNDERTRAINED
from syntaxlab.report.figures.numbers import describe, leave_out
from syntaxlab.report.figures.series import mean_and_range, over_seeds

_RING: dict[str, Any] = {
    "ls": "", "marker": "o", "markersize": 8, "mfc": "none", "mec": "#CC0000", "mew": 0.9,
}  # fmt: skip


def marked_curve(ax: Axes, rows: pd.DataFrame, x: str, y: str, **look: Any) -> Line2D:
    """Draw one series' mean and range over seeds, with a ring wherever a seed is undertrained.

    Return the line.
    """
    line = mean_and_range(ax, rows, x, y, **look)
    flags = rows.filter(["capped", "behind_ngram"]).any(axis=1)
    if flags.any():
        means = over_seeds(rows, x, y)["mean"][flags.groupby(rows[x]).any()]
        leave_out(*ax.plot(means.index.astype(float), means, label=UNDERTRAINED, **_RING))
        describe(line, undertrained=flags.groupby(rows[x]).any())
    return line
