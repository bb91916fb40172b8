"""A study as the checked config describes it, before its sweep is expanded."""

from dataclasses import dataclass, field
from typing import Any

from syntaxlab.config.document import Key
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.sources.suites.contents import Contents
from syntaxlab.spec.base import Measure, Model, Source
from syntaxlab.spec.user import UserCode


@dataclass(frozen=True)
class Axis:
    """The values that the config gives one setting. A single value is an axis of length 1."""

    values: list[Any]
    key: Key  # where in the config it was set
    listed: bool  # given as a list or a range, so it is a column of the tables


Axes = dict[str, Axis]


@dataclass(frozen=True)
class ModelChoice:
    """A kind of model, with the name and the settings that the config gives it."""

    name: str
    spec: type[Model]
    axes: Axes = field(default_factory=dict)
    user: UserCode | None = None

    @property
    def own_keys(self) -> frozenset[str]:
        """Return the arguments of a user's model that are not also settings of a run."""
        return self.user.parameters - RUN_KEYS if self.user else frozenset()


@dataclass(frozen=True)
class MeasureChoice:
    """A built-in or a user's measure, with the settings that the config gives it."""

    name: str
    specs: list[type[Measure]]  # a run gets the one that suits it
    axes: Axes = field(default_factory=dict)
    user: UserCode | None = None


@dataclass(frozen=True)
class UserFigure:
    """A user's function that draws a figure, with the settings that the config gives it."""

    code: UserCode
    arguments: dict[str, Any]  # the function's other arguments are tables


@dataclass(frozen=True, eq=False)
class TestFile:
    """The parsed contents of a test file, and where the plan stores them for its jobs."""

    contents: Contents
    path: str  # under the results folder


@dataclass(frozen=True, eq=False)
class TestChoice:
    """One of a study's `tests`: a file, or a source to draw strings from with some settings."""

    name: str
    key: Key  # where in the config it was set
    collection: str | None = None  # the name of the pattern that it is one file of
    origin: TestFile | Source | None = None  # None stands for each run's own source
    axes: Axes = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """A named sweep over sources, models, seeds and settings, with the measures to take."""

    name: str
    sources: list[Source]
    models: list[ModelChoice]
    seeds: list[int]
    axes: Axes
    measures: dict[str, MeasureChoice]
    makes: list[str] | None  # the figures, tables and measures wanted; None for all that apply
    choose: list[str]  # the swept settings whose best value is chosen by validation loss
    tests: list[TestChoice]
    device: str
    threads: int
