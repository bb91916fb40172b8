"""Planning the files that hold each study's results, with the settings behind each file."""

from collections import defaultdict
from typing import NamedTuple

from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.document import Document
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.study import MeasureChoice, Study
from syntaxlab.measures.registry import RUN_FILES
from syntaxlab.measures.test_sets.specs import NamedTest
from syntaxlab.plan.sweep import Point, expand
from syntaxlab.plan.test_sets import TestPlanner
from syntaxlab.plan.units import Unit, Units
from syntaxlab.plan.variants import taken_from_task, variants
from syntaxlab.report.specs import FLOORS
from syntaxlab.spec.abilities import CHART, OF_MODELS, SAMPLE, Ability
from syntaxlab.spec.base import Measure
from syntaxlab.store import Record
from syntaxlab.usercode.loading import is_users


class Output(NamedTuple):
    """One planned file of results, with the work that writes it and the settings behind it.

    Its `coordinates` (study, source, model, seed and swept settings) become columns of its rows.
    """

    unit: Unit
    file: str
    coordinates: Record
    settings: Record  # of the run for a summary; otherwise of the measure, and any source it reads


Outputs = dict[str, dict[str, list[Output]]]  # by study, then by measure


def _measures_behind(name: str, study: Study) -> list[str]:
    """Return the names of the measurements that a study must take to produce `name`.

    `name` is a table, a figure or itself a measurement. The first measurement in the list is
    essential, and any others are optional.
    """
    if name in study.measures and study.measures[name].user:
        return [name]
    artifacts = [known[name] for known in (FIGURES, TABLES) if name in known]
    reads = (artifact.reads[:1] if artifact.whole else artifact.reads for artifact in artifacts)
    return [measure for each in reads for measure in each] or [name]


def _requested(study: Study) -> set[str]:
    """Return the names of the measurements that a study's config explicitly asks for.

    A study may list the tables, figures and measurements that it wants under the key `makes`. If it
    does, return the measurement that is essential to each item. Otherwise return the measurements
    that the user wrote, and those that the config gives settings for.
    """
    if study.makes:
        return {_measures_behind(name, study)[0] for name in study.makes}
    return {name for name, measure in study.measures.items() if measure.axes or measure.user}


def _needing(missing: set[Ability]) -> str:
    return f"it needs {' and '.join(sorted(missing))}"


def _wanted(study: Study) -> list[MeasureChoice]:
    """Return the measurements to try on each of a study's trained models.

    A study may list the tables, figures and measurements that it wants under the key `makes`. If it
    does, return the measurements that those items need. Otherwise return the default ones, and
    those that the config gives settings for. Training summaries, training logs and scores on named
    test sets are left out, because they are planned separately.
    """
    behind = {measure for name in study.makes or [] for measure in _measures_behind(name, study)}
    behind |= {*FLOORS} if study.wants_floors else set()
    usual = {name for name, m in study.measures.items() if m.axes or not m.specs[0].on_request}
    planned_apart = [] if study.measures[NamedTest.name].user else [NamedTest.name]
    return [
        study.measures[name] for name in sorted((behind or usual) - {*RUN_FILES, *planned_apart})
    ]


def _source_coordinates(kind: type[Measure], point: Point) -> Record:
    """Return the columns that label a measurement of a grammar or corpus, made with no model.

    `kind` is the measurement's class, and `point` is one combination of a study's swept settings.
    The columns are the study, the data source, and those seeds and settings of `point` that can
    affect the measurement.
    """
    settings, taken = point.run_spec.task.source.settings(), taken_from_task(kind, point.run_spec)
    kept = {"study", "source", *settings, *taken}
    kept |= {"seed"} if any(name.endswith("_seed") for name in settings) else set()
    kept |= {"sample_seed"} if "seed" in taken else set()
    return {name: value for name, value in point.coordinates.items() if name in kept}


