"""How a setting's text becomes a value, of the type that a spec gives it."""

import functools
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from syntaxlab.errors import InputError
from syntaxlab.spec.settings import Spec, causes

MAX_AXIS = 100_000
_POWER = r"(\d{1,3})\^(\d{1,2})"
Specs = Sequence[type[Spec]]


def _number(value: Any) -> Any:
    """2^7, 1e3 and 1_000 as the numbers that they are."""
    if isinstance(value, str):
        if power := re.fullmatch(_POWER, value.strip()):
            return int(power[1]) ** int(power[2])
        for kind in int, float:
            with suppress(ValueError):
                return kind(value)
    return value


def _guess(value: Any) -> Any:
    """For a user's own model or measure: a number, a truth value, or text."""
    truths = {"true": True, "false": False}
    return truths.get(value.lower(), _number(value)) if isinstance(value, str) else value


def _throughout(value: Any, read: Callable[[Any], Any], keys: bool = False) -> Any:
    if isinstance(value, list):
        return [_throughout(item, read, keys) for item in value]
    if isinstance(value, dict):
        return {read(k) if keys else k: _throughout(v, read, keys) for k, v in value.items()}
    return read(value)


def _ranges(value: Any) -> list[Any]:
    """A list, with 0..3 and 2^7..2^9 written out."""
    values: list[Any] = []
    for item in value if isinstance(value, list) else [value]:
        text = item.replace(" ", "") if isinstance(item, str) else ""
        if span := re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", text):
            values += range(int(span[1]), int(span[2]) + 1)[: MAX_AXIS + 1]
        elif (span := re.fullmatch(rf"{_POWER}\.\.{_POWER}", text)) and span[1] == span[3]:
            values += [int(span[1]) ** k for k in range(int(span[2]), int(span[4]) + 1)]
        else:
            values.append(item)
        if len(values) > MAX_AXIS:
            raise InputError(f"a list may have at most {MAX_AXIS:,} values.")
    return values


@functools.cache
def _adapter(spec: type[Spec], name: str) -> TypeAdapter:
    annotation = spec.model_fields[name].rebuild_annotation()
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))


def _having(name: str, specs: Specs) -> Specs:
    return [spec for spec in specs if name in spec.settings() and name in spec.model_fields]


def is_whole_list(name: str, specs: Specs) -> bool:
    """Whether the setting's value is itself a list, which is then no axis."""
    fields = (spec.model_fields[name] for spec in _having(name, specs))
    return any(get_origin(field.annotation) is tuple for field in fields)


def parse_value(name: str, value: Any, specs: Specs) -> Any:
    """As the first of `specs` that accepts it has it. If none has the setting, it is a user's."""
    if not (specs := _having(name, specs)):
        return _throughout(value, _guess)
    text, errors = str(value) if isinstance(value, bool) else value, []
    for spec in specs:
        for reading in text, _throughout(text, _number, keys=True):
            try:
                return _adapter(spec, name).validate_python(reading)
            except ValidationError as error:
                errors.append(error)
    raise InputError(f"got {value!r:.60}; expected {causes(errors[1])}.")


def parse_axis(name: str, value: Any, specs: Specs) -> list[Any]:
    """The values of a setting that may be one value, a list or a range."""
    if is_whole_list(name, specs):
        return [parse_value(name, _ranges(value), specs)]
    values = [parse_value(name, item, specs) for item in _ranges(value)]
    if not values:
        raise InputError("the list or range is empty. Give at least one value.")
    if len(set(map(repr, values))) < len(values):
        raise InputError("a value appears twice.")
    return values
