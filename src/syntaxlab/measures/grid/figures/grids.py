"""The automaton's grid: Figs. 3 and 4 of Wei 2026, and its formation during training."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.report.figures import heat_maps
from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.layout import columns_that_fit, panels_above_one
from syntaxlab.report.figures.panels import (
    panel_legend,
)
from syntaxlab.report.figures.series import (
    first_run,
    run_in_words,
    seed_dots,
    series,
)
from syntaxlab.report.figures.style import (
    MOST_PANELS,
    Captioned,
    error_bars,
    literal,
    panels,
)
from syntaxlab.report.results import Results

_CHANNEL = "Channel 0"
_CHART = ListedColormap(["#440154", "#fde725"]).with_extremes(bad="#e6e6e6")  # viridis's two ends


def square(cells: pd.DataFrame, column: str, iteration: int | None = None) -> np.ndarray:
    """Return one quantity from an NCA's grid on one string, as a [length, length] array.

    `cells` has a row for each iteration and cell, and `column` names the quantity to take from it.
    The values are those at `iteration`, which is the last by default.
    """
    chosen = cells[cells["iteration"] == (iteration or cells["iteration"].max())]
    return np.asarray(chosen.pivot(index="i", columns="j", values=column), float)


def draw(ax: Axes, values: np.ndarray, string: str, title: str, chart: bool = False) -> AxesImage:
    """Draw [length, length] values as an image labelled with the string's tokens, and return it.

    With `chart`, the values are a CKY chart, and are drawn in two colours with grey for NaN.
    """
    image = ax.imshow(values, vmin=0, vmax=1, cmap=_CHART if chart else "viridis")
    heat_maps.label_tokens(image, string.split(), "In the chart" if chart else _CHANNEL)
    ax.set(title=title, xlabel="Last token, j")
    place = ax.get_subplotspec()
    ax.set_ylabel("First token, i", visible=not place or place.is_first_col())
    ax.spines[:].set_visible(False)
    return image


def revealed(cells: pd.DataFrame, span: int) -> np.ndarray:
    """Return the CKY chart as [length, length], with NaN for spans longer than `span` tokens."""
    chart = square(cells, "in_chart")
    i, j = np.indices(chart.shape)
    return np.where((i <= j) & (j - i < span), chart, np.nan)


def spans_for(frames: int, length: int) -> list[int]:
    """Return the longest span to show in each frame of an animation of a CKY chart being filled.

    The spans grow evenly, and reach the string's `length` in the last frame.
    """
    return [math.ceil(length * (k + 1) / frames) for k in range(frames)]


def colour_bar(figure: Figure, image: AxesImage, axes: list[Axes]) -> None:
    """Add beside the axes a colour bar for `image`, which shows channel 0 of an NCA's grid."""
    heat_maps.colour_bar(figure, image, axes, _CHANNEL)


def proto_cky(results: Results) -> Captioned:
    """Draw the first trained NCA's grid at several iterations, above a growing CKY chart."""
    cells = first_run(results, results["grids"])
    string, last = cells["string"].iloc[0], int(cells["iteration"].max())
    iterations = [*range(1, min(6, last)), last]
    spans = spans_for(len(iterations), len(string.split()))
    count, size = len(iterations), (1.85, 2.1)
    in_two_rows = columns_that_fit(count, size[0]) == count  # otherwise there are two columns
    figure, axes = panels(2 * count, count if in_two_rows else 2, size)
    for k, (iteration, span) in enumerate(zip(iterations, spans, strict=True)):
        grid, chart = axes[k::count] if in_two_rows else axes[2 * k : 2 * k + 2]
        title = f"NCA, t = {iteration}" + (" (last)" if iteration == last else "")
        image = draw(grid, square(cells, "channel0", iteration), string, title)
        draw(chart, revealed(cells, span), string, f"CKY, spans ≤ {span}", chart=True)
    colour_bar(figure, image, axes)
    return Captioned(
        figure,
        f"Channel 0 of the grid of {run_in_words(cells)} as it reads “{string}”, with the CKY "
        "chart filled by span length. Only the grid's top right cell is supervised. In the chart, "
        "yellow marks spans that the start symbol derives, and grey those not computed. Compare "
        "the upper triangles of the last grid and the last chart.",
    )


def grammar_grids(results: Results) -> Captioned:
    """Draw for each language the converged grid of cells of the first NCA trained on it."""
    grids, variances = results["grids"], results.get("variance")
    languages = at_most(2 * MOST_PANELS, list(grids.groupby("source", sort=False)), "languages")
    runs = [first_run(results, rows) for _, rows in languages]
    figure, axes = panels(len(runs), columns_that_fit(3, 2.7), (2.7, 3))
    for ax, cells in zip(axes, runs, strict=True):
        title = literal(cells["source"].iloc[0])
        if len(variances) and len(mine := variances[variances["run"] == cells["run"].iloc[0]]):
            title += f", variance {first_run(results, mine)['variance'].iloc[0]:.2g}"
        image = draw(ax, square(cells, "channel0"), cells["string"].iloc[0], title)
    colour_bar(figure, image, axes)
    return Captioned(
        figure,
        "The final grid of each language's first run, on one legal string. Titles give the "
        "variance of the upper triangle, averaged over legal strings. "
        "See which grids have a pattern and which are flat.",
    )


def formation(results: Results) -> Captioned:
    """Draw how an NCA's grid of cells comes to resemble the CKY chart during training.

    The top row shows the first model's grid at its first `MOST_PANELS` checkpoints. Below is every
    model's correlation with the chart, against the training step.
    """
    grids = results["grids"]
    if "at" not in grids or grids["at"].isna().all():
        raise NotApplicable("set `at` for the measures grids and alignment")
    _, first = next(results.each(grids.dropna(subset="at"), without=["at"]))
    saved = at_most(MOST_PANELS, list(first.groupby("at")), "saved grids")
    figure, axes, ax = panels_above_one(len(saved), (1.8, 2.1))
    for above, (step, cells) in zip(axes, saved, strict=True):
        image = draw(above, square(cells, "channel0"), cells["string"].iloc[0], f"Step {step}")
    colour_bar(figure, image, axes)
    aligned = start_alignment(results)
    for each in series(results, aligned, ["at"]) if "at" in aligned else []:
        for k, (_, rows) in enumerate(each.rows.dropna(subset="at").groupby("run", sort=False)):
            look = each.look | ({"alpha": 0.35} if k else {"label": each.label})
            bars = {"yerr": error_bars(rows, "r"), "capsize": 2, "ls": "-"}
            seed_dots(ax, rows["at"], rows["r"], rows, **bars, **look)
    panel_legend(ax)
    ax.set_xscale("symlog", linthresh=10)
    ax.set(xlabel="Training step", ylabel="r with the CKY chart", xlim=(-1, None))
    return Captioned(
        figure,
        f"Proto-CKY during training. Top: the final grid of {run_in_words(first)} at saved steps. "
        "Bottom: r between channel 0 and the chart for each seed, with 95% intervals over strings. "
        "See when the pattern appears.",
    )
