"""A data set, a run or a measure, at a path that hashes its settings, code and inputs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from syntaxlab.errors import InputError
from syntaxlab.plan import costs
from syntaxlab.plan.config import Axis, Named, Study
from syntaxlab.plan.hashing import Code, digest
from syntaxlab.plan.registry import TASKS
from syntaxlab.plan.sweep import Point, combinations
from syntaxlab.store import FORMAT_VERSION

DRIVER = "syntaxlab.training.driver:train"
MAX_UNITS = 1_000_000
BRIEF = 2  # seconds: less than a job takes to start


@dataclass(frozen=True, eq=False, slots=True)
class Unit:
    stage: str  # data, train or measure
    path: str  # its folder, under the results folder
    target: str
    settings: Mapping[str, Any]
    code: str
    cost: costs.Cost
    family: str  # units of one family may share a job
    after: "Unit | None" = None
    device: str = "cpu"
    threads: int = 1

    @property
    def files(self) -> list[str]:
        names = {"data": ["examples"], "train": ["weights", "log", "summary"], "measure": ["table"]}
        return [f"{self.path}/{name}.parquet" for name in names[self.stage]]


def _slug(*parts: object) -> str:
    return "-".join(re.sub(r"[^A-Za-z0-9_]+", "_", str(part))[:24] for part in parts)


def _block_size(length: int) -> int:
    """Strings of each class in one block, which then takes the default NCA under a minute."""
    return max(1, min(100, 2**29 // length**3))


def _bins(point: Point, lengths: Axis | None) -> dict[int, int]:
    """For labelled strings: each bin's longest length, and the one below its shortest."""
    top = max(point.source.lengths["test"])
    edges = (
        sorted(lengths.values)
        if lengths
        else [2**k for k in range(2, 13) if 2**k < top] + [max(1, top)]
    )
    return dict(zip(edges, [-1, *edges], strict=False))


class Units:
    """Every unit that a plan needs. Studies that ask for the same one share it."""

    def __init__(self, root: Path, code: Code) -> None:
        self.root, self.code = root, code
        self.all: dict[str, Unit] = {}
        self._folders: dict[str, dict[str, str]] = {}

    def _folder(self, parent: str, name: str, identity: Any) -> str:
        """A result keeps the readable name that it first had, if its source is renamed."""
        if parent not in self._folders:
            existing = (self.root / parent).iterdir() if (self.root / parent).is_dir() else []
            self._folders[parent] = {
                path.name.rpartition("-")[2]: path.name for path in sorted(existing)
            }
        key = digest([FORMAT_VERSION, identity])
        return f"{parent}/{self._folders[parent].setdefault(key, f'{name}-{key}')}"

    def _add(self, unit: Unit) -> Unit:
        if len(self.all) >= MAX_UNITS:
            raise InputError(
                f"the sweep has over {MAX_UNITS:,} data sets, runs and blocks of measures."
            )
        return self.all.setdefault(unit.path, unit)

    def data(self, point: Point) -> Unit:
        target = TASKS[point.case].target
        settings, code = {"source": point.described, **point.data}, self.code.hash(target)
        name = _slug(
            point.source.name, point.task, f"P{point.data['P']}", f"seed{point.data['sample_seed']}"
        )
        path = self._folder("data", name, [target, code, settings])
        return self._add(
            Unit("data", path, target, settings, code, costs.data_cost(point), point.source.kind)
        )

    def run(self, study: Study, point: Point) -> Unit:
        assert point.model is not None
        model, data = point.model, self.data(point)
        code = digest(
            [
                self.code.hash(DRIVER),
                model.user.hash if model.user else self.code.hash(model.entry.target),
            ]
        )
        settings = {
            "source": point.described,
            "task": point.task,
            "data": point.data,
            "examples": data.files[0],
            "model": {
                "kind": model.kind,
                "target": model.entry.target,
                "settings": point.architecture,
            },
            "recipe": point.recipe,
        }
        shown = [
            f"{key}{point.coordinates[key]}"
            for key in ("width", "P", "seed")
            if key in point.coordinates
        ]
        identity = [_key(data), code, model.kind, point.architecture, point.recipe]
        path = self._folder("runs", _slug(point.source.name, model.kind, *shown), identity)
        cost = costs.training_cost(point)
        family = _slug(point.source.name, model.kind)
        if cost.seconds < BRIEF and not model.user:  # a user's model may fail, so it goes alone
            family = "brief"
        return self._add(
            Unit(
                "train",
                path,
                DRIVER,
                settings,
                code,
                cost,
                family,
                data,
                study.device,
                study.threads,
            )
        )

    def measures(
        self, study: Study, point: Point, measure: Named, run: Unit | None
    ) -> Iterator[tuple[Unit, dict[str, Any]]]:
        """Each unit of a measure, with the coordinates that it adds."""
        target = measure.entry.targets[point.case]
        code = measure.user.hash if measure.user else self.code.hash(target)
        for settings, coordinates in _variants(point, measure):
            at, extra = settings.pop("at", None), {}
            if at is not None and at not in point.recipe.get("snapshots", []):
                raise InputError(
                    f"{measure.name} is asked for at step {at}, "
                    "which is not among the run's snapshots."
                )
            if run:
                subject, name = _key(run), run.path.partition("/")[2].rpartition("-")[0]
                extra = {"run": run.path, "at": at}
            else:
                known = {"seed": point.data["sample_seed"], **point.data}
                settings |= {key: known[key] for key in measure.entry.reads if key in known}
                subject, name, extra = (
                    digest(point.described),
                    _slug(point.source.name),
                    {"source": point.described},
                )
            identity = [None if measure.user else target, code, subject, at, settings]
            path = self._folder(f"measures/{measure.name}", name, identity)
            cost = costs.measure_cost(point, measure.name, {} if measure.user else settings)
            hardware = (study.device, study.threads) if run else ("cpu", 1)
            yield (
                self._add(
                    Unit(
                        "measure",
                        path,
                        target,
                        {**extra, "measure": settings},
                        code,
                        cost,
                        run.family if run else "sources",
                        run,
                        *hardware,
                    )
                ),
                coordinates,
            )


def _key(unit: Unit) -> str:
    return unit.path.rpartition("-")[2]


def _variants(point: Point, measure: Named) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The measure's settings at each point of its own sweep, and for each block of strings."""
    defaults = measure.entry.settings.items()
    axes = {
        name: Axis(v if isinstance(v, list) else [v], (), isinstance(v, list))
        for name, v in defaults
    }
    columns = [
        name for name, axis in (*axes.items(), *measure.axes.items()) if axis.listed or name == "at"
    ]
    axes |= measure.axes
    if measure.user and (missing := measure.user.required - set(axes)):
        raise InputError(f"{measure.name} needs a value for {', '.join(sorted(missing))}.")
    blocked, bins = "fewer" in measure.entry.settings, {}
    if blocked and point.source.kind == "strings":
        bins = _bins(point, measure.axes.get("length"))
        axes["length"] = Axis(list(bins), (), listed=True)
        del axes["negatives"]
    for settings in combinations(axes):
        coordinates = {name: settings[name] for name in columns if name in settings}
        if not blocked:
            yield settings, coordinates
            continue
        length, caps = settings["length"], settings.pop("fewer") or {}
        total = min(
            [settings.pop("strings"), *(cap for start, cap in caps.items() if length >= start)]
        )
        for first in range(0, total, size := _block_size(length)):
            block = {"first": first, "count": min(size, total - first)} | (
                {"above": bins[length]} if bins else {}
            )
            yield settings | block, coordinates
