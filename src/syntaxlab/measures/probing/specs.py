"""The measures, tables and figures of a model's inner states, with their settings."""

from typing import Annotated, ClassVar

from syntaxlab.measures.specs import Example, Strings
from syntaxlab.spec.abilities import ATTENTION, CHART, SAMPLE, STATES, TREE
from syntaxlab.spec.artifacts import ArtifactSpec
from syntaxlab.spec.base import Cost, Measure, RunSpec
from syntaxlab.spec.settings import SampleSize, setting


class Attention(Measure):
    name = "attention"
    target = "syntaxlab.measures.probing.attention:measure"
    needs: ClassVar = {SAMPLE, ATTENTION}
    tasks: ClassVar = {"membership", "next_token"}

    example: Example = None


class Sensitivity(Measure):
    name = "sensitivity"
    target = "syntaxlab.measures.probing.sensitivity:measure"
    needs: ClassVar = {TREE, STATES}
    tasks: ClassVar = {"last_token", "root"}

    strings: Strings = 2048


class Probes(Measure):
    name = "probes"
    target = "syntaxlab.measures.probing.probes:measure"
    needs: ClassVar = {SAMPLE, CHART, STATES}
    tasks: ClassVar = {"membership", "next_token"}

    strings: Annotated[
        int, SampleSize(), setting("Strings to fit on, and as many to test", ge=2, le=100_000)
    ] = 600
    context_tokens: Annotated[
        int, setting("The control's window: a token and those before it", ge=1, le=64)
    ] = 4

    def cost(self, work: RunSpec) -> Cost:
        return Cost(5 + 6 * work.verdict_seconds(self.strings, work.task.usual_length), 500)


class RhmProbes(Measure):
    name = "probes"
    target = "syntaxlab.measures.probing.rhm_probes:measure"
    needs: ClassVar = {TREE, STATES}

    strings: Annotated[
        int, SampleSize(), setting("Strings to fit on, and as many to test", ge=2, le=100_000)
    ] = 1500

    def cost(self, work: RunSpec) -> Cost:
        return Cost(4 + 2 * work.verdict_seconds(self.strings, work.task.longest), 500)


TABLES = {
    "locality": ArtifactSpec("syntaxlab.measures.probing.tables:locality", ("attention",)),
}
FIGURES = {
    "attention": ArtifactSpec(
        "syntaxlab.measures.probing.figures.attention:attention", ("attention",)
    ),
    "rhm_sensitivity": ArtifactSpec(
        "syntaxlab.measures.probing.figures.sensitivity:sensitivity", ("sensitivity", "rhm_theory")
    ),
    "probes": ArtifactSpec("syntaxlab.measures.probing.figures.probes:probes", ("probes",)),
}
