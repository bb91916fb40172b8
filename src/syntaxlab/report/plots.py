"""Arrange a table's rows into the panels and series of a plot of one column against another.

The figure and the table `fits` both read this arrangement. Rows share a series only if they differ
in nothing but their seeds and their place along the x axis.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from syntaxlab.errors import InputError, NotApplicable, suggestion
from syntaxlab.report.labels import as_text, in_legend, listed, setting_in_words
from syntaxlab.report.results import Results
from syntaxlab.report.row_keys import distinguishing_columns
from syntaxlab.report.sweep import seed_columns
from syntaxlab.report.tables.floors import with_floor
from syntaxlab.store import Record
from syntaxlab.store.columns import published_names
from syntaxlab.usercode.loading import call, load

#: The columns that the arrangement adds: the title of each row's panel, and its series' label.
PANEL, LABEL = "_panel", "_label"
MOST_SERIES = 32
#: The settings that are always columns, and that follow from the others unless they are given.
_DERIVED = "P", "t", "width"


class Plot(NamedTuple):
    """The rows of a plot, and the names of the columns in them that it shows."""

    rows: pd.DataFrame
    x: str
    y: str
    hue: str | None
    panel: str | None
    notices: list[str]  # sentences for the caption


def derived_settings(results: Results) -> set[str]:
    """Return the settings whose values follow from others, as `P` does from `steps` by default."""
    return {
        name
        for run in results.outputs.get("summary", [])
        for name in _DERIVED
        if name in run.coordinates and run.settings["given"].get(name) != run.coordinates[name]
    }


def _table(
    results: Results, table: Record, asked: Mapping[str, str]
) -> tuple[Results, pd.DataFrame]:
    """Return a table's rows for the runs that finished, with the results that they come from.

    If a setting that a study picks with `choose` is `asked` for, the runs that lost are kept too.
    """
    results = results.of_studies(table["studies"])
    chosen = published_names(name for names in results.choose.values() for name in names)
    if set(chosen.values()) & set(asked.values()):
        results.choose = {}
    rows = call(load(table["target"]), {"results": results, "measure": table["measure"]}, {})
    if results.choose and "chosen" in rows:
        rows = rows[rows["chosen"]]
    if "status" in rows and (rows := rows[rows["status"].isin(["trained", "pretrained"])]).empty:
        raise NotApplicable("no run finished training")
    is_by_study = "study" in asked.values()
    return results, (rows if is_by_study else results.without_repeats(rows)).reset_index(drop=True)


def _with_columns(
    results: Results, rows: pd.DataFrame, asked: Mapping[str, str], table: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the rows with each column that is `asked` for, and the internal name of each.

    A column that the table lacks, such as a setting that is not swept, is taken from `runs`.
    """
    runs = results.runs if "run" in rows else pd.DataFrame()
    known = {shown: name for each in (runs, rows) for name, shown in published_names(each).items()}
    for key, shown in asked.items():
        if shown not in known:
            own = ", ".join(published_names(rows).values())
            hint = suggestion(shown, known) or f" Its columns are {own}."
            raise InputError(f"{key}: the table {table} has no column {shown!r}.{hint}")
    names = {key: known[shown] for key, shown in asked.items()}
    if lacking := sorted(set(names.values()) - set(rows)):
        rows = rows.merge(
            runs[["study", "run", *lacking]].drop_duplicates(["study", "run"]), "left"
        )
    return rows, names


def is_numeric(values: pd.Series) -> bool:
    return values.convert_dtypes().dtype.kind in "iuf"


def _with_values(rows: pd.DataFrame, y: str, notices: list[str]) -> pd.DataFrame:
    """Return the rows whose `y` is a finite number, and add a notice of any others."""
    if not (is_numeric(rows[y]) or rows[y].dropna().map(type).isin([bool, np.bool_]).all()):
        raise InputError(f"y: the column {y} holds text, and y needs numbers.")
    rows = rows.assign(**{y: rows[y].astype("Float64").astype(float)})
    if not (known := np.isfinite(rows[y])).any():
        raise NotApplicable(f"no run has a value for {in_legend(y)}")
    if count := (~known).sum():
        notices.append(f"There is no finite {in_legend(y)} to draw in {count} of {len(rows)} rows.")
    return rows[known]


