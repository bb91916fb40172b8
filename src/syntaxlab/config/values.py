"""Converting the text of a setting to a value of the type that a spec declares."""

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
    """Return text such as 2^7, 1e3 or 1_000 as a number, and any other value unchanged."""
    if isinstance(value, str):
        if power := re.fullmatch(_POWER, value.strip()):
            return int(power[1]) ** int(power[2])
        for kind in int, float:
            with suppress(ValueError):
                return kind(value)
    return value


def _untyped(value: Any) -> Any:
    """Convert a config value that has no declared type to a bool or a number, if it spells one.

    Any other value is returned unchanged.
    """
    truths = {"true": True, "false": False}
    return truths.get(value.lower(), _number(value)) if isinstance(value, str) else value


def _map_scalars(value: Any, read: Callable[[Any], Any], keys: bool = False) -> Any:
    """Apply `read` to each scalar in nested lists and dicts, and to dicts' keys if `keys`."""
    if isinstance(value, list):
        return [_map_scalars(item, read, keys) for item in value]
    if isinstance(value, dict):
        return {read(k) if keys else k: _map_scalars(v, read, keys) for k, v in value.items()}
    return read(value)


def _expand_ranges(value: Any) -> list[Any]:
    """Return a value as a list, in which ranges such as 0..3 and 2^7..2^9 are written out."""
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
    """Return a pydantic validator for the setting `name` that the class `spec` declares."""
    annotation = spec.model_fields[name].rebuild_annotation()
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))


def _specs_with(name: str, specs: Specs) -> Specs:
    return [spec for spec in specs if name in spec.settings() and name in spec.model_fields]


def is_whole_list(name: str, specs: Specs) -> bool:
    """Return whether a list given for this setting is one value, and not values to sweep over.

    An example is `snapshots`, a list of training steps. `specs` are the classes that declare
    settings.
    """
    fields = (spec.model_fields[name] for spec in _specs_with(name, specs))
    return any(get_origin(field.annotation) is tuple for field in fields)


def parse_value(name: str, value: Any, specs: Specs) -> Any:
    """Convert one value from the config to the declared type of the setting `name`.

    `specs` are the classes that declare settings, and the first that accepts the value is used. If
    none declares this setting, it is an argument of a user's code, and its type is guessed.
    """
    if not (specs := _specs_with(name, specs)):
        return _map_scalars(value, _untyped)
    text, errors = str(value) if isinstance(value, bool) else value, []
    for spec in specs:
        for candidate in text, _map_scalars(text, _number, keys=True):
            try:
                return _adapter(spec, name).validate_python(candidate)
            except ValidationError as error:
                errors.append(error)
    raise InputError(f"got {value!r:.60}; expected {causes(errors[1])}.")


def parse_axis(name: str, value: Any, specs: Specs) -> list[Any]:
    """Return the values of a setting that is given as one value, a list or a range."""
    if is_whole_list(name, specs):
        return [parse_value(name, _expand_ranges(value), specs)]
    values = [parse_value(name, item, specs) for item in _expand_ranges(value)]
    if not values:
        raise InputError("the list or range is empty. Give at least one value.")
    if len(set(map(repr, values))) < len(values):
        raise InputError("a value appears twice.")
    return values
