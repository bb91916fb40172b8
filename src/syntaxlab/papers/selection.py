"""Which results a claim is about. They are found by their settings, and no name matters."""

import dataclasses
import functools
import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.report.results import Output, Results
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE

PRIMARY = "primary"
#: A claim about one model reads up to so many seeds; with too few seeds or strings, the first.
MOST_SEEDS, FEWEST_SEEDS, FEWEST_STRINGS = 10, 5, 100
_REPLICATES = {"model", "run", "seed", *(key for key in RUN_KEYS if key.endswith("_seed"))}


@dataclass(frozen=True)
class Selection:
    where: Record  # settings of the run and the measure; a tuple pools any of its values
    measure: str = "summary"
    over: tuple[str, ...] = ()  # settings that must have at least two values
    also: tuple[str, ...] = ()  # measures of the source that go with it
    one_model: bool = False  # the paper reports one, so each seed is a test of its own
    open: Record = field(default_factory=dict)  # what the paper leaves open, as primarily read

    def replace(self, **where: Any) -> Self:
        return dataclasses.replace(self, where={**self.where, **where})

    def leaving(self, **primary: Any) -> Self:
        return dataclasses.replace(self, open={**self.open, **primary})

    def of(self, measure: str, *also: str, **where: Any) -> Self:
        return dataclasses.replace(self.replace(**where), measure=measure, also=also)

    def across(self, *over: str) -> Self:
        return dataclasses.replace(self, over=over, one_model=False)


class _Candidate(NamedTuple):
    output: Output
    summary: Output | None  # of its run
    settings: Record  # of both


@dataclass
class Evidence:
    results: Results
    study: str
    departures: Record  # what the config sets, of all that is neither stated nor a reading

    @functools.cached_property
    def by_seed(self) -> dict[int, Results]:
        parts: dict[int, dict[str, list[Output]]] = defaultdict(lambda: defaultdict(list))
        for measure, listed in self.results.outputs.items():
            for each in listed:
                parts[each.coordinates["seed"]][measure].append(each)
        return {seed: self.results.only(outputs) for seed, outputs in parts.items()}


def _strings(each: _Candidate) -> int:
    own = each.output.settings
    return int(own.get("count", own.get("strings", FEWEST_STRINGS)) * (1 + own.get("untrained", 0)))


@dataclass
class _Experiment:
    """Results of one study that differ only in their seeds, and as the selection allows."""

    reading: Record  # where it differs from the primary one
    departures: Record
    seeds: dict[int | None, dict[str, _Candidate]] = field(default_factory=dict)  # then by file

    @property
    def candidates(self) -> list[_Candidate]:
        return [each for by_file in self.seeds.values() for each in by_file.values()]

    def values(self, name: str) -> set[Any]:
        return {each.settings.get(name) for each in self.candidates}

    def merit(self, one_model: bool) -> tuple[int, ...]:
        """The closest to the paper; then that with the most runs; then with the most strings."""
        runs = len(self.values("run")) * len(self.values("grammar_seed"))
        strings = sum(map(_strings, self.candidates))
        if one_model and (len(self.seeds) < FEWEST_SEEDS or 2 * strings < FEWEST_STRINGS):
            runs, strings = 1, strings // len(self.seeds)
        return -len(self.reading), -len(self.departures), runs, strings


def _place(output: Output) -> tuple[Any, ...]:
    return tuple(output.coordinates.get(name) for name in ("study", "source", "model", "run"))


def _allows(wanted: Any, value: Any) -> bool:
    return value in wanted if isinstance(wanted, tuple) else value == wanted


def _as_in_a_config(reading: Record) -> str:
    values = (v if isinstance(v, str) else json.dumps(v) for v in reading.values())
    names = (name.removeprefix(OF_MEASURE) for name in reading)
    return ", ".join(f"{k} = {v}" for k, v in zip(names, values, strict=True)) or PRIMARY


class Selector:
    def __init__(self, results: Results) -> None:
        self._results, self._candidates = results, functools.cache(self._list)
        self._summaries = {_place(each): each for each in results.outputs.get("summary", [])}
        self._selected: dict[str, dict[str, Evidence]] = {}

    def _list(self, measure: str) -> list[_Candidate]:
        found = []
        for output in self._results.outputs.get(measure, []):
            summary = self._summaries.get(_place(output))
            settings = {**output.settings, **(summary or output).settings, **output.coordinates}
            found.append(_Candidate(output, summary, settings))
        return found

    def _experiments(self, selection: Selection) -> list[_Experiment]:
        stated = {*selection.where, *selection.over, *selection.open}
        found: dict[str, _Experiment] = {}
        for each in self._candidates(selection.measure):
            settings = each.settings
            if not all(_allows(v, settings.get(k)) for k, v in selection.where.items()):
                continue
            given = settings.get("given", {})
            read = {k: given.get(k, settings.get(k, v)) for k, v in selection.open.items()}
            reading = {k: v for k, v in read.items() if v != selection.open[k]}
            departures = {k: v for k, v in given.items() if k not in stated}
            ignored = {*stated, *_REPLICATES, *self._results.choose.get(settings["study"], [])}
            fixed = {**each.output.coordinates, **departures}
            key = repr([reading, sorted((k, v) for k, v in fixed.items() if k not in ignored)])
            seeds = found.setdefault(key, _Experiment(reading, departures)).seeds
            seed = settings.get("seed")
            if seed in seeds or len(seeds) < MOST_SEEDS or not selection.one_model:
                seeds.setdefault(seed, {}).setdefault(each.output.file, each)
        return [e for e in found.values() if all(len(e.values(k)) > 1 for k in selection.over)]

    def _evidence(self, selection: Selection, experiment: _Experiment) -> Evidence:
        (study,), (source,) = experiment.values("study"), experiment.values("source")
        outputs: dict[str, dict[str, Output]] = defaultdict(dict)
        for output, summary, settings in experiment.candidates:
            swept = {name: settings[name] for name in selection.over if name in RUN_KEYS}
            for measure, each in ("summary", summary), (selection.measure, output):
                if each:
                    located = each._replace(coordinates={**each.coordinates, **swept})
                    outputs[measure][each.file] = located
        chosen = {measure: list(by_file.values()) for measure, by_file in outputs.items()}
        for measure in selection.also:
            listed = self._results.outputs.get(measure, [])
            chosen[measure] = [each for each in listed if _place(each)[:2] == (study, source)]
        return Evidence(self._results.only(chosen), study, experiment.departures)

    def _by_reading(self, selection: Selection) -> dict[str, Evidence]:
        experiments, found = self._experiments(selection), {}
        for each in sorted(experiments, key=lambda e: e.merit(selection.one_model), reverse=True):
            if (name := _as_in_a_config(each.reading)) not in found:
                found[name] = self._evidence(selection, each)
        return found

    def select(self, selection: Selection) -> dict[str, Evidence]:
        """The best evidence under each reading that was run. That nearest the primary is first."""
        if (key := repr(selection)) not in self._selected:
            self._selected[key] = self._by_reading(selection)
        if not self._selected[key]:
            raise NotApplicable("no study has the runs that it is about")
        return self._selected[key]
