"""The config, checked and typed. Nothing here knows which settings go with which run."""

import functools
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from syntaxlab.config import released, sources
from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.document import Document, Key
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.keys import OfEntry, OfRunMeasure, OfStudy, TopLevel
from syntaxlab.config.study import Axes, Axis, MeasureChoice, ModelChoice, OwnFigure, Study
from syntaxlab.config.user_code import read_user_code
from syntaxlab.config.values import Specs, is_whole_list, parse_axis, parse_value
from syntaxlab.errors import suggestion
from syntaxlab.measures.registry import MEASURES
from syntaxlab.measures.run_keys import RUN_SPECS
from syntaxlab.models.specs import MODELS
from syntaxlab.spec.base import Source
from syntaxlab.spec.user import UserCode, own_measure, own_model

SECTIONS = ("models", "measures", "figures", "studies")


def top_level(document: Document, name: str) -> Any:
    with document.blaming((name,)):
        default = TopLevel.model_fields[name].default
        return parse_value(name, document.values.get(name, default), [TopLevel])


def results_folder(document: Document) -> Path:
    folder = Path(top_level(document, "results")).expanduser()
    if set(str(folder)) & set("{}:\n"):
        document.refuse(("results",), "the path may not hold braces or a colon.")
    if blocked := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        document.refuse(("results",), f"{blocked} is a file, not a folder.")
    return folder


