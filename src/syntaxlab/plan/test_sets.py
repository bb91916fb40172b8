"""Planning the units that score a run on its study's `tests`, and refusing unsuitable tests."""

import functools
from collections.abc import Collection, Iterator

from syntaxlab.config.document import Document
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.study import Study, TestChoice, TestFile
from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.measures.test_sets.specs import NamedTest, PretrainedTest, Tokenising
from syntaxlab.measures.transduction.specs import LONGER, SPLIT_TESTS, NamedPairs
from syntaxlab.models.pretrained.specs import NoSource, OnlyTests
from syntaxlab.plan.sweep import Point, combinations
from syntaxlab.plan.units import Unit, Units
from syntaxlab.plan.variants import Variant
from syntaxlab.plan.vocabulary import Vocabularies, generates_strings, reads_characters
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import PairFile
from syntaxlab.sources.string_pairs import StringPairs
from syntaxlab.sources.suites.contents import Pairs, Strings, Suite
from syntaxlab.sources.word_order import NORMAL
from syntaxlab.spec.abilities import CHART, TEXT, VERDICT
from syntaxlab.spec.base import RunSpec, Source, Task
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE
from syntaxlab.tasks.next_token.from_language import ordered_language, word_order_of
from syntaxlab.tasks.registry import TASKS
from syntaxlab.tasks.transduction.specs import Transduction

#: Settings that say how a model is trained or what its tokens are. A test cannot have them.
_OF_TRAINING = (
    "P", "curriculum", "curriculum_power", "language_model_loss", "next_symbol_loss", "unit",
    "max_vocabulary", "output_mode", "loss_on", "computation_steps",
)  # fmt: skip
#: Settings that choose among a language's strings. A test does not take them from its study.
_WITHHOLDING = "min_depth", "max_depth", "without_rules", "using_rules", "deep", "deep_length"
#: The data set of a generated test has a fixed seed, and as few training examples as can be.
_TEST_ONLY = {"P": 2, "sample_seed": 0}
_MOST_NAMED = 8


def _with_depth(settings: Record) -> Record:
    """Return a test's settings with `depth` replaced by an equal `min_depth` and `max_depth`."""
    if "depth" not in settings:
        return settings
    if "min_depth" in settings or "max_depth" in settings:
        raise InputError("give depth, or min_depth and max_depth, but not both.")
    limits = dict.fromkeys(("min_depth", "max_depth"), settings["depth"])
    return {name: value for name, value in settings.items() if name != "depth"} | limits


def _drawing_task(trained: Task, source: Source, inherited: Record, settings: Record) -> Task:
    """Return a task like the training task `trained`, whose test split serves as a new test set.

    The new task draws its examples from the grammar or corpus `source`. It uses the settings
    `inherited` from training, overridden by the test's own `settings`. Raise InputError if `source`
    lacks the task, or if a setting does not apply to a test.
    """
    if not (kind := next((t for t in TASKS if t.name == trained.name and t.suits(source)), None)):
        raise InputError(f"{source.label} has no task {trained.name}, which the study trains.")
    given = _with_depth(settings)
    for name in given:
        if name in _OF_TRAINING:
            advice = " Its size is held_out." if name == "P" else ""
            raise InputError(f"{name} is a setting of training, and not of a test.{advice}")
        if name not in (*kind.settings(), *source.settings()):
            written = name if name in settings else "depth"
            raise InputError(f"{trained.name} on {source.label} has no setting {written}.")
    source = source.replace(**{name: given[name] for name in source.settings() if name in given})
    source.check()
    task = kind.of({**inherited, **given}, source=source).resolved(None)
    task = task.replace(longest=task.longest_example())
    task.check()
    return task


def _check_form(file: TestFile, task: Task) -> None:
    """Raise InputError if a model trained on `task` cannot be scored on this kind of test file.

    Strings labelled legal or illegal need a recogniser. Unlabelled sentences and SyntaxGym suites
    need a language model. Minimal pairs suit both.
    """
    contents, is_recogniser = file.contents, VERDICT in task.needs
    if isinstance(contents, StringPairs) != isinstance(task, Transduction):
        raise InputError(
            f"the task transduction, and no other, is tested on pairs of input and output. Here "
            f"the task is {task.name}."
        )
    is_labelled = isinstance(contents, Strings) and contents.labels is not None
    if is_labelled and not is_recogniser:
        raise InputError(
            f"labelled strings test a recogniser, and the task is {task.name}. To score every "
            "string with a language model, give the test `read_as: sentences`."
        )
    if is_recogniser and not (is_labelled or isinstance(contents, Pairs)):
        holds = "sentences with no labels" if isinstance(contents, Strings) else "a SyntaxGym suite"
        raise InputError(
            f"the file holds {holds}, which only a language model can be scored on. The task "
            f"{task.name} needs labelled strings, minimal pairs or a grammar."
        )


