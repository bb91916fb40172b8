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
    """Return a pydantic field for a config key, with its description and bounds such as ge=1."""
    return Field(description=description, **bounds)


@dataclass(frozen=True)
class Derived:
    """An annotation for a field that the workflow computes, and that a user's config cannot set."""


@dataclass(frozen=True)
class Swept:
    """An annotation for a setting that takes each of `values` in turn, unless the config sets it.

    Such a setting always has a column in the tables of results.
    """

    values: tuple[Any, ...]


@dataclass(frozen=True)
class SampleSize:
    """An annotation that marks a measurement's setting as only a number of strings to sample.

    Such a setting gets a column in the tables of results only if the config gives it several
    values. Every other setting of a measurement always gets a column.
    """


Filled = Annotated[int, Derived()]
#: For a field that only planning reads. It is neither stored nor hashed.
UNSTORED = Field(exclude=True)


def causes(error: ValidationError) -> str:
    """Return a phrase for what pydantic expected of a bad value, such as "a valid integer"."""
    messages = (
        re.sub("^(Input should be|Value error,) ", "", each["msg"]) for each in error.errors()
    )
    return ", or ".join(dict.fromkeys(m.split(", unable")[0].split(", got")[0] for m in messages))


class Spec(BaseModel):
    """The immutable, typed settings of a data source, task, model, measurement or training."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    target: ClassVar[str]  # its code, as 'module:name'

    @classmethod
    @functools.cache
    def marked(cls, kind: type[Marker]) -> dict[str, Marker]:
        """Map each field that is annotated with an instance of `kind` to that instance.

        The keys are field names. For example, `kind` may be `Swept`, which marks a setting that
        takes several values in turn.
        """
        marks = ((name, m) for name, field in cls.model_fields.items() for m in field.metadata)
        return {name: mark for name, mark in marks if isinstance(mark, kind)}

    @classmethod
    @functools.cache
    def settings(cls) -> tuple[str, ...]:
        """Return the names of the fields that a config may set."""
        return tuple(name for name in cls.model_fields if name not in cls.marked(Derived))

    @classmethod
    def of(cls, given: Record, **derived: Any) -> Self:
        """Build and validate these settings from the config values `given`, ignoring other keys.

        `derived` holds values for the fields that the workflow computes and a config cannot set.
        """
        try:
            return cls(**derived | {name: given[name] for name in cls.settings() if name in given})
        except ValidationError as error:
            name = error.errors()[0]["loc"][0]
            raise InputError(f"{cls.name} needs {name} to be {causes(error)}.") from None

    def replace(self, **changes: Any) -> Self:
        """Return a copy with these fields changed. The new values are not validated."""
        return self.model_copy(update=changes)

    def stored(self) -> dict[str, Any]:
        """Return the fields as a JSON-ready dictionary, to be hashed and saved with a result.

        Fields that are annotated with `UNSTORED` are left out.
        """
        return self.model_dump(mode="json")


Kind = TypeVar("Kind", bound=Spec)


def declared(namespace: Mapping[str, object], base: type[Kind]) -> list[type[Kind]]:
    """Return the subclasses of `base` in a module's namespace, in the order of their definition.

    A class is included only if its own body sets the attribute `name`.
    """
    kinds = (each for each in namespace.values() if isinstance(each, type))
    return [kind for kind in kinds if issubclass(kind, base) and "name" in vars(kind)]
