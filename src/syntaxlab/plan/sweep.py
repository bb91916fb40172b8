"""Expanding a study's sweep into the specs of each of its runs."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from syntaxlab.config.document import Document
from syntaxlab.config.study import Axes, ModelChoice, Study
from syntaxlab.config.training_defaults import recipe_of
from syntaxlab.errors import InputError
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.models.pretrained.specs import NoSource, OnlyTests
from syntaxlab.spec.abilities import OF_MODELS, POSITION_LOGITS, PRETRAINED, TEXT
from syntaxlab.spec.base import RunSpec, Source, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MODEL
from syntaxlab.tasks.registry import TASKS

MAX_RUNS = 100_000
#: Settings that are columns of every table whose runs have them, even where they are not swept.
_SHOWN = ("L", "s", "v", "m", "t", "width", "P")
_SEEDS = [name for name in RUN_KEYS if name.endswith("_seed")]  # the run's seed, unless given


class Point(NamedTuple):
    """One combination of data source, model, seed and settings in a study's sweep.

    It stands for one training run, or for the source alone if the study has no model.
    """

    run_spec: RunSpec
    model: ModelChoice | None
    settings: Record  # every resolved setting, by the name of its column
    given: Record  # the settings that the config gives, before they are resolved
    coordinates: Record  # the columns that tell it from the study's other points


def combinations(axes: Axes) -> Iterator[Record]:
    """Yield every combination of the swept settings' values, as a dict from name to value."""
    for values in itertools.product(*(axis.values for axis in axes.values())):
        yield dict(zip(axes, values, strict=True))


def _axes(study: Study, model: ModelChoice | None) -> Axes:
    """Return the values to sweep for one model of a study, by the name of each setting.

    If both the study and the model give values for a setting, the study's are used. Settings that
    belong only to the study's other models are omitted.
    """
    of_others = {key for each in study.models for key in each.own_keys}
    of_others -= model.own_keys if model else frozenset()
    of_study = {name: axis for name, axis in study.axes.items() if name not in of_others}
    return (model.axes if model else {}) | of_study


def _models(study: Study) -> list[ModelChoice | None]:
    """Return a study's models, or [None] if it only measures grammars or corpora, with no model."""
    return [*study.models] or [None]


def _is_pretrained(model: ModelChoice | None) -> bool:
    return model is not None and PRETRAINED in model.spec.offers


def size(study: Study) -> int:
    """Return the most runs that a study can have, without expanding its sweep."""
    sweeps = (_axes(study, model).values() for model in _models(study))
    each = (math.prod(len(axis.values) for axis in axes) for axes in sweeps)
    return len(study.sources) * len(study.seeds) * sum(each)


def column_of(setting: str, model: ModelChoice | None) -> str:
    """Return the name of a setting's column in tables of results.

    It is usually the setting's name. If `model` was written by the user and the setting is one of
    that model's own arguments, the name gets the prefix `OF_MODEL`.
    """
    return OF_MODEL + setting if model and setting in model.own_keys else setting


def _task(source: Source, name: str | None, model: ModelChoice | None) -> type[Task]:
    """Return the class of the task called `name`, or of the data source's default task if None.

    Raise InputError if the data source has no such task, or if `model` cannot learn it.
    """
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
    """Estimate the model width that fits the `parameter_budget` among the settings `given`.

    Return {'width': estimate}, or {} if there is no budget or the model is not a neural network.
    The estimate serves only to predict costs. Training finds the real width by building the model.
    """
    if not (budget := given.get("parameter_budget")) or not model.spec.recipe:
        return {}
    if "width" not in model.spec.settings():
        raise InputError(f"parameter_budget sets a model's width, and {model.name} has none.")
    if "width" in given:
        raise InputError(f"{model.name} has both a width and a parameter_budget. Remove one.")
    heads = given.get("heads", 8)
    return {"width": heads * max(1, round((budget / 12 / given.get("layers", 1)) ** 0.5 / heads))}


def _network_recipes(study: Study, source: Source, seed: int, given: Record) -> Iterator[Recipe]:
    """Yield the training recipe (optimiser, steps, batch size) of each neural model in a study.

    The settings that the study as a whole sweeps take their values from `given`.
    """
    shared = {name: value for name, value in given.items() if name in study.axes}
    for model in (model for model in study.models if model.spec.recipe):
        for own in combinations(model.axes):
            if recipe := _run_spec(source, model, seed, {**own, **shared}).recipe:
                yield recipe


