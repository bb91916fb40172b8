"""Lay out a figure's panels, text and legends so that everything fits its width.

Text keeps its size at any width. Panels and long labels wrap, and the figure grows downwards.
"""

import math
import re
import textwrap
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import NullFormatter
from matplotlib.transforms import offset_copy

from syntaxlab.report.figures.context import current, notice
from syntaxlab.report.figures.numbers import categories, data_panels

#: A figure of up to this many inches is for a printed page, and has smaller text and panels.
PAGE_WIDTH = 7.5
#: The place of a panel's own legend under its x axis.
BELOW: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
#: The least share of its preferred width that a panel may have before its row wraps.
_LEAST_SHARE = 0.6
#: The inches of a panel's height that its title and its x axis usually take.
_MARGINS = 0.7
#: A word, or several that must stay on one line: mathematics, a unit, or a setting like "v = 16".
_WORD = re.compile(r"(?:(?<!\\)\$[^$]*\$|\([\w ]*\)|(?<=\w) = (?=\S)|\S)+")


class PanelFigure(Figure):
    """A figure made by `panels`, whose height is adjusted until its panels have their own."""

    rows: int
    panel_height: float  # in inches, without the title, ticks and labels
    is_wrapped: bool  # it has fewer columns than it would prefer
    legends_below: list[Axes]  # the panels whose own legend goes under their x axis


def is_for_print() -> bool:
    return (current().width or math.inf) <= PAGE_WIDTH


def longest_name() -> int:
    """Return how many characters a line of a name on a y axis may have, to leave room for data."""
    return round(9.2 * (current().width or 12))


def columns_that_fit(columns: int, panel_width: float) -> int:
    """Return how many of `columns` panels, each of this preferred width, fit side by side."""
    width = current().width
    return max(1, min(columns, int(width / (_LEAST_SHARE * panel_width)))) if width else columns


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (3.4, 2.8), **shared: Any
) -> tuple[PanelFigure, list[Axes]]:
    """Return a new figure and a list of its `count` axes, laid out with `columns` to a row.

    `size` is the preferred width and height of each panel in inches. If the config's `figure_width`
    is too small for a row, the row wraps. `shared` holds further arguments for Matplotlib's
    `subplots`, such as `sharey=True`. With `sharey="row"`, a row that wraps still shares its axis.
    """
    preferred = min(columns, count)
    columns = columns_that_fit(preferred, size[0])
    if count > preferred and not count % preferred:  # each row may be a group, so keep them apart
        columns = max(n for n in range(1, columns + 1) if not preferred % n)
    rows, is_wrapped = math.ceil(count / columns), columns < preferred
    width = current().width or max(5.0, size[0] * columns)
    # The height starts with room to spare, since a layout with too little gives up.
    figure = PanelFigure((width, (size[1] + 1.5) * rows + 1), layout="constrained")
    figure.rows, figure.is_wrapped, figure.legends_below = rows, is_wrapped, []
    figure.panel_height = (size[1] - _MARGINS) * (0.85 if is_for_print() else 1)
    by_row = is_wrapped and shared.get("sharey") == "row"
    if is_wrapped:
        shared |= {"width_ratios": None} | ({"sharey": False} if by_row else {})
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    for k in (k for k in range(count) if by_row and k % preferred):
        axes[k].sharey(axes[k - k % preferred])
    return figure, axes[:count]


def panels_above_one(count: int, size: tuple[float, float]) -> tuple[PanelFigure, list[Axes], Axes]:
    """Return a figure with `count` small panels of this size, and one across its width below."""
    columns = columns_that_fit(count, size[0])
    figure, axes = panels(columns * (math.ceil(count / columns) + 1), columns, size)
    for spare in axes[count:]:
        spare.remove()
    grid = axes[0].get_gridspec()
    assert grid
    return figure, axes[:count], figure.add_subplot(grid[-1, :])


def _wrapped(text: str, characters: int) -> str:
    """Return the text in lines of about this many characters, with mathematics left whole."""
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in _WORD.findall(paragraph):
            for part in [word] if "$" in word else textwrap.wrap(word, characters):
                if lines[-1] and len(f"{lines[-1]} {part}") > characters:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {part}".lstrip()
    return "\n".join(lines)


def _wrap(text: Text, pixels: float) -> None:
    """Break a label into as few lines as make it no longer than `pixels`."""
    whole = text.get_text()
    characters = max(map(len, whole.split("\n")))
    while whole and characters > 8:
        box = text.get_window_extent()
        if (length := box.height if text.get_rotation() == 90 else box.width) <= pixels:
            return
        characters = max(8, min(characters - 1, math.ceil(characters * pixels / length)))
        text.set_text(_wrapped(whole, characters))


