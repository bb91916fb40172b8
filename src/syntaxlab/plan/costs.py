"""Rough costs on one core, to pack short work into jobs and to ask a cluster for enough."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syntaxlab.plan.checks import longest
from syntaxlab.plan.sweep import Point

_MULTIPLY_ADD = 5e-11  # seconds, in large products
_STEP = 1e-3  # seconds of overhead in a training step


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0.0  # beyond what the libraries take


def _length(point: Point) -> int:
    return longest(point.source, point.described, point.data)


def _forward(point: Point, length: float) -> float:
    """Seconds for one string. The automaton's are for one iteration."""
    width, layers = point.architecture.get("width"), point.architecture.get("layers")
    if not point.model or point.model.user or not width:
        return 2e-6 * length
    if point.model.kind == "nca":
        slowdown = 0.25 if point.architecture["kernel"] else 5.0
        return float(slowdown * _MULTIPLY_ADD * 20 * max(width, 12) ** 2 * length**2)
    each = width * (12 * width + 10 * length) * layers if layers else 2 * width**2
    return float(_MULTIPLY_ADD * each * length)


def data_cost(point: Point) -> Cost:
    tokens = (point.data["P"] + 2 * point.data.get("held_out", 0)) * _length(point)
    one_by_one = point.source.kind in ("grammar", "strings") or point.task == "membership"
    seconds = 0.05 + tokens * (4e-6 if one_by_one else 1e-7) + point.source.size * 3e-8
    return Cost(seconds, tokens * 6e-5)


def training_cost(point: Point) -> Cost:
    length, memory = _length(point), data_cost(point).megabytes
    if not (recipe := point.recipe):
        return Cost(0.2 + 1e-6 * point.data["P"] * length, 2 * memory)
    example, width = 3 * _forward(point, length), point.architecture.get("width")
    width = width if isinstance(width, int) else 64
    held = recipe["batch"] * length * (width * 200 + length * 64)
    if point.model and point.model.kind == "nca" and not point.model.user:
        example *= length / 3
        held = length**3 * width * 30 * (1 if point.architecture["kernel"] else 4 * recipe["batch"])
    steps = recipe["steps"]
    if recipe["patience"]:  # small samples are soon overfitted
        steps = min(steps, 500 + 100 * point.data["P"] // recipe["batch"])
    seconds = 0.5 + steps * (_STEP + recipe["batch"] * example)
    return Cost(seconds, memory + (held + 800 * width**2) / 1e6)


def string_cost(point: Point, length: int) -> float:
    """Seconds to draw one test string, check it and get a verdict."""
    iterations = max(50, length) if point.model and point.model.kind == "nca" else 1
    return 2e-5 * length + 0.6 * iterations * _forward(point, length)


def measure_cost(point: Point, measure: str, settings: Mapping[str, Any]) -> Cost:
    if "count" in settings:
        length = settings["length"]
        return Cost(0.1 + 2 * settings["count"] * string_cost(point, length), 3e-4 * length**2)
    if measure == "depth":
        length = 2 * settings["depth"] + settings["extra"]
        return Cost(0.1 + 2 * settings["strings"] * string_cost(point, length))
    if measure == "token_correlations":
        each = 5e-5 if point.source.kind == "grammar" else 1e-6
        seconds = 0.02 + each * settings["samples"] + 3e-8 * point.source.size
        return Cost(seconds, 2e-4 * min(settings["samples"], 1 << 24))
    if measure == "text_correlations":
        return Cost(0.2 + 5e-9 * point.source.size * settings["max_distance"])
    return Cost(0.3, 500) if measure in ("rhm_theory", "bayes_floor") else Cost(3.0)
