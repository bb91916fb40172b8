"""Every built-in measure by name. Of those that share a name, a run gets the one that suits it."""

from syntaxlab.measures.grid import specs as grid
from syntaxlab.measures.language_model import specs as language_model
from syntaxlab.measures.probing import specs as probing
from syntaxlab.measures.recognition import specs as recognition
from syntaxlab.measures.statistics import specs as statistics
from syntaxlab.measures.test_sets import specs as test_sets
from syntaxlab.measures.transduction import specs as transduction
from syntaxlab.spec.base import Measure
from syntaxlab.spec.settings import declared
from syntaxlab.store import Record

MEASURES: dict[str, list[type[Measure]]] = {}
for _family in test_sets, recognition, language_model, grid, probing, statistics, transduction:
    for _kind in declared(vars(_family), Measure):
        MEASURES.setdefault(_kind.name, []).append(_kind)

#: Tables that training itself writes into a run's folder. They are read like measures.
RUN_FILES = ("summary", "log")


def stored_measure(settings: Record) -> Measure:
    """Rebuild a `Measure` from the settings that were saved with its results.

    In `settings`, `kind` is its name, `target` the function that computes it, and `measure` its
    options.
    """
    kind = next(kind for kind in MEASURES[settings["kind"]] if kind.target == settings["target"])
    return kind(**settings["measure"])
