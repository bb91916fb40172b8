"""A measure's own sweep, with long tests cut into blocks so that finished ones are kept."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from syntaxlab.errors import InputError
from syntaxlab.plan.study import Axes, Axis, Named
from syntaxlab.plan.sweep import Point, combinations

Settings = dict[str, Any]


class Variant(NamedTuple):
    settings: Settings  # what the measure is called with
    at: int | None  # the saved step that it reads
    coordinates: Settings  # the columns that it adds


def _bins(point: Point, lengths: Axis | None) -> dict[int, int]:
    """For labelled strings: each bin's longest length, and the one below its shortest."""
    top = max(1, *point.source.lengths["test"])
    powers = [2**k for k in range(2, 13) if 2**k < top]
    edges = sorted(lengths.values) if lengths else [*powers, top]
    return dict(zip(edges, [-1, *edges], strict=False))


def _blocks(settings: Settings) -> Iterator[Settings]:
    """Each takes the default NCA under a minute."""
    length, caps = settings["length"], settings.pop("fewer") or {}
    total = min([settings.pop("strings"), *(caps[start] for start in caps if length >= start)])
    size = max(1, min(100, 2**29 // length**3))
    for first in range(0, total, size):
        yield settings | {"first": first, "count": min(size, total - first)}


def _axes(measure: Named) -> Axes:
    """The defaults, under what the config gives. One that is a list by default stays a column."""
    axes = {}
    for name, default in measure.entry.settings.items():
        listed = isinstance(default, list)
        axes[name] = Axis(default if listed else [default], (), listed)
    for name, axis in measure.axes.items():
        listed = axis.listed or name == "at" or (name in axes and axes[name].listed)
        axes[name] = Axis(axis.values, axis.key, listed)
    if measure.user and (missing := measure.user.required - set(axes)):
        raise InputError(f"{measure.name} needs a value for {', '.join(sorted(missing))}.")
    return axes


def variants(point: Point, measure: Named) -> Iterator[Variant]:
    axes, blocked, bins = _axes(measure), "fewer" in measure.entry.settings, {}
    if blocked and point.source.kind == "strings":
        bins = _bins(point, measure.axes.get("length"))
        axes["length"] = Axis(list(bins), (), listed=True)
        del axes["negatives"]
    of_run = {"seed": point.data["sample_seed"], **point.data}
    for settings in combinations(axes):
        coordinates = {name: settings[name] for name in axes if axes[name].listed}
        at = settings.pop("at", None)
        if at is not None and at not in point.recipe.get("snapshots", []):
            raise InputError(f"{measure.name}: step {at} is not among the run's snapshots.")
        settings |= {name: of_run[name] for name in measure.entry.reads if name in of_run}
        if bins:
            settings["above"] = bins[settings["length"]]
        for block in _blocks(settings) if blocked else [settings]:
            yield Variant(block, at, coordinates)
