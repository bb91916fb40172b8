"""Descriptions of studies and units in words, for the report and for error messages."""

from collections import defaultdict

from syntaxlab.measures.registry import RUN_FILES
from syntaxlab.models.pretrained.specs import NoSource
from syntaxlab.plan.outputs import Output, Outputs
from syntaxlab.sources.specs import SOURCES
from syntaxlab.store import Record
from syntaxlab.store.columns import in_words
from syntaxlab.tasks.registry import TASKS

_COORDINATES = "source", "model", "test", "seed", "L", "s", "v", "m"
_OF_BLOCKS = "first", "count", "above", "seed"  # these only cut a measure into units
_INTERNAL = "in_order", "kind", "builtin_source", "builtin_model", "given"


def _settings(measure: str, output: Output) -> Record:
    """Return the settings that produced the file of results `output`, by name.

    `measure` names the kind of measurement in the file. Its own settings get that name as a prefix,
    as in 'depth.inputs'.
    """
    own = {} if measure == "tests" else output.unit.settings.get("measure", {})
    where = {name: value for name, value in output.coordinates.items() if name in _COORDINATES}
    if where["source"] == NoSource.name:
        del where["source"]
    if "collection" in output.coordinates:  # a pattern may match dozens of test files
        where["test"] = output.coordinates["collection"]
    return {
        **where,
        **(output.settings if measure in RUN_FILES else {}),
        **{f"{measure}.{name}": value for name, value in own.items() if name not in _OF_BLOCKS},
    }


def shown_settings(outputs: dict[str, list[Output]]) -> dict[str, list[str]]:
    """Return, for each setting of a study, its distinct values as text, in order of first use.

    `outputs` lists the study's files of results by measure.
    """
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for measure, listed in outputs.items():
        for output in listed:
            for name, value in _settings(measure, output).items():
                if value is not None and value != []:
                    values[name][str(value)] = None
    shown = (name for name in values if not (name.endswith("_seed") or name in _INTERNAL))
    return {name: list(values[name]) for name in shown}


def data_settings() -> list[str]:
    """Return the names of the settings that shape a run's examples, apart from `P` and seeds."""
    names = {name for spec in (*SOURCES.values(), *TASKS) for name in spec.settings()}
    return sorted(name for name in names - {"P"} if not name.endswith("_seed"))


def units_in_words(outputs: Outputs) -> dict[str, str]:
    """Return a description of each data set, run and measurement, keyed by its folder's path.

    `outputs` lists the files of results by study and measure. Work that several studies share is
    described as part of the first of them.
    """
    words: dict[str, str] = {}
    for measure, listed in (pair for each in outputs.values() for pair in each.items()):
        for unit, _, coordinates, _ in listed:
            what = "the run" if unit.stage == "train" else f"the measure {measure}"
            words.setdefault(unit.path, f"{what} ({in_words(coordinates)})")
            for data in (parent for parent in unit.after if parent.stage == "data"):
                words.setdefault(data.path, f"the data set of {words[unit.path]}")
    return words
