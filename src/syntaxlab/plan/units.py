"""Units of work, each with a folder that is named by a hash of its settings, code and inputs."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from syntaxlab.config.study import Study
from syntaxlab.errors import InputError
from syntaxlab.measures.test_sets.specs import PretrainedTest
from syntaxlab.numerics.digests import digest
from syntaxlab.plan.code import Code
from syntaxlab.plan.parents import Parents
from syntaxlab.plan.sweep import Point
from syntaxlab.plan.variants import Variant
from syntaxlab.spec.base import Cost, Task
from syntaxlab.spec.settings import Spec
from syntaxlab.spec.user import UserSpec
from syntaxlab.store import FORMAT_VERSION, Record
from syntaxlab.usercode.opened_files import OpenedFiles

#: Each takes the results folder, the unit's folder and the metadata, and writes the unit's files.
MAKE_DATA = "syntaxlab.tasks.making:make_data"
TRAIN = "syntaxlab.training.driver:train"
MEASURE_RUN = "syntaxlab.measures.of_run:measure_run"
REGISTER = "syntaxlab.training.pretrained:register"
MEASURE_PRETRAINED = "syntaxlab.measures.of_pretrained:measure_pretrained"
MEASURE_SOURCE = "syntaxlab.measures.recording:measure_source"
MAX_UNITS = 1_000_000
BRIEF = 2  # seconds: less than a job takes to start


@dataclass(frozen=True, eq=False, slots=True)
class Unit:
    """A unit of work: one data set, training run or measurement, done when its files exist."""

    stage: str  # data, train or measure
    path: str  # its folder, under the results folder
    maker: str  # the function that writes its files, as 'module:name'
    settings: Record
    code: str  # the hash of the code that it runs
    cost: Cost
    family: str  # units of one family may share a job
    after: "tuple[Unit, ...]" = ()  # the units that it waits for, which the plan lists before it
    device: str = "cpu"
    threads: int = 1

    @property
    def name(self) -> str:
        """Return the name of this unit of work's folder, without the hash at its end."""
        return self.path.rpartition("/")[2].rpartition("-")[0]

    @property
    def key(self) -> str:
        """Return the hash of settings, code and inputs that ends the name of its folder."""
        return self.path.rpartition("-")[2]

    @property
    def files(self) -> list[str]:
        """Return the files that this unit of work writes, relative to the results folder."""
        names = {"data": ["examples"], "train": ["weights", "log", "summary"], "measure": ["table"]}
        return [f"{self.path}/{name}.parquet" for name in names[self.stage]]

    @property
    def needs(self) -> list[str]:
        """Return the paths of the files that must exist before this unit of work can start."""
        return [file for parent in self.after for file in parent.files]


def _slug(*parts: object) -> str:
    """Return the parts joined by hyphens, shortened and made safe for a folder's name."""
    return "-".join(re.sub(r"[^A-Za-z0-9_]+", "_", str(part))[:24] for part in parts)


def _source_identity(task: Task) -> Record:
    """Return the values that identify a task's data source, for hashing into folder names."""
    return {**task.source.record(), "offers": sorted(each.name for each in task.source.offers)}


