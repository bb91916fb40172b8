"""The measures, tables and figures of a language model, with their settings."""

from typing import Annotated, ClassVar, Self

from syntaxlab.measures.specs import Strings
from syntaxlab.models.pretrained.specs import legal_words
from syntaxlab.sources.specs import SentenceFile
from syntaxlab.spec.abilities import CHART, PRETRAINED, SAMPLE, SENTENCES, Ability
from syntaxlab.spec.artifacts import ArtifactSpec, as_measured
from syntaxlab.spec.base import Cost, Measure, RunSpec, Task
from syntaxlab.spec.settings import SampleSize, Swept, setting

MOST_RULES = 2000  # binary ones, in a grammar whose KL is given by rule


def _within(most: int, budget: float, task: Task) -> int:
    """Return how many strings to sample for `task`: `most`, or fewer if its strings are long.

    A string is taken to cost the square of the task's usual string length. The count is cut until
    the total cost fits `budget`, but it is never cut below 20.
    """
    return min(most, max(20, int(budget / task.usual_length**2)))


class LanguageModel(Measure):
    """Settings for measuring a language model's loss and its KL divergence from the truth.

    The KL is measured only where the data's exact next-token distribution is known.
    """

    name = "language_model"
    target = "syntaxlab.measures.language_model.losses:measure"
    tasks: ClassVar = {"next_token"}

    own_samples: Annotated[
        int,
        SampleSize(),
        setting(
            "The number of strings to draw from the model. Fewer are drawn where strings are long.",
            ge=0,
            le=100_000,
        ),
    ] = 500
    longer: Annotated[
        int,
        SampleSize(),
        setting(
            "The number of extra test strings that are up to twice as long as those of training.",
            ge=0,
            le=100_000,
        ),
    ] = 50

    def resolved(self, task: Task) -> Self:
        return self.replace(own_samples=_within(self.own_samples, 8000 * self.own_samples, task))

    def cost(self, run: RunSpec) -> Cost:
        task = run.task
        oracle = task.oracle_seconds(getattr(task, "held_out", 0))
        oracle += task.oracle_seconds(self.longer, 3 * task.longest // 2)
        return Cost(3 + 0.15 * task.usual_length + oracle, 300 + task.cost().megabytes)


def _next_word_seconds(run: RunSpec, strings: int) -> float:
    """Estimate a pretrained model's time to score the legal words at each position of strings."""
    assert run.model is not None
    words = legal_words(run.task.alphabet) if CHART in run.task.source.offers else 1
    return strings * words * run.model.forward_seconds(run.task.usual_length // 2 + 1)


class PretrainedLanguageModel(Measure):
    """A measure of a pretrained model's loss for each word, and its KL from the truth."""

    name = "language_model"
    target = "syntaxlab.measures.language_model.of_pretrained:measure"
    needs: ClassVar = {PRETRAINED}
    tasks: ClassVar = {"next_token"}
    takes_pretrained = True

    @classmethod
    def missing(cls, run: RunSpec) -> set[Ability]:
        has_sentences = {SAMPLE, CHART, SENTENCES} & run.task.source.offers
        return super().missing(run) | (set() if has_sentences else {SENTENCES})

    def cost(self, run: RunSpec) -> Cost:
        task, source = run.task, run.task.source
        strings = getattr(task, "held_out", 0)
        if isinstance(source, SentenceFile):
            strings = source.count("test", None)
        scoring = 0.7 * _next_word_seconds(run, strings)  # the strings share prefixes
        return Cost(1 + scoring + task.oracle_seconds(strings), 200 + task.cost().megabytes)


class InContext(Measure):
    """Settings for measuring how well a pretrained model learns a grammar from its context."""

    name = "in_context"
    target = "syntaxlab.measures.language_model.in_context:measure"
    needs: ClassVar = {PRETRAINED, CHART}
    tasks: ClassVar = {"next_token"}
    takes_pretrained = on_request = True

    context_sentences: Annotated[
        int,
        Swept((0, 1, 2, 4, 8, 16, 32)),
        setting(
            "The number k of sampled sentences that the model reads before each test string.",
            ge=0,
            le=10_000,
        ),
    ] = 0
    ngram_order: Annotated[
        int,
        setting("The order of the n-gram baseline, which counts the same sentences.", ge=1, le=8),
    ] = 2
    strings: Strings = 50

    def cost(self, run: RunSpec) -> Cost:
        assert run.model is not None
        context = self.context_sentences * (run.task.usual_length // 2 + 1)
        scoring = _next_word_seconds(run, self.strings)
        scoring += self.strings * run.model.forward_seconds(context)
        return Cost(1 + scoring + 2 * run.task.oracle_seconds(self.strings), 300)


class MinimalPairs(Measure):
    """Settings for testing a model on legal and illegal strings that differ in one token."""

    name = "minimal_pairs"
    target = "syntaxlab.measures.language_model.minimal_pairs:measure"
    needs: ClassVar = {CHART}
    tasks: ClassVar = {"membership", "next_token"}
    takes_pretrained = True

    members: Annotated[
        int,
        SampleSize(),
        setting(
            "The number of members to search for minimal pairs. Fewer are used where strings "
            "are long.",
            ge=20,
            le=10**6,
        ),
    ] = 8000
    pairs: Annotated[
        int,
        SampleSize(),
        setting("The most pairs to keep for each size of `window`.", ge=1, le=100_000),
    ] = 200

    def resolved(self, task: Task) -> Self:
        return self.replace(members=_within(self.members, 1000 * self.members, task))

    def cost(self, run: RunSpec) -> Cost:
        drawing = 1e-3 * self.members + run.task.sampling_seconds(2 * self.members)
        length = run.task.usual_length // 2 if run.is_pretrained else run.task.longest  # no padding
        return Cost(drawing + run.verdict_seconds(10 * self.pairs, length))


class KlByRule(Measure):
    """Settings for splitting a language model's KL divergence among grammar rules over training."""

    name = "kl_by_rule"
    target = "syntaxlab.measures.language_model.kl_by_rule:measure"
    needs: ClassVar = {SAMPLE, CHART}
    tasks: ClassVar = {"next_token"}
    on_request = over_training = True

    strings: Annotated[
        int,
        SampleSize(),
        setting(
            "The number of derivations to score. Fewer are drawn where strings are long.",
            ge=20,
            le=100_000,
        ),
    ] = 1000

    @classmethod
    def suits(cls, run: RunSpec) -> bool:
        is_trained = run.recipe is not None
        return super().suits(run) and is_trained and run.task.grammar_rules <= MOST_RULES

    def resolved(self, task: Task) -> Self:
        return self.replace(strings=_within(self.strings, 2000 * self.strings, task))

    def cost(self, run: RunSpec) -> Cost:
        task, snapshots = run.task, len(run.recipe.snapshots) if run.recipe else 0
        matching = 4e-6 * self.strings * task.usual_length * (10 + task.grammar_rules)
        scoring = run.verdict_seconds(self.strings, task.usual_length // 2) + 2e-4 * self.strings
        return Cost(2 + matching + task.oracle_seconds(self.strings) + snapshots * scoring, 300)


TABLES = {
    "language_model": ArtifactSpec(
        "syntaxlab.measures.language_model.tables:language_model", ("language_model",)
    ),
    "language_model_parts": ArtifactSpec(
        "syntaxlab.measures.language_model.tables:parts", ("language_model",)
    ),
    "minimal_pair_strings": as_measured("minimal_pairs"),
    "minimal_pairs": ArtifactSpec(
        "syntaxlab.measures.language_model.tables:minimal_pairs", ("minimal_pairs",)
    ),
    "minimal_pair_kinds": ArtifactSpec(
        "syntaxlab.measures.language_model.tables:pairs_by_kind", ("minimal_pairs",)
    ),
}
FIGURES = {
    "kl_by_rule": ArtifactSpec(
        "syntaxlab.measures.language_model.figures.rules:kl_by_rule", ("kl_by_rule",)
    ),
    "language_model": ArtifactSpec(
        "syntaxlab.measures.language_model.figures.losses:language_model", ("language_model", "log")
    ),
    "in_context": ArtifactSpec(
        "syntaxlab.measures.language_model.figures.in_context:in_context", ("in_context",)
    ),
    "data_steps": ArtifactSpec(
        "syntaxlab.measures.language_model.figures.losses:data_steps",
        ("language_model", "probes"),
        general=False,
        table="language_model_parts",
    ),
    "minimal_pairs": ArtifactSpec(
        "syntaxlab.measures.language_model.figures.minimal_pairs:minimal_pairs",
        ("minimal_pairs",),
        table="minimal_pair_kinds",
    ),
}