def _check_tokens(tokens: Collection[str], vocabulary: frozenset[str], source: Source) -> None:
    """Raise InputError if a test set has `tokens` outside a model's `vocabulary`.

    Any token is allowed if the vocabulary has `<unk>`. `source` is the model's training data, which
    the error message names.
    """
    if UNKNOWN not in vocabulary and (unseen := [t for t in tokens if t not in vocabulary]):
        more = f" and {len(unseen) - _MOST_NAMED:,} more" if len(unseen) > _MOST_NAMED else ""
        raise InputError(
            f"a model of {source.label} has no {UNKNOWN}, and has never seen these tokens of the "
            f"test: {', '.join(f'{token!r:.30}' for token in unseen[:_MOST_NAMED])}{more}."
        )


def _survey(file: TestFile, characters: bool, running: bool) -> tuple[list[str], int, int]:
    """Return a test file's distinct tokens, its number of strings, and their rough mean length.

    The tokens are in order of first appearance. They are characters if `characters` is true, and
    otherwise words. If `running` is true and the file is continuous prose, characters are taken
    from the whole text instead of from its separate sentences. The length is the mean number of
    tokens, rounded down, plus one.
    """
    contents = file.contents
    whole = contents.running_text if running and isinstance(contents, Strings) else None
    texts = [whole] if whole else contents.texts()
    tokens = [token for text in texts for token in (text if characters else text.split())]
    if isinstance(contents, Strings) and not characters:
        tokens = [token for string in contents.strings for token in string]
    strings = len(contents.texts())
    return list(dict.fromkeys(tokens)), strings, len(tokens) // strings + 1


