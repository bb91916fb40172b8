"""Checking and typing the merged config. Planning decides which settings go with which run."""

import functools
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from syntaxlab.config import sources
from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.document import Document, Key
from syntaxlab.config.figures import read_plot, read_style
from syntaxlab.config.init_from import init_from_axes, with_parents
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.keys import OfEntry, OfRunMeasure, OfStudy, TopLevel
from syntaxlab.config.study import Axes, Axis, MeasureChoice, ModelChoice, Study, UserFigure
from syntaxlab.config.test_sets import TestReader
from syntaxlab.config.user_code import read_user_code
from syntaxlab.config.values import Specs, is_whole_list, parse_axis, parse_value
from syntaxlab.errors import InputError, suggestion
from syntaxlab.measures.registry import MEASURES, RUN_FILES
from syntaxlab.measures.run_keys import MODEL_SPECS, RUN_SPECS
from syntaxlab.models.pretrained.finding import find_checkpoint
from syntaxlab.models.pretrained.specs import PREFIX, NoSource, pretrained_spec
from syntaxlab.models.specs import MODELS
from syntaxlab.report.specs import LOSSES
from syntaxlab.sources.corpora import FALLBACK
from syntaxlab.spec.abilities import PRETRAINED
from syntaxlab.spec.base import Source
from syntaxlab.spec.user import UserCode, user_measure_spec, user_model_spec

SECTIONS = ("models", "measures", "figures", "studies")
#: The workflow itself writes or reads the tables of these names, so no measure may take one.
RESERVED_TABLES = (*RUN_FILES, "runs", "claims", "findings", "fits")
#: The settings that only models have. A user's model may take values that no built-in one does.
_MODEL_KEYS = {name for spec in MODEL_SPECS for name in spec.settings()} - {
    name for spec in RUN_SPECS if spec not in MODEL_SPECS for name in spec.settings()
}


