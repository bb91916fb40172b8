"""Draw one string's grid beside its CKY chart, as a picture or an animation."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from syntaxlab.measures.grid.figures.grids import colour_bar, draw, revealed, spans_for, square
from syntaxlab.report.figures.layout import fit_panels
from syntaxlab.report.figures.style import panels
from syntaxlab.report.figures.writer import styled
from syntaxlab.store.atomic import replacing

MOST_FRAMES = 30


def _frame(cells: pd.DataFrame, iteration: int, span: int) -> Figure:
    """Draw an NCA's grid at one iteration, beside the CKY chart's spans of up to `span` tokens."""
    string, has_chart = cells["string"].iloc[0], cells["in_chart"].notna().all()
    figure, axes = panels(1 + has_chart, size=(3.7, 3.3))
    grid = square(cells, "channel0", iteration)
    image = draw(axes[0], grid, string, f"NCA, t = {iteration}: P(legal) = {grid[0, -1]:.2f}")
    if has_chart:
        draw(axes[1], revealed(cells, span), string, f"CKY chart, spans ≤ {span}", chart=True)
    colour_bar(figure, image, axes)
    fit_panels(figure)
    return figure


def _picture(figure: Figure) -> Image.Image:
    """Render the figure as an RGB image."""
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=90)
    return Image.open(buffer).convert("RGB")


def save_growth(cells: pd.DataFrame, path: Path) -> None:
    """Save a picture of an NCA's final grid and the CKY chart, or an animation for a .gif `path`.

    `cells` has a row for each iteration and cell, on one string.
    """
    last, length = int(cells["iteration"].max()), int(cells["i"].max()) + 1
    with styled(), replacing(path) as partial:
        if path.suffix.lower() != ".gif":
            _frame(cells, last, length).savefig(partial, format=path.suffix[1:].lower(), dpi=150)
            return
        shown = np.linspace(1, last, min(last, MOST_FRAMES)).round().astype(int).tolist()
        spans = spans_for(len(shown), length)
        first, *rest = (_picture(_frame(cells, *at)) for at in zip(shown, spans, strict=True))
        pauses = [300] * len(rest) + [2500]
        first.save(partial, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
