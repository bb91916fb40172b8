"""The measures, tables and figures of a model's inner states, with their settings."""

from typing import Annotated, ClassVar

from syntaxlab.grammar.depth import MAX_RULES
from syntaxlab.measures.specs import Example, Strings
from syntaxlab.models.pretrained.specs import Pretrained
from syntaxlab.spec.abilities import ATTENTION, CHART, SAMPLE, SENTENCES, STATES, TREE
from syntaxlab.spec.artifacts import ArtifactSpec
from syntaxlab.spec.base import Cost, Measure, RunSpec
from syntaxlab.spec.settings import SampleSize, setting

ProbeStrings = Annotated[
    int,
    SampleSize(),
    setting(
        "The number of strings that a probe is fitted on. It is tested on as many again.",
        ge=2,
        le=100_000,
    ),
]


class Attention(Measure):
    """A measure that records a model's attention maps on a few strings of varied nesting depth."""

    name = "attention"
    target = "syntaxlab.measures.probing.attention:measure"
    needs: ClassVar = {SAMPLE, ATTENTION}
    tasks: ClassVar = {"membership", "next_token"}

    example: Example = None


class Sensitivity(Measure):
    """A measure of whether each layer encodes a hidden symbol, whichever rule expanded it.

    It divides the layer's response to a change of rule by its response to a change of symbol
    (Cagnetta & Wyart's Eq. 14).
    """

    name = "sensitivity"
    target = "syntaxlab.measures.probing.sensitivity:measure"
    needs: ClassVar = {TREE, STATES}
    tasks: ClassVar = {"last_token", "root"}

    strings: Strings = 2048


class _OfTrees(Measure):
    """The base of measures that fit a probe on some correct parse trees, and test it on others."""

    needs: ClassVar = {SAMPLE, CHART, STATES}
    tasks: ClassVar = {"membership", "next_token"}
    takes_pretrained = True

    strings: ProbeStrings = 600

    def _states_seconds(self, run: RunSpec) -> float:
        """Estimate the seconds to sample parse trees and compute activations on their strings.

        The activations are computed twice: by the trained model, and by an untrained one.
        """
        drawing = 4e-5 * self.strings * run.task.usual_length + 4e-4 * run.task.grammar_rules
        return drawing + 2 * run.verdict_seconds(self.strings, run.task.usual_length)

    def _layers_cost(self, run: RunSpec, seconds_a_value: float) -> Cost:
        """Estimate the cost of probing a pretrained model's many wide layers, and its control's."""
        if not isinstance(model := run.model, Pretrained):
            return Cost(0)
        values = 2 * self.strings * run.task.usual_length * model.layers * model.width
        return Cost(seconds_a_value * values, 1e-5 * values + 4e-6 * model.parameters)


class _OnTreebank(Measure):
    """A measure that takes its trees from a treebank's own sentences."""

    needs: ClassVar = {SENTENCES, STATES}

    @classmethod
    def suits(cls, run: RunSpec) -> bool:
        return super().suits(run) and bool(getattr(run.task.source, "trees", None))


class Probes(_OfTrees):
    """Linear probes that read a token's place in the parse tree from each layer."""

    name = "probes"
    target = "syntaxlab.measures.probing.probes:measure"

    context_tokens: Annotated[
        int,
        setting(
            "The number of raw tokens that the control `window` sees: a token and those before it.",
            ge=1,
            le=64,
        ),
    ] = 4

    def cost(self, run: RunSpec) -> Cost:
        # Each of three labels has a grammar about three times as large, unless that is too large.
        can_label = 3 * run.task.grammar_rules <= MAX_RULES
        oracle = 3 * 3 * run.task.oracle_seconds(self.strings) * can_label
        fitting = 5 if run.task.alphabet < 200 else 20  # a treebank also has many labels
        layers = self._layers_cost(run, 1e-6)
        seconds = fitting + self._states_seconds(run) + oracle + layers.seconds
        return Cost(seconds, 500 + layers.megabytes)


class TreebankProbes(_OnTreebank, Probes):
    """Linear probes that read a word's place in its treebank's tree from each layer."""

    name = "probes"


class Brackets(_OfTrees):
    """The unlabelled bracket F1 of trees that a linear probe reads from each layer."""

    name = "brackets"
    target = "syntaxlab.measures.probing.brackets:measure"

    def cost(self, run: RunSpec) -> Cost:
        layers = self._layers_cost(run, 2e-7)
        return Cost(2 + self._states_seconds(run) + layers.seconds, 500 + layers.megabytes)


class TreebankBrackets(_OnTreebank, Brackets):
    """The unlabelled bracket F1 of a linear probe, against a treebank's own trees."""

    name = "brackets"


class RhmProbes(Measure):
    """Linear probes that read a hidden symbol of a Random Hierarchy Model from each layer."""

    name = "probes"
    target = "syntaxlab.measures.probing.rhm_probes:measure"
    needs: ClassVar = {TREE, STATES}

    strings: ProbeStrings = 1500

    def cost(self, run: RunSpec) -> Cost:
        return Cost(4 + 2 * run.verdict_seconds(self.strings, run.task.longest), 500)


TABLES = {
    "locality": ArtifactSpec("syntaxlab.measures.probing.tables:locality", ("attention",)),
}
FIGURES = {
    "attention": ArtifactSpec(
        "syntaxlab.measures.probing.figures.attention:attention", ("attention",)
    ),
    "probes": ArtifactSpec("syntaxlab.measures.probing.figures.probes:probes", ("probes",)),
    "brackets": ArtifactSpec("syntaxlab.measures.probing.figures.brackets:brackets", ("brackets",)),
}