def top_level(document: Document, name: str) -> Any:
    """Return the checked value of a top-level setting, or its default."""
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
    """The validated config: its models, measurements and figures, and the experiments to run.

    A model or measurement that the config defines replaces a built-in one of the same name.
    """

    def __init__(self, document: Document, inputs: Inputs) -> None:
        self.document, self._inputs = document, inputs
        self.notes: list[str] = []
        self.read_as: dict[str, None] = {}  # a sentence on how each of the user's files was read
        self.warnings: dict[str, None] = {}
        self.user_code: dict[tuple[Path, str, str], UserCode] = {}
        self._source = functools.cache(functools.partial(sources.resolve, inputs=inputs))
        self._checkpoint = functools.cache(find_checkpoint)
        self._tests = TestReader(document, inputs, self._axes, self.warnings)
        top = document.mapping((), (*TopLevel.settings(), *SECTIONS, "extra"))
        self._seeds = self._axis(("seeds",), top.get("seeds", 0), [TopLevel]).values
        self._hardware = {name: top_level(document, name) for name in ("device", "threads")}
        self.models = {name: ModelChoice(name, spec) for name, spec in MODELS.items()}
        self.models |= {name: self._model(name) for name in self._names("models")}
        self.measures = {name: MeasureChoice(name, specs) for name, specs in MEASURES.items()}
        self.measures |= {name: self._measure(name) for name in self._names("measures")}
        self.figures = {n: self._figure(n) for n in self._names("figures") if self._is_code(n)}
        tables = {*TABLES, *(name for name, measure in self.measures.items() if measure.user)}
        plots = (name for name in self._names("figures") if name not in self.figures)
        self.plots = {name: read_plot(document, name, tables) for name in plots}
        self.figure_width, self.style = top_level(document, "figure_width"), self._style()
        defined = self._names("studies")
        selected = self._axis(("run",), top.get("run", "all"), [TopLevel]).values
        self._check_among(("run",), selected, ["all", *defined], "study")
        self._chosen = with_parents(document, defined if "all" in selected else selected, defined)
        self.studies = [self._study(name) for name in self._chosen]
        if not self.studies:
            document.refuse(("studies",), "there is no study to run.")

    def _names(self, section: str) -> list[str]:
        """Return the names of the entries in a config section, such as `models`.

        Entries that are set to null are left out, and an invalid name raises `InputError`.
        """
        entries = self.document.mapping((section,))
        names = [name for name, value in entries.items() if value is not None]
        for name in names:
            if not re.fullmatch(r"\w[\w.-]{0,63}", name):
                cause = "a name has up to 64 characters, which are letters, digits, _, . or -."
                self.document.refuse((section, name), cause)
        return names

    def _axis(self, key: Key, value: Any, specs: Specs) -> Axis:
        with self.document.blaming(key):
            values = parse_axis(key[-1], value, specs)
        written_as_list = isinstance(value, list) and not is_whole_list(key[-1], specs)
        return Axis(values, key, listed=len(values) > 1 or written_as_list)

    def _axes(
        self, key: Key, specs: Specs, other: Collection[str] = (), arguments: Collection[str] = ()
    ) -> Axes:
        """Parse the config's mapping at `key`, and return each setting's values to sweep over.

        The allowed settings are those that the classes in `specs` declare, and the `arguments` of a
        user's own code. Keys in `other` are allowed too, but are left out of the result.
        """
        known = sorted({*arguments, *(name for spec in specs for name in spec.settings())})
        given, axes = self.document.mapping(key, [*known, *other]), {}
        for name in sorted(given.keys() - {*other}):
            try:
                axes[name] = self._axis((*key, name), given[name], specs)
            except InputError:
                if name not in arguments or name not in _MODEL_KEYS:
                    raise
                axes[name] = self._axis((*key, name), given[name], [])
        return axes

    def _check_among(self, key: Key, names: list[str], known: Collection[str], what: str) -> None:
        """Raise `InputError` for the config entry at `key` if any of `names` is not in `known`.

        `what` is the noun that the message uses for such a name, such as "model".
        """
        for name in names:
            if name not in known:
                hint = suggestion(name, known) or f" Choose from {', '.join(known)}."
                self.document.refuse(key, f"there is no {what} {name!r}.{hint}")

    def _user_code(self, key: Key, target: str, section: str) -> UserCode | None:
        """Return a description of the user's class or function that `target` names.

        Return None unless `target` has the form 'file.py:Name'. `key` is where the config gives it,
        and `section` is `models`, `measures` or `figures`.
        """
        file, _, name = target.rpartition(":")
        if target.endswith(".py"):
            self.document.refuse(key, f"name the class or function too, as in {target}:MyModel.")
        if not file.endswith(".py"):
            return None
        path = self.document.locate(key, file)
        if (place := (path.resolve(), name, section)) not in self.user_code:
            with self.document.blaming(key):
                self.user_code[place] = read_user_code(path, name, section, self._inputs)
        return self.user_code[place]

    def _kind(self, key: Key) -> str:
        """Return which built-in or user's code the config entry at `key` selects.

        This is the value of its key `kind`, or the entry's own name if it has no such key.
        """
        with self.document.blaming((*key, "kind")):
            kind = self.document.mapping(key).get("kind", key[-1])
            return str(parse_value("kind", kind, [OfEntry]))

    def _pretrained(self, key: Key, kind: str, name: str) -> ModelChoice:
        """Return the model called `name` that the config gives at `key` as `kind`, 'hf:NAME'."""
        place = kind.removeprefix(PREFIX).strip()
        find = functools.partial(self._checkpoint, place, self.document.locate(key, place))
        return ModelChoice(name, pretrained_spec(find))

    def _model(self, name: str) -> ModelChoice:
        """Return the model that the config defines under `models: <name>`, with its settings."""
        key = "models", name
        if (kind := self._kind(key)).startswith(PREFIX):
            model = self._pretrained((*key, "kind"), kind, name)
            return replace(model, axes=self._axes(key, RUN_SPECS, ["kind"]))
        if not (user := self._user_code((*key, "kind"), kind, "models")):
            self._check_among((*key, "kind"), [kind], MODELS, "kind of model")
        model = ModelChoice(name, user_model_spec(user) if user else MODELS[kind], user=user)
        arguments = user.parameters if user else ()
        return replace(model, axes=self._axes(key, RUN_SPECS, ["kind"], arguments))

    def _with_axes(self, key: Key, measure: MeasureChoice, *other: str) -> MeasureChoice:
        """Return a copy of a measurement's config, updated with the settings given at `key`.

        Keys in `other` are allowed there too, but are ignored.
        """
        specs: Specs = (
            measure.specs if measure.specs[0].of_source else [*measure.specs, OfRunMeasure]
        )
        return replace(measure, axes=measure.axes | self._axes(key, specs, other))

    def _measure(self, name: str) -> MeasureChoice:
        """Return the measurement that the config sets up under `measures: <name>`."""
        key = "measures", name
        if user := self._user_code((*key, "kind"), self._kind(key), "measures"):
            if name in RESERVED_TABLES:
                cause = (
                    f"the workflow needs the name {name} for a table of its own. Choose another."
                )
                self.document.refuse(key, cause)
            measure = MeasureChoice(name, [user_measure_spec(name, user)], user=user)
            return self._with_axes(key, measure, "kind")
        self._check_among(key, [name], MEASURES, "measure")
        return self._with_axes(key, self.measures[name])

    def _style(self) -> dict[str, str]:
        """Return the Matplotlib settings in the user's style file, if the config names one."""
        if (name := top_level(self.document, "style")) is None:
            return {}
        with self.document.blaming(key := ("style",)):
            return read_style(self.document.locate(key, name))

    def _is_code(self, figure: str) -> bool:
        """Return whether `figures: <figure>` names a function, and not a table and its columns."""
        value = self.document.mapping(("figures",))[figure]
        return not isinstance(value, dict) or "kind" in value

    def named_in_makes(self, study: str) -> list[str]:
        """Return the figures, tables and measures that a study lists under `makes`, as written."""
        return self._listed(study, "makes")

    def _figure(self, name: str) -> UserFigure:
        """Return the user's plotting function and its arguments, from `figures: <name>`."""
        key, value = ("figures", name), self.document.mapping(("figures",))[name]
        target = value if isinstance(value, str) else self._kind(key)
        if not (user := self._user_code(key, target, "figures")):
            self.document.refuse(key, "name a function, as in plots.py:draw.")
        given = (
            {} if isinstance(value, str) else self.document.mapping(key, [*user.parameters, "kind"])
        )
        return UserFigure(user, {k: parse_value(k, v, []) for k, v in given.items() if k != "kind"})

    def _sources(self, key: Key, names: list[str], read_as: str | None = None) -> list[Source]:
        """Load the named data sources, such as grammars or corpora, that the config lists at `key`.

        `read_as` says what their files hold, which is otherwise guessed from the files. A corpus
        that has not been downloaded is left out, with a note to the user. If that leaves no source,
        the text of Python's documentation is used as a stand-in corpus.
        """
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
        return found or self._sources(key, [FALLBACK])

    def _listed(self, study: str, setting: str) -> list[Any]:
        """Return the values that a study (a named experiment) gives a setting such as `seeds`.

        Return [] if the study does not give that setting.
        """
        key = "studies", study, setting
        value = self.document.mapping(key[:2]).get(setting)
        return [] if value is None else self._axis(key, value, [OfStudy]).values

    def _study_model(self, key: Key, name: str) -> ModelChoice:
        """Return the model that the config selects by `name` at `key`.

        A user's model 'file.py:Name' is labelled Name in results tables. It keeps its full name if
        that label would be shared with another model.
        """
        if name.startswith(PREFIX):
            return self._pretrained(key, name, name)
        if not (user := self._user_code(key, name, "models")):
            self._check_among(key, [name], self.models, "model")
            return self.models[name]
        written = {each for study in self._chosen for each in self._listed(study, "model")}
        shared = sum(each.rpartition(":")[2] == user.name for each in written) > 1
        return ModelChoice(name if shared else user.name, user_model_spec(user), user=user)

    def _makes(self, names: list[str]) -> list[str]:
        """Return the output `names`, with each user-defined figure replaced by its inputs.

        A figure's inputs are the table that it plots, or those that its function takes as
        arguments. Other names are kept, and the result is sorted.
        """
        tables = {*TABLES, *self.measures}
        inputs = {name: each.code.parameters & tables for name, each in self.figures.items()}
        inputs |= {name: frozenset([plot.table]) for name, plot in self.plots.items()}
        return sorted(set().union(*(inputs.get(name, {name}) for name in names)))

    def _study(self, name: str) -> Study:
        """Return the study (a named experiment) that the config defines under `studies: <name>`."""
        key, document = ("studies", name), self.document
        listed = functools.partial(self._listed, name)

        def single(setting: str, default: Any = None) -> Any:
            value = document.mapping(key).get(setting)
            with document.blaming((*key, setting)):
                return default if value is None else parse_value(setting, value, [OfStudy])

        models = [self._study_model((*key, "model"), model) for model in listed("model")]
        arguments = {each for model in models if model.user for each in model.user.parameters}
        axes = self._axes(key, RUN_SPECS, {*OfStudy.settings(), "measures", "tests"}, arguments)
        seeds = listed("seeds") or self._seeds
        if not listed("source"):
            if not models or any(PRETRAINED not in model.spec.offers for model in models):
                document.refuse(key, "a study needs a source, such as `source: arithmetic`.")
            if not document.mapping(key).get("tests"):
                document.refuse(key, "a study of pretrained models needs tests or a source.")
        makeable = [*FIGURES, *TABLES, *self.measures, *self.figures, *self.plots]
        self._check_among((*key, "makes"), listed("makes"), makeable, "figure, table or measure")
        layers = axes, *(model.axes for model in models)
        swept = [setting for layer in layers for setting, axis in layer.items() if axis.listed]
        choosable = swept or ["a setting given as a list"]
        self._check_among((*key, "choose"), listed("choose"), choosable, "swept setting")
        measures = dict(self.measures)
        for measure in document.mapping((*key, "measures"), self.measures):
            measures[measure] = self._with_axes((*key, "measures", measure), measures[measure])
        named = listed("source") and self._sources(
            (*key, "source"), listed("source"), single("read_as")
        )
        of_pairs = any(source.default_task == "transduction" for source in named)
        tests = self._tests.read((*key, "tests"), "pairs" if of_pairs else None)
        makes = self._makes(listed("makes"))
        if tests and (measures["tests"].user or not models):
            cause = "rename your measure tests." if models else "the study needs a model to test."
            document.refuse((*key, "tests"), cause)
        return Study(
            name=name,
            sources=named or [NoSource()],
            models=models,
            seeds=seeds[: single("max_seeds")],
            axes=axes | init_from_axes(document, name, listed("makes")),
            measures=measures,
            makes=sorted({*makes, "tests"}) if makes and tests else makes or None,
            choose=sorted(listed("choose")),
            tests=tests,
            wants_floors=any(
                self.plots[name].columns["y"] in LOSSES
                for name in listed("makes")
                if name in self.plots
            ),
            device=single("device", self._hardware["device"]),
            threads=single("threads", self._hardware["threads"]),
        )