def _fitted_legend(make: Callable[[int], Legend], columns: int, pixels: float) -> Legend:
    """Return the legend with the most columns, up to `columns`, that is no wider than `pixels`."""
    while (width := (legend := make(columns)).get_window_extent().width) > pixels and columns > 1:
        legend.remove()
        columns = min(columns - 1, math.ceil(columns * pixels / width))
    if width > pixels:
        longest = max(text.get_window_extent().width for text in legend.get_texts())
        for text in legend.get_texts():
            _wrap(text, longest + pixels - width)
    return legend


#: The label of the mark on undertrained runs. A legend lists it last, since it is not a series.
UNDERTRAINED = "undertrained"


def _entries(*axes: Axes) -> dict[str, Any]:
    """Return the handle for each distinct label in these panels."""
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    found = {label: handle for each in pairs for handle, label in each}
    return dict(sorted(found.items(), key=lambda entry: entry[0] == UNDERTRAINED))


def legend(figure: Figure, columns: int = 6, entries: Mapping[str, Any] | None = None) -> None:
    """Add one legend below all the panels, with each label once.

    `entries` gives the handle for each label. By default they come from the panels that have no
    legend of their own.
    """
    found = entries or _entries(*(ax for ax in figure.axes if not ax.get_legend()))

    def make(count: int) -> Legend:
        return figure.legend(found.values(), found.keys(), loc="outside lower center", ncols=count)

    if found:
        _fitted_legend(make, min(columns, len(found)), 0.98 * figure.bbox.width)


def panel_legend(ax: Axes, **place: Any) -> None:
    """Give one panel its own legend, with each label once.

    `place` holds Matplotlib's arguments for its place, or is `BELOW`. On a printed page, any legend
    that would stand outside its panel goes below it.
    """
    if not (found := _entries(ax)):
        return
    figure, spec = ax.figure, ax.get_subplotspec()
    is_below = place == BELOW or (is_for_print() and "bbox_to_anchor" in place)
    if not (is_below and isinstance(figure, PanelFigure)):
        ax.legend(found.values(), found.keys(), **place)
        return

    def make(count: int) -> Legend:
        return ax.legend(found.values(), found.keys(), ncols=count, **BELOW)

    across = spec.get_gridspec().ncols if spec else 1
    _fitted_legend(make, min(3, len(found)), figure.bbox.width / across - 0.65 * figure.dpi)
    figure.legends_below.append(ax)


def _visible_labels(axis: Axis, minor: bool = False) -> dict[float, Text]:
    """Return the labels of the ticks that lie within the axis, by their places in order."""
    low, high = sorted(axis.get_view_interval())
    places, labels = axis.get_ticklocs(minor=minor), axis.get_ticklabels(minor=minor)
    pairs = sorted(zip(places, labels, strict=False), key=lambda pair: pair[0])
    return {place: label for place, label in pairs if low <= place <= high and label.get_text()}


def _collide(axis: Axis, a: Text, b: Text) -> bool:
    """Return whether two labels of an axis touch. Slanted ones need only a line's height apart."""
    if (angle := a.get_rotation()) % 90:
        x, y = (each.get_transform().transform(each.get_position())[0] for each in (a, b))
        height = float(a.get_fontsize()) * axis.axes.figure.dpi / 72
        return bool(abs(x - y) * math.sin(math.radians(angle)) < height)
    gap = 3 if axis is axis.axes.xaxis and not angle else -0.5
    return bool(a.get_window_extent().padded(gap).overlaps(b.get_window_extent()))


def _is_crowded(axis: Axis, labels: Mapping[float, Text]) -> bool:
    return any(_collide(axis, a, b) for a, b in pairwise(labels[k] for k in sorted(labels)))


def _turn_upright(axis: Axis) -> None:
    """Turn the names on an x axis to read upwards, on one line each, if they collide."""
    if (names := categories(axis)) and _is_crowded(axis, _visible_labels(axis)):
        texts = [re.sub(",?\n", ", ", name) for name in names.values()]
        upright: dict[str, Any] = {"rotation": 90, "ha": "center", "rotation_mode": "default"}
        side = "bottom" if axis.get_ticks_position() == "top" else "top"  # type: ignore[attr-defined]
        axis.set_ticks(list(names), [_wrapped(text, 32) for text in texts], va=side, **upright)


