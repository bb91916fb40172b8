"""Base classes and settings that the specs of several tasks share."""

from typing import Annotated, ClassVar

from syntaxlab.sources.hierarchy import held_out_size, shape_of
from syntaxlab.sources.specs import Rhm
from syntaxlab.spec.base import Cost, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, setting

ONE_BY_ONE, IN_ARRAYS = 4e-6, 1e-7  # seconds to make a token

HeldOut = Annotated[
    int,
    setting(
        "Validation examples, and as many for the test; fewer where the source is small",
        ge=2,
        le=2**22,
    ),
]


def tokens_cost(tokens: int, each: float) -> Cost:
    return Cost(0.05 + tokens * each, tokens * 6e-5)


class Sampled(Task):
    seconds_a_token: ClassVar[float] = ONE_BY_ONE

    held_out: HeldOut = 4096

    def cost(self) -> Cost:
        return tokens_cost((self.size + 2 * self.held_out) * self.longest, self.seconds_a_token)


EARLY_STOP = Recipe(select="best", patience=5, warmup=50, average=0.99)


class OnRhm(Sampled):
    members = "syntaxlab.tasks.rhm_splits:members"
    seconds_a_token = IN_ARRAYS

    source: Annotated[Rhm, Derived(), UNSTORED]

    def longest_example(self) -> int:
        return shape_of(self.source).length

    def check(self) -> None:
        if not self.source.zipf:
            held_out_size(shape_of(self.source), self.size, self.held_out)
        super().check()
