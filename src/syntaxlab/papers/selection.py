"""Find the results that a claim is about by their settings, whatever their studies are called."""

import dataclasses
import functools
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, NamedTuple, Self

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.report.results import Output, Results
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE

PRIMARY = "primary"  # the name of the reading that follows the paper as written
#: A claim about one model reads up to MOST_SEEDS seeds. With fewer than FEWEST_SEEDS seeds or
#: FEWEST_STRINGS strings, it is inconclusive.
MOST_SEEDS, FEWEST_SEEDS, FEWEST_STRINGS = 10, 5, 100
_REPLICATES = {"model", "run", "seed", *(key for key in RUN_KEYS if key.endswith("_seed"))}


@dataclass(frozen=True)
class Selection:
    """A query for the results that test a paper's claim, by the settings that produced them."""

    where: Record  # the required settings of the run and the measure; a tuple allows any member
    measure: str = "summary"
    over: tuple[str, ...] = ()  # settings that must have at least two values
    also: tuple[str, ...] = ()  # measures of the source that the claim also reads
    one_model: bool = False  # whether the paper reports one model, so that each seed is a test
    open: Record = field(default_factory=dict)  # primary values of the settings left open

    def replace(self, **where: Any) -> Self:
        """Return a copy that also requires these settings."""
        return dataclasses.replace(self, where={**self.where, **where})

    def leaving(self, **primary: Any) -> Self:
        """Return a copy of this query that marks these settings as unspecified by the paper.

        Each keyword gives the setting's preferred value. Results with other values still match, as
        alternative readings of the paper.
        """
        return dataclasses.replace(self, open={**self.open, **primary})

    def of(self, measure: str, *also: str, **where: Any) -> Self:
        """Return a copy of this query that selects the results of the measurement named `measure`.

        `where` adds settings that the results must have. `also` names measurements of the grammar
        or corpus itself, such as its token correlations, to fetch along with those results.
        """
        return dataclasses.replace(self.replace(**where), measure=measure, also=also)

    def across(self, *over: str) -> Self:
        """Return a copy of this query for a claim that pools the results of several trained models.

        Such a claim is judged on all seeds together, instead of on each seed separately. `over`
        names the settings that it compares, such as the training set size. The results must include
        at least two values of each.
        """
        return dataclasses.replace(self, over=over, one_model=False)


class _Candidate(NamedTuple):
    """A file of results that may help to test a claim, with the settings that produced it."""

    output: Output
    summary: Output | None  # the summary of its run, if it has a run
    settings: Record  # those of the measure and of the run


@dataclass
class Evidence:
    """The results that were selected to test a paper's claim."""

    results: Results
    studies: list[str]
    departures: Record  # settings in the config that the paper neither states nor leaves open

    @functools.cached_property
    def by_seed(self) -> dict[int, Results]:
        """Return the results of each seed on their own."""
        parts: dict[int, dict[str, list[Output]]] = defaultdict(lambda: defaultdict(list))
        for measure, listed in self.results.outputs.items():
            for each in listed:
                parts[each.coordinates["seed"]][measure].append(each)
        return {seed: self.results.only(outputs) for seed, outputs in parts.items()}


def _string_count(each: _Candidate) -> int:
    """Return the number of strings scored to produce one file of results.

    If untrained models were scored on the same strings as controls, the strings are counted once
    for each model. The count serves to prefer results from larger samples.
    """
    own = each.output.settings
    return int(own.get("count", own.get("strings", FEWEST_STRINGS)) * (1 + own.get("untrained", 0)))


@dataclass
class _Experiment:
    """A group of results that can be analysed together to test a claim.

    They differ only in their seeds, and in the settings that the claim allows to vary.
    """

    reading: Record  # the open settings that differ from the primary reading
    departures: Record
    fixed: str  # the other settings that its results share, apart from their study
    seeds: dict[int | None, dict[str, _Candidate]] = field(default_factory=dict)  # by seed, file

    @property
    def candidates(self) -> list[_Candidate]:
        """Return the results of all the seeds."""
        return [each for by_file in self.seeds.values() for each in by_file.values()]

    def values(self, name: str) -> set[Any]:
        """Return the distinct values that a setting has among these results."""
        return {each.settings.get(name) for each in self.candidates}

    def extend(self, other: Self, over: tuple[str, ...]) -> None:
        """Add the results that `other` has for the same trained models at further values of `over`.

        A sweep of a measure's setting, such as the test length, may thus be split among studies.
        """
        runs = self.values("run")
        if other.fixed != self.fixed or None in runs or other.values("run") != runs:
            return
        known = [[each.settings.get(name) for name in over] for each in self.candidates]
        for each in other.candidates:
            if [each.settings.get(name) for name in over] not in known:
                self.seeds[each.settings["seed"]][each.output.file] = each

    def merit(self, one_model: bool) -> tuple[int, ...]:
        """Return a sort key that is greatest for the group of results best suited to test a claim.

        The key prefers settings closer to the paper's, then more trained models, then more test
        strings. `one_model` says that the claim is about a single model, so that its seeds vote on
        the verdict. In that case, a group with enough seeds and strings for a vote comes first.
        """
        runs = len(self.values("run")) * len(self.values("grammar_seed"))
        strings = sum(map(_string_count, self.candidates))
        can_vote = one_model and len(self.seeds) >= FEWEST_SEEDS and 2 * strings >= FEWEST_STRINGS
        return -len(self.reading), -len(self.departures), can_vote, runs, strings