def _moving_with(results: Results, rows: pd.DataFrame, x: str) -> set[str]:
    """Return the settings that may change along a line, because their values go with those of `x`.

    Against the number of parameters, for example, a line joins models of different widths.
    """
    moving, settings = derived_settings(results), results.settings(rows)
    by_model = [settings[name] for name in ("source", "model") if name in settings]
    is_swept = x in results.keys(rows) and rows[x].groupby(by_model).nunique().max() > 1
    if is_numeric(rows[x]) and not is_swept:
        alike = [settings[name] for name in ("source", "kind") if name in settings]
        in_all, at_one_x = (
            settings.groupby(by, dropna=False).nunique(dropna=False).max()
            for by in (alike, [*alike, rows[x].rename("x")])
        )
        moving |= set(in_all.index[in_all > 1]) & set(at_one_x.index[at_one_x == 1])
    return moving - {x}


def _in_words(rows: pd.DataFrame, name: str) -> pd.Series:
    """Return the words for each row's value of a column, or "" if its model has no such value."""
    values = rows[name].astype(object)
    texts = values.map(lambda v: setting_in_words(name, None if pd.isna(v) else as_text(v)))
    has_value = (
        values.notna().groupby([rows[n] for n in ("source", "model") if n in rows]).transform("any")
    )
    return texts.where(has_value, "")


def _joined(index: pd.Index, parts: list[pd.Series]) -> pd.Series:
    """Return each row's texts, joined by commas."""
    rows = zip(*parts, strict=True) if parts else [()] * len(index)
    return pd.Series([", ".join(filter(None, row)) for row in rows], index, object)


def _labelled(results: Results, plot: Plot) -> pd.DataFrame:
    """Return the plot's rows with the title of each one's panel, and the label of its series."""
    rows, x, y, hue, panel, notices = plot
    by_panel = dict.fromkeys(filter(None, [None if "source" in (x, hue) else "source", panel]))
    rows = rows.assign(**{PANEL: _joined(rows.index, [_in_words(rows, n) for n in by_panel])})
    moving = _moving_with(results, rows, x) - {hue, panel}
    apart = {x, hue, *by_panel} - ({"model"} if panel != "model" or not hue else set())
    places = pd.Series(pd.factorize(rows[PANEL])[0], rows.index)
    others = results.labels(rows, [*filter(None, apart), *moving], places)
    parts = [others] if hue in (None, "model") or others.nunique() > 1 else []
    parts += [_in_words(rows, hue)] if hue and hue != "model" else []
    rows[LABEL] = _joined(rows.index, parts)
    known = dict.fromkeys([PANEL, LABEL, x, *seed_columns(rows)])
    further = distinguishing_columns(rows, known, [y, "study", "run"])
    rows[LABEL] = _joined(rows.index, [*parts, *(_in_words(rows, name) for name in further)])
    if rows.duplicated(list(known)).any() or (further and rows[LABEL].nunique() > MOST_SERIES):
        cause = (
            f"which differ in {listed(further)}" if further else "and nothing to tell them apart"
        )
        raise InputError(
            f"the table has many rows for each seed and {x}, {cause}. Only seeds are averaged, so "
            "choose a table that summarises those rows."
        )
    settings = results.settings(rows, sorted(moving)).groupby([rows[PANEL], rows[LABEL]]).nunique()
    if changing := [in_legend(name) for name in settings if settings[name].max() > 1]:
        notices.append(f"Along with {in_legend(x)}, a series changes in {listed(changing)}.")
    return rows


def arranged(results: Results, table: Record, columns: Mapping[str, str]) -> Plot:
    """Return the rows of a table, with the panel and the series of each.

    `table` gives the table's `name`, the function that makes it (`target`), and the `measure` and
    `studies` that it reads. `columns` names the columns for `x` and `y`, and any for `hue` and
    `panel`, as the published table does.
    """
    results, rows = _table(results, table, columns)
    rows, names = _with_columns(results, rows, columns, table["name"])
    notices: list[str] = []
    rows = with_floor(results, _with_values(rows, names["y"], notices), names["y"])
    for name in (names[key] for key in ("hue", "panel") if key in names):
        rows = rows.sort_values(name, kind="stable") if is_numeric(rows[name]) else rows
    if "model" in rows:
        order = {name: k for k, name in enumerate(rows.sort_index()["model"].unique())}
        rows = rows.sort_values("model", key=lambda models: models.map(order), kind="stable")
    plot = Plot(rows, names["x"], names["y"], names.get("hue"), names.get("panel"), notices)
    return plot._replace(rows=_labelled(results, plot))
