"""The base classes of the specs of sources, tasks, models and measures.

Their costs are rough estimates for one core, which are used to pack work into jobs and to size each
job's request for time and memory.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from syntaxlab.errors import InputError
from syntaxlab.spec.abilities import (
    CHART,
    GRID,
    LOGITS,
    NORMAL_ORDER,
    OF_MODELS,
    POSITION_LOGITS,
    PRETRAINED,
    TRAINED,
    Ability,
)
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Count, Derived, Seed, Spec, Swept, setting
from syntaxlab.store import Record

MAX_TOKENS = 1 << 30  # the most in one data set
MULTIPLY_ADD = 5e-11  # seconds for one multiply-add within a large matrix product
LOGIT = 1.5e-8  # seconds to train on one logit at one position
GRID_CELL = 3e-4  # megabytes for one cell of an automaton's grid

ExampleCount = Count | Literal["fresh", "all", "auto"]
Size = Annotated[
    ExampleCount,
    setting(
        "The number of training examples. With `fresh`, steps × batch examples are drawn, and "
        "each is read once."
    ),
]


class Cost(NamedTuple):
    """An estimate of the time and memory that a piece of work takes on one core."""

    seconds: float
    megabytes: float = 0.0  # of memory, beyond what the libraries take


class Source(Spec):
    """The settings of a source of strings, such as a grammar, a corpus or a labelled file.

    If the source generates strings, the class attribute `target` names a function that takes these
    settings and returns the `Language`.
    """

    offers: ClassVar[set[Ability]]
    default_task: ClassVar[str] = "membership"

    label: Annotated[str, Derived(), UNSTORED] = ""  # its name in tables
    builtin: Annotated[str | None, Derived(), UNSTORED] = None  # an equal built-in's name
    file_warnings: Annotated[tuple[str, ...], Derived(), UNSTORED] = ()  # from reading its file

    @property
    def alphabet(self) -> int:
        """The number of distinct tokens in the source."""
        raise NotImplementedError

    @property
    def knows_continuations(self) -> bool:
        """Whether the source can say which tokens may follow a prefix."""
        return CHART in self.offers

    def described(self) -> str:
        """Describe the source to the user in a phrase, such as "a language of 5 tokens"."""
        return f"a language of {self.alphabet:,} tokens"

    def warnings(self) -> list[str]:
        """Return the warnings about this source that a reader of its results should see."""
        return list(self.file_warnings)

    def record(self) -> dict[str, Any]:
        """Return the source's kind and settings as a dictionary, from which jobs rebuild it."""
        return {"kind": self.name, **self.stored()}

    def check(self) -> None:
        """Raise `InputError` if the source's settings contradict each other."""


