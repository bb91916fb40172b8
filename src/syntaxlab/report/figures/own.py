"""Draw a user's figure, which is a function whose arguments name the tables that it reads."""

import inspect

from matplotlib.figure import Figure

from syntaxlab.errors import InputError
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.results import Results
from syntaxlab.report.tables.writer import as_published
from syntaxlab.store import Record
from syntaxlab.usercode.loading import call, load


def own_figure(results: Results, function: str, tables: Record, arguments: Record) -> Captioned:
    """Call a user's plotting function, and return the figure that it draws, with a caption.

    `function` names the plotting function, whose docstring becomes the caption. It is passed the
    user's `arguments` and one data frame for each entry of `tables`. An entry names the function
    that builds the frame (`target`), and the `measure` and `studies` whose results go into it.
    """
    from matplotlib import pyplot

    frames = {}
    for name, table in tables.items():
        offered = {"results": results.of_studies(table["studies"]), "measure": table["measure"]}
        frames[name] = as_published(call(load(table["target"]), offered, {}), results)
    draw = load(function, results.root)
    pyplot.switch_backend("agg")
    pyplot.close("all")
    drawn = call(draw, {**frames, "tables": frames}, arguments)
    if drawn is None and pyplot.get_fignums():
        drawn = pyplot.gcf()
    if not isinstance(figure := getattr(drawn, "figure", None), Figure):
        raise InputError(
            f"{draw.__name__} returned {type(drawn).__name__}, not a Matplotlib figure."
        )
    return Captioned(figure, " ".join((inspect.getdoc(draw) or "").split()))
