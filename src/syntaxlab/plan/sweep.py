"""The one sweep expander: from a study to the specs of each of its runs."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from syntaxlab.config.document import Document
from syntaxlab.config.study import Axes, ModelChoice, Study
from syntaxlab.errors import InputError
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.spec.abilities import OF_MODELS, POSITION_LOGITS, TEXT
from syntaxlab.spec.base import RunSpec, Source, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MODEL
from syntaxlab.tasks.registry import TASKS

MAX_RUNS = 100_000
#: Columns of every table whose runs have them, swept or not.
_SHOWN = ("L", "s", "v", "m", "t", "width", "P")
_SEEDS = [name for name in RUN_KEYS if name.endswith("_seed")]  # the run's seed, unless given


class Point(NamedTuple):
    """One run of a study; or, where the study has no model, one draw of its source."""

    work: RunSpec
    model: ModelChoice | None
    settings: Record  # all of them, by their names as columns
    given: Record  # those that the config sets, as it has them
    coordinates: Record  # the columns that tell it from the study's other points


def combinations(axes: Axes) -> Iterator[Record]:
    for values in itertools.product(*(axis.values for axis in axes.values())):
        yield dict(zip(axes, values, strict=True))


def _axes(study: Study, model: ModelChoice | None) -> Axes:
    """A setting that is the argument of a user's model reaches no other model through the study."""
    taken = {key for each in study.models for key in each.own_keys} - {
        *(model.own_keys if model else ())
    }
    return (model.axes if model else {}) | {k: v for k, v in study.axes.items() if k not in taken}


def _models(study: Study) -> list[ModelChoice | None]:
    return [*study.models] or [None]


def size(study: Study) -> int:
    sweeps = (_axes(study, model).values() for model in _models(study))
    each = (math.prod(len(axis.values) for axis in axes) for axes in sweeps)
    return len(study.sources) * len(study.seeds) * sum(each)


def column_of(setting: str, model: ModelChoice | None) -> str:
    return OF_MODEL + setting if model and setting in model.own_keys else setting


def _task(source: Source, name: str | None, model: ModelChoice | None) -> type[Task]:
    tasks = {task.name: task for task in TASKS if task.suits(source)}
    if not (task := tasks.get(name or source.default_task)):
        raise InputError(f"{source.label} has no task {name}. Choose from {', '.join(tasks)}.")
    if model and not task.needs & OF_MODELS <= model.spec.offers:
        as_text = TEXT in source.offers
        hint = "A grammar's file ends in .cfg or .pcfg." if as_text else "Set task."
        if POSITION_LOGITS in task.needs:
            hint = f"It needs {POSITION_LOGITS}."
        raise InputError(
            f"{model.name} cannot learn {task.name}, the task of {source.label}. {hint}"
        )
    return task


def _guessed_width(model: ModelChoice, given: Record) -> Record:
    """Under a budget, for estimates alone. Training finds the real one by building the model."""
    if not (budget := given.get("parameter_budget")) or not model.spec.recipe:
        return {}
    if "width" not in model.spec.settings():
        raise InputError(f"parameter_budget sets a model's width, and {model.name} has none.")
    if "width" in given:
        raise InputError(f"{model.name} has both a width and a parameter_budget. Remove one.")
    heads = given.get("heads", 8)
    return {"width": heads * max(1, round((budget / 12 / given.get("layers", 1)) ** 0.5 / heads))}


def _network_recipes(study: Study, source: Source, seed: int, given: Record) -> Iterator[Recipe]:
    """Yield the recipe of each network of a study, at the study's settings in `given`."""
    shared = {name: value for name, value in given.items() if name in study.axes}
    for model in (model for model in study.models if model.spec.recipe):
        for own in combinations(model.axes):
            if recipe := _work(source, model, seed, {**own, **shared}).recipe:
                yield recipe


def _work(
    source: Source,
    choice: ModelChoice | None,
    seed: int,
    given: Record,
    beside: Iterable[Recipe] = (),
) -> RunSpec:
    own = choice.own_keys if choice else ()
    shared = dict.fromkeys(_SEEDS, seed) | {k: v for k, v in given.items() if k not in own}
    source = source.replace(**{name: shared[name] for name in source.settings() if name in shared})
    task = _task(source, given.get("task"), choice).of(shared, source=source)
    model, recipe = None, None
    if choice:
        model = choice.spec.of({**given, **_guessed_width(choice, shared)}).resolved(task)
        if task.by_position and POSITION_LOGITS not in model.offers:
            raise InputError(f"{choice.name} cannot take a side loss. It needs {POSITION_LOGITS}.")
    if model and model.recipe:
        recipe = Recipe.of({**task.recipe.changes(), **model.recipe_for(task), **shared})
    fresh, reading = task.P == "fresh", recipe
    if model and not recipe and task.P in ("fresh", "auto"):  # it counts what the networks read
        reading = max(beside, key=lambda each: each.steps * int(each.batch), default=None)
        reading = reading or Recipe.of({**task.recipe.changes(), **shared})
    try:
        source.check()
        task = (task if model else task.replace(P=0)).resolved(reading)
        task = task.replace(longest=task.longest_example())
        task.check()
    except InputError as error:
        raise InputError(f"{source.label}: {error}") from None
    if model:
        model.check(task)
    return RunSpec(task, model, recipe.for_sample(task.size, fresh) if recipe else None)


def _point(
    study: Study, source: Source, model: ModelChoice | None, seed: int, given: Record
) -> Point:
    work = _work(source, model, seed, given, _network_recipes(study, source, seed, given))
    settings = {"task": work.task.name}
    if source.settings():
        settings |= work.task.source.stored()
    settings |= work.task.stored()
    if work.model:
        settings |= {column_of(name, model): value for name, value in work.model.stored().items()}
        settings |= work.recipe.stored() if work.recipe else {}
        if settings.get("parameter_budget"):
            del settings["width"]
    else:
        del settings["P"]
    listed = [column_of(name, model) for name, axis in _axes(study, model).items() if axis.listed]
    coordinates = {
        "study": study.name,
        "source": source.label,
        **({"model": model.name} if model else {}),
        **{name: settings[name] for name in (*_SHOWN, *listed) if name in settings},
        "seed": seed,
    }
    used = {k: v for k, v in given.items() if k == "P" or column_of(k, model) in settings}
    return Point(work, model, settings, used, coordinates)


def expand(study: Study, document: Document) -> Iterator[Point]:
    """A setting that a run has no use for is left out of it, but some run must use it."""
    seen: set[str] = set()
    used: set[str] = set()
    for source, model in itertools.product(study.sources, _models(study)):
        for given, seed in itertools.product(combinations(_axes(study, model)), study.seeds):
            with document.blaming(("studies", study.name)):
                point = _point(study, source, model, seed, given)
            used.update(point.given)
            if (place := repr(point.coordinates)) not in seen:
                seen.add(place)
                yield point
    for axes in (_axes(study, model) for model in _models(study)):
        for name in sorted(set(axes) - used):
            document.refuse(axes[name].key, f"no run of study {study.name} has this setting.")
