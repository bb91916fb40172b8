"""Format a table as CSV, LaTeX or Markdown, escaping a user's text so that it stays text."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "∞": r"$\infty$", "−": "$-$"}
    | {"→": r"$\to$", "α": r"$\alpha$", "β": r"$\beta$", "√": r"$\surd$", "×": r"$\times$"}
    | {"±": r"$\pm$"}
)


def number(value: Any) -> str:
    """Format the value of a table cell as text, with a dash for a missing value.

    A float gets three significant digits, or twelve if its magnitude is 1000 or more.
    """
    if pd.isna(value):
        return "–"
    if isinstance(value, float) and math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1000 else f"{value:.12g}"
    return str(value)


def _cells(frame: pd.DataFrame, escaped: Callable[[str], str]) -> Iterator[list[str]]:
    """Yield the header and then each row, as lists of escaped text."""
    for row in frame.columns, *frame.itertuples(index=False):
        texts = (number(cell) if pd.api.types.is_scalar(cell) else str(cell) for cell in row)
        yield [escaped(" ".join(text.split())) for text in texts]


def markdown_text(text: str) -> str:
    """Return the text with every character that Markdown would interpret escaped."""
    text = text.replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\|*`~$\[\]]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def markdown(frame: pd.DataFrame) -> str:
    """Return the frame as a Markdown table."""
    header, *rows = _cells(frame, markdown_text)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def latex(frame: pd.DataFrame) -> str:
    """Return the frame as a LaTeX `tabular`, which needs the package booktabs."""
    header, *rows = (
        " & ".join(row) + r" \\" for row in _cells(frame, lambda t: t.translate(_LATEX))
    )
    sides = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in frame.dtypes)
    lines = rf"\begin{{tabular}}{{{sides}}}", r"\toprule", header, r"\midrule", *rows
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _holds_whole_numbers(column: pd.Series) -> bool:
    """Return whether a column has only whole numbers, but stores them as floats.

    An integer setting, such as `width`, is stored in this way if some runs do not have it.
    """
    if not pd.api.types.is_float_dtype(column):
        return False
    values = column.dropna()
    return bool(((values == values.round()) & (values.abs() < 2**53)).all())


def csv(frame: pd.DataFrame, verbatim: bool = False) -> str:
    """Return the frame as CSV.

    Unless `verbatim` is true, text that a spreadsheet would run as a formula gets a leading
    apostrophe.
    """

    def inert(cell: Any) -> Any:
        runs = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r"))
        return f"'{cell}" if runs and not verbatim else cell

    cells = frame.astype(object).rename(columns=inert)
    for k, kind in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            cells.isetitem(k, cells.iloc[:, k].map(inert))
        elif _holds_whole_numbers(frame.iloc[:, k]):
            cells.isetitem(k, frame.iloc[:, k].astype("Int64").array)
    return str(cells.to_csv(index=False, lineterminator="\n"))
