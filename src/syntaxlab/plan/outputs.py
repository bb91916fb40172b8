"""Which files hold each study's results, and at which coordinates."""

from collections import defaultdict
from typing import NamedTuple

from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.document import Document
from syntaxlab.config.study import MeasureChoice, Study
from syntaxlab.measures.registry import RUN_FILES
from syntaxlab.plan.sweep import Point, expand
from syntaxlab.plan.units import Unit, Units
from syntaxlab.plan.variants import taken_from_task, variants
from syntaxlab.spec.abilities import CHART, OF_MODELS, SAMPLE, Ability
from syntaxlab.spec.base import Measure
from syntaxlab.store import Record
from syntaxlab.usercode.loading import is_users


class Output(NamedTuple):
    unit: Unit
    file: str
    coordinates: Record
    settings: Record  # a run's, for its summary; a measure's own, and those of a source it reads


Outputs = dict[str, dict[str, list[Output]]]  # by study, then by measure


def _measures_behind(name: str, study: Study) -> list[str]:
    """For a name in `makes`. The first is the one that it cannot do without."""
    if name in study.measures and study.measures[name].user:
        return [name]
    products = [known[name] for known in (FIGURES, TABLES) if name in known]
    reads = (product.reads[:1] if product.whole else product.reads for product in products)
    return [measure for each in reads for measure in each] or [name]


def _wanted(study: Study) -> list[MeasureChoice]:
    behind = {measure for name in study.makes or [] for measure in _measures_behind(name, study)}
    usual = {name for name, m in study.measures.items() if m.axes or not m.specs[0].on_request}
    return [study.measures[name] for name in sorted((behind or usual) - {*RUN_FILES})]


def _of_source(kind: type[Measure], point: Point) -> Record:
    """The coordinates that a measure of the source alone depends on."""
    settings, taken = point.work.task.source.settings(), taken_from_task(kind, point.work)
    kept = {"study", "source", *settings, *taken}
    kept |= {"seed"} if any(name.endswith("_seed") for name in settings) else set()
    kept |= {"sample_seed"} if "seed" in taken else set()
    return {name: value for name, value in point.coordinates.items() if name in kept}


class StudyOutputs:
    def __init__(self, study: Study, document: Document, units: Units) -> None:
        self.study, self._units = study, units
        self.by_measure: dict[str, list[Output]] = defaultdict(list)
        self._lacking: dict[str, set[Ability]] = {}
        self._seen: set[tuple[str, str]] = set()
        measures, key = _wanted(study), ("studies", study.name)
        for point in expand(study, document):
            with document.blaming(key):
                run = self._add_run(point) if point.model else None
                for measure in measures:
                    self._add_measure(point, measure, run)
        for name in study.makes or []:
            if _measures_behind(name, study)[0] not in self.by_measure:
                cause = f"{name} does not apply to this study's sources and models."
                document.refuse((*key, "makes"), cause)
        if not self.by_measure:
            document.refuse(key, "the study needs a model, such as `model: nca`.")

    def _add_run(self, point: Point) -> Unit:
        run = self._units.run(self.study, point)
        (_, log, summary), where = run.files, {**point.coordinates, "run": run.path}
        model = run.settings["model"]
        traits = {
            "kind": model["kind"],
            "builtin_source": point.work.task.source.builtin,
            "builtin_model": None if is_users(model["target"]) else model["kind"],
            "given": point.given,
        }
        self.by_measure["summary"].append(Output(run, summary, where, {**point.settings, **traits}))
        self.by_measure["log"].append(Output(run, log, where, {}))
        return run

    def _add_measure(self, point: Point, measure: MeasureChoice, run: Unit | None) -> None:
        work, source = point.work, point.work.task.source
        if not (kind := next((kind for kind in measure.specs if kind.suits(work)), None)):
            on_task = [kind for kind in measure.specs if kind.on_task(work.task)]
            if on_task and run:
                self._lacking[measure.name] = min((k.missing(work) for k in on_task), key=len)
            return
        about: Record = {}
        if kind.of_source or not run:
            run, where = None, _of_source(kind, point)
            about = {name: point.settings[name] for name in source.settings()}
            about = {**about, "builtin_source": source.builtin}
            if (place := (measure.name, repr(where))) in self._seen:
                return
            self._seen.add(place)
        else:
            where = {**point.coordinates, "run": run.path}
        for variant in variants(kind, measure, work):
            unit = self._units.measure(point, run, variant)
            settings = {**about, **unit.settings["measure"]} if about else unit.settings["measure"]
            output = Output(unit, unit.files[0], {**where, **variant.coordinates}, settings)
            self.by_measure[measure.name].append(output)

    def skipped(self) -> list[str]:
        """For a study with no `makes`: the measures of its task that none of its runs can have."""
        return [
            f"Study {self.study.name} skips {name}: it needs {' and '.join(sorted(missing))}."
            for name, missing in self._lacking.items()
            if not self.study.makes
            and name not in self.by_measure
            and missing <= {*OF_MODELS, SAMPLE, CHART}
        ]
