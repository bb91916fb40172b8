"""Specs for a user's own models and measures, made from what their files show."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from syntaxlab.errors import InputError
from syntaxlab.spec.abilities import LOGITS, VERDICT, Ability
from syntaxlab.spec.base import Measure, Model
from syntaxlab.spec.settings import Spec
from syntaxlab.store import Record


@dataclass(frozen=True, eq=False)
class UserCode:
    path: Path
    name: str  # of the class or function
    target: str  # in the copy that jobs read
    file: str  # among `sources`
    sources: Mapping[str, str]  # the file and those that it imports, by path
    parameters: frozenset[str]
    required: frozenset[str]
    abilities: frozenset[Ability]


class UserSpec(Spec):
    code: ClassVar[UserCode]

    arguments: dict[str, Any]

    @classmethod
    def settings(cls) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(sorted(cls.code.parameters))

    @classmethod
    def of(cls, given: Record, **derived: Any) -> Self:
        if missing := cls.code.required - given.keys():
            raise InputError(f"{cls.name} needs a value for {', '.join(sorted(missing))}.")
        return cls(arguments={name: given[name] for name in cls.settings() if name in given})

    def stored(self) -> dict[str, Any]:
        return dict(self.arguments)


def _spec(base: type[Spec], code: UserCode, **more: object) -> Any:
    return type(code.name, (UserSpec, base), {"code": code, "target": code.target, **more})


def own_model(code: UserCode) -> type[Model]:
    return _spec(Model, code, name=code.name, offers={VERDICT, LOGITS, *code.abilities})


def own_measure(name: str, code: UserCode) -> type[Measure]:
    return _spec(Measure, code, name=name)
