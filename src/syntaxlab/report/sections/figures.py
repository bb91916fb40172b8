"""Prepare the figures for the page, each with the numbers that it draws."""

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
from PIL import Image

from syntaxlab.report.columns import FIGURE_NUMBERS
from syntaxlab.report.export import csv
from syntaxlab.report.sections.excerpts import Excerpt, excerpt
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table

MOST_POINTS = 1000  # in one table of a figure's numbers. Its CSV file has them all.
_PIXELS_PER_INCH = 100  # of a figure on the page
_PLACEHOLDER = "Nothing to show"  # how the caption of a figure with no results begins


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _by_quantities(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield a figure's numbers in parts, each with the panels that plot the same quantities."""
    if "panel" not in frame:
        yield frame
        return
    quantities = frame.drop(columns=list(FIGURE_NUMBERS.columns), errors="ignore")
    plotted = quantities.notna().groupby(frame["panel"]).transform("any")
    for _, rows in frame.groupby(plotted.astype(str).sum(axis=1), sort=False):
        yield rows.dropna(axis=1, how="all")


def _to_read(frame: pd.DataFrame, meanings: Mapping[str, str]) -> Excerpt:
    """Return some of a figure's numbers, with the last plotted number beside each row's label.

    The other plotted quantities, such as the one on the x axis, go into the label.
    """
    series = [name for name in FIGURE_NUMBERS.keys if name in frame]
    plotted = [name for name in frame if name not in FIGURE_NUMBERS.columns or name == "value"]
    score = list(frame[plotted].select_dtypes("number"))[-1:]
    in_order = frame[[*score, *frame.columns.drop(score)]]
    return excerpt(in_order, meanings, series, [n for n in plotted if n not in score], MOST_POINTS)


def _numbers(path: Path, entry: Record, guides: Mapping[str, Record]) -> Record:
    """Return a figure's numbers as tables to read, and as a CSV file to download."""
    if (frame := read_table(path)[0].to_pandas()).empty:
        return {"numbers": []}
    meanings: dict[str, str] = {}
    for table in entry["tables"]:
        meanings |= guides[table]["columns"]
    meanings |= FIGURE_NUMBERS.columns
    return {
        "numbers": [_to_read(part, meanings) for part in _by_quantities(frame)],
        "csv": _data_url("text/csv;charset=utf-8", csv(frame).encode()),
    }


def shown_figure(
    folder: Path, entry: Record, guides: Mapping[str, Record], error: str | None
) -> Record:
    """Return what the page needs to show a figure, whose files are under `folder`.

    `entry` is the plan's record of the figure, and `guides` explain the tables' columns. `error`
    says why the figure could not be drawn, if it could not. The result has either an `image`, or a
    sentence under `why_empty`.
    """
    figure = {**entry, "title": entry["name"].removeprefix("figures/"), "why_empty": None}
    if error:
        return figure | {"why_empty": f"This figure could not be drawn: {error}"}
    with Image.open(path := folder / f"{entry['name']}.png") as image:
        caption, inches = image.info["Description"], image.width / image.info["dpi"][0]
    if caption.startswith(_PLACEHOLDER):
        return figure | {"why_empty": caption}
    return {
        **figure,
        "image": _data_url("image/png", path.read_bytes()),
        "width": round(inches * _PIXELS_PER_INCH),
        "caption": caption,
        **_numbers(folder / f"{entry['name']}.parquet", entry, guides),
    }


def main_figures_first(entries: list[Record]) -> list[Record]:
    """Return the figures with the user's own and each study's first one ahead of the others."""
    first = {study: each["name"] for each in reversed(entries) for study in each["studies"]}
    return sorted(entries, key=lambda each: not (each["own"] or each["name"] in first.values()))