class Task(Spec):
    """The settings of a learning task, such as next-token prediction, on a source of strings.

    `target` names the function that builds the `Dataset`, and `objective` names the code that
    computes the loss and scores.
    """

    #: The target of a function that takes a language, this task and a `Random`, and returns a
    #: function that draws members as training does. It is None if the source generates no strings.
    members: ClassVar[str | None] = None
    needs: ClassVar[set[Ability]]
    recipe: ClassVar[Recipe] = Recipe()

    source: Annotated[Source, Derived(), UNSTORED]
    P: Size = 4096
    sample_seed: Annotated[Seed, setting("The seed from which the examples are drawn")] = 0
    longest: Annotated[int, Derived()] = 0  # the most tokens in a training example

    @classmethod
    def suits(cls, source: Source) -> bool:
        """Return whether this task can use a source of strings, such as a grammar or a corpus."""
        return cls.needs - OF_MODELS <= source.offers

    @property
    def objective(self) -> str:
        """The 'module:name' of the code that computes this task's loss and scores in training.

        It is called with a `Dataset` and this task, and returns an `Objective`.
        """
        return "syntaxlab.tasks.classification:Classification"

    @property
    def by_position(self) -> bool:
        """Whether the task has a loss at each position, which needs a causal model."""
        return POSITION_LOGITS in self.needs

    @property
    def is_reordered(self) -> bool:
        """Whether the task's strings have another word order than the source's."""
        return False

    @property
    def size(self) -> int:
        """The number of training examples, which is the setting `P`.

        If `P` is a word such as "all", call `resolved` first to turn it into a number.
        """
        return int(self.P)

    def longest_example(self) -> int:
        """Return the length in tokens of the longest training example that this task can have."""
        raise NotImplementedError

    @property
    def alphabet(self) -> int:
        """The number of distinct tokens that a model reads, or an upper bound on it."""
        return self.source.alphabet

    @property
    def usual_length(self) -> int:
        """The typical length of a padded batch of training examples, for estimates of cost."""
        return self.longest

    def available_examples(self) -> int | None:
        """Return how many training examples a file holds, or None for a generated language."""
        return None

    def long_test_strings(self) -> Mapping[int, int]:
        """Return, by length, how many test strings are longer than any training example."""
        return {}

    @property
    def grammar_rules(self) -> int:
        """The number of binary rules in the source's grammar, or 0 if it was not given as one."""
        return 0

    def sampling_seconds(self, strings: int) -> float:
        """Estimate the seconds spent choosing grammar rules while sampling this many strings."""
        return 1.3e-8 * strings * self.grammar_rules * self.usual_length / 2

    def oracle_seconds(self, strings: int, length: int | None = None) -> float:
        """Estimate the seconds to compute a grammar's exact next-token distributions on strings.

        `strings` is the number of strings, and a distribution is computed after each of their
        prefixes. If `length` is given, every string has that many tokens. Otherwise the strings are
        as long as training examples, and the distributions are conditioned on the task's maximum
        string length, which is slower.
        """
        if length:
            return 1e-8 * strings * self.grammar_rules * length**2
        mean = self.usual_length / 2
        return strings * self.grammar_rules * mean * (1.7e-8 * self.longest + 1e-8 * mean)

    def validation_seconds(self) -> float:
        """Estimate the seconds of validation in one training run, apart from forward passes."""
        return 0.0

    def resolved(self, recipe: Recipe | None) -> Self:
        """Return this task with its training set size `P` turned from a word into a number.

        "all" becomes the number of training examples in the source's file. "fresh" becomes the
        steps times the batch size of `recipe`, the training settings, but no more than a file
        holds. For a model with no training steps, such as an n-gram model, pass the training
        settings of the networks that it is compared with.
        """
        if isinstance(self.P, int):
            return self
        available = self.available_examples()
        if self.P != "fresh":
            if available is None:
                raise InputError(
                    f"P: {self.P} is only for labelled strings or a corpus. Give a number."
                )
            return self.replace(P=available)
        if not recipe or recipe.batch == "auto":
            raise InputError("P: fresh means steps × batch, so it needs a number for each.")
        readable = recipe.steps * recipe.batch
        return self.replace(P=readable if available is None else min(readable, available))

    def check(self) -> None:
        """Raise `InputError` if the data set cannot be made with these settings."""
        if self.size * self.longest > MAX_TOKENS:
            raise InputError(f"P = {self.P} is too large: a data set holds at most 2^30 tokens.")

    def cost(self) -> Cost:
        """Estimate the time and memory that making the data set takes."""
        raise NotImplementedError


class Model(Spec):
    """The settings of a model. `target` names the `torch.nn.Module` class that takes them."""

    offers: ClassVar[set[Ability]]
    recipe: ClassVar[Recipe | None] = Recipe()  # None for a counting model, which takes no steps
    step_overhead: ClassVar[float] = 2e-3  # the seconds of a training step, whatever its batch

    def resolved(self, task: Task) -> Self:
        """Return these model settings, with those that depend on the task filled in.

        The base class has no such settings, and returns itself.
        """
        return self

    def recipe_for(self, task: Task) -> Record:
        """Return this model's training settings, such as `lr`, that override the task's."""
        return self.recipe.changes() if self.recipe else {}

    def check(self, task: Task) -> None:
        """Raise `InputError` if the model cannot be built or trained for this task."""

    @property
    def best_on_cpu(self) -> bool:
        """Whether this model should run on the CPU even if `device: auto` finds a GPU."""
        return False

    def forward_seconds(self, length: int) -> float:
        """Estimate the time of a forward pass on one string of `length` tokens."""
        return 2e-6 * length

    def example_cost(self, length: int, batch: int) -> Cost:
        """Estimate the training time per string, and the memory that one training step takes.

        A step has `batch` strings of `length` tokens each.
        """
        return Cost(3 * self.forward_seconds(length), 3 + batch * length * (200 + length) * 64e-6)

    def alphabet_megabytes(self, task: Task) -> float:
        """Estimate memory that grows with the vocabulary: one-hot inputs and held-out logits."""
        alphabet, held_out = task.alphabet, getattr(task, "held_out", 0)
        logits = held_out * alphabet if LOGITS in task.needs else 0
        return 2e-5 * logits + 1e-5 * alphabet * (alphabet + 16_000)

    def cost(self, task: Task, recipe: Recipe | None) -> Cost:
        """Estimate the time and memory of one run, from its first step to its test scores."""
        memory = task.cost().megabytes + self.alphabet_megabytes(task)
        long_strings = task.long_test_strings()
        scoring = sum(count * self.forward_seconds(n) for n, count in long_strings.items())
        scoring += task.validation_seconds()
        if GRID in self.offers:
            memory += GRID_CELL * max(long_strings, default=0) ** 2
        if not recipe:
            return Cost(0.2 + 1e-6 * task.size * task.longest + scoring, 2 * memory)
        steps, batch = recipe.likely_steps(task.size), int(recipe.batch)
        overhead = self.step_overhead * (1.6 if recipe.optimizer == "muon" else 1)
        seconds = self.example_cost(task.usual_length, batch).seconds
        seconds += LOGIT * task.usual_length * task.alphabet * task.by_position
        held = self.example_cost(task.longest, batch).megabytes
        held += 2e-5 * batch * task.longest * task.alphabet * task.by_position
        return Cost(0.5 + steps * (overhead + batch * seconds) + scoring, memory + held)


