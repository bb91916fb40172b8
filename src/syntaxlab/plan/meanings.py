"""Work out what each column of a planned table means, for the report to show."""

import functools
from collections.abc import Collection, Iterable

from syntaxlab.config.columns import GUIDES, setting_meanings
from syntaxlab.config.keys import OfTest
from syntaxlab.config.study import Study
from syntaxlab.measures.registry import RUN_FILES
from syntaxlab.measures.run_keys import RUN_KEYS, RUN_SPECS
from syntaxlab.measures.test_sets.specs import NamedTest
from syntaxlab.plan.outputs import Outputs
from syntaxlab.report.columns import COORDINATES
from syntaxlab.spec.guides import TableGuide
from syntaxlab.spec.settings import Spec
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE, OF_MODEL, OF_RUN, published_names
from syntaxlab.tasks.registry import TASKS


def _run_settings(studies: list[Study], outputs: Outputs) -> dict[str, str]:
    """Return the meaning of each setting that a run of these studies may have.

    Where specs describe a setting differently, only those that the studies use count. For example,
    `P` is described for a corpus only if a study reads a corpus.
    """
    used: list[type[Spec]] = []
    arguments: dict[str, str] = {}
    for study in studies:
        trained = {run.settings.get("task") for run in outputs[study.name].get("summary", [])}
        used += (t for t in TASKS if t.name in trained and any(map(t.suits, study.sources)))
        used += [*map(type, study.sources), *(model.spec for model in study.models)]
        for model in study.models:
            names = (OF_MODEL + key for key in sorted(model.own_keys))
            arguments |= dict.fromkeys(names, f"An argument of your model `{model.name}`.")
    return setting_meanings(RUN_SPECS) | setting_meanings(used) | arguments | COORDINATES


def _measure_settings(study: Study, measure: str, outputs: Outputs) -> dict[str, str]:
    """Return the meaning of each setting that a study may give this measure."""
    if measure in RUN_FILES:
        return {}
    if (choice := study.measures[measure]).user:
        return dict.fromkeys(choice.user.parameters, f"An argument of your measure `{measure}`.")
    if measure == NamedTest.name:
        return {"depth": setting_meanings([OfTest])["depth"]}
    targets = {output.unit.settings["target"] for output in outputs[study.name][measure]}
    return setting_meanings(spec for spec in choice.specs if spec.target in targets)


class Meanings:
    """The meanings of the columns in the tables of a config's studies."""

    def __init__(self, studies: list[Study], outputs: Outputs, own: Collection[str]) -> None:
        """`own` names the user's measures, whose tables have no built-in guide."""
        self._studies, self._outputs = {study.name: study for study in studies}, outputs
        self._own = own
        self._of_runs = functools.cache(lambda names: _run_settings(self._named(names), outputs))
        self._coordinates = functools.cache(self._coordinates_of)

    def _named(self, names: Iterable[str]) -> list[Study]:
        return [self._studies[name] for name in names]

    def _coordinates_of(self, study: str, measure: str) -> dict[str, str | None]:
        """Return the coordinates of a measure's rows, each with its meaning if it is the measure's.

        The keys are the columns' internal names.
        """
        own = _measure_settings(self._studies[study], measure, self._outputs)
        own = {k: own[k] for k in own.keys() - RUN_KEYS} | {OF_MEASURE + k: own[k] for k in own}
        names = (name for output in self._outputs[study][measure] for name in output.coordinates)
        return {name: own.get(name) for name in dict.fromkeys(names)}

    def of_table(self, name: str, reads: list[tuple[str, str]]) -> Record:
        """Return the guide to a table that reads these pairs of a study and a measure.

        Its `columns` gives the meanings by published name, and `coordinates` lists those that say
        which run and which settings a row comes from. `about` and `keys` are as in `TableGuide`.
        """
        about = f"Each row is one that your measure `{name}` returned, which defines its columns."
        guide = TableGuide(about, {}) if name in self._own else GUIDES.get(name, TableGuide("", {}))
        of_runs = self._of_runs(tuple(dict.fromkeys(study for study, _ in reads)))
        of_tests = {OF_MEASURE + k: f"A setting of the test set. {v}" for k, v in of_runs.items()}
        coordinates: dict[str, str] = {}
        for column, text in (pair for read in reads for pair in self._coordinates(*read).items()):
            coordinates.setdefault(column, text or of_runs.get(column) or of_tests.get(column, ""))
        settings = of_runs if name == "runs" else coordinates
        shown = published_names([*settings, *guide.columns])
        renamed = {
            OF_RUN + k: of_runs[k] for k in guide.columns if k in coordinates and k in of_runs
        }
        of_table = guide.columns.keys() - {*guide.keys}  # `study` is one in the table of claims
        return {
            "about": guide.about,
            "is_users": name in self._own,
            "keys": list(guide.keys),
            "coordinates": [
                *(shown[column] for column in coordinates if column not in of_table),
                *renamed,
            ],
            "columns": {shown[k]: text for k, text in settings.items()}
            | renamed
            | {**guide.columns},
        }