def _run_spec(
    source: Source,
    choice: ModelChoice | None,
    seed: int,
    given: Record,
    beside: Iterable[Recipe] = (),
) -> RunSpec:
    """Build and check the task, model and training recipe of one run from the settings `given`.

    `choice` is the model as the config gives it, or None for no model. `beside` holds the training
    recipes of the study's neural networks, and matters only to a count-based model such as an
    n-gram model. Unless its training set size P is given as a number, such a model sizes its
    training set by the recipe that reads the most examples.
    """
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
        recipe = recipe_of(task, model, shared)
    fresh, reading = task.P == "fresh", recipe
    if model and not recipe and task.P in ("fresh", "auto"):  # it counts what the networks read
        reading = max(beside, key=lambda each: each.steps * int(each.batch), default=None)
        reading = reading or Recipe.of({**task.recipe.changes(), **shared})
    if reading and not reading.steps:  # a data set is never empty, even if nothing reads it
        reading = reading.replace(steps=1)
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


def _pretrained_run_spec(source: Source, model: ModelChoice, seed: int, given: Record) -> RunSpec:
    """Return a pretrained model with the task whose test examples it is measured on."""
    if given.get("task", OnlyTests.name) != OnlyTests.name:
        raise InputError(f"{model.name} is a language model, so its task is {OnlyTests.name}.")
    if isinstance(source, NoSource):
        return RunSpec(task := OnlyTests(), model.spec.of(given).resolved(task))
    # A data set is never empty, even if nothing reads it.
    return _run_spec(source, model, seed, {**given, "task": OnlyTests.name, "P": 1})


def _with_snapshots(study: Study, run_spec: RunSpec) -> RunSpec:
    """Return `run_spec`, changed to save weights during training if the study needs them.

    It needs them if it asks for a measurement that follows a model over the course of training.
    """
    for name, measure in study.measures.items():
        is_asked = name in study.makes if study.makes else bool(measure.axes)
        if not (is_asked and run_spec.recipe):
            continue
        if any(kind.over_training and kind.suits(run_spec) for kind in measure.specs):
            return replace(run_spec, recipe=run_spec.recipe.with_snapshots(run_spec.task.size))
    return run_spec


def _point(
    study: Study, source: Source, model: ModelChoice | None, seed: int, given: Record
) -> Point:
    """Return the point of a study's sweep that has this source, model, seed and settings."""
    if model and _is_pretrained(model):
        given = {name: value for name, value in given.items() if name not in ("P", "init_from")}
        run_spec = _pretrained_run_spec(source, model, seed, given)
    else:
        beside = _network_recipes(study, source, seed, given)
        run_spec = _with_snapshots(study, _run_spec(source, model, seed, given, beside))
    settings: dict[str, Any] = {"task": run_spec.task.name}
    if source.settings():
        settings |= run_spec.task.source.stored()
    settings |= run_spec.task.stored()
    if run_spec.model:
        # A model's derived fields are stored, but they are not columns.
        stored, keys = run_spec.model.stored(), run_spec.model.settings()
        settings |= {column_of(name, model): stored[name] for name in stored if name in keys}
        settings |= run_spec.recipe.stored() if run_spec.recipe else {}
        if settings.get("parameter_budget"):
            del settings["width"]
        if run_spec.is_pretrained:
            settings |= {"P": 0, "resolved_revision": stored["resolved_revision"]}
        if "init_from" in given:
            settings["init_from"] = given["init_from"]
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
    return Point(run_spec, model, settings, used, coordinates)


def expand(study: Study, document: Document) -> Iterator[Point]:
    """Yield each distinct combination of source, model, seed and settings in a study's sweep.

    A setting that no combination uses is refused, with its place in the config `document`.
    """
    seen: set[str] = set()
    used: set[str] = set()
    for source, model in itertools.product(study.sources, _models(study)):
        seeds = study.seeds[:1] if _is_pretrained(model) else study.seeds
        for given, seed in itertools.product(combinations(_axes(study, model)), seeds):
            with document.blaming(("studies", study.name)):
                point = _point(study, source, model, seed, given)
            used.update(point.given)
            if (place := repr(point.coordinates)) not in seen:
                seen.add(place)
                yield point
    for axes in (_axes(study, model) for model in _models(study)):
        for name in sorted(set(axes) - used):
            document.refuse(axes[name].key, f"no run of study {study.name} has this setting.")