class Config:
    def __init__(self, document: Document, inputs: Inputs) -> None:
        self.document, self._inputs = document, inputs
        self.notes: list[str] = []
        self.read_as: dict[str, None] = {}  # for each of the user's files
        self.warnings: dict[str, None] = {}
        self.user_code: dict[tuple[Path, str], UserCode] = {}
        self._source = functools.cache(functools.partial(sources.resolve, inputs=inputs))
        top = document.mapping((), (*TopLevel.settings(), *SECTIONS))
        self._seeds = self._axis(("seeds",), top.get("seeds", 0), [TopLevel]).values
        self._hardware = {name: top_level(document, name) for name in ("device", "threads")}
        self.models = {name: ModelChoice(name, spec) for name, spec in MODELS.items()}
        self.models |= {name: self._model(name) for name in self._names("models")}
        self.measures = {name: MeasureChoice(name, specs) for name, specs in MEASURES.items()}
        self.measures |= {name: self._measure(name) for name in self._names("measures")}
        self.figures = {name: self._figure(name) for name in self._names("figures")}
        defined = self._names("studies")
        selected = self._axis(("run",), top.get("run", "all"), [TopLevel]).values
        self._check_among(("run",), selected, ["all", *defined], "study")
        self._chosen = sorted(defined if "all" in selected else selected)
        self.studies = [self._study(name) for name in self._chosen]
        if not self.studies:
            document.refuse(("studies",), "there is no study to run.")

    def _names(self, section: str) -> list[str]:
        """An entry that an overlay sets to null is gone."""
        entries = self.document.mapping((section,))
        names = [name for name, value in entries.items() if value is not None]
        for name in names:
            if not re.fullmatch(r"\w[\w.-]{0,63}", name):
                cause = "a name has up to 64 letters, digits and marks from _ . -"
                self.document.refuse((section, name), cause)
        return names

    def _axis(self, key: Key, value: Any, specs: Specs) -> Axis:
        with self.document.blaming(key):
            values = parse_axis(key[-1], value, specs)
        written_as_list = isinstance(value, list) and not is_whole_list(key[-1], specs)
        return Axis(values, key, listed=len(values) > 1 or written_as_list)

    def _axes(
        self, key: Key, specs: Specs, other: Collection[str] = (), own: Collection[str] = ()
    ) -> Axes:
        """The settings of `specs` and a user's `own`. `other` keys are allowed, and left out."""
        known = sorted({*own, *(name for spec in specs for name in spec.settings())})
        given = self.document.mapping(key, [*known, *other])
        return {
            name: self._axis((*key, name), given[name], [] if name in own else specs)
            for name in sorted(given)
            if name not in other
        }

    def _check_among(self, key: Key, names: list[str], known: Collection[str], what: str) -> None:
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
        path = self.document.locate(key, file)
        if (place := (path.resolve(), name)) not in self.user_code:
            with self.document.blaming(key):
                self.user_code[place] = read_user_code(path, name, self._inputs)
        return self.user_code[place]

    def _kind(self, key: Key) -> str:
        with self.document.blaming((*key, "kind")):
            kind = self.document.mapping(key).get("kind", key[-1])
            return str(parse_value("kind", kind, [OfEntry]))

    def _model(self, name: str) -> ModelChoice:
        key = "models", name
        if not (user := self._user_code((*key, "kind"), kind := self._kind(key))):
            self._check_among((*key, "kind"), [kind], MODELS, "kind of model")
        model = ModelChoice(name, own_model(user) if user else MODELS[kind], user=user)
        return replace(model, axes=self._axes(key, RUN_SPECS, ["kind"], model.own_keys))

    def _with_axes(self, key: Key, measure: MeasureChoice, *other: str) -> MeasureChoice:
        specs: Specs = (
            measure.specs if measure.specs[0].of_source else [*measure.specs, OfRunMeasure]
        )
        own = measure.user.parameters if measure.user else ()
        return replace(measure, axes=measure.axes | self._axes(key, specs, other, own))

    def _measure(self, name: str) -> MeasureChoice:
        key = "measures", name
        if user := self._user_code((*key, "kind"), self._kind(key)):
            if name in released.PRODUCTS:
                cause = "a built-in measure, table or figure has this name. Choose another."
                self.document.refuse(key, cause)
            measure = MeasureChoice(name, [own_measure(name, user)], user=user)
            return self._with_axes(key, measure, "kind")
        self._check_among(key, [name], MEASURES, "measure")
        return self._with_axes(key, self.measures[name])

    def _figure(self, name: str) -> OwnFigure:
        key, value = ("figures", name), self.document.mapping(("figures",))[name]
        if name in released.PRODUCTS:
            self.document.refuse(key, "a built-in measure, table or figure has this name.")
        if not (user := self._user_code(key, value if isinstance(value, str) else self._kind(key))):
            self.document.refuse(key, "name a function, as in plots.py:draw.")
        given = (
            {} if isinstance(value, str) else self.document.mapping(key, [*user.parameters, "kind"])
        )
        return OwnFigure(user, {k: parse_value(k, v, []) for k, v in given.items() if k != "kind"})

    def _sources(self, key: Key, names: list[str], read_as: str | None = None) -> list[Source]:
        with self.document.blaming(key):
            resolved = {
                name: self._source(name, self.document.locate(key, name), read_as=read_as)
                for name in names
            }
        found = [source for source in resolved.values() if source]
        self.warnings |= dict.fromkeys(note for source in found for note in source.warnings())
        for name, source in resolved.items():
            if source and self.document.locate(key, name).exists():
                self.read_as[f"{Path(name).name} is read as {source.described()}."] = None
        if absent := [name for name, source in resolved.items() if not source]:
            stand_in = " It runs on the English of Python's own documentation (pydoc) instead."
            self.notes.append(
                f"Study {key[1]} did not find {', '.join(absent)} in the folder of corpora "
                f"(SYNTAXLAB_CORPORA).{'' if found else stand_in}"
            )
        if len({source.label for source in found}) < len(found):
            self.document.refuse(key, "two sources have the same file name. Rename one.")
        return found or self._sources(key, [sources.FALLBACK])

    def _listed(self, study: str, setting: str) -> list[Any]:
        key = "studies", study, setting
        value = self.document.mapping(key[:2]).get(setting)
        return [] if value is None else self._axis(key, value, [OfStudy]).values

    def _study_model(self, key: Key, name: str) -> ModelChoice:
        """A user's goes by its class's name, unless another model in the config does too."""
        if not (user := self._user_code(key, name)):
            self._check_among(key, [name], self.models, "model")
            return self.models[name]
        written = {each for study in self._chosen for each in self._listed(study, "model")}
        shared = sum(each.rpartition(":")[2] == user.name for each in written) > 1
        return ModelChoice(name if shared else user.name, own_model(user), user=user)

    def _makes(self, names: list[str]) -> list[str]:
        """A user's figure stands for the tables that it reads."""
        tables = {*TABLES, *self.measures}
        each = (
            self.figures[n].code.parameters & tables if n in self.figures else {n} for n in names
        )
        return sorted(set().union(*each))

    def _study(self, name: str) -> Study:
        key, document = ("studies", name), self.document
        listed = functools.partial(self._listed, name)

        def single(setting: str, default: Any = None) -> Any:
            value = document.mapping(key).get(setting)
            with document.blaming((*key, setting)):
                return default if value is None else parse_value(setting, value, [OfStudy])

        models = [self._study_model((*key, "model"), model) for model in listed("model")]
        own = {setting for model in models for setting in model.own_keys}
        taken = own & {"seeds"}  # a user's argument wins over a name that format 1 lacked
        axes = self._axes(key, RUN_SPECS, {*OfStudy.settings(), "measures"} - taken, own)
        seeds = self._seeds if taken else listed("seeds") or self._seeds
        if not listed("source"):
            document.refuse(key, "a study needs a source, such as `source: arithmetic`.")
        makeable = [*FIGURES, *TABLES, *self.measures, *self.figures]
        self._check_among((*key, "makes"), listed("makes"), makeable, "figure, table or measure")
        layers = axes, *(model.axes for model in models)
        swept = [setting for layer in layers for setting, axis in layer.items() if axis.listed]
        choosable = swept or ["a setting given as a list"]
        self._check_among((*key, "choose"), listed("choose"), choosable, "swept setting")
        measures = dict(self.measures)
        for measure in document.mapping((*key, "measures"), self.measures):
            measures[measure] = self._with_axes((*key, "measures", measure), measures[measure])
        return Study(
            name=name,
            sources=self._sources((*key, "source"), listed("source"), single("read_as")),
            models=models,
            seeds=seeds[: single("max_seeds")],
            axes=axes,
            measures=measures,
            makes=self._makes(listed("makes")) or None,
            choose=sorted(listed("choose")),
            device=single("device", self._hardware["device"]),
            threads=single("threads", self._hardware["threads"]),
        )
