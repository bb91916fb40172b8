"""Find the columns that tell a table's rows apart, so that only seeds are ever averaged."""

from collections.abc import Collection

import pandas as pd


def _looks_measured(values: pd.Series) -> bool:
    """Return whether a column has numbers with more digits than anyone would give a setting."""
    return values.dtype.kind == "f" and bool((values.round(6) != values)[values.notna()].any())


def distinguishing_columns(
    frame: pd.DataFrame, known: Collection[str], ignored: Collection[str] = ()
) -> list[str]:
    """Return the further columns that are needed to tell apart rows which agree in those `known`.

    Columns are tried from the left, since tables give a row's layer, step or kind before its
    scores, and those that look like scores are tried last. The `ignored` are never chosen.
    """
    found: list[str] = []
    count = len(frame.drop_duplicates(list(known))) if known else 1
    others = (name for name in frame if name not in {*known, *ignored})
    for name in sorted(others, key=lambda name: _looks_measured(frame[name])):
        if count == len(frame):
            break
        if (finer := len(frame[[*known, *found, name]].astype(str).drop_duplicates())) > count:
            found, count = [*found, name], finer
    return found
