"""Specs for a user's own models and measures, made by reading their source code."""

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
    """A description of a class or function in a user's Python file, made without running the file.

    It records where the code is, which arguments it takes, and which capabilities it offers.
    """

    path: Path
    name: str  # of the class or function
    target: str  # 'file.py:name', in the copy that jobs read
    file: str  # the key of its own file in `sources`
    sources: Mapping[str, str]  # the file and those that it imports, by path
    parameters: frozenset[str]  # the arguments that a config may set
    required: frozenset[str]  # those of them that have no default
    abilities: frozenset[Ability]  # those whose methods can be seen in the source
    #: Those that it may have too, as it returns or extends a class that the source does not show.
    #: The job that needs such an ability checks the built model for it.
    assumed_abilities: frozenset[Ability]
    has_fit: bool  # its source shows the method `fit`, which takes the place of training steps


class UserSpec(Spec):
    """The settings of a user's own model or measurement: the arguments of its class or function."""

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


def _spec_class(base: type[Spec], code: UserCode, **more: object) -> Any:
    """Create a settings class for a user's own model or measure, as a subclass of `base`.

    `code` describes the user's class or function, and `more` gives further class attributes.
    """
    return type(code.name, (UserSpec, base), {"code": code, "target": code.target, **more})


def user_model_spec(code: UserCode) -> type[Model]:
    offers = {VERDICT, LOGITS, *code.abilities, *code.assumed_abilities}
    return _spec_class(Model, code, name=code.name, offers=offers)


def user_measure_spec(name: str, code: UserCode) -> type[Measure]:
    return _spec_class(Measure, code, name=name)