class Units:
    """All the units of work (data sets, training runs and measurements) that a config needs.

    Studies that ask for the same unit share it.
    """

    def __init__(self, root: Path, code: Code, parents: Parents) -> None:
        self.root, self.code, self.opened = root, code, OpenedFiles(root)
        self._parents = parents
        self.all: dict[str, Unit] = {}
        self._folders: dict[str, dict[str, str]] = {}
        self._dumps: dict[tuple[type, str], Record] = {}

    def _values(self, spec: Spec) -> Record:
        """Return the settings of a model, training recipe or measurement as a dict.

        Equal settings share one cached dict, to save memory.
        """
        if (key := (type(spec), repr(vars(spec)))) not in self._dumps:
            self._dumps[key] = spec.stored()
        return self._dumps[key]

    def _folder(self, parent: str, name: str, identity: Any) -> str:
        """Return the folder `parent/name-<hash>` for a data set, training run or measurement.

        The hash is computed from `identity`, the values that determine the result. If `parent`
        already has a folder that ends in this hash, that folder is returned whatever its name.
        Renaming a grammar or corpus therefore does not lose its results.
        """
        if parent not in self._folders:
            existing = sorted((self.root / parent).glob("*-*"))
            self._folders[parent] = {path.name.rpartition("-")[2]: path.name for path in existing}
        key = self.opened.current_key(digest([FORMAT_VERSION, identity]))
        return f"{parent}/{self._folders[parent].setdefault(key, f'{name}-{key}')}"

    def _add(self, unit: Unit) -> Unit:
        """Add a unit of work to the plan and return it, or the one that already has its path."""
        if len(self.all) >= MAX_UNITS:
            raise InputError(f"the sweep has over {MAX_UNITS:,} data sets, runs and measures.")
        return self.all.setdefault(unit.path, unit)

    def _code(self, spec: Spec, *with_it: str) -> str:
        """Return a hash of the code that implements a task, model or measure.

        The hash also covers the functions in `with_it`, each named as 'module:name'.
        """
        if isinstance(spec, UserSpec):
            return self.code.of_user(spec.code, *with_it)
        return self.code.of(spec.target, *with_it)

    def data(self, task: Task) -> Unit:
        """Add to the plan the unit of work that makes a task's data set, and return it."""
        source, code = task.source, self._code(task, task.source.target, MAKE_DATA)
        values = {"source": _source_identity(task), **task.stored()}
        name = _slug(source.label, task.name, f"P{task.P}", f"seed{task.sample_seed}")
        path = self._folder("data", name, [task.target, code, values])
        settings = {"source": source.record(), "task": task.name, "data": task.stored()}
        return self._add(Unit("data", path, MAKE_DATA, settings, code, task.cost(), source.name))

    def pretrained(self, study: Study, point: Point) -> Unit:
        """Plan the run of a pretrained model, which is the same for every source and seed."""
        model = point.run_spec.model
        assert model is not None
        stored, code = self._values(model), self._code(model, REGISTER)
        identity = [code, stored["resolved_revision"], stored["start_token"]]
        name = _slug("hf", Path(stored["location"]).name)
        path = self._folder("runs", name, identity)
        settings = {"model": {"kind": "hf", "target": model.target, "settings": stored}}
        cost, hardware = model.cost(point.run_spec.task, None), (study.device, study.threads)
        return self._add(Unit("train", path, REGISTER, settings, code, cost, name, (), *hardware))

    def run(self, study: Study, point: Point) -> Unit:
        """Plan the training of the model at one point of a sweep, and return that unit of work.

        The data set that the model trains on is planned too.
        """
        task, model, recipe = point.run_spec.task, point.run_spec.model, point.run_spec.recipe
        assert model is not None
        optimizer = [recipe.optimizer_targets[recipe.optimizer]] if recipe else []
        training = self.code.of(TRAIN, task.objective, *optimizer)
        data, code = self.data(task), digest([training, self._code(model)])
        stored = self._values(model)
        of_recipe = self._values(recipe) if recipe else {}
        settings = {
            **data.settings,
            "examples": data.files[0],
            "model": {"kind": model.name, "target": model.target, "settings": stored},
            "recipe": of_recipe,
            "objective": task.objective,
        }
        where, cost = point.coordinates, model.cost(task, recipe)
        shown = [f"{key}{where[key]}" for key in ("width", "P", "seed") if key in where]
        identity = [data.key, code, model.name, stored, of_recipe]
        after = [data]
        parent = self._parents.of(study, point, settings)
        settings["init_from"] = parent.record() if parent else None
        if parent and parent.unit:
            after.append(self.all[parent.unit])
            identity.append(after[-1].key)
        elif parent:
            identity.append(parent.record())  # the paths of its copies hold their contents' hashes
        path = self._folder("runs", _slug(task.source.label, model.name, *shown), identity)
        brief = cost.seconds < BRIEF and not isinstance(model, UserSpec)  # whose cost is a guess
        family = "brief" if brief else _slug(task.source.label, model.name)
        hardware = (
            "cpu" if study.device == "auto" and model.best_on_cpu else study.device,
            study.threads,
        )
        self._parents.add(study, point, settings, path)
        unit = Unit("train", path, TRAIN, settings, code, cost, family, tuple(after), *hardware)
        return self._add(unit)

    def measure(self, point: Point, run: Unit | None, variant: Variant, *data: Unit) -> Unit:
        """Add one measurement to the plan, and return the unit of work that takes it.

        `variant` gives the measurement and its settings. It is taken on the model that `run`
        trains. If `run` is None, it is taken on the grammar or corpus of `point`, one combination
        of a study's swept settings. `data` lists further data sets that must be made first. The
        settings in `variant` must already include their paths.
        """
        spec, task = variant.spec, point.run_spec.task
        settings: dict[str, object] = {"kind": spec.name, "target": spec.target}
        settings["measure"] = values = self._values(spec)
        cost = spec.cost(point.run_spec)
        if run and point.run_spec.is_pretrained:
            maker, subject, name, family = MEASURE_PRETRAINED, run.key, run.name, run.family
            settings |= {"run": run.path, "on_source": {}}
            if not isinstance(spec, PretrainedTest):  # which has its own strings
                data, subject = (own := self.data(task), *data), digest([run.key, own.key])
                settings["on_source"] = {**own.settings, "examples": own.files[0]}
            code = self._code(spec, maker, *spec.loaded_targets(point.run_spec))
            cost = Cost(cost.seconds, cost.megabytes + run.cost.megabytes)
        elif run:
            maker, subject, name, family = MEASURE_RUN, run.key, run.name, run.family
            settings |= {"run": run.path, "at": variant.at}
            code = self._code(spec, maker, *spec.loaded_targets(point.run_spec))
        else:
            subject, name = digest(_source_identity(task)), _slug(task.source.label)
            maker, family, settings["source"] = MEASURE_SOURCE, "sources", task.source.record()
            code = self._code(spec, maker, task.source.target)
        target = None if isinstance(spec, UserSpec) else spec.target
        identity = [target, code, subject, variant.at, values]
        path = self._folder(f"measures/{spec.name}", name, identity)
        hardware = (run.device, run.threads) if run else ("cpu", 1)
        after = (run, *data) if run else data
        unit = Unit("measure", path, maker, settings, code, cost, family, after, *hardware)
        return self._add(unit)