@dataclass(frozen=True)
class RunSpec:
    """The task, model and training settings of one training run.

    With no model, it describes a measurement of the data source itself, such as a grammar.
    """

    task: Task
    model: Model | None = None
    recipe: Recipe | None = None

    @property
    def is_pretrained(self) -> bool:
        return self.model is not None and PRETRAINED in self.model.offers

    def verdict_seconds(self, strings: int, length: int) -> float:
        """Estimate the seconds to sample and classify legal and illegal strings of `length` tokens.

        `strings` is the number of each kind.
        """
        forward = self.model.forward_seconds(length) if self.model else 0
        return 0.1 + 2 * strings * (2e-5 * length + 0.6 * forward)


class Measure(Spec):
    """The settings of a measurement of a trained model, or of a data source such as a grammar.

    `target` names the function that takes the measurement and returns a table. It receives these
    settings as `spec`, with either the trained `run`, or the `source` and the results folder
    `root`.
    """

    needs: ClassVar[set[Ability]] = set()
    tasks: ClassVar[set[str] | None] = None  # the names of the tasks that it suits, or None for all
    of_source: ClassVar[bool] = False  # it measures a source, and needs no trained run
    on_request: ClassVar[bool] = False  # taken only if `makes` needs it or it is configured
    over_training: ClassVar[bool] = False  # it reads every snapshot, so its runs save some
    takes_pretrained: ClassVar[bool] = False  # it meets a model only through `StringModel`

    @classmethod
    def missing(cls, run: RunSpec) -> set[Ability]:
        """Return the capabilities that this measurement needs and the run's data or model lacks.

        An example is access to the model's hidden states.
        """
        if run.is_pretrained and not (cls.of_source or cls.takes_pretrained):
            return {TRAINED}
        if run.task.is_reordered and not cls.of_source and cls.needs - OF_MODELS:
            return {NORMAL_ORDER}  # the source's grammar or trees no longer describe the strings
        return cls.needs - run.task.source.offers - (run.model.offers if run.model else set())

    @classmethod
    def on_task(cls, task: Task) -> bool:
        """Return whether this measurement applies to models that are trained on `task`."""
        return cls.tasks is None or task.name in cls.tasks

    @classmethod
    def suits(cls, run: RunSpec) -> bool:
        """Return whether this measurement can be made with the run's task, data and model."""
        has_subject = cls.of_source or run.model is not None
        return has_subject and cls.on_task(run.task) and not cls.missing(run)

    @classmethod
    def default_axes(cls, task: Task) -> Mapping[str, tuple[Any, ...]]:
        """Return the settings that this measurement sweeps by default, each with its values."""
        return {name: swept.values for name, swept in cls.marked(Swept).items()}

    def resolved(self, task: Task) -> Self:
        """Return these measurement settings, with those that depend on the task filled in.

        The base class has no such settings, and returns itself.
        """
        return self

    def loaded_targets(self, run: RunSpec) -> list[str]:
        """Return the 'module:name' of each function that this measurement loads for the run.

        Their code is included in the hash that decides whether a stored result is out of date.
        """
        return [run.task.members] if run.task.members else []

    def parts(self, axes: Mapping[str, tuple[Any, ...]]) -> Iterator[Self]:
        """Yield the parts of this measurement that are computed and stored separately.

        By default the only part is the measurement itself. A subclass may yield one part for each
        batch of test strings, for example. `axes` maps each setting that the config varies, such as
        string length, to all of its values, of which this measurement has just one.
        """
        yield self

    def cost(self, run: RunSpec) -> Cost:
        """Estimate the time and memory of taking this measure of one run."""
        return Cost(3.0)
