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
    return [
        measure for known in (FIGURES, TABLES) if name in known for measure in known[name].reads
    ] or [name]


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


def members_of(study: Study, document: Document, units: Units) -> dict[str, list[Member]]:
    wanted = {
        measure for name in study.makes or study.measures for measure in _measures_behind(name)
    }
    measures = [
        study.measures[name]
        for name in sorted(wanted if study.makes else study.measures)
        if name not in RUN_FILES
    ]
    found: dict[str, list[Member]] = defaultdict(list)
    seen = set()
    for point in expand(study, document):
        with document.blaming(("studies", study.name)):
            run = units.run(study, point) if point.model else None
            of_run = {**point.coordinates, "run": run.path} if run else {}
            if run:
                shape = point.described if point.source.kind == "rhm" else {}
                settings = {
                    **shape,
                    "kind": run.settings["model"]["kind"],
                    "task": point.task,
                    **point.data,
                    **point.architecture,
                    **point.recipe,
                }
                found["summary"].append(
                    Member(run, f"{run.path}/summary.parquet", of_run, settings)
                )
                found["log"].append(Member(run, f"{run.path}/log.parquet", of_run))
            for measure in (measure for measure in measures if _suits(measure, point)):
                subject, where = (
                    (None, _of_source(measure, point)) if measure.entry.of_source else (run, of_run)
                )
                if (key := (measure.name, repr(where))) not in seen:
                    seen.add(key)
                    for variant in variants(point, measure):
                        unit = units.measure(study, point, measure, subject, variant)
                        member = Member(unit, unit.files[0], where | variant.coordinates)
                        found[measure.name].append(member)
    for name in study.makes or []:
        if not found.get(_measures_behind(name)[0]):
            document.refuse(
                ("studies", study.name, "makes"),
                f"{name} does not apply to this study's sources and models.",
            )
    if not any(found.values()):
        document.refuse(("studies", study.name), "the study needs a model, such as `model: nca`.")
    return {name: members for name, members in found.items() if members}
