"""Write a figure as PNG and PDF, and its numbers as Parquet. Each file carries the caption."""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter
from matplotlib.transforms import Bbox

from syntaxlab.errors import NotApplicable, in_short
from syntaxlab.report.figures.captions import about_hidden_points, about_seeds
from syntaxlab.report.figures.context import Drawing, current, drawing
from syntaxlab.report.figures.fonts import coverage
from syntaxlab.report.figures.layout import PanelFigure, fit_panels, fit_width, is_for_print
from syntaxlab.report.figures.numbers import data_panels, marks, numbers_of
from syntaxlab.report.figures.style import FOR_PRINT, THEME, Captioned, literal, plain_log_axis
from syntaxlab.report.gaps import gaps
from syntaxlab.report.results import Results
from syntaxlab.store.atomic import replacing
from syntaxlab.store.parquet import write_table

_log = logging.getLogger(__name__)


def _placeholder(reason: str) -> Captioned:
    """Return a figure that only says why there is nothing to show."""
    caption, width = f"Nothing to show: {reason.rstrip('.')}.", current().width or 6
    figure = Figure((width, 0.8 + len(caption) / (50 * width)), layout="constrained")
    figure.text(0.5, 0.05, literal(caption), ha="center", va="bottom", wrap=True)
    return Captioned(figure, caption)


def _mark_empty_panels(figure: PanelFigure) -> None:
    """Say so on each panel that has no data, and raise `NotApplicable` if none has any.

    A logarithmic axis with no positive value is made linear, since it could not be drawn.
    """
    is_empty = []
    for ax in (ax for ax in data_panels(figure) if ax.axison):
        for name, shared in ("x", ax.get_shared_x_axes()), ("y", ax.get_shared_y_axes()):
            limits = [each.dataLim for each in shared.get_siblings(ax)]
            is_log = getattr(ax, f"get_{name}scale")() == "log"
            if is_log and not any(getattr(each, f"{name}1") > 0 for each in limits):
                ax.set(**{f"{name}scale": "linear"})
        values = (points.filter(["x", "y", "value"]).dropna() for *_, points in marks(ax))
        is_empty.append(not ax.texts and not any("y" in each and len(each) for each in values))
        if is_empty[-1]:
            ax.text(0.5, 0.6, "No results", ha="center", transform=ax.transAxes)
    if all(is_empty):
        raise NotApplicable("none of its results has a value")


