"""The measures, tables and figures of a source's statistics, with their settings."""

from typing import Annotated, ClassVar

from syntaxlab.measures.specs import Strings
from syntaxlab.spec.abilities import GROUPS, SAMPLE, TEXT, TREE
from syntaxlab.spec.artifacts import ArtifactSpec
from syntaxlab.spec.base import Cost, Measure, RunSpec
from syntaxlab.spec.settings import Derived, Filled, Length, Swept, setting

MaxDistance = Annotated[
    Length,
    setting("The greatest distance between two tokens at which their correlation is measured."),
]


class _OfSource(Measure):
    """The base of measures of a grammar or corpus itself, which need no trained model."""

    tasks: ClassVar = {"last_token"}
    of_source = True


def _pairs_cost(run: RunSpec, distances: int, held: int = 0) -> Cost:
    """Estimate the time and memory to count pairs of tokens at this many `distances`.

    `held` is the number of extra vocabulary-by-vocabulary tables that are kept in memory.
    """
    pairs = run.task.alphabet**2
    return Cost(2e-8 * pairs * distances, 8e-6 * pairs * (4 + held))


class TokenCorrelations(_OfSource):
    """The correlation between two tokens against their distance, from a finite sample."""

    seconds_a_sample: ClassVar[float] = 1e-6

    samples: Annotated[
        int,
        setting("The number of samples that the correlations are estimated from.", ge=2, le=2**30),
        Swept((2**8, 2**10, 2**12, 2**14, 2**16)),
    ]
    max_distance: MaxDistance = 16
    seed: Filled = 0

    def cost(self, run: RunSpec) -> Cost:
        reading = 3e-8 * getattr(run.task.source, "size", 0)
        seconds = 0.02 + self.seconds_a_sample * self.samples + reading
        held = self.max_distance * 3 if TREE in self.needs else 0
        pairs = _pairs_cost(run, self.max_distance, held)
        return Cost(seconds + pairs.seconds, 2e-4 * min(self.samples, 1 << 24) + pairs.megabytes)


class RhmCorrelations(TokenCorrelations):
    name = "token_correlations"
    target = "syntaxlab.measures.statistics.token_correlations:of_rhm"
    needs: ClassVar = {TREE}


class _OfCorpus(_OfSource):
    """The base of measures of a corpus, which read it in the same tokens as the task does."""

    needs: ClassVar = {TEXT}

    unit: Annotated[str, Derived()] = "character"
    max_vocabulary: Filled = 0


class CorpusCorrelations(_OfCorpus, TokenCorrelations):
    name = "token_correlations"
    target = "syntaxlab.measures.statistics.token_correlations:of_corpus"


class GrammarCorrelations(TokenCorrelations):
    name = "token_correlations"
    target = "syntaxlab.measures.statistics.token_correlations:of_grammar"
    needs: ClassVar = {SAMPLE}
    seconds_a_sample = 5e-5

    sentence_length: Filled = 0


class TextCorrelations(_OfCorpus):
    """The correlation between two tokens against their distance, over a whole corpus."""

    name = "text_correlations"
    target = "syntaxlab.measures.statistics.text_correlations:measure"

    max_distance: MaxDistance = 64

    def cost(self, run: RunSpec) -> Cost:
        seconds, megabytes = _pairs_cost(run, self.max_distance)
        reading = 5e-9 * getattr(run.task.source, "size", 0) * self.max_distance
        return Cost(0.2 + reading + seconds, megabytes)


class _Theory(_OfSource):
    needs: ClassVar = {TREE}

    def cost(self, run: RunSpec) -> Cost:
        return Cost(0.3, 500)


class RhmTheory(_Theory):
    """The predicted sample size and the loss plateau of each level of a Random Hierarchy Model."""

    name = "rhm_theory"
    target = "syntaxlab.measures.statistics.rhm_theory:levels"


class BayesFloor(_Theory):
    """The least possible last-token loss on a Random Hierarchy Model, for a context length `t`."""

    name = "bayes_floor"
    target = "syntaxlab.measures.statistics.rhm_theory:floor"

    t: Filled = 0


class SymbolRecovery(Measure):
    """A measure of how well a clustering model recovers a Random Hierarchy Model's hidden symbols.

    At each level of the tree, it compares the model's clusters of sibling tuples with the true
    parent symbols.
    """

    name = "symbol_recovery"
    target = "syntaxlab.measures.statistics.symbol_recovery:measure"
    needs: ClassVar = {TREE, GROUPS}
    tasks: ClassVar = {"last_token"}

    strings: Strings = 16384

    @classmethod
    def suits(cls, run: RunSpec) -> bool:
        """Return whether this measure applies to the planned training run.

        The model must be one that clusters tuples of sibling symbols. Its input must be long enough
        to hold a whole tuple of sibling tokens before the tuple that contains the last token.
        """
        return super().suits(run) and run.task.longest >= 2 * getattr(run.task.source, "s", 2) - 1

    def cost(self, run: RunSpec) -> Cost:
        tokens = self.strings * getattr(run.task.source, "s", 2) ** getattr(run.task.source, "L", 1)
        loading = 1e-7 * run.task.size * run.task.longest  # the model's counts are rebuilt
        matching = 2e-6 * run.task.alphabet**2
        return Cost(
            0.1 + loading + 1e-7 * tokens + matching, run.task.cost().megabytes + 3e-5 * tokens
        )


TABLES = {
    "correlation_decay": ArtifactSpec(
        "syntaxlab.measures.statistics.tables:correlation_decay",
        ("token_correlations", "text_correlations"),
    ),
}
FIGURES = {
    "correlations": ArtifactSpec(
        "syntaxlab.measures.statistics.figures:token_correlations", ("token_correlations",)
    ),
    "symbol_recovery": ArtifactSpec(
        "syntaxlab.measures.statistics.recovery_figure:symbol_recovery",
        ("symbol_recovery",),
        against="P",
    ),
}
