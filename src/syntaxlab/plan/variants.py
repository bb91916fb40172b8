"""Expanding the sweep over a measure's own settings, and cutting it into units."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from syntaxlab.config.study import Axes, Axis, MeasureChoice
from syntaxlab.errors import InputError
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.plan.sweep import combinations
from syntaxlab.spec.base import Measure, RunSpec
from syntaxlab.spec.settings import Derived, SampleSize
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE


class Variant(NamedTuple):
    """A measurement with all its settings fixed, ready to apply to a model, grammar or corpus."""

    spec: Measure
    at: int | None  # the training step whose snapshot it reads, or None for the final weights
    coordinates: Record  # the columns that it adds


def taken_from_task(kind: type[Measure], run_spec: RunSpec) -> Record:
    """Return, by name, the settings that a measurement inherits from a training run's task.

    `kind` is the measurement's class, which marks such settings as `Derived`. One called `seed`
    takes the seed with which the task samples its data.
    """
    offered = {"seed": run_spec.task.sample_seed, **vars(run_spec.task)}
    return {name: offered[name] for name in kind.marked(Derived) if name in offered}


def _axes(kind: type[Measure], choice: MeasureChoice, run_spec: RunSpec) -> Axes:
    """Return the values to sweep for each setting of a measurement on one training run.

    The config's values, in `choice`, override the default sweeps of the measurement's class,
    `kind`. A setting that is swept by default keeps its column in the results, even if the config
    gives it a single value.
    """
    axes = {
        name: Axis([*values], (), True) for name, values in kind.default_axes(run_spec.task).items()
    }
    for name, axis in choice.axes.items():
        axes[name] = replace(axis, listed=True) if name in axes or name == "at" else axis
    return {name: axes[name] for name in (*kind.settings(), "at") if name in axes}


def variants(kind: type[Measure], choice: MeasureChoice, run_spec: RunSpec) -> Iterator[Variant]:
    """Yield the measurements to take on one training run, one per combination of swept settings.

    `kind` is the measurement's class, and `choice` holds the values that the config gives its
    settings. If the class splits a measurement into several jobs, each job is yielded separately.
    """

    def column(name: str) -> str:
        may_collide = name != "at" and (choice.user or name in RUN_KEYS)
        return OF_MEASURE + name if may_collide else name

    axes, derived = _axes(kind, choice, run_spec), taken_from_task(kind, run_spec)
    whole_sweep = {name: tuple(axis.values) for name, axis in axes.items()}
    always = set(kind.settings()) - set(kind.marked(SampleSize))
    for given in combinations(axes):
        at = given.get("at")
        if at is not None and kind.over_training:
            raise InputError(f"{choice.name} reads every snapshot. Set snapshots, and not at.")
        if at is not None and at not in (run_spec.recipe.snapshots if run_spec.recipe else ()):
            raise InputError(f"{choice.name}: step {at} is not among the run's snapshots.")
        settings = {name: value for name, value in given.items() if name != "at"}
        spec = kind.of(settings, **derived)
        recorded = {name: value for name, value in spec.stored().items() if name in always}
        listed = {name: given[name] for name in axes if axes[name].listed}
        coordinates = {column(name): value for name, value in (listed | recorded).items()}
        for part in spec.resolved(run_spec.task).parts(whole_sweep):
            yield Variant(part, at, coordinates)
