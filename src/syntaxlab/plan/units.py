"""A data set, a run or a measure, at a path that hashes its settings, code and inputs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from syntaxlab.errors import InputError
from syntaxlab.plan import costs
from syntaxlab.plan.hashing import Code, digest
from syntaxlab.plan.registry import TASKS
from syntaxlab.plan.study import Named, Study
from syntaxlab.plan.sweep import Point
from syntaxlab.plan.variants import Variant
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
    def name(self) -> str:
        return self.path.rpartition("/")[2].rpartition("-")[0]

    @property
    def key(self) -> str:
        return self.path.rpartition("-")[2]

    @property
    def files(self) -> list[str]:
        names = {"data": ["examples"], "train": ["weights", "log", "summary"], "measure": ["table"]}
        return [f"{self.path}/{name}.parquet" for name in names[self.stage]]


def _on(study: Study, unit: Unit) -> Unit:
    return replace(unit, device=study.device, threads=study.threads)


def _slug(*parts: object) -> str:
    return "-".join(re.sub(r"[^A-Za-z0-9_]+", "_", str(part))[:24] for part in parts)


class Units:
    """Every unit that a plan needs. Studies that ask for the same one share it."""

    def __init__(self, root: Path, code: Code) -> None:
        self.root, self.code = root, code
        self.all: dict[str, Unit] = {}
        self._folders: dict[str, dict[str, str]] = {}

    def _folder(self, parent: str, name: str, identity: Any) -> str:
        """A result keeps the readable name that it first had, if its source is renamed."""
        if parent not in self._folders:
            existing = sorted((self.root / parent).glob("*-*"))
            self._folders[parent] = {path.name.rpartition("-")[2]: path.name for path in existing}
        key = digest([FORMAT_VERSION, identity])
        return f"{parent}/{self._folders[parent].setdefault(key, f'{name}-{key}')}"

    def _add(self, unit: Unit) -> Unit:
        if len(self.all) >= MAX_UNITS:
            raise InputError(f"the sweep has over {MAX_UNITS:,} data sets, runs and measures.")
        return self.all.setdefault(unit.path, unit)

    def _hash(self, named: Named, target: str) -> str:
        return named.user.hash if named.user else self.code.hash(target)

    def data(self, point: Point) -> Unit:
        source, data, target = point.source, point.data, TASKS[point.case].target
        settings, code = {"source": point.described, **data}, self.code.hash(target)
        name = _slug(source.name, point.task, f"P{data['P']}", f"seed{data['sample_seed']}")
        path, cost = self._folder("data", name, [target, code, settings]), costs.data_cost(point)
        return self._add(Unit("data", path, target, settings, code, cost, family=source.kind))

    def run(self, study: Study, point: Point) -> Unit:
        assert point.model is not None
        model, data, target = point.model, self.data(point), point.model.entry.target
        code = digest([self.code.hash(DRIVER), self._hash(model, target)])
        settings = {
            "source": point.described,
            "task": point.task,
            "data": point.data,
            "examples": data.files[0],
            "model": {"kind": model.kind, "target": target, "settings": point.architecture},
            "recipe": point.recipe,
        }
        where, cost = point.coordinates, costs.training_cost(point)
        shown = [f"{key}{where[key]}" for key in ("width", "P", "seed") if key in where]
        identity = [data.key, code, model.kind, point.architecture, point.recipe]
        path = self._folder("runs", _slug(point.source.name, model.kind, *shown), identity)
        brief = cost.seconds < BRIEF and not model.user  # a user's model may fail, so it goes alone
        family = "brief" if brief else _slug(point.source.name, model.kind)
        unit = Unit("train", path, DRIVER, settings, code, cost, family, after=data)
        return self._add(_on(study, unit))

    def measure(
        self, study: Study, point: Point, measure: Named, run: Unit | None, variant: Variant
    ) -> Unit:
        """Of `run`, or else of the point's source."""
        target, own = measure.entry.targets[point.case], variant.settings
        if run:
            subject, name, family = run.key, run.name, run.family
            settings = {"run": run.path, "at": variant.at, "measure": own}
        else:
            subject, name, family = digest(point.described), _slug(point.source.name), "sources"
            settings = {"source": point.described, "measure": own}
        code = self._hash(measure, target)
        identity = [None if measure.user else target, code, subject, variant.at, own]
        path = self._folder(f"measures/{measure.name}", name, identity)
        cost = costs.measure_cost(point, measure.name, {} if measure.user else own)
        unit = Unit("measure", path, target, settings, code, cost, family, after=run)
        return self._add(_on(study, unit) if run else unit)
