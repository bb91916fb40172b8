"""A spec is a frozen set of typed settings. Its fields are the config's keys.

No spec's file is part of a hash, only the values that specs hold. So a spec's methods may
choose values, refuse them and estimate costs, but all that computes a result belongs in its target.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from syntaxlab.errors import InputError
from syntaxlab.store import Record

Seed = Annotated[int, Field(ge=0, le=2**62)]
Count = Annotated[int, Field(ge=1, le=2**26)]
Step = Annotated[int, Field(ge=0, le=2**26)]
Length = Annotated[int, Field(ge=1, le=4096)]
Share = Annotated[float, Field(ge=0, le=1)]
Text = Annotated[str, Field(min_length=1)]
Marker = TypeVar("Marker")


def setting(description: str, **bounds: Any) -> Any:
    return Field(description=description, **bounds)


@dataclass(frozen=True)
class Derived:
    """Marks a field that planning fills in. It is no key of the config."""


@dataclass(frozen=True)
class Swept:
    """Marks a setting that is an axis by default, and so always a column."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class SampleSize:
    """Marks a measure's setting that says how many strings it takes, and not which ones.

    Such a setting is a column of the tables only where it is swept. Any other always is.
    """


Filled = Annotated[int, Derived()]
#: For a field that only planning reads. It is neither stored nor hashed.
UNSTORED = Field(exclude=True)


def causes(error: ValidationError) -> str:
    messages = (
        re.sub("^(Input should be|Value error,) ", "", each["msg"]) for each in error.errors()
    )
    return ", or ".join(dict.fromkeys(m.split(", unable")[0].split(", got")[0] for m in messages))


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    target: ClassVar[str]  # its code, as 'module:name'

    @classmethod
    @functools.cache
    def marked(cls, kind: type[Marker]) -> dict[str, Marker]:
        marks = ((name, m) for name, field in cls.model_fields.items() for m in field.metadata)
        return {name: mark for name, mark in marks if isinstance(mark, kind)}

    @classmethod
    @functools.cache
    def settings(cls) -> tuple[str, ...]:
        """The keys by which a config sets it."""
        return tuple(name for name in cls.model_fields if name not in cls.marked(Derived))

    @classmethod
    def of(cls, given: Record, **derived: Any) -> Self:
        """From those of `given` that are its settings."""
        try:
            return cls(**derived | {name: given[name] for name in cls.settings() if name in given})
        except ValidationError as error:
            name = error.errors()[0]["loc"][0]
            raise InputError(f"{cls.name} needs {name} to be {causes(error)}.") from None

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


Kind = TypeVar("Kind", bound=Spec)


def declared(namespace: Mapping[str, object], base: type[Kind]) -> list[type[Kind]]:
    """The specs in a module that have a name of their own, in order."""
    kinds = (each for each in namespace.values() if isinstance(each, type))
    return [kind for kind in kinds if issubclass(kind, base) and "name" in vars(kind)]
