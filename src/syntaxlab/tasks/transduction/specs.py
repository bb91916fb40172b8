"""The settings of the task `transduction`, for each kind of source."""

import functools
from itertools import starmap
from random import Random
from statistics import fmean
from typing import Annotated, ClassVar, Literal, Self, cast

from syntaxlab.errors import InputError
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import PairFile, TransducerProgram
from syntaxlab.sources.transducers import Transducer
from syntaxlab.spec.abilities import PAIRS, POSITION_LOGITS, QUESTIONS, TRANSDUCER
from syntaxlab.spec.base import Cost, ExampleCount, Size, Source, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, setting
from syntaxlab.tasks.specs import HeldOut, OnListedStrings, Sampled, tokens_cost

MAX_VOCABULARY = 32_000
_SECONDS_A_TOKEN = 1e-6  # to draw a pair and to number its tokens


class Transduction(Task):
    """The base class of tasks that map an input string to an output string."""

    recipe = Recipe(lr=0.005, warmup=50, decay=True)

    output_mode: Annotated[
        Literal["generate", "blanks"],
        setting(
            "How a model [gives its output](transduction.md#how-a-model-answers). With `generate` "
            "it reads each token that it has given. With `blanks` it reads a blank in their place."
        ),
    ] = "generate"
    loss_on: Annotated[
        Literal["output", "all"],
        setting(
            "The tokens that the training loss covers: the `output`, or `all`, so that the model "
            "also predicts its input. Validation and test losses cover only the output."
        ),
    ] = "output"
    computation_steps: Annotated[
        int,
        setting(
            "The number of pause tokens that a model reads before its output, for each token of "
            "the input. They give it time to compute, and carry no loss.",
            ge=0,
            le=8,
        ),
    ] = 0
    #: The input's length gives the number of blanks, so the model does not predict an end.
    fixed_length: Annotated[bool, Derived()] = False

    @property
    def objective(self) -> str:
        return "syntaxlab.tasks.transduction.objective:TransductionObjective"

    def example_length(self, input_length: float, output_length: float) -> int:
        """Return the number of tokens that a model reads for a pair with these lengths."""
        return round((1 + self.computation_steps) * input_length + 1 + output_length)

    @property
    def usual_lengths(self) -> tuple[float, float]:
        """The typical lengths of an input and an output in a batch, for estimates of cost."""
        raise NotImplementedError

    @property
    def usual_length(self) -> int:
        return self.example_length(*self.usual_lengths)


class _Drawn(Transduction, Sampled):
    """The base class of transduction tasks that draw their own examples."""

    P: Size = "fresh"
    held_out: HeldOut = 500

    def cost(self) -> Cost:
        return tokens_cost((self.size + 2 * self.held_out) * self.usual_length, _SECONDS_A_TOKEN)


@functools.cache
def output_lengths(source: Source, length: int) -> list[int]:
    """Return the lengths of a few of a program's outputs, for inputs of about `length` tokens."""
    transducer, random = cast(Transducer, language_of(source)), Random(0)
    if (nearest := transducer.nearest_length(length, within=length)) is None:
        return [0]
    return [len(transducer.pair(nearest, random).output) for _ in range(8)]


class ProgramTransduction(_Drawn):
    """Transduction of the inputs that a program draws, such as one of DeepMind's tasks."""

    name = "transduction"
    target = "syntaxlab.tasks.transduction.from_transducer:of_transducer"
    needs: ClassVar = {TRANSDUCER, POSITION_LOGITS}

    source: Annotated[TransducerProgram, Derived(), UNSTORED]
    min_length: Annotated[
        Length, setting("For `transduction` on a program: the fewest tokens in an input")
    ] = 1
    max_length: Annotated[
        Length, setting("For `transduction` on a program: the most tokens in an input")
    ] = 40
    #: How many consecutive training inputs have the same length. Such a batch needs no padding.
    of_one_length: Annotated[int, Derived()] = 1

    def resolved(self, recipe: Recipe | None) -> Self:
        task = super().resolved(recipe)
        return task.replace(
            fixed_length=self.output_mode == "blanks" and self.source.has_output_length,
            of_one_length=recipe.batch if recipe and self.P == "fresh" else 1,
        )

    def longest_example(self) -> int:
        outputs = output_lengths(self.source, self.max_length)
        return self.example_length(self.max_length, max(outputs))

    @property
    def usual_lengths(self) -> tuple[float, float]:
        is_padded = self.of_one_length == 1
        length = self.max_length if is_padded else (self.min_length + self.max_length) // 2
        return length, fmean(output_lengths(self.source, length))

    def check(self) -> None:
        lengths = range(self.min_length, self.max_length + 1)
        if not any(map(language_of(self.source).has_length, lengths)):
            raise InputError(
                f"no input has from {self.min_length} to {self.max_length} tokens. "
                "Change min_length or max_length."
            )
        super().check()


class QuestionTransduction(_Drawn):
    """Question formation, with the questions that tell its two rules apart withheld."""

    name = "transduction"
    target = "syntaxlab.tasks.transduction.from_questions:of_questions"
    needs: ClassVar = {QUESTIONS, POSITION_LOGITS}

    def longest_example(self) -> int:
        return self.example_length(18, 17)  # a sentence has up to 16 words

    @property
    def usual_lengths(self) -> tuple[float, float]:
        return 13, 12


class FileTransduction(Transduction, OnListedStrings):
    """Transduction of the pairs in a user's file."""

    name = "transduction"
    target = "syntaxlab.tasks.transduction.from_file:of_file"
    needs: ClassVar = {PAIRS, POSITION_LOGITS}
    example_noun = "input"

    source: Annotated[PairFile, Derived(), UNSTORED]
    P: Annotated[
        ExampleCount,
        setting(
            "For `transduction` on a file: the number of training pairs. `all` is the whole "
            "training split. `fresh` reads each pair once, and stops when they end."
        ),
    ] = "all"
    max_length: Annotated[
        Length | None,
        setting(
            "For `transduction` on a file: pairs with a longer input are left out of training and "
            "validation, and are still tested. By default there is no limit."
        ),
    ] = None

    def _longest_outputs(self) -> dict[int, int]:
        """Map each length of input that training reads to the length of its longest output."""
        return {n: m for n, m in self.source.longest_outputs.items() if n <= (self.max_length or n)}

    def longest_example(self) -> int:
        return max(starmap(self.example_length, self._longest_outputs().items()), default=0)

    @property
    def usual_lengths(self) -> tuple[float, float]:
        outputs = self._longest_outputs()
        counts = [self.source.lengths["train"].get(length, 0) for length in outputs]
        return fmean(outputs, counts), fmean(outputs.values(), counts)

    def check(self) -> None:
        if self.alphabet > MAX_VOCABULARY:
            raise InputError(
                f"the pairs have {self.alphabet:,} distinct tokens, and the limit is "
                f"{MAX_VOCABULARY:,}. Split the strings into smaller tokens."
            )
        super().check()
