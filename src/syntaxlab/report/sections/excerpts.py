"""Prepare a table for the page: a label for each row, and the meaning of each column."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from syntaxlab.report.export import number

_LONGEST_CELL = 80
#: A row's label gives the values of these columns without the column's name.
_SPEAK_FOR_THEMSELVES = {
    "study", "source", "model", "test", "collection", "phenomenon", "claim", "topic", "setting",
    "title", "series", "by",
}  # fmt: skip


class Excerpt(NamedTuple):
    """The first rows of a table, as text."""

    label: list[str]  # the columns that make up the rows' labels
    columns: list[str]  # the other columns that are shown
    rows: list[list[str]]  # each row's label, and then its cells
    shared: dict[str, str]  # the settings that are the same in every row, and so have no column
    meanings: dict[str, str]  # of all of those columns, where they are known
    total: int  # the number of rows in the whole table


def _text(value: Any) -> str:
    text = number(value) if pd.api.types.is_scalar(value) else str(value)
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def _label_columns(frame: pd.DataFrame, candidates: Sequence[str]) -> list[str]:
    """Return those of the `candidates` that tell some rows apart which the earlier ones do not."""
    chosen: list[str] = []
    distinct = 1
    for name in candidates:
        if (count := len(frame[[*chosen, name]].drop_duplicates())) > distinct:
            chosen.append(name)
            distinct = count
    return chosen or [*candidates, *frame.columns][:1]


def _label(row: Mapping[str, Any]) -> str:
    """Return a row's label, such as 'lstm, seed = 0', given its identifying cells."""
    parts = (
        _text(value) if name.lower() in _SPEAK_FOR_THEMSELVES else f"{name} = {_text(value)}"
        for name, value in row.items()
        if not pd.isna(value)
    )
    return ", ".join(parts) or "–"


def excerpt(
    frame: pd.DataFrame,
    meanings: Mapping[str, str],
    coordinates: Sequence[str],
    keys: Sequence[str],
    most_rows: int,
) -> Excerpt:
    """Return up to `most_rows` rows of a table, without its empty columns.

    The columns in `coordinates` say which run a row comes from, and those in `keys` tell the rows
    of one run apart. The rows' labels are made from them.
    """
    frame = frame.dropna(axis=1, how="all")
    settings = [name for name in dict.fromkeys(coordinates) if name in frame and name != "run"]
    settings.sort(key=lambda name: (name != "model", name != "source", name == "P"))
    candidates = dict.fromkeys([*settings, *(name for name in keys if name in frame)])
    shown = frame.head(most_rows).astype(object)
    label = _label_columns(frame, list(candidates))
    if "model" in settings and "model" not in label:
        label.insert(0, "model")
    shared = [n for n in settings if n not in label and frame[n].nunique(dropna=False) == 1]
    columns = [name for name in frame if name not in (*label, *shared)]
    # The scores come first, so that a narrow screen shows one beside each label.
    columns.sort(key=lambda name: (name == "run", name in candidates))
    return Excerpt(
        label,
        columns,
        [
            [_label({name: row[name] for name in label}), *(_text(row[name]) for name in columns)]
            for row in shown.to_dict("records")
        ],
        {name: _text(shown[name].iloc[0]) for name in shared},
        {name: meanings[name] for name in (*label, *columns, *shared) if meanings.get(name)},
        len(frame),
    )
