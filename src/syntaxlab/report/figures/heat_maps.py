"""Label heat maps whose rows and columns are the tokens of a string."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from syntaxlab.report.figures.numbers import describe, name_columns
from syntaxlab.report.figures.style import literal

#: The inches that a token's label needs along an axis, for each point of the font's size.
_TOKEN_PITCH = 0.0125


def label_tokens(image: AxesImage, tokens: list[str], quantity: str) -> None:
    """Label both axes of a square image with the tokens, or with positions if those do not fit.

    `quantity` names what the colours show. The figure's table gives each cell's positions, counted
    from 0, and its tokens.
    """
    ax, count = image.axes, len(tokens)
    rows, columns = np.indices((count, count)).reshape(2, -1)
    words = np.array(tokens, object)
    describe(image, x=columns, y=rows, row_token=words[rows], column_token=words[columns])
    name_columns(ax, value=quantity)
    ax.tick_params(length=0)
    grid = ax.get_gridspec()
    inches = ax.figure.bbox.width / ax.figure.dpi / (grid.ncols if grid else 1) - 0.5
    for axis in ax.xaxis, ax.yaxis:
        if count * _TOKEN_PITCH * float(axis.label.get_fontsize()) <= inches:
            axis.set_ticks(range(count), map(literal, tokens))
        else:
            axis.set_major_locator(MaxNLocator(5, integer=True))


def colour_bar(figure: Figure, image: AxesImage, axes: list[Axes], label: str, **look: Any) -> None:
    """Add one colour bar for these panels: beside them, or below if the figure is narrow."""
    if figure.get_figwidth() < 5:
        look |= {"location": "bottom", "shrink": 0.8, "pad": 0.15 / figure.get_figheight()}
    else:
        look |= {"shrink": 0.8, "aspect": 25, "pad": 0.015}
    figure.colorbar(image, ax=axes, label=label, **look)
