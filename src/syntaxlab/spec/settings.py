"""A spec is a frozen set of typed settings. Its fields are the config's keys.

A hash holds the values of a spec, and never the code of its class. So a spec's methods may choose
values, refuse them and estimate costs, but all code that computes a result belongs in its target.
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
    """Return the annotation of a config key: its text in the manual, and bounds such as ge=1."""
    return Field(description=description, **bounds)


@dataclass(frozen=True)
class Derived:
    """The mark of a field that planning fills in, and that a config cannot set."""


@dataclass(frozen=True)
class Swept:
    """The mark of a setting that is swept over `values` by default, and so is always a column."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class SampleSize:
    """The mark of a measure's setting that says how many strings it takes, and not which ones.

    Such a setting is a column of the tables only where it is swept. Any other setting always is.
    """


Filled = Annotated[int, Derived()]
#: For a field that only planning reads. It is neither stored nor hashed.
UNSTORED = Field(exclude=True)


def causes(error: ValidationError) -> str:
    """Return what a refused value should have been, as words that can follow "expected"."""
    messages = (
        re.sub("^(Input should be|Value error,) ", "", each["msg"]) for each in error.errors()
    )
    return ", or ".join(dict.fromkeys(m.split(", unable")[0].split(", got")[0] for m in messages))


class Spec(BaseModel):
    """The frozen, typed settings of a source, task, model or measure, or of training."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    target: ClassVar[str]  # its code, as 'module:name'

    @classmethod
    @functools.cache
    def marked(cls, kind: type[Marker]) -> dict[str, Marker]:
        """Return the fields that have a mark of this kind, such as `Swept`, with their marks."""
        marks = ((name, m) for name, field in cls.model_fields.items() for m in field.metadata)
        return {name: mark for name, mark in marks if isinstance(mark, kind)}

    @classmethod
    @functools.cache
    def settings(cls) -> tuple[str, ...]:
        """Return the names of the fields that a config may set."""
        return tuple(name for name in cls.model_fields if name not in cls.marked(Derived))

    @classmethod
    def of(cls, given: Record, **derived: Any) -> Self:
        """Return the spec with the values in `given`, ignoring keys that are not its settings."""
        try:
            return cls(**derived | {name: given[name] for name in cls.settings() if name in given})
        except ValidationError as error:
            name = error.errors()[0]["loc"][0]
            raise InputError(f"{cls.name} needs {name} to be {causes(error)}.") from None

    def replace(self, **changes: Any) -> Self:
        """Return a copy with these fields changed. The new values are not validated."""
        return self.model_copy(update=changes)

    def stored(self) -> dict[str, Any]:
        """Return the fields that are hashed and stored with a result, as JSON values."""
        return self.model_dump(mode="json")


Kind = TypeVar("Kind", bound=Spec)


def declared(namespace: Mapping[str, object], base: type[Kind]) -> list[type[Kind]]:
    """Return the subclasses of `base` in a module's namespace that set `name`, in order."""
    kinds = (each for each in namespace.values() if isinstance(each, type))
    return [kind for kind in kinds if issubclass(kind, base) and "name" in vars(kind)]