def _label_short_log_axes(figure: PanelFigure) -> None:
    """Give plain numbers to each logarithmic axis that would have fewer than two labels."""
    for axis in (axis for ax in data_panels(figure) for axis in (ax.xaxis, ax.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatter):
            low, high = axis.get_view_interval()
            if sum(low <= place <= high for place in axis.get_majorticklocs()) < 2:
                plain_log_axis(axis)


def _draw(make: Callable[[], Captioned], results: Results) -> Captioned:
    """Call `make` to draw a figure, and add notices of missing results to its title and caption.

    If the figure does not apply, or fails while results are missing, return a placeholder that
    gives the reason.
    """
    try:
        figure, caption = make()
        if isinstance(figure, PanelFigure):
            _mark_empty_panels(figure)
    except NotApplicable as reason:
        figure, caption = _placeholder(str(reason))
    except Exception as error:
        if not results.missing():
            raise
        _log.debug("The figure could not be drawn.", exc_info=True)
        cause = f"the figure needs results that {results.fate} ({in_short(error)})"
        figure, caption = _placeholder(cause)
    if notices := list(gaps(results)):
        figure.suptitle("\n".join([figure.get_suptitle(), *notices]).strip(), wrap=True)
        if not figure.axes:
            figure.set_figheight(figure.get_figheight() + 0.4 * len(notices))
    return Captioned(figure, " ".join([caption, *notices]))


def _fix_layout(figure: Figure) -> None:
    """Freeze and round the layout, whose last digits would otherwise differ between processes."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for ax in figure.axes:
        ax.set_position(Bbox(ax.get_position(original=True).get_points().round(5)))


@contextmanager
def styled(
    width: float | None = None, style: Mapping[str, str] | None = None, models: Sequence[str] = ()
) -> Iterator[None]:
    """Apply the project's theme within the block, and over it the user's `style`.

    `width` is that of every figure, in inches, and `models` names all the models in the config.
    """
    own = mpl.RcParams(style or {})
    width = width or (own["figure.figsize"][0] if "figure.figsize" in own else None)
    has_colours = "axes.prop_cycle" in own and "color" in own["axes.prop_cycle"].keys
    with drawing(Drawing(width, models, has_colours)), mpl.rc_context(THEME):
        mpl.rcParams.update(mpl.RcParams(FOR_PRINT if is_for_print() else {}))
        mpl.rcParams.update(own)
        if width:  # a user's own figure starts at this size, and nothing may trim it
            height = own.get("figure.figsize", (0, 0.75 * width))[1]
            mpl.rcParams.update({"figure.figsize": (width, height), "savefig.bbox": "standard"})
        yield


def _numbers(figure: Figure) -> pd.DataFrame:
    """Return a figure's numbers. A user's figure is saved without them if they cannot be read."""
    try:
        return numbers_of(figure)
    except Exception as error:  # a user's code may draw anything
        if isinstance(figure, PanelFigure):
            raise
        _log.warning("note: the numbers in a figure could not be read: %s", in_short(error))
        return pd.DataFrame()


def finished(draw: Callable[[], Captioned]) -> tuple[Figure, str, pd.DataFrame]:
    """Draw a figure and lay it out. Return it with its whole caption and the numbers it shows."""
    figure, caption = draw()
    if len((fonts := coverage(figure)).families) > len(mpl.rcParams["font.family"]):
        mpl.rcParams["font.family"] = fonts.families
        figure, caption = draw()
    if fonts.lacking:
        caption = f"{caption} {fonts.notice}"
        _log.warning("note: in a figure: %s", fonts.notice)
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
    numbers, sentences = _numbers(figure), [caption]
    if isinstance(figure, PanelFigure):
        sentences += [*about_seeds(numbers), *about_hidden_points(figure)]
        _label_short_log_axes(figure)
        fit_panels(figure)
    else:
        fit_width(figure)
    _fix_layout(figure)
    return figure, " ".join([*sentences, *(current().notices if figure.axes else [])]), numbers


def _dots_per_inch(figure: Figure) -> float:
    """Return the PNG's resolution, adjusted so that a given width is a whole number of pixels."""
    dpi, width = mpl.rcParams["savefig.dpi"], current().width
    dpi = figure.dpi if dpi == "figure" else dpi
    return float((round(dpi * width) + 1e-6) / width if width else dpi)


def save(draw: Callable[[], Captioned], files: list[Path], **appearance: Any) -> None:
    """Draw a figure, and save it to each of `files` in the format that the file's ending names.

    `appearance` holds the arguments of `styled`.
    """
    with styled(**appearance), warnings.catch_warnings():
        figure, caption, numbers = finished(draw)
        notes: dict[str, dict[str, Any]] = {
            "png": {"Description": caption},
            "pdf": {"Subject": caption, "CreationDate": None},
        }
        for path in files:
            if (kind := path.suffix[1:]) == "parquet":
                table = pa.Table.from_pandas(numbers, preserve_index=False)
                write_table(path, table, {"caption": caption})
                continue
            with replacing(path) as partial:
                dpi = _dots_per_inch(figure)
                figure.savefig(partial, format=kind, dpi=dpi, metadata=notes[kind])


def write(
    make: Callable[[], Captioned],
    results: Results,
    files: list[Path],
    metadata: Mapping[str, Any],
    **appearance: Any,
) -> None:
    """Save the figure that `make` draws to `files`, with notices of any missing results.

    `metadata` is unused. It is accepted because the writers of tables and figures are called alike.
    """
    save(lambda: _draw(make, results), files, **appearance)
