"""The config, checked and typed. Nothing here knows which settings go with which run."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from syntaxlab.errors import suggestion
from syntaxlab.plan import sources
from syntaxlab.plan.document import Document, Key
from syntaxlab.plan.hashing import Code
from syntaxlab.plan.inputs import Inputs
from syntaxlab.plan.products import FIGURES, TABLES
from syntaxlab.plan.registry import ANY_TASK, MEASURES, MODELS, RECIPE, RHM, TASKS, Measure, Model
from syntaxlab.plan.settings import WHOLE_LISTS, parse_axis, parse_value
from syntaxlab.plan.study import Axes, Axis, Named, Study
from syntaxlab.plan.user_code import UserCode, read_user_code

SECTIONS = ("models", "measures", "studies")
TOP_KEYS = ("seeds", "device", "threads", "results", "run", "pin_code", *SECTIONS)
STUDY_KEYS = ("source", "model", "max_seeds", "device", "threads", "makes", "choose", "measures")
RUN_KEYS = {"task", "grammar_seed", "sample_seed", "weight_seed", *RHM, *RECIPE}
RUN_KEYS.update(*(task.settings for task in TASKS.values()))
RUN_KEYS.update(*(model.settings for model in MODELS.values()))


def top_level(document: Document, name: str, default: Any) -> Any:
    with document.blaming((name,)):
        return parse_value(name, document.values.get(name, default))


class Config:
    def __init__(self, document: Document, code: Code, inputs: Inputs) -> None:
        self.document, self._code, self._inputs = document, code, inputs
        self.notes: list[str] = []
        self._source = functools.cache(lambda name, path: sources.resolve(name, path, inputs))
        top = document.mapping((), TOP_KEYS)
        self._seeds = self._axis(("seeds",), top.get("seeds", [0])).values
        self._hardware = {
            "device": top_level(document, "device", "auto"),
            "threads": top_level(document, "threads", 1),
        }
        self.models = {name: Named(name, name, entry) for name, entry in MODELS.items()}
        self.models |= {name: self._model(name) for name in self._names("models")}
        self.measures = {name: Named(name, name, entry) for name, entry in MEASURES.items()}
        self.measures |= {name: self._measure(name) for name in self._names("measures")}
        defined = self._names("studies")
        selected = self._axis(("run",), top.get("run", "all")).values
        self._check_among(("run",), selected, ["all", *defined], "study")
        chosen = defined if "all" in selected else selected
        self.studies = [self._study(name) for name in sorted(chosen)]
        if not self.studies:
            document.refuse(("studies",), "there is no study to run.")

    def _names(self, section: str) -> list[str]:
        """An entry that an overlay sets to null is gone."""
        entries = self.document.mapping((section,))
        names = [name for name, value in entries.items() if value is not None]
        for name in names:
            with self.document.blaming((section, name)):
                parse_value("name", name)
        return names

    def _axis(self, key: Key, value: Any, typed: bool = True) -> Axis:
        with self.document.blaming(key):
            values = parse_axis(key[-1], value, typed)
        written_as_list = isinstance(value, list) and key[-1] not in WHOLE_LISTS
        return Axis(values, key, listed=len(values) > 1 or written_as_list)

    def _axes(
        self,
        key: Key,
        known: set[str],
        other: tuple[str, ...] = (),
        untyped: frozenset[str] = frozenset(),
    ) -> Axes:
        given = self.document.mapping(key, [*sorted(known | untyped), *other])
        return {
            name: self._axis((*key, name), given[name], name not in untyped)
            for name in sorted(given)
            if name not in other
        }

    def _check_among(
        self, key: Key, names: list[str], known: Mapping[str, Any] | list[str], what: str
    ) -> None:
        for name in names:
            if name not in known:
                hint = suggestion(name, known) or f" Choose from {', '.join(known)}."
                self.document.refuse(key, f"there is no {what} {name!r}.{hint}")

    def _user_code(self, key: Key, target: str) -> UserCode | None:
        file, _, name = target.rpartition(":")
        if target.endswith(".py"):
            self.document.refuse(key, f"name the class or function too, as in {target}:MyModel.")
        if not file.endswith(".py"):
            return None
        with self.document.blaming(key):
            return read_user_code(self.document.locate(key, file), name, self._code, self._inputs)

    def _kind(self, key: Key) -> str:
        with self.document.blaming((*key, "kind")):
            return str(parse_value("kind", self.document.mapping(key).get("kind", key[-1])))

    def _model(self, name: str) -> Named:
        key = "models", name
        if user := self._user_code((*key, "kind"), kind := self._kind(key)):
            axes = self._axes(key, RUN_KEYS, ("kind",), user.parameters - RUN_KEYS)
            return Named(name, user.name, Model(user.target, ANY_TASK, {}), axes, user)
        self._check_among((*key, "kind"), [kind], MODELS, "kind of model")
        return Named(name, kind, MODELS[kind], self._axes(key, RUN_KEYS, ("kind",)))

    def _measure_axes(self, key: Key, measure: Named, other: tuple[str, ...] = ()) -> Named:
        known = {*measure.entry.settings, *([] if measure.entry.of_source else ["at"])}
        own = measure.user.parameters if measure.user else frozenset()
        return replace(measure, axes=measure.axes | self._axes(key, known, other, own))

    def _measure(self, name: str) -> Named:
        key = "measures", name
        if user := self._user_code((*key, "kind"), self._kind(key)):
            if name in {*MEASURES, *TABLES, *FIGURES, "summary", "log", "claims", "findings"}:
                cause = "a built-in measure, table or figure has this name. Choose another."
                self.document.refuse(key, cause)
            measure = Named(name, name, Measure(dict.fromkeys(TASKS, user.target)), user=user)
            return self._measure_axes(key, measure, ("kind",))
        self._check_among(key, [name], MEASURES, "measure")
        return self._measure_axes(key, self.measures[name])

    def _sources(self, key: Key, names: list[str]) -> list[sources.Source]:
        with self.document.blaming(key):
            resolved = {name: self._source(name, self.document.locate(key, name)) for name in names}
        found = [source for source in resolved.values() if source]
        if absent := [name for name, source in resolved.items() if not source]:
            stand_in = " It runs on the English of Python's own documentation (pydoc) instead."
            self.notes.append(
                f"Study {key[1]} did not find {', '.join(absent)} in the folder of corpora "
                f"(SYNTAXLAB_CORPORA).{'' if found else stand_in}"
            )
        if len({source.name for source in found}) < len(found):
            self.document.refuse(key, "two sources have the same file name. Rename one.")
        return found or self._sources(key, [sources.FALLBACK])

    def _study_model(self, key: Key, name: str) -> Named:
        if user := self._user_code(key, name):
            return Named(user.name, user.name, Model(user.target, ANY_TASK, {}), user=user)
        self._check_among(key, [name], self.models, "model")
        return self.models[name]

    def _study(self, name: str) -> Study:
        key, document = ("studies", name), self.document
        given = {k: value for k, value in document.mapping(key).items() if value is not None}

        def listed(setting: str) -> list[Any]:
            return self._axis((*key, setting), given[setting]).values if setting in given else []

        def single(setting: str, default: Any) -> Any:
            with document.blaming((*key, setting)):
                return parse_value(setting, given[setting]) if setting in given else default

        models = [self._study_model((*key, "model"), model) for model in listed("model")]
        own = frozenset().union(*(model.user.parameters for model in models if model.user))
        axes = self._axes(key, RUN_KEYS, STUDY_KEYS, own - RUN_KEYS)
        if not listed("source"):
            document.refuse(key, "a study needs a source, such as `source: arithmetic`.")
        makeable = [*FIGURES, *TABLES, *self.measures]
        self._check_among((*key, "makes"), listed("makes"), makeable, "figure, table or measure")
        layers = axes, *(model.axes for model in models)
        swept = [setting for layer in layers for setting, axis in layer.items() if axis.listed]
        choosable = swept or ["a setting given as a list"]
        self._check_among((*key, "choose"), listed("choose"), choosable, "swept setting")
        measures = dict(self.measures)
        for measure in document.mapping((*key, "measures"), self.measures):
            measures[measure] = self._measure_axes((*key, "measures", measure), measures[measure])
        return Study(
            name=name,
            sources=self._sources((*key, "source"), listed("source")),
            models=models,
            seeds=self._seeds[: single("max_seeds", None)],
            axes=axes,
            measures=measures,
            makes=sorted(listed("makes")) or None,
            choose=sorted(listed("choose")),
            device=single("device", self._hardware["device"]),
            threads=single("threads", self._hardware["threads"]),
        )


def results_folder(document: Document) -> Path:
    folder = Path(top_level(document, "results", "results")).expanduser()
    if set(str(folder)) & set("{}:\n"):
        document.refuse(("results",), "the path may not hold braces or a colon.")
    if blocked := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        document.refuse(("results",), f"{blocked} is a file, not a folder.")
    return folder
