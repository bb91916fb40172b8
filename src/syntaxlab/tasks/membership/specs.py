"""The settings of the task `membership`, for each kind of source."""

import functools
from random import Random
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator

from syntaxlab.errors import InputError
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Strings
from syntaxlab.spec.abilities import LABELS, SAMPLE, TREE, VERDICT
from syntaxlab.spec.base import Cost, ExampleCount, Size, Source, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, Share, setting
from syntaxlab.tasks.membership.balanced import draw_balanced
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.tasks.membership.mixture import read_mixture, tidied
from syntaxlab.tasks.specs import ONE_BY_ONE, HeldOut, OnListedStrings, OnRhm, Withholds

MAX_GRAMMAR_LENGTH = 128
NegativesSetting = Annotated[
    str,
    AfterValidator(tidied),
    setting(
        "The [kinds of illegal string](own-grammar.md#negatives) to draw, such as `hard`, "
        "`paper`, `random + edited` or `0.9 near + 0.1 paper`."
    ),
]


@functools.cache
def _try_drawing(source: Source, distribution: StringDistribution) -> None:
    """Sample a few examples, so that impossible settings raise `InputError` before any job runs."""
    draw_balanced(language_of(source), distribution, 8, Random(0))


class Membership(Task):
    """The base class of tasks that classify strings as legal or illegal.

    Its settings are the weights of two optional auxiliary losses: one for predicting the next
    token, and one for predicting the set of legal next tokens.
    """

    language_model_loss: Annotated[
        float,
        setting(
            "The weight of an auxiliary loss that predicts each next token of the members.", ge=0
        ),
    ] = 0.0
    next_symbol_loss: Annotated[
        float,
        setting(
            "The weight of an auxiliary loss that predicts the set of legal next tokens.", ge=0
        ),
    ] = 0.0

    @property
    def by_position(self) -> bool:
        return bool(self.language_model_loss or self.next_symbol_loss)

    @property
    def objective(self) -> str:
        with_side_losses = "syntaxlab.tasks.membership.side_losses:WithSideLosses"
        return with_side_losses if self.by_position else super().objective

    def check(self) -> None:
        if self.next_symbol_loss and not self.source.knows_continuations:
            raise InputError("next_symbol_loss needs a grammar, or a language with next_tokens().")
        super().check()


class GrammarMembership(Membership, Withholds):
    """The task of classifying generated strings as inside or outside a language.

    The language is given by a grammar or by Python code.
    """

    name = "membership"
    target = "syntaxlab.tasks.membership.from_language:build"
    members = "syntaxlab.tasks.membership.from_language:members"
    needs: ClassVar = {SAMPLE, VERDICT}

    P: Size = "fresh"
    held_out: HeldOut = 2000
    max_length: Annotated[
        Length | None, setting("The number of tokens in the longest training string, at most 128.")
    ] = 12
    min_length: Annotated[
        int, setting("The length of the shortest legal training string.", ge=0, le=4096)
    ] = 1
    nesting: Annotated[
        float,
        setting(
            "How often training strings are nested. A length is drawn first, and then each "
            "depth is this many times as likely as the depth below it.",
            ge=0,
            le=10,
        ),
    ] = 0.15
    deep: Annotated[
        Share, setting("The share of training examples that are made from strings of depth 2 to 4.")
    ] = 0.0
    sampler: Annotated[
        Literal["by_length", "recursive", "branching"],
        setting(
            "How members are drawn. `by_length` draws a length and a depth first. `recursive` "
            "expands the grammar by its own probabilities, and keeps the strings that fit. "
            "`branching` is like `by_length`, but splits a random share of each string's spans "
            "at a uniformly chosen point."
        ),
    ] = "by_length"
    negatives: NegativesSetting = "hard"
    deep_length: Annotated[
        Length | None,
        setting("The length of the longest `deep` string. By default it is `max_length`."),
    ] = None
    curriculum: Annotated[
        Share,
        setting(
            "The share of training during which the length limit rises, from a third of "
            "`max_length` to all of it."
        ),
    ] = 0.0
    curriculum_power: Annotated[
        float,
        setting(
            "The shape of the curriculum: the number of steps spent at a length limit of n is "
            "proportional to n^−power.",
            ge=0,
            le=8,
        ),
    ] = 0.0

    def longest_example(self) -> int:
        return max(self.max_length or 0, self.deep_length or 0 if self.deep else 0)

    def resolved(self, recipe: Recipe | None) -> Self:
        if self.curriculum and self.P not in ("fresh", 0):
            raise InputError("curriculum needs P: fresh, as other examples are shuffled.")
        return super().resolved(recipe).replace(deep_length=self.deep_length if self.deep else None)

    def check(self) -> None:
        if not self.max_length or self.longest > MAX_GRAMMAR_LENGTH:
            raise InputError(f"max_length must be from 1 to {MAX_GRAMMAR_LENGTH} for a grammar.")
        if self.next_symbol_loss and self.without_rules:
            raise InputError(
                "next_symbol_loss teaches the full grammar's next tokens, so it would give away "
                "the rules in without_rules."
            )
        _try_drawing(self.source, StringDistribution.of(self))
        super().check()

    def cost(self) -> Cost:
        seconds, megabytes = super().cost()
        disguising = any("disguised" in kinds for kinds in read_mixture(self.negatives).groups)
        return Cost(seconds * (4 if disguising else 1), megabytes)


class LabelledMembership(Membership, OnListedStrings):
    """The task of classifying strings as legal or illegal, learned from a user's labelled file."""

    name = "membership"
    target = "syntaxlab.tasks.membership.from_labelled:build"
    needs: ClassVar = {LABELS, VERDICT}
    recipe = Recipe(select="best")

    source: Annotated[Strings, Derived(), UNSTORED]
    P: Annotated[
        ExampleCount,
        setting(
            "For `membership` on labelled strings: the number of training strings. `all` is the "
            "whole training split. `fresh` reads each string once, and stops when they end."
        ),
    ] = "all"
    max_length: Annotated[
        Length | None,
        setting(
            "For `membership` on labelled strings: longer strings are left out of training and "
            "validation, and are still tested. By default there is no limit."
        ),
    ] = None

    def longest_example(self) -> int:
        most = max(*self.source.lengths["train"], *self.source.lengths["validation"], 0)
        return min(most, self.max_length or most)

    def long_test_strings(self) -> dict[int, int]:
        return {n: count for n, count in self.source.lengths["test"].items() if n > self.longest}


class RhmMembership(OnRhm):
    """The task of classifying sentences as legal or illegal under a Random Hierarchy Model.

    An illegal sentence is made from a legal one by resampling one subtree of its derivation.
    """

    name = "membership"
    target = "syntaxlab.tasks.membership.from_rhm:membership"
    needs: ClassVar = {TREE, VERDICT}
    seconds_a_token = ONE_BY_ONE

    held_out: HeldOut = 1000

    def check(self) -> None:
        shape = shape_of(self.source)
        if shape.roots * shape.m == shape.v**shape.s:
            raise InputError(
                "with m = v^(s-1) every string is legal, so membership has no negatives."
            )
        super().check()