def _thin_out(axis: Axis) -> None:
    """Remove as few of an axis' tick labels as keep the others from colliding."""
    labels = _visible_labels(axis)
    if _is_crowded(axis, labels | _visible_labels(axis, minor=True)):
        axis.set_minor_formatter(NullFormatter())
    if not _is_crowded(axis, labels):
        return
    if categories(axis):
        notice("Some ticks have no room for their labels.")
    kept: list[Text] = []
    for label in reversed(labels.values()):
        kept += [] if kept and _collide(axis, kept[-1], label) else [label]
    axis.set_ticks(list(labels), [each.get_text() * (each in kept) for each in labels.values()])


def _label_shared_axes(ax: Axes) -> None:
    """Repeat the label of a shared y axis on a panel that begins a row."""
    if (place := ax.get_subplotspec()) and place.is_first_col() and not ax.get_ylabel():
        siblings = ax.get_shared_y_axes().get_siblings(ax)
        ax.set_ylabel(next(filter(None, (each.get_ylabel() for each in siblings)), ""))


def _wrap_labels(ax: Axes, height: float) -> None:
    """Wrap a panel's title and axis labels to its width, and to `height` in pixels."""
    box, figure = ax.get_window_extent(), ax.figure
    middle, spare = (box.x0 + box.x1) / 2, 0.15 * figure.dpi
    centred = min(box.width + spare, 2 * min(middle, figure.bbox.width - middle) - 4)
    for text in (each for each in ax.get_children() if isinstance(each, Text)):
        if text not in ax.texts:  # so it is one of the titles
            _wrap(text, centred if text is ax.title else box.width)
    _wrap(ax.xaxis.label, centred)
    _wrap(ax.yaxis.label, height + 2 * spare)


def _arrange(figure: Figure) -> None:
    if engine := figure.get_layout_engine():
        engine.execute(figure)


def _adjust_height(figure: PanelFigure, axes: list[Axes], square: list[Axes]) -> None:
    """Change the figure's height so that its panels get theirs. The `square` need their width."""
    width, height = figure.get_size_inches()
    boxes = [ax.get_position(original=True) for ax in axes]
    wanted = min((ax.get_position().width * width for ax in square), default=figure.panel_height)
    lacking = wanted - float(np.mean([box.height for box in boxes])) * height
    figure.set_figheight(round(height + figure.rows * lacking, 2))


def fit_panels(figure: PanelFigure) -> None:
    """Wrap and turn the labels of a finished figure until they fit, and then settle its height."""
    axes = [ax for ax in data_panels(figure) if ax.axison]
    for ax in (square := [ax for ax in axes if ax.get_aspect() == 1]):
        ax.set_aspect("auto")  # until its size is settled, since the layout misjudges its margins
    for ax in axes:
        _label_shared_axes(ax)
        if names := categories(ax.yaxis):
            ax.set_yticks(list(names), [_wrapped(name, longest_name()) for name in names.values()])
    extras = (each.get_window_extent().height for each in (*figure.legends, *figure.texts))
    figure.set_figheight(figure.get_figheight() + sum(extras) / figure.dpi)
    _arrange(figure)
    for ax in axes:
        _wrap_labels(ax, figure.panel_height * figure.dpi)
        _turn_upright(ax.xaxis)
    for ax in figure.legends_below:
        if (own := ax.get_legend()) and (box := ax.xaxis.get_tightbbox()):
            depth = (ax.get_window_extent().y0 - box.y0) / figure.dpi
            own.set_bbox_to_anchor((0.5, 0), offset_copy(ax.transAxes, figure, y=-depth))
    _arrange(figure)
    _adjust_height(figure, axes, square)
    _arrange(figure)
    for ax in square:
        ax.set_aspect(1)
    for ax in axes:
        _thin_out(ax.xaxis)
        _thin_out(ax.yaxis)


def fit_width(figure: Figure) -> None:
    """Give a figure that was not made by `panels`, such as a user's, the config's width."""
    if (width := current().width) is None:
        return
    if (ratio := width / figure.get_figwidth()) != 1:
        # Text does not shrink with the figure, so a narrower one needs more of its height.
        figure.set_size_inches(width, figure.get_figheight() * max(ratio, math.sqrt(ratio)))
    if not isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine):
        boxes = (each.get_window_extent() for each in figure.legends)  # as seaborn's grids have
        beside = [box.x0 / figure.bbox.width for box in boxes if box.x0 > figure.bbox.width / 2]
        figure.set_layout_engine("tight", pad=0.5, rect=(0, 0, min(beside, default=1), 1))
