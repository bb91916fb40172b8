"""The sentences of a caption that depend on what was drawn, so that they are always true."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from syntaxlab.report.figures.numbers import data_panels, marks


def about_seeds(numbers: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence on the lines that summarise seeds, if the figure's numbers have any."""
    if "seeds" not in numbers:
        return
    fewest, most = numbers["seeds"].min(), numbers["seeds"].max()
    if most == 1:
        yield "Each point of a line is from one seed."
    else:
        count = most if fewest == most else f"{fewest} to {most}"
        yield f"Lines are means over {count} seeds{', and bands their range' * ('min' in numbers)}."


def _is_outside(ax: Axes, points: pd.DataFrame) -> pd.Series:
    """Return whether each point lies beyond the panel's limits."""
    outside = pd.Series(False, points.index)
    for name, limits in ("x", ax.get_xlim()), ("y", ax.get_ylim()):
        if name in points:
            low, high = sorted(limits)
            outside |= (points[name] < low - 1e-9 * abs(low)) | (
                points[name] > high + 1e-9 * abs(high)
            )
    return outside


def about_hidden_points(figure: Figure) -> Iterator[str]:
    """Yield sentences that count the points which were plotted but cannot be seen."""
    outside, unknown = 0, 0
    for ax in data_panels(figure):
        for _, _, points in marks(ax):
            is_unknown = points.filter(["x", "y"]).isna().any(axis=1)
            outside += int(_is_outside(ax, points[~is_unknown]).sum())
            unknown += int(is_unknown.sum())
    if outside:
        lie = "One point lies" if outside == 1 else f"{outside} points lie"
        yield f"{lie} outside the axes, and the figure's table gives every value."
    if unknown:
        yield ("One point has" if unknown == 1 else f"{unknown} points have") + " no value to draw."
