"""Choose, title and label the panels of a figure that shows several sources."""

from collections.abc import Collection

import pandas as pd

from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.layout import panel_legend
from syntaxlab.report.figures.series import Facet, facets
from syntaxlab.report.figures.style import MOST_PANELS, literal
from syntaxlab.report.sweep import Sweep

__all__ = ["panel_legend"]

#: The settings that define a source: its name, and the shape of a Random Hierarchy Model.
SOURCE = ("source", "L", "s", "v", "m", "n_c", "zipf", "zipf_level")
MOST_SOURCES = 12


def source_title(where: dict[str, str]) -> str:
    """Return the title for a figure panel, given the settings `where` that all its rows share.

    For a Random Hierarchy Model, the title lists the grammar's parameters. For any other grammar or
    corpus, the title is its name.
    """
    shown = [name for name in SOURCE[1:] if where.get(name, "0") != "0"]
    shown = [name for name in shown if name != "zipf_level" or "zipf" in shown]
    return ", ".join(f"{name} = {where[name]}" for name in shown) or literal(where["source"])


def by_source(
    sweep: Sweep, frame: pd.DataFrame, along: Collection[str] = (), most: int = MOST_SOURCES
) -> list[tuple[str, Facet]]:
    """Split rows of results into a panel for each grammar or corpus, and return (title, panel).

    Only the first `most` panels are returned, and the caption names any others. Within a
    panel, each combination of settings becomes one plotted curve. The settings named in `along` may
    vary within a curve, because they are plotted along an axis.
    """
    return [(source_title(each.where), each) for each in facets(sweep, frame, SOURCE, along, most)]


def by_study_and_source(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Split a table by study and data source, and return each part with a title for its panel.

    A title names the study only if several studies use that source.
    """
    groups = at_most(MOST_PANELS, list(table.groupby(["study", "source"], sort=False)), "panels")
    repeated = table.groupby("source")["study"].nunique() > 1
    return [
        (literal(f"{source}: {study}" if repeated[source] and study != source else source), rows)
        for (study, source), rows in groups
    ]
