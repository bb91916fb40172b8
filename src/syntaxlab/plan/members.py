"""Which files hold each study's results, and at which coordinates."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from syntaxlab.plan.document import Document
from syntaxlab.plan.products import FIGURES, TABLES
from syntaxlab.plan.registry import RUN_FILES
from syntaxlab.plan.study import Named, Study
from syntaxlab.plan.sweep import Point, expand
from syntaxlab.plan.units import Unit, Units
from syntaxlab.plan.variants import variants


class Member(NamedTuple):
    unit: Unit
    file: str
    coordinates: Mapping[str, Any]
    settings: Mapping[str, Any] | None = None  # a run's, for the table of runs


Members = dict[str, dict[str, list[Member]]]  # by study, then by measure


def _measures_behind(name: str) -> list[str]:
    """For a name in `makes`. The first is the one that it cannot do without."""
    products = [known[name] for known in (FIGURES, TABLES) if name in known]
    return [measure for product in products for measure in product.reads] or [name]


def _suits(measure: Named, point: Point) -> bool:
    entry, model = measure.entry, point.model
    if point.case not in entry.targets or not (model or entry.of_source):
        return False
    return not entry.models or bool(model and not model.user and model.kind in entry.models)


def _of_source(measure: Named, point: Point) -> dict[str, Any]:
    """The coordinates that a measure of the source alone depends on."""
    kept = {"study", "source", *point.described, *measure.entry.reads}
    kept |= {"seed"} if point.source.kind == "rhm" else set()
    kept |= {"sample_seed"} if "seed" in measure.entry.reads else set()
    return {name: value for name, value in point.coordinates.items() if name in kept}


def _wanted(study: Study) -> list[Named]:
    behind = {measure for name in study.makes or [] for measure in _measures_behind(name)}
    return [study.measures[name] for name in sorted((behind or {*study.measures}) - {*RUN_FILES})]


def _run_settings(point: Point, run: Unit) -> dict[str, Any]:
    shape = point.described if point.source.kind == "rhm" else {}
    kinds = {"kind": run.settings["model"]["kind"], "task": point.task}
    return shape | kinds | point.data | point.architecture | point.recipe


def members_of(study: Study, document: Document, units: Units) -> dict[str, list[Member]]:
    found: dict[str, list[Member]] = defaultdict(list)
    measures, seen = _wanted(study), set()
    for point in expand(study, document):
        with document.blaming(("studies", study.name)):
            run = units.run(study, point) if point.model else None
            of_run = {**point.coordinates, "run": run.path} if run else {}
            if run:
                _, log, summary = run.files
                found["summary"].append(Member(run, summary, of_run, _run_settings(point, run)))
                found["log"].append(Member(run, log, of_run))
            for measure in (measure for measure in measures if _suits(measure, point)):
                subject = None if measure.entry.of_source else run
                where = of_run if subject else _of_source(measure, point)
                if (key := (measure.name, repr(where))) not in seen:
                    seen.add(key)
                    for variant in variants(point, measure):
                        unit = units.measure(study, point, measure, subject, variant)
                        member = Member(unit, unit.files[0], where | variant.coordinates)
                        found[measure.name].append(member)
    for name in study.makes or []:
        if not found.get(_measures_behind(name)[0]):
            cause = f"{name} does not apply to this study's sources and models."
            document.refuse(("studies", study.name, "makes"), cause)
    if not any(found.values()):
        document.refuse(("studies", study.name), "the study needs a model, such as `model: nca`.")
    return {name: members for name, members in found.items() if members}
