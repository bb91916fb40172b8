"""The four kinds of part. Costs are rough, on one core: they pack jobs and size their requests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from syntaxlab.errors import InputError
from syntaxlab.spec.abilities import CHART, GRID, LOGITS, OF_MODELS, POSITION_LOGITS, Ability
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Count, Derived, Seed, Spec, Swept, setting
from syntaxlab.store import Record

MAX_TOKENS = 1 << 30  # in one data set
MULTIPLY_ADD = 5e-11  # seconds, in large products
STEP = 1e-3  # seconds of overhead in a training step
LOGIT = 1e-8  # seconds to train on one logit at one position
GRID_CELL = 3e-4  # megabytes for one cell of an automaton's grid

ExampleCount = Count | Literal["fresh", "all", "auto"]
Size = Annotated[
    ExampleCount,
    setting(
        "The number of training examples. `fresh` is steps × batch of them, each read once. With "
        "labelled strings, `all` is every training row, and `fresh` stops when the rows end."
    ),
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0.0  # beyond what the libraries take


class Source(Spec):
    """Its target, if it has a grammar, gives that `Language`."""

    offers: ClassVar[set[Ability]]
    default_task: ClassVar[str] = "membership"

    label: Annotated[str, Derived(), UNSTORED] = ""  # as tables name it
    builtin: Annotated[str | None, Derived(), UNSTORED] = None  # the known source that it equals
    file_warnings: Annotated[tuple[str, ...], Derived(), UNSTORED] = ()  # from reading its file

    @property
    def alphabet(self) -> int:
        """How many tokens it has."""
        raise NotImplementedError

    @property
    def knows_continuations(self) -> bool:
        """Whether it can say which tokens may follow a prefix."""
        return CHART in self.offers

    def oracle_seconds(self, length: int) -> float:
        """Estimate the time to find the true next-token distributions along one string."""
        return 0.0

    def described(self) -> str:
        """How its file was read."""
        return f"a language of {self.alphabet:,} tokens"

    def warnings(self) -> list[str]:
        """What a reader of its results should know."""
        return list(self.file_warnings)

    def record(self) -> dict[str, Any]:
        return {"kind": self.name, **self.stored()}

    def check(self) -> None:
        """Raise `InputError` for what is impossible."""


class Task(Spec):
    """Its target gives the `Dataset`. Its objective gives the batches and the loss."""

    #: From a language, this task and a `Random`, it gives a function that draws members as
    #: training does. It is None where the source cannot generate strings.
    members: ClassVar[str | None] = None
    #: From a `Dataset` and this task, it gives the training loop's `Objective`.
    objective: ClassVar[str] = "syntaxlab.tasks.classification:Classification"
    needs: ClassVar[set[Ability]]
    recipe: ClassVar[Recipe] = Recipe()

    source: Annotated[Source, Derived(), UNSTORED]
    P: Size = 4096
    sample_seed: Annotated[Seed, setting("Of the examples")] = 0
    longest: Annotated[int, Derived()] = 0  # the most tokens in a training example

    @classmethod
    def suits(cls, source: Source) -> bool:
        return cls.needs - OF_MODELS <= source.offers

    @property
    def by_position(self) -> bool:
        """Whether it has a loss at each position, which takes a causal model."""
        return POSITION_LOGITS in self.needs

    @property
    def size(self) -> int:
        return int(self.P)

    def longest_example(self) -> int:
        """Return the most tokens in a training example, which planning stores as `longest`."""
        raise NotImplementedError

    @property
    def alphabet(self) -> int:
        return self.source.alphabet

    @property
    def usual_length(self) -> int:
        return self.longest

    def available_examples(self) -> int | None:
        """Return how many training examples a file holds, or None for a generated language."""
        return None

    def long_test_strings(self) -> Mapping[int, int]:
        """Return, by length, how many test strings are longer than any training example."""
        return {}

    def oracle_seconds(self, strings: int, length: int | None = None) -> float:
        """Estimate the time to find the true next-token distributions of this many strings.

        The strings have `length` tokens, or else the lengths of the training examples.
        """
        return strings * self.source.oracle_seconds(length or self.usual_length)

    def validation_seconds(self) -> float:
        """Estimate the time that validation takes during one run, apart from the model's own."""
        return 0.0

    def resolved(self, recipe: Recipe | None) -> Self:
        """Return this task with a value for each setting that depends on others.

        `recipe` is how the model trains. A counting model gets that of the networks beside it.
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
        if self.size * self.longest > MAX_TOKENS:
            raise InputError(f"P = {self.P} is too large: a data set holds at most 2^30 tokens.")

    def cost(self) -> Cost:
        raise NotImplementedError


class Model(Spec):
    """Its target is a `torch.nn.Module`, which gets the settings as keywords."""

    offers: ClassVar[set[Ability]]
    recipe: ClassVar[Recipe | None] = Recipe()  # None: it counts, and takes no steps

    def resolved(self, task: Task) -> Self:
        """With a value for each setting that depends on the task."""
        return self

    def recipe_for(self, task: Task) -> Record:
        """Its changes to the task's recipe."""
        return self.recipe.changes() if self.recipe else {}

    def check(self, task: Task) -> None:
        """Raise `InputError` for what is impossible."""

    @property
    def best_on_cpu(self) -> bool:
        """Whether `device: auto` should leave a GPU unused."""
        return False

    def forward_seconds(self, length: int) -> float:
        """For one string."""
        return 2e-6 * length

    def example_cost(self, length: int, batch: int) -> Cost:
        """The seconds of training on one string, and the memory of a whole step."""
        return Cost(3 * self.forward_seconds(length), 3 + batch * length * (200 + length) * 64e-6)

    def alphabet_megabytes(self, task: Task) -> float:
        """For one-hot inputs, and for the logits of a held-out set in their few copies."""
        alphabet, held_out = task.alphabet, getattr(task, "held_out", 0)
        logits = held_out * alphabet if LOGITS in task.needs else 0
        return 2e-5 * logits + 1e-5 * alphabet * (alphabet + 16_000)

    def cost(self, task: Task, recipe: Recipe | None) -> Cost:
        memory = task.cost().megabytes + self.alphabet_megabytes(task)
        long_strings = task.long_test_strings()
        testing = sum(count * self.forward_seconds(n) for n, count in long_strings.items())
        if GRID in self.offers:
            memory += GRID_CELL * max(long_strings, default=0) ** 2
        if not recipe:
            return Cost(0.2 + 1e-6 * task.size * task.longest + testing, 2 * memory)
        steps, batch = recipe.steps_on(task.size), int(recipe.batch)
        if recipe.patience:  # small samples are soon overfitted
            steps = min(steps, 500 + 100 * task.size // batch)
        seconds = self.example_cost(task.usual_length, batch).seconds
        seconds += LOGIT * task.usual_length * task.alphabet * task.by_position
        held = self.example_cost(task.longest, batch).megabytes
        held += 2e-5 * batch * task.longest * task.alphabet * task.by_position
        scoring = task.validation_seconds() + testing
        return Cost(0.5 + steps * (STEP + batch * seconds) + scoring, memory + held)


@dataclass(frozen=True)
class RunSpec:
    """What a run is made from. With no model, it is one draw of a source."""

    task: Task
    model: Model | None = None
    recipe: Recipe | None = None

    def verdict_seconds(self, strings: int, length: int) -> float:
        """To draw so many strings of each class, check them and get verdicts."""
        forward = self.model.forward_seconds(length) if self.model else 0
        return 0.1 + 2 * strings * (2e-5 * length + 0.6 * forward)


class Measure(Spec):
    """Its target takes `spec`, and `run` or else `source` and `root`, and gives a table."""

    needs: ClassVar[set[Ability]] = set()
    tasks: ClassVar[set[str] | None] = None  # by name; None for any
    of_source: ClassVar[bool] = False  # it needs no trained run
    on_request: ClassVar[bool] = False  # taken only if `makes` needs it, or it has settings

    @classmethod
    def missing(cls, work: RunSpec) -> set[Ability]:
        return cls.needs - work.task.source.offers - (work.model.offers if work.model else set())

    @classmethod
    def on_task(cls, task: Task) -> bool:
        return cls.tasks is None or task.name in cls.tasks

    @classmethod
    def suits(cls, work: RunSpec) -> bool:
        has_subject = cls.of_source or work.model is not None
        return has_subject and cls.on_task(work.task) and not cls.missing(work)

    @classmethod
    def default_axes(cls, task: Task) -> Mapping[str, tuple[Any, ...]]:
        return {name: swept.values for name, swept in cls.marked(Swept).items()}

    def resolved(self, task: Task) -> Self:
        """Return this measure with a value for each setting that depends on the task."""
        return self

    def loaded_targets(self, run: RunSpec) -> list[str]:
        """Return the code that it loads by name for this run, which its hash must hold too."""
        return [run.task.members] if run.task.members else []

    def parts(self, axes: Mapping[str, tuple[Any, ...]]) -> Iterator[Self]:
        """The units that it is cut into. `axes` is the whole sweep, of which it is one point."""
        yield self

    def cost(self, work: RunSpec) -> Cost:
        return Cost(3.0)