class StudyOutputs:
    """The files of results that one study will write, listed by measure.

    The constructor adds the data sets, runs and measurements that the study needs to `units`.
    """

    def __init__(self, study: Study, document: Document, units: Units, inputs: Inputs) -> None:
        self.study, self._units = study, units
        self._tests = TestPlanner(study, document, units, inputs)
        self.by_measure: dict[str, list[Output]] = defaultdict(list)
        self._lacking: dict[str, set[Ability]] = {}
        self._requested = _requested(study)
        #: By measure and then by reason, the models and sources that go without it.
        self._skipped: dict[str, dict[str, dict[str, None]]] = defaultdict(dict)
        self._seen: set[tuple[str, str]] = set()
        measures, key = _wanted(study), ("studies", study.name)
        for point in expand(study, document):
            with document.blaming(key):
                run = self._add_run(point) if point.model else None
                for measure in measures:
                    self._add_measure(point, measure, run)
            if run:
                self._add_tests(point, run)
        for name in study.makes or []:
            if _measures_behind(name, study)[0] not in self.by_measure:
                reasons = list(self._skipped.get(_measures_behind(name, study)[0], ()))
                why = f": {reasons[0]}" if reasons else ""
                cause = f"{name} does not apply to this study's sources and models{why}."
                document.refuse((*key, "makes"), cause)
        if not self.by_measure:
            document.refuse(key, "the study needs a model, such as `model: nca`.")

    def _add_run(self, point: Point) -> Unit:
        """Plan the training of the model at one point of the sweep, and return that unit of work.

        The run's summary and training log are added to the study's files of results.
        """
        is_pretrained = point.run_spec.is_pretrained
        run = (self._units.pretrained if is_pretrained else self._units.run)(self.study, point)
        (_, log, summary), where = run.files, {**point.coordinates, "run": run.path}
        model = run.settings["model"]
        traits = {
            "kind": model["kind"],
            "builtin_source": point.run_spec.task.source.builtin,
            "builtin_model": None if is_users(model["target"]) else model["kind"],
            "given": point.given,
        }
        self.by_measure["summary"].append(Output(run, summary, where, {**point.settings, **traits}))
        if not is_pretrained:
            self.by_measure["log"].append(Output(run, log, where, {}))
        return run

    def _add_tests(self, point: Point, run: Unit) -> None:
        """Plan the scoring of a trained model on each of the study's test sets."""
        for unit, columns in self._tests.units_for(point, run):
            where = {**point.coordinates, "run": run.path, **columns}
            self.by_measure[NamedTest.name].append(Output(unit, unit.files[0], where, {}))

    def _suited_spec(self, point: Point, measure: MeasureChoice) -> type[Measure] | None:
        """Return the class that can take a measurement for the task and model of `point`.

        `point` is one combination of a study's swept settings. A measurement may have several
        implementations, each a class that suits certain tasks and models. If none suits this task
        and model, record the reason for a later note and return None.
        """
        run_spec, user = point.run_spec, point.model.user if point.model else None
        # A method that is only assumed is tried only where the study asks for the measure.
        is_requested = measure.name in self._requested
        unseen = user.assumed_abilities if user and not is_requested else frozenset()
        for kind in measure.specs:
            if kind.suits(run_spec) and not kind.needs & unseen - run_spec.task.needs:
                return kind
        on_task = [kind for kind in measure.specs if kind.on_task(run_spec.task)]
        lacking = (kind.missing(run_spec) | kind.needs & unseen for kind in on_task)
        if not on_task:
            reason = f"it is not a measure of the task {run_spec.task.name}"
        elif missing := min(lacking, key=len):
            reason = _needing(missing)
            if point.model:
                self._lacking[measure.name] = missing
        else:
            reason = "it does not suit these settings" if point.model else "it needs a model"
        # Settings at the top level of the config are for whichever studies have the task.
        is_set_here = any(axis.key[0] == "studies" for axis in measure.axes.values())
        if on_task or self.study.makes or is_set_here:
            subject = [point.model.name] if point.model else []
            name = " on ".join([*subject, run_spec.task.source.label])
            self._skipped[measure.name].setdefault(reason, {})[name] = None
        return None

    def _add_measure(self, point: Point, measure: MeasureChoice, run: Unit | None) -> None:
        """Plan a measurement for `point`, one combination of the study's swept settings.

        Nothing is planned if the measurement does not suit that point's task and model. `run` is
        the planned training of the model, or None if the study has no model.
        """
        run_spec, source = point.run_spec, point.run_spec.task.source
        if not (kind := self._suited_spec(point, measure)):
            return
        about: Record = {}
        if kind.of_source or not run:
            run, where = None, _source_coordinates(kind, point)
            about = {name: point.settings[name] for name in source.settings()}
            about = {**about, "builtin_source": source.builtin}
            if (place := (measure.name, repr(where))) in self._seen:
                return
            self._seen.add(place)
        else:
            where = {**point.coordinates, "run": run.path}
        for variant in variants(kind, measure, run_spec):
            unit = self._units.measure(point, run, variant)
            settings = {**about, **unit.settings["measure"]} if about else unit.settings["measure"]
            output = Output(unit, unit.files[0], {**where, **variant.coordinates}, settings)
            self.by_measure[measure.name].append(output)

    def requested_but_skipped(self) -> list[str]:
        """Return notes on the measurements that the study asks for but cannot always take.

        Each note names a measurement, the models and data sources that it skips, and the reason.
        """
        notes = []
        for name in sorted(self._requested & self._skipped.keys()):
            for reason, names in self._skipped[name].items():
                listed = ", ".join(list(names)[:3]) + (" and others" if len(names) > 3 else "")
                notes.append(f"Study {self.study.name} skips {name} for {listed}: {reason}.")
        return notes

    def unsuited(self) -> list[str]:
        """Return notes on default measurements that suit the study's task but are never taken.

        Each note says which ability the model or data source lacks. No notes are returned if the
        study's config lists the outputs that it wants, under the key `makes`.
        """
        return [
            f"Study {self.study.name} skips {name}: {_needing(missing)}."
            for name, missing in self._lacking.items()
            if not self.study.makes
            and name not in self.by_measure
            and name not in self._requested
            and missing <= {*OF_MODELS, SAMPLE, CHART}
        ]
