"""The one sweep expander: from a study to the full settings of each of its runs."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from syntaxlab.errors import InputError
from syntaxlab.plan.checks import settle_data, settle_model
from syntaxlab.plan.document import Document
from syntaxlab.plan.registry import RECIPE, RHM, TASKS
from syntaxlab.plan.sources import Source
from syntaxlab.plan.study import Axes, Named, Study

MAX_RUNS = 100_000
#: Columns of every table whose runs have them, swept or not.
_SHOWN = ("L", "s", "v", "m", "t", "width", "P")


@dataclass(frozen=True)
class Point:
    """One run of a study; or, where the study has no model, one draw of its source."""

    source: Source
    task: str
    model: Named | None
    described: dict[str, Any]  # the source, as jobs get it
    data: dict[str, Any]
    architecture: dict[str, Any]
    recipe: dict[str, Any]
    coordinates: dict[str, Any]

    @property
    def case(self) -> tuple[str, str]:
        return self.source.kind, self.task


def combinations(axes: Axes) -> Iterator[dict[str, Any]]:
    for values in itertools.product(*(axis.values for axis in axes.values())):
        yield dict(zip(axes, values, strict=True))


def _axes(study: Study, model: Named | None) -> Axes:
    return (model.axes if model else {}) | study.axes


def _models(study: Study) -> list[Named | None]:
    return [*study.models] or [None]


def size(study: Study) -> int:
    sweeps = (_axes(study, model).values() for model in _models(study))
    each = (math.prod(len(axis.values) for axis in axes) for axes in sweeps)
    return len(study.sources) * len(study.seeds) * sum(each)


def _point(
    study: Study,
    source: Source,
    model: Named | None,
    seed: int,
    given: dict[str, Any],
    used: set[str],
) -> Point:
    def over(*layers: Any) -> dict[str, Any]:
        defaults = {name: value for layer in layers for name, value in layer.items()}
        used.update(defaults)
        return {name: given.get(name, value) for name, value in defaults.items()}

    tasks = [task for kind, task in TASKS if kind == source.kind]
    if (task := over({"task": tasks[0]})["task"]) not in tasks:
        raise InputError(f"{source.name} has no task {task}. Choose from {', '.join(tasks)}.")
    entry = TASKS[source.kind, task]
    shape = over(RHM, {"grammar_seed": seed}) if source.kind == "rhm" else {}
    described = {"kind": source.kind, **source.content, **shape}
    data, architecture, recipe = over(entry.settings, {"sample_seed": seed}), {}, {}
    if model:
        if task not in model.entry.tasks:
            as_text = source.kind == "corpus"
            hint = " A grammar's file ends in .cfg or .pcfg." if as_text else " Set task."
            raise InputError(f"{model.name} cannot learn {task}, the task of {source.name}.{hint}")
        architecture = over(model.entry.settings)
        if model.user:
            architecture = over(dict.fromkeys(sorted(model.user.parameters & given.keys())))
            if missing := model.user.required - set(architecture):
                raise InputError(f"{model.name} needs a value for {', '.join(sorted(missing))}.")
        if model.entry.recipe is not None:
            recipe = over(RECIPE, entry.recipe, model.entry.recipe, {"weight_seed": seed})
    settle_data(source, task, described, data, recipe, trained=model is not None)
    if model:
        settle_model(source, model, described, data, architecture)
    settings = {"task": task, **shape, **data, **architecture, **recipe}
    if not model:
        del settings["P"]
    shown = [*_SHOWN, *(name for name, axis in _axes(study, model).items() if axis.listed)]
    coordinates: dict[str, Any] = {
        "study": study.name,
        "source": source.name,
        **({"model": model.name} if model else {}),
    }
    coordinates |= {name: settings[name] for name in shown if name in settings} | {"seed": seed}
    return Point(source, task, model, described, data, architecture, recipe, coordinates)


def expand(study: Study, document: Document) -> list[Point]:
    """A setting that a run has no use for is left out of it, but some run must use it."""
    points: dict[str, Point] = {}
    used: set[str] = set()
    for source, model in itertools.product(study.sources, _models(study)):
        for given, seed in itertools.product(combinations(_axes(study, model)), study.seeds):
            with document.blaming(("studies", study.name)):
                point = _point(study, source, model, seed, given, used)
            points.setdefault(repr(point.coordinates), point)
    for axes in (_axes(study, model) for model in _models(study)):
        for name in sorted(set(axes) - used):
            document.refuse(axes[name].key, f"no run of study {study.name} has this setting.")
    return list(points.values())
