"""Checking a figure that the config describes by a table and its columns."""

from collections.abc import Collection

from syntaxlab.config.columns import GUIDES
from syntaxlab.config.reading import Config
from syntaxlab.config.study import Study
from syntaxlab.errors import suggestion
from syntaxlab.plan.outputs import Outputs
from syntaxlab.store.columns import OF_RUN, published_names
from syntaxlab.store.summary import SUMMARY


def plotted_studies(config: Config, name: str, having_table: Collection[str]) -> list[Study]:
    """Return the studies in a plot: those that name it in `makes`, or else all with its table."""
    studies = [study for study in config.studies if study.name in having_table]
    return [study for study in studies if name in config.named_in_makes(study.name)] or studies


def check_columns(
    config: Config, name: str, outputs: Outputs, reads: list[tuple[str, str]]
) -> None:
    """Refuse a plot that names a column which neither its table nor the table `runs` will have.

    `reads` lists the studies and the measures behind the plot. The columns of a user's own measure
    are not known until it has run, so the figure's job checks those.
    """
    plot = config.plots[name]
    if (measure := config.measures.get(plot.table)) and measure.user:
        return
    coordinates: set[str] = set()
    of_runs: set[str] = set()
    for study, measured in reads:
        for output in outputs[study][measured]:
            coordinates.update(output.coordinates)
            if measured == "summary":
                of_runs.update(output.coordinates, output.settings, SUMMARY.names, ["chosen"])
    own = set(GUIDES[plot.table].columns)
    of_table = own | coordinates | {OF_RUN + each for each in own & coordinates & of_runs}
    known = {shown for each in (of_table, of_runs) for shown in published_names(each).values()}
    known -= {"given", "builtin_source", "builtin_model"}
    for role, column in plot.columns.items():
        if column not in known:
            hint = suggestion(column, known) or f" Choose from {', '.join(sorted(known))}."
            cause = f"the table {plot.table} has no column {column!r}.{hint}"
            config.document.refuse(("figures", name, role), cause)