class TestPlanner:
    """The planner of the work that scores a study's trained models on the study's test sets."""

    def __init__(self, study: Study, document: Document, units: Units, inputs: Inputs) -> None:
        self._study, self._document, self._units = study, document, units
        self._vocabularies = Vocabularies(inputs)
        self._survey = functools.cache(_survey)
        #: What a generated test takes from its study. A swept setting keeps its default there, so
        #: that every run faces the same strings.
        self._inherited = {
            name: axis.values[0]
            for name, axis in study.axes.items()
            if len(axis.values) == 1 and name not in (*_OF_TRAINING, *_WITHHOLDING)
        } | _TEST_ONLY

    def _of_file(
        self, file: TestFile, settings: Record, trained: Task, vocabulary: frozenset[str]
    ) -> NamedTest:
        """Return the measure that scores a model of the task `trained` on a test file.

        Raise InputError if the file or its `settings` do not suit the task or the model's
        vocabulary.
        """
        _check_form(file, trained)
        if unused := settings.keys() - {"word_order"}.intersection(trained.settings()):
            raise InputError(f"a test file is used whole, and has no setting {min(unused)}.")
        if isinstance(file.contents, StringPairs):
            tokens, strings, mean_length = self._survey(file, False, False)
            _check_tokens(tokens, vocabulary, trained.source)
            return NamedPairs(path=file.path, strings=strings, mean_length=mean_length)
        order = settings.get("word_order", word_order_of(trained))
        if order != NORMAL and isinstance(file.contents, Suite):
            raise InputError(
                f"a suite's regions cannot be put in the word order {order}. To score it as it is "
                "written, give the test `word_order: normal`."
            )
        characters, on_windows = reads_characters(trained), TEXT in trained.source.offers
        tokens, strings, mean_length = self._survey(file, characters, on_windows)
        _check_tokens(tokens, vocabulary, trained.source)
        by_word: Tokenising = "words" if UNKNOWN in vocabulary else "spaces"
        return NamedTest(
            path=file.path,
            tokenising="characters" if characters else by_word,
            word_order=order,
            window=trained.longest if on_windows else None,
            strings=strings,
            mean_length=mean_length,
        )

    def _drawn_pairs(
        self, source: Source, settings: Record, trained: Task, vocabulary: frozenset[str]
    ) -> tuple[NamedTest, Unit]:
        """Plan a test of the task `transduction` that is drawn from `source`, as `_drawn` does."""
        is_file = isinstance(source, PairFile)  # the run's own, which must keep its splits
        task = _drawing_task(
            trained, source, vars(trained) if is_file else self._inherited, settings
        )
        _check_tokens(getattr(source, "vocabulary", ()), vocabulary, trained.source)
        data, strings = self._units.data(task), getattr(task, "held_out", task.size)
        path, length = data.files[0], task.usual_length
        return NamedPairs(path=path, is_drawn=True, strings=strings, mean_length=length), data

    def _drawn(
        self, source: Source, settings: Record, trained: Task, vocabulary: frozenset[str]
    ) -> tuple[NamedTest, Unit]:
        """Plan a test set that is drawn from `source`, for a model of the task `trained`.

        Return the measure that scores the model on it, and the unit of work that makes its
        examples.
        """
        if isinstance(trained, Transduction):
            return self._drawn_pairs(source, settings, trained, vocabulary)
        characters, on_windows = False, TEXT in trained.source.offers
        if generates_strings(source):
            inherited = {**self._inherited, "word_order": word_order_of(trained)}
            task = _drawing_task(trained, source, inherited, settings)
            tokens = list(language_of(task.source).tokens)
            characters = reads_characters(trained)
            spelled = dict.fromkeys(" ".join(tokens)) if characters else tokens
            _check_tokens(spelled, vocabulary, trained.source)
        else:  # the run's own file, which must keep its splits and its vocabulary
            task = _drawing_task(trained, source, vars(trained), settings)
        strings = getattr(task, "held_out", task.size)
        # A model of windows does not predict the end of a string, which the KL includes.
        has_truth = CHART in source.offers and VERDICT not in task.needs and not on_windows
        has_truth = has_truth and ordered_language(task) is not None
        data = self._units.data(task)
        spec = NamedTest(
            path=data.files[0],
            is_drawn=True,
            has_truth=has_truth,
            tokenising="characters" if characters else "spaces",
            window=trained.longest if on_windows else None,
            strings=strings,
            mean_length=task.usual_length // 2,
            oracle_seconds=task.oracle_seconds(strings, task.longest // 2 + 1) * has_truth,
        )
        return spec, data

    def _of_pretrained(
        self, origin: TestFile | Source, settings: Record, task: Task
    ) -> tuple[NamedTest, list[Unit]]:
        """Plan a test of a pretrained model, which reads any word and is given whole sentences.

        Return the measure, and the units that make any data set that it needs.
        """
        any_word, data = frozenset([UNKNOWN]), []
        if TEXT in task.source.offers:
            settings, task = {"word_order": word_order_of(task), **settings}, OnlyTests()
        if isinstance(origin, TestFile):
            spec = self._of_file(origin, settings, task, any_word)
        elif isinstance(origin, NoSource) or not generates_strings(origin):
            raise InputError("a pretrained model's test needs a file or a grammar as its source.")
        else:
            spec, drawn = self._drawn(origin, settings, task, any_word)
            data = [drawn]
        alphabet = origin.alphabet if isinstance(origin, Source) else 0
        return PretrainedTest(**vars(spec.replace(tokenising="spaces")), alphabet=alphabet), data

    def _measures(
        self, test: TestChoice, run_spec: RunSpec
    ) -> Iterator[tuple[NamedTest, list[Unit], Record]]:
        """Plan how to score a model on a test set, for each combination of the test's settings.

        Each item yielded holds the measurement that scores the model, the data sets that must be
        generated first, and the columns that label the results.
        """
        trained = run_spec.task
        if not NamedTest.on_task(trained):
            raise InputError(
                f"tests need the task membership, next_token or transduction, and that of "
                f"{trained.source.label} is {trained.name}. Set task."
            )
        vocabulary = frozenset() if run_spec.is_pretrained else self._vocabularies.of(trained)
        named = {"collection": test.collection} if test.collection else {}
        named["test"] = test.name
        if isinstance(trained, Transduction) and test.name in (*SPLIT_TESTS.values(), LONGER):
            raise InputError(f"{test.name} names a test that sources provide. Choose another name.")
        for settings in combinations(test.axes):
            shown = (name for name in settings if test.axes[name].listed or name == "depth")
            columns = named | {OF_MEASURE + name: settings[name] for name in shown}
            origin = test.origin or trained.source
            if run_spec.is_pretrained:
                yield *self._of_pretrained(origin, settings, trained), columns
            elif isinstance(origin, TestFile):
                yield self._of_file(origin, settings, trained, vocabulary), [], columns
            else:
                spec, data = self._drawn(origin, settings, trained, vocabulary)
                yield spec, [data], columns

    def _steps(self, point: Point) -> list[int | None]:
        """Return the training steps at which to test the model of `point`, one run of a sweep.

        None stands for the final weights. The steps are those in the tests' setting `at` or, by
        default, every step at which weights are saved.
        """
        recipe = point.run_spec.recipe
        snapshots = recipe.snapshots if recipe else ()
        if not (chosen := self._study.measures[NamedTest.name].axes.get("at")):
            return [*snapshots, None]
        if absent := [step for step in chosen.values if step not in (*snapshots, None)]:
            self._document.refuse(chosen.key, f"step {absent[0]} is not among the run's snapshots.")
        return chosen.values

    def units_for(self, point: Point, run: Unit) -> Iterator[tuple[Unit, Record]]:
        """Plan the scoring of a run on each test set, at each training step that is to be tested.

        Yield each unit of work, with the columns that tell its results from those of the others.
        """
        measures: list[tuple[NamedTest, list[Unit], Record]] = []
        for test in self._study.tests:
            with self._document.blaming(test.key):
                try:
                    measures += self._measures(test, point.run_spec)
                except InputError as error:
                    is_one_of_many = test.name != test.key[-1]
                    raise InputError(f"{test.name}: {error}" if is_one_of_many else error) from None
        steps = self._steps(point) if measures else []
        for at in steps:  # a job keeps one snapshot loaded, so its tests come together
            for spec, data, columns in measures:
                unit = self._units.measure(point, run, Variant(spec, at, {}), *data)
                yield unit, {**columns, **({} if steps == [None] else {"at": at})}
