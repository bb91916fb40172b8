"""How a figure divides its rows among panels."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.report.figures.curves import SOURCE, title_of
from syntaxlab.report.figures.style import (
    MOST_PANELS,
    literal,
)
from syntaxlab.report.results import Results


def titled_panels(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    groups = list(table.groupby(["study", "source"], sort=False))[:MOST_PANELS]
    repeated = table.groupby("source")["study"].nunique() > 1
    return [
        (literal(f"{source}: {study}" if repeated[source] and study != source else source), rows)
        for (study, source), rows in groups
    ]


def panel_legend(ax: Axes, **place: Any) -> None:
    if entries := dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True)):
        ax.legend(entries.values(), entries, fontsize=7.5, **place)


MOST_SOURCES = 6


def by_source(results: Results, frame: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    groups = results.each(frame, without=set(results.coordinates) - set(SOURCE))
    return [(title_of(where), rows) for where, rows in groups][:MOST_SOURCES]


def largest_sample(frame: pd.DataFrame) -> pd.DataFrame:
    most = frame.groupby(["study", "source", "model"])["P"].transform("max")
    return frame[frame["P"] == most]
