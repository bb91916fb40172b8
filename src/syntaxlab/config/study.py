"""A study as the checked config describes it, before its sweep is expanded."""

from dataclasses import dataclass, field
from typing import Any

from syntaxlab.config import released
from syntaxlab.config.document import Key
from syntaxlab.spec.base import Measure, Model, Source
from syntaxlab.spec.user import UserCode


@dataclass(frozen=True)
class Axis:
    values: list[Any]
    key: Key  # where it was set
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
        """The arguments of a user's model that mean nothing to the rest of its run."""
        return self.user.parameters - released.RUN_KEYS if self.user else frozenset()


@dataclass(frozen=True)
class MeasureChoice:
    name: str
    specs: list[type[Measure]]  # a run gets the one that suits it
    axes: Axes = field(default_factory=dict)
    user: UserCode | None = None


@dataclass(frozen=True)
class OwnFigure:
    code: UserCode
    arguments: dict[str, Any]  # the rest are tables


@dataclass(frozen=True)
class Study:
    name: str
    sources: list[Source]
    models: list[ModelChoice]
    seeds: list[int]
    axes: Axes
    measures: dict[str, MeasureChoice]
    makes: list[str] | None
    choose: list[str]
    device: str
    threads: int