def _place(output: Output) -> tuple[Any, ...]:
    """Return the names that locate a result: its study, data source, model and training run."""
    return tuple(output.coordinates.get(name) for name in ("study", "source", "model", "run"))


def _allows(wanted: Any, value: Any) -> bool:
    """Return whether the value is the wanted one, or is among them if `wanted` is a tuple."""
    return value in wanted if isinstance(wanted, tuple) else value == wanted


def _reading_name(reading: Record) -> str:
    """Return a label for one reading of a paper, such as 'clip = 0'.

    `reading` holds the settings that the paper leaves unspecified and that differ from the
    paper as written. If it is empty, the label is 'primary'.
    """
    values = (v if isinstance(v, str) else json.dumps(v) for v in reading.values())
    names = (name.removeprefix(OF_MEASURE) for name in reading)
    return ", ".join(f"{k} = {v}" for k, v in zip(names, values, strict=True)) or PRIMARY


class Selector:
    """A finder that picks, from all stored results, those that can test each claim of a paper."""

    def __init__(self, results: Results) -> None:
        self._results, self._candidates = results, functools.cache(self._list)
        self._summaries = {_place(each): each for each in results.outputs.get("summary", [])}
        self._measures_taken = Counter(
            study
            for listed in results.outputs.values()
            for study in {each.coordinates["study"] for each in listed}
        )
        self._selected: dict[str, dict[str, Evidence]] = {}

    def _list(self, measure: str) -> list[_Candidate]:
        """Return every result file of the measurement named `measure`, each with its settings.

        These include the training settings of the model that was measured, if there is one.
        """
        found = []
        for output in self._results.outputs.get(measure, []):
            summary = self._summaries.get(_place(output))
            settings = {**output.settings, **(summary or output).settings, **output.coordinates}
            found.append(_Candidate(output, summary, settings))
        return found

    def _experiments(self, selection: Selection) -> list[_Experiment]:
        """Return the results that match the query `selection`, in groups to analyse together.

        Results in a group differ only in their seeds, and in settings that the query lets vary.
        """
        stated = {*selection.where, *selection.over, *selection.open}
        found: dict[tuple[str, str], _Experiment] = {}
        for each in self._candidates(selection.measure):
            settings = each.settings
            if not all(_allows(v, settings.get(k)) for k, v in selection.where.items()):
                continue
            if settings.get("init_from"):  # the papers train every model from scratch
                continue
            given = settings.get("given", {})
            read = {k: given.get(k, settings.get(k, v)) for k, v in selection.open.items()}
            reading = {k: v for k, v in read.items() if v != selection.open[k]}
            departures = {k: v for k, v in given.items() if k not in stated}
            ignored = {*stated, *_REPLICATES, *self._results.choose.get(settings["study"], [])}
            fixed = {**each.output.coordinates, **departures}
            study = fixed.pop("study")
            key = repr([reading, sorted((k, v) for k, v in fixed.items() if k not in ignored)])
            seeds = found.setdefault((study, key), _Experiment(reading, departures, key)).seeds
            seed = settings.get("seed")
            if seed in seeds or len(seeds) < MOST_SEEDS or not selection.one_model:
                seeds.setdefault(seed, {}).setdefault(each.output.file, each)
        for one, other in permutations(found.values(), 2) if selection.over else ():
            one.extend(other, selection.over)
        return [e for e in found.values() if all(len(e.values(k)) > 1 for k in selection.over)]

    def _evidence(self, selection: Selection, experiment: _Experiment) -> Evidence:
        """Gather all that a claim needs to read from one group of matching results, `experiment`.

        Besides those results, it includes the training summaries of their models, and the
        measurements of their grammar or corpus that `selection.also` names.
        """
        studies = list(dict.fromkeys(each.settings["study"] for each in experiment.candidates))
        place = _place(experiment.candidates[0].output)[:2]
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
            chosen[measure] = [each for each in listed if _place(each)[:2] == place]
        return Evidence(self._results.only(chosen), studies, experiment.departures)

    def _by_reading(self, selection: Selection) -> dict[str, Evidence]:
        """Return the best results that match `selection` under each reading of the paper, by name.

        A reading is a choice of values for the settings that the paper does not specify. The
        reading closest to the paper as written comes first.
        """
        experiments, found = self._experiments(selection), {}
        # Of the studies that share the best results, name the one that takes the most measures.
        experiments.sort(key=lambda e: -self._measures_taken[e.candidates[0].settings["study"]])
        for each in sorted(experiments, key=lambda e: e.merit(selection.one_model), reverse=True):
            if (name := _reading_name(each.reading)) not in found:
                found[name] = self._evidence(selection, each)
        return found

    def select(self, selection: Selection) -> dict[str, Evidence]:
        """Return the best results that match `selection` under each reading of the paper, by name.

        A reading is a choice of values for the settings that the paper does not specify. The
        reading closest to the paper as written comes first. Answers are cached. Raise
        `NotApplicable` if no results match.
        """
        if (key := repr(selection)) not in self._selected:
            self._selected[key] = self._by_reading(selection)
        if not self._selected[key]:
            raise NotApplicable("no study has the runs that it is about")
        return self._selected[key]
