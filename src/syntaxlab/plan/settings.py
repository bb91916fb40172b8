"""The type of every setting, and how its text becomes a value. `docs/config.md` explains each."""

import functools
import re
from contextlib import suppress
from types import GenericAlias
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
)

from syntaxlab.errors import InputError

MAX_AXIS = 100_000
_POWER = r"(\d{1,3})\^(\d{1,2})"


def _number(value: Any) -> Any:
    """2^7, 1e3 and 1_000 as the whole numbers that they are."""
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, str):
        if power := re.fullmatch(_POWER, value.strip()):
            return int(power[1]) ** int(power[2])
        for kind in int, float:
            with suppress(ValueError):
                return kind(value)
    return value


def _whole(least: int, most: int) -> Any:
    return Annotated[int, Field(ge=least, le=most), BeforeValidator(_number)]


def _real(**bounds: Any) -> Any:
    return Annotated[float, Field(allow_inf_nan=False, **bounds), BeforeValidator(_number)]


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


Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,63}$")]
Text = Annotated[str, StringConstraints(min_length=1)]
Seed, Count, Step = _whole(0, 2**62), _whole(1, 2**26), _whole(0, 2**26)
Length, Share = _whole(1, 4096), _real(ge=0, le=1)

TYPES: dict[str, Any] = {
    # the top level, and studies
    "seeds": Seed,
    "max_seeds": Count,
    "device": Literal["auto", "cpu", "cuda"],
    "threads": _whole(1, 256),
    "results": Text,
    "run": Text,
    "pin_code": bool,
    "makes": Text,
    "choose": Text,
    "source": Text,
    "model": Text,
    "kind": Text,
    "name": Name,
    "task": Literal["membership", "last_token", "root"],
    # sources
    "L": _whole(1, 12),
    "s": _whole(2, 64),
    "v": _whole(2, 2**15),
    "m": _whole(1, 2**20),
    "n_c": _whole(2, 2**15) | None,
    "zipf": _real(ge=0, le=20),
    "zipf_level": _whole(1, 12),
    "grammar_seed": Seed,
    # examples
    "P": Count | Literal["fresh", "all"],
    "held_out": _whole(2, 2**22),
    "sample_seed": Seed,
    "t": Length | None,
    "sentence_length": _whole(2, 4096),
    "max_length": Length | None,
    "max_depth": _whole(0, 64) | None,
    "nesting": _real(ge=0, le=10),
    "deep": Share,
    "near": Share,
    "curriculum": Share,
    # models
    "width": _whole(1, 8192),
    "layers": _whole(1, 64),
    "heads": _whole(1, 256),
    "positions": Length,
    "expansion": _whole(1, 64),
    "whiten": bool,
    "rollout": Literal["paper", "long"],
    "rollout_per": Literal["string", "batch"],
    "kernel": bool,
    # training
    "steps": Count,
    "batch": _whole(1, 2**20) | Literal["auto"],
    "optimizer": Literal["adam", "sgd", "muon"],
    "lr": _real(gt=0),
    "weight_decay": _real(ge=0),
    "warmup": Step,
    "decay": bool,
    "clip": _real(gt=0) | None,
    "average": _real(ge=0, lt=1),
    "select": Literal["last", "best"],
    "patience": Count | None,
    "snapshots": Annotated[
        GenericAlias(list, Step), BeforeValidator(_ranges), AfterValidator(lambda v: sorted(set(v)))
    ],
    "weight_seed": Seed,
    # measures
    "at": Step | None,
    "length": Length,
    "shape": Literal["flat", "nested"],
    "negatives": Literal["paper", "near"],
    "strings": _whole(1, 100_000),
    "fewer": GenericAlias(dict, (Length, _whole(0, 100_000))) | None,
    "shortcuts": bool,
    "depth": _whole(0, 60),
    "inputs": Literal["pure", "mixed"],
    "extra": _whole(1, 100),
    "example": Text | None,
    "untrained": _whole(0, 100),
    "sample": Literal["training", "nested"],
    "freeze_at": _whole(0, 49),
    "samples": _whole(2, 2**30),
    "max_distance": Length,
}
#: Settings whose value is itself a list, and which are therefore no axis.
WHOLE_LISTS = {"snapshots"}


@functools.cache
def _adapter(name: str) -> TypeAdapter:
    return TypeAdapter(TYPES[name])


def _untyped(value: Any) -> Any:
    """A setting of a user's own model or measure: a number, a truth value, or text."""
    if isinstance(value, list):
        return [_untyped(item) for item in value]
    if isinstance(value, dict):
        return {name: _untyped(item) for name, item in value.items()}
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), _number(value))
    return value


def parse_value(name: str, value: Any, typed: bool = True) -> Any:
    if not typed or name not in TYPES:
        return _untyped(value)
    try:
        return _adapter(name).validate_python(value)
    except ValidationError as error:
        if name == "name":
            raise InputError("a name has up to 64 letters, digits and marks from _ . -") from None
        causes = dict.fromkeys(
            e["msg"].removeprefix("Input should be ").split(", unable")[0].split(", got")[0]
            for e in error.errors()
        )
        raise InputError(f"got {value!r:.60}; expected {', or '.join(causes)}.") from None


def parse_axis(name: str, value: Any, typed: bool = True) -> list[Any]:
    """The values of a setting that may be one value, a list or a range."""
    if typed and name in WHOLE_LISTS:
        return [parse_value(name, value)]
    values = [parse_value(name, item, typed) for item in _ranges(value)]
    if not values:
        raise InputError("the list or range is empty. Give at least one value.")
    if len(set(map(repr, values))) < len(values):
        raise InputError("a value appears twice.")
    return values
