"""Base classes and settings that the specs of several tasks share."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.rule_names import standard_rule_names
from syntaxlab.sources.hierarchy import held_out_size, shape_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Corpus, ListedStrings, Rhm, corpus_length
from syntaxlab.spec.abilities import CHART, SAMPLE
from syntaxlab.spec.base import Cost, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, setting

ONE_BY_ONE, IN_ARRAYS = 4e-6, 1e-7  # seconds to make a token in a Python loop, and with NumPy

Depth = Annotated[int, Field(ge=0, le=64)]
HeldOut = Annotated[
    int,
    setting(
        "The number of validation examples, and of test examples. A small source gives fewer.",
        ge=2,
        le=2**22,
    ),
]


def tokens_cost(tokens: int, seconds_a_token: float) -> Cost:
    """Estimate the time and memory of making a data set with this many tokens."""
    return Cost(0.05 + tokens * seconds_a_token, tokens * 6e-5)


class Sampled(Task):
    """A base class for tasks that sample their validation and test examples, `held_out` of each."""

    seconds_a_token: ClassVar[float] = ONE_BY_ONE

    held_out: HeldOut = 4096

    @property
    def grammar_rules(self) -> int:
        is_grammar = {SAMPLE, CHART} <= self.source.offers
        return len(language_of(self.source).form.binary) if is_grammar else 0

    def cost(self) -> Cost:
        return tokens_cost((self.size + 2 * self.held_out) * self.longest, self.seconds_a_token)


class Withholds(Sampled):
    """A base class for tasks that can keep grammar rules or nesting depths out of their data."""

    min_depth: Annotated[
        Depth, setting("The least [depth](own-grammar.md#depth) of a grammar's legal strings.")
    ] = 0
    max_depth: Annotated[
        Depth | None,
        setting(
            "The greatest [depth](own-grammar.md#depth) of a grammar's legal strings. By default "
            "there is no limit."
        ),
    ] = None
    without_rules: Annotated[
        tuple[str, ...],
        setting(
            "A list of rules or non-terminals to [withhold](withholding.md). Each legal string "
            "has a parse that uses none of them. The list is one value, and is not swept."
        ),
    ] = ()
    using_rules: Annotated[
        tuple[str, ...],
        setting(
            "A list of rules or non-terminals, at least one of which each legal string "
            "[needs](withholding.md). The list is one value, and is not swept."
        ),
    ] = ()

    def resolved(self, recipe: Recipe | None) -> Self:
        if self.max_depth is not None and self.min_depth > self.max_depth:
            raise InputError(f"min_depth = {self.min_depth} is above max_depth = {self.max_depth}.")
        task, language = super().resolved(recipe), language_of(self.source)
        for name in ("without_rules", "using_rules") if isinstance(language, Language) else ():
            try:
                rules = standard_rule_names(getattr(self, name), language.grammar)
            except InputError as error:
                raise InputError(f"in {name}, {error}") from None
            task = task.replace(**{name: rules})
        return task


#: Early stopping, for the tasks whose learning curves are drawn against a small, reread sample.
EARLY_STOP = Recipe(select="best", keep_untrained=False, patience=5, warmup=50, average=0.99)


class OnCorpus(Sampled):
    """A task whose examples are windows of a corpus."""

    seconds_a_token = IN_ARRAYS

    source: Annotated[Corpus, Derived(), UNSTORED]
    repeats: Annotated[
        Literal["drop", "keep"],
        setting(
            "What happens to later copies of a corpus's sentences and long passages. `drop` leaves "
            "them out before the text is split. With `keep`, test text may also occur in training."
        ),
    ] = "drop"

    @property
    def by_word(self) -> bool:
        """Whether the task's tokens are words, and not characters."""
        return False

    def text_length(self) -> int:
        """Return the corpus's length in tokens, which are words or characters as the task says.

        If the setting `repeats` is "drop", later copies of a sentence or a long passage are not
        counted.
        """
        return corpus_length(self.source, self.by_word, self.repeats == "drop")

    def require_tokens(self, least: int, remedy: str) -> None:
        """Raise `InputError`, ending with `remedy`, if the text has fewer than `least` tokens."""
        if (length := self.text_length()) >= least:
            return
        found = f"the text has {length} {'words' if self.by_word else 'characters'}"
        if corpus_length(self.source, self.by_word, False) >= least:
            found += " once its repeated sentences and passages are left out"
            remedy += " To test on text that is also trained on, set repeats: keep."
        raise InputError(f"{found}, and {least} are needed to split it. {remedy}")

    def check(self) -> None:
        if self.size and self.size > (most := self.available_examples() or 0):
            raise InputError(f"P = {self.P} is too large: the text holds {most} training windows.")
        super().check()

    def cost(self) -> Cost:
        seconds, megabytes = super().cost()
        size = self.source.size
        if self.repeats == "keep" and not self.by_word:
            return Cost(seconds + 3e-8 * size, megabytes + 4e-6 * size * self.by_position)
        return Cost(seconds + 3e-7 * size, megabytes + 100 + 6e-6 * size)


class OnListedStrings(Task):
    """A task on the strings of a user's file, whose splits are already fixed."""

    example_noun: ClassVar[str] = "string"  # what messages call one example

    source: Annotated[ListedStrings, Derived(), UNSTORED]
    max_length: Length | None = None

    def available_examples(self) -> int:
        return self.source.count("train", self.max_length)

    def check(self) -> None:
        train, noun = self.available_examples(), self.example_noun
        if not (train and self.source.count("validation", self.max_length)):
            raise InputError(
                f"no training or no validation {noun} has at most {self.max_length} tokens. "
                "Raise max_length."
            )
        if self.size > train:
            raise InputError(f"P = {self.P} is too large: there are {train} training {noun}s.")
        super().check()

    def cost(self) -> Cost:
        return tokens_cost(self.size * self.usual_length, ONE_BY_ONE)


class OnRhm(Sampled):
    """A task whose examples are sentences of a Random Hierarchy Model.

    The training, validation and test sets share no sentence, unless the rules are Zipfian.
    """

    members = "syntaxlab.tasks.rhm_splits:members"
    seconds_a_token = IN_ARRAYS

    source: Annotated[Rhm, Derived(), UNSTORED]

    def longest_example(self) -> int:
        return shape_of(self.source).length

    def check(self) -> None:
        if not self.source.zipf:
            held_out_size(shape_of(self.source), self.size, self.held_out)
        super().check()
