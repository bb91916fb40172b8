"""A study as the checked config describes it, before its sweep is expanded."""

from dataclasses import dataclass, field
from typing import Any

from syntaxlab.config.document import Key
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.sources.string_pairs import StringPairs
from syntaxlab.sources.suites.contents import Contents
from syntaxlab.spec.base import Measure, Model, Source
from syntaxlab.spec.user import UserCode


@dataclass(frozen=True)
class Axis:
    """The values of one config setting to sweep over. There may be only one."""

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
        """Return the argument names of a user's model class, except syntaxlab's own settings.

        The result is empty for a built-in model.
        """
        return self.user.parameters - RUN_KEYS if self.user else frozenset()


@dataclass(frozen=True)
class MeasureChoice:
    """A measurement to take, built in or written by a user, with its settings from the config."""

    name: str
    specs: list[type[Measure]]  # a run gets the one that suits it
    axes: Axes = field(default_factory=dict)
    user: UserCode | None = None


@dataclass(frozen=True)
class UserFigure:
    """A user's function that draws a figure, with the settings that the config gives it."""

    code: UserCode
    arguments: dict[str, Any]  # the function's other arguments are tables


@dataclass(frozen=True)
class TablePlot:
    """A figure that draws one column of a table against another, with no code from the user."""

    table: str
    columns: dict[str, str]  # the column for `x` and for `y`, and any for `hue` and `panel`
    fit: str | None


@dataclass(frozen=True, eq=False)
class TestFile:
    """A parsed file of test data, with the path of the stored copy that workflow jobs read."""

    contents: Contents | StringPairs
    path: str  # under the results folder


@dataclass(frozen=True, eq=False)
class TestChoice:
    """A test set that the config asks for: a file, or a language to draw test strings from."""

    name: str
    key: Key  # where in the config it was set
    collection: str | None = None  # the name of the pattern that it is one file of
    origin: TestFile | Source | None = None  # None stands for each run's own source
    axes: Axes = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """A named experiment, which trains models and takes measurements of them.

    It covers the combinations of its data sources (such as grammars or corpora), models, seeds and
    swept settings.
    """

    name: str
    sources: list[Source]
    models: list[ModelChoice]
    seeds: list[int]
    axes: Axes
    measures: dict[str, MeasureChoice]
    makes: list[str] | None  # the figures, tables and measures wanted; None for all that apply
    choose: list[str]  # the swept settings whose best value is chosen by validation loss
    tests: list[TestChoice]
    wants_floors: bool  # `makes` names a plot of a loss, which shows its floor where that is known
    device: str
    threads: int
