"""The figure `in_context`: KL from the grammar against the number of sentences in context."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.report.figures.numbers import leave_out
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import identify, over_seeds
from syntaxlab.report.figures.style import GREY, Captioned, legend, panels
from syntaxlab.report.results import Results

_K = "context_sentences"


def _draw_curve(ax: Axes, rows: pd.DataFrame, prefix: str, **look: Any) -> None:
    """Draw the columns `kl`, `low` and `high`, with this prefix, as a line in a band."""
    kl, low, high = (over_seeds(rows, _K, prefix + name)["mean"] for name in ("kl", "low", "high"))
    (line,) = ax.plot(kl.index.astype(float), kl, **look)
    identify(line, rows, look["label"], low=low, high=high)
    leave_out(
        ax.fill_between(line.get_xdata(), low, high, color=line.get_color(), alpha=0.15, lw=0)
    )


def in_context(results: Results) -> Captioned:
    """Draw each pretrained model's KL against k, beside an n-gram of the same k sentences."""
    frame = results["in_context"]
    sources = by_source(results, frame, [_K])
    figure, axes = panels(len(sources), 3, (3.6, 3.0))
    for ax, (title, panel) in zip(axes, sources, strict=True):
        baselines: set[tuple[float, ...]] = set()
        for each in panel.series:
            _draw_curve(ax, each.rows, "", label=each.label, **each.look)
            if (baseline := tuple(each.rows["ngram_kl"])) not in baselines:
                look = {"color": each.colour if baselines else GREY, "linestyle": "--"}
                name = f"{each.rows['ngram_order'].iloc[0]}-gram of the same sentences"
                _draw_curve(ax, each.rows, "ngram_", label=name, **look)
                baselines.add(baseline)
        sizes = sorted(set(panel.rows[_K]))
        ax.set_xscale("symlog", base=2, linthresh=1, linscale=0.5)
        ax.set_xticks(sizes, list(map(str, sizes)))
        ax.set_xticks([], minor=True)
        ax.set(
            xlabel="Sentences in context, k", ylabel="KL divergence (nats per word)", ylim=(0, None)
        )
        ax.set_xlim(sizes[0] - 0.25, 1.2 * sizes[-1] + 0.25)
        ax.set_title(title, loc="left", weight="bold")
    legend(figure)
    caption = (
        "How far each pretrained model's next-word distribution is from the grammar's, after it "
        "has read k sampled sentences. A perfect model has a KL of 0. The n-gram has counted the "
        "same k sentences. It is given the grammar's vocabulary, which the pretrained models are "
        "not. Shading gives 95% intervals over test strings, each of which has its own context."
    )
    if too_long := int((frame["no_verdict"] > 0).sum()):
        caption += f" {too_long} points are left out, where a text exceeds a model's context."
    return Captioned(figure, caption)
