"""Write a figure as PNG and PDF, and its numbers as Parquet. Each file carries the caption."""

import logging
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pyarrow as pa
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from syntaxlab.errors import NotApplicable
from syntaxlab.report.figures.fonts import coverage
from syntaxlab.report.figures.numbers import numbers_of
from syntaxlab.report.figures.style import THEME, Captioned, literal
from syntaxlab.report.gaps import gaps
from syntaxlab.report.results import Results
from syntaxlab.store.atomic import replacing
from syntaxlab.store.parquet import write_table


def _draw(make: Callable[[], Captioned], results: Results) -> Captioned:
    """Call `make` to draw a figure, and add notices of missing results to its title and caption.

    If `make` raises `NotApplicable`, return a placeholder figure that gives the reason.
    """
    try:
        figure, caption = make()
    except NotApplicable as reason:
        figure, caption = Figure((6, 1), layout="constrained"), f"Nothing to show: {reason}."
        figure.text(0.5, 0.4, literal(caption), ha="center", va="center", wrap=True)
    if notices := list(gaps(results)):
        figure.suptitle("\n".join([figure.get_suptitle(), *notices]).strip(), wrap=True)
    caption = " ".join([caption, *notices])
    return Captioned(figure, caption)


def _fix_layout(figure: Figure) -> None:
    """Freeze and round the layout, whose last digits would otherwise differ between processes."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for ax in figure.axes:
        ax.set_position(Bbox(ax.get_position(original=True).get_points().round(5)))


def save(draw: Callable[[], Captioned], files: list[Path]) -> None:
    """Draw a figure in the project's style, and save it with its caption to each of `files`."""
    with mpl.rc_context(THEME), warnings.catch_warnings():
        figure, caption = draw()
        if len((fonts := coverage(figure)).families) > 1:
            mpl.rcParams["font.family"] = fonts.families
            figure, caption = draw()
        if fonts.lacking:
            caption = f"{caption} {fonts.notice}"
            logging.getLogger(__name__).warning("note: in a figure: %s", fonts.notice)
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        numbers = pa.Table.from_pandas(numbers_of(figure), preserve_index=False)
        _fix_layout(figure)
        notes: dict[str, dict[str, Any]] = {
            "png": {"Description": caption},
            "pdf": {"Subject": caption, "CreationDate": None},
        }
        for path in files:
            if (kind := path.suffix[1:]) == "parquet":
                write_table(path, numbers, {"caption": caption})
                continue
            with replacing(path) as partial:
                figure.savefig(partial, format=kind, dpi=150, metadata=notes[kind])


def write(
    make: Callable[[], Captioned], results: Results, files: list[Path], metadata: Mapping[str, Any]
) -> None:
    """Save the figure that `make` draws to `files`, with notices of any missing results.

    `metadata` is unused. It is accepted because the writers of tables and figures are called alike.
    """
    save(lambda: _draw(make, results), files)
