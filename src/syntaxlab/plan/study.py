"""A study as the checked config describes it, before its sweep is expanded."""

from dataclasses import dataclass, field
from typing import Any

from syntaxlab.plan.document import Key
from syntaxlab.plan.sources import Source
from syntaxlab.plan.user_code import UserCode


@dataclass(frozen=True)
class Axis:
    values: list[Any]
    key: Key  # where it was set
    listed: bool  # given as a list or a range, so it is a column of the tables


Axes = dict[str, Axis]


@dataclass(frozen=True)
class Named:
    """A model or a measure, with the settings that the config gives it."""

    name: str
    kind: str
    entry: Any  # a Model or a Measure
    axes: Axes = field(default_factory=dict)
    user: UserCode | None = None


@dataclass(frozen=True)
class Study:
    name: str
    sources: list[Source]
    models: list[Named]
    seeds: list[int]
    axes: Axes
    measures: dict[str, Named]
    makes: list[str] | None
    choose: list[str]
    device: str
    threads: int
