"""Measures of what an automaton's grid computes."""

from typing import Annotated, ClassVar

from syntaxlab.catalog.abilities import CHART, GRID, SAMPLE
from syntaxlab.catalog.parts import Cost, Measure, Work
from syntaxlab.catalog.spec import Swept, means
from syntaxlab.catalog.tasks import Kinds

Length = Annotated[int, means("Tokens in a string", ge=8, le=256)]
Strings = Annotated[int, means("Strings to measure on", ge=1, le=1000)]


class _OfMechanism(Measure):
    tasks: ClassVar = {"membership"}
    needs: ClassVar = {SAMPLE, CHART, GRID}
    on_request = True


class Decoding(_OfMechanism):
    name = "decoding"
    target = "syntaxlab.measures.decoding:measure"

    length: Length = 81
    strings: Strings = 30
    fitted_on: Annotated[
        int, means("Members, within the training length, to fit the decoder on", ge=20, le=2000)
    ] = 300

    def cost(self, work: Work) -> Cost:
        verdicts = work.verdict_seconds(self.strings, self.length)
        channels = getattr(work.model, "channels", 2)
        held = channels * (2.5e-4 * self.strings * self.length**2 + 0.1 * self.fitted_on)
        return Cost(channels * self.fitted_on / 50 + verdicts, 300 + held)


class Patching(_OfMechanism):
    name = "patching"
    target = "syntaxlab.measures.patching:measure"

    length: Length = 41
    strings: Strings = 30

    def cost(self, work: Work) -> Cost:
        return Cost(15 * work.verdict_seconds(self.strings, self.length), 4e-5 * self.length**3)


class VerdictSteps(_OfMechanism):
    name = "verdict_steps"
    target = "syntaxlab.measures.verdict_steps:measure"

    length: Annotated[Length, Swept((21, 41, 81))]
    depth: Annotated[int, means("Levels of nesting", ge=0, le=60), Swept((2, 8))]
    strings: Strings = 20
    kinds: Kinds = ("substitution", "moved")

    def cost(self, work: Work) -> Cost:
        return Cost(2 * work.verdict_seconds(self.strings, self.length), 2e-5 * self.length**3)
