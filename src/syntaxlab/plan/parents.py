"""Finding the run that a fine-tuned run starts from, and refusing one that does not suit it."""

import functools
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from syntaxlab.config.document import Document
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.study import Study
from syntaxlab.errors import InputError, suggestion
from syntaxlab.plan.sweep import Point
from syntaxlab.spec.abilities import VERDICT
from syntaxlab.store import Record
from syntaxlab.store.columns import published_names
from syntaxlab.store.parquet import read_metadata, read_table
from syntaxlab.usercode.loading import is_users

#: A model's settings that say how it is trained, and so may change between a run and its parent.
OF_TRAINING = {"dropout", "noise", "loss_floor", "kernel", "rollout", "rollout_per", "padding"}


class Parent(NamedTuple):
    """A trained model from which another can be fine-tuned.

    The paths of its files are relative to the results folder.
    """

    settings: Record  # as its weights store them
    weights: str
    summary: str | None  # which its child must check, if the run is still to be trained
    examples: list[str]  # the data sets that it has been trained on, and its ancestors too
    unit: str | None = None  # the path of its unit, if it is a run of this plan

    def record(self) -> Record:
        """Return the paths of this trained model's weights, training summary and training data.

        A model that is fine-tuned from this one stores them in its setting `init_from`.
        """
        return {"weights": self.weights, "summary": self.summary, "examples": self.examples}


def _examples_read(settings: Record) -> list[str]:
    """Return the data files that trained a run, and any runs that it was fine-tuned from."""
    earlier = settings["init_from"]["examples"] if settings["init_from"] else []
    return [*earlier, *([settings["examples"]] if settings["recipe"].get("steps") else [])]


def _architecture(settings: Record, any_length: bool) -> Record:
    """Return the settings that must match for one trained model's weights to fit another model.

    `settings` describes a training run. The result holds its kind of model and the model's
    architectural settings. It also holds the task, the length of the longest example and the
    grammar's branching factor `s`, unless `any_length` says that the model reads strings of any
    length.
    """
    model = settings["model"]
    kind = f"your own {model['kind']}" if is_users(model["target"]) else model["kind"]
    own = {name: value for name, value in model["settings"].items() if name not in OF_TRAINING}
    inputs = {
        "the task": settings["task"],
        "the length of an example": settings["data"]["longest"],
        "s": settings["source"].get("s", 2),
    }
    return {"the model": kind, **own, **({} if any_length else inputs)}


def _difference(parent: Parent, point: Point, settings: Record) -> str | None:
    """Describe how a pre-trained `parent` differs in architecture from the run to be fine-tuned.

    `point` and `settings` describe the run to be fine-tuned. Return None if the two match.
    """
    any_length = point.model is not None and VERDICT in point.model.spec.offers
    theirs, ours = (_architecture(each, any_length) for each in (parent.settings, settings))
    for name in {**theirs, **ours}:
        if theirs.get(name) != ours.get(name):
            there, here = (each.get(name, "not set") for each in (theirs, ours))
            return f"{name} is {there} there, and {here} here"
    return None


class Parents:
    """The runs from which others can be fine-tuned, through the setting `init_from`.

    That setting names either a study that is already planned, or the folder of a trained run.
    """

    def __init__(self, document: Document, inputs: Inputs) -> None:
        self._document, self._inputs = document, inputs
        self._runs: dict[str, dict[int, list[tuple[Record, Parent]]]] = {}  # by study, then seed
        self._in_folder = functools.cache(self._read_folder)
        self.notes: list[str] = []

    def add(self, study: Study, point: Point, settings: Record, path: str) -> None:
        """Record a planned run, whose folder is `path`, so that others can fine-tune it.

        A run is left out if it is the from-scratch baseline in a study of fine-tuning.
        """
        if "init_from" in study.axes and not settings["init_from"]:
            return
        files = f"{path}/weights.parquet", f"{path}/summary.parquet"
        parent = Parent(settings, *files, _examples_read(settings), path)
        by_seed = self._runs.setdefault(study.name, defaultdict(list))
        by_seed[point.coordinates["seed"]].append((point.coordinates, parent))

    def _read_folder(self, folder: Path) -> Parent:
        """Return the trained run in `folder` as a starting point for fine-tuning.

        Its weights and training data are registered as input files, to be copied into the results.
        """
        if (summary := folder / "summary.parquet").exists():
            status = read_table(summary)[0]["status"][0].as_py()
            if status != "trained":
                raise InputError(f"that run {status}, so it has no weights to start from.")
        settings = read_metadata(folder / "weights.parquet")["settings"]
        files = [folder.resolve().parents[1] / file for file in _examples_read(settings)]
        if not all(map(Path.exists, files)):
            self.notes.append(
                f"The examples that trained {folder} are no longer beside it, so seen_in_training "
                "does not count them."
            )
        examples = [self._inputs.add_file(file, file.name) for file in files if file.exists()]
        weights = self._inputs.add_file(folder / "weights.parquet", "weights.parquet")
        return Parent(settings, weights, None, examples)

    def _in_study(self, name: str, point: Point, settings: Record) -> Parent:
        """Return the run of the study `name` from which the run at `point` is to be fine-tuned.

        It must have the same seed, and one with the same model and architecture is preferred. Raise
        InputError if there is none, or if several fit equally well.
        """
        where = point.coordinates
        if not (runs := self._runs.get(name, {}).get(where["seed"])):
            raise InputError(f"that study has no run with the seed {where['seed']}.")
        runs = [run for run in runs if run[0]["model"] == where["model"]] or runs
        runs = [run for run in runs if not _difference(run[1], point, settings)] or runs[:1]
        for seed in (column for column in where if column.endswith("_seed")):
            runs = [run for run in runs if run[0].get(seed) == where[seed]] or runs
        if len({parent.unit for _, parent in runs}) > 1:
            columns = published_names(runs[0][0])
            swept = [v for k, v in columns.items() if len({repr(r[0].get(k)) for r in runs}) > 1]
            raise InputError(
                f"that study has {len(runs)} runs of {where['model']} for each seed, which differ "
                f"in {' and '.join(swept)}. Give each its own study, and list those in init_from."
            )
        return runs[0][1]

    def _find(self, study: Study, name: str, point: Point, settings: Record) -> Parent:
        studies = [k for k, entry in self._document.mapping(("studies",)).items() if entry]
        folder = self._document.locate(study.axes["init_from"].key, name)
        user = point.model.user if point.model else None
        if not point.run_spec.recipe or (user and user.has_fit):
            model = point.coordinates["model"]
            raise InputError(f"{model} takes no steps, so it cannot be fine-tuned.")
        if name in studies:
            parent = self._in_study(name, point, settings)
        elif (folder / "weights.parquet").is_file():
            parent = self._in_folder(folder)
        else:
            hint = suggestion(name, studies)
            raise InputError(f"it is neither a study nor the folder of a trained run.{hint}")
        planned = [settings, *([parent.settings] if parent.unit else [])]
        if any(each["recipe"].get("parameter_budget") for each in planned):
            raise InputError("a parameter_budget may give the two runs other widths. Set width.")
        if difference := _difference(parent, point, settings):
            raise InputError(f"its architecture is different: {difference}.")
        return parent

    def of(self, study: Study, point: Point, settings: Record) -> Parent | None:
        """Return the pre-trained run that the run at `point` starts from, or None."""
        if not (name := point.settings.get("init_from")):
            return None
        try:
            return self._find(study, name, point, settings)
        except InputError as error:
            raise InputError(f"cannot start from {name}: {error}") from None
