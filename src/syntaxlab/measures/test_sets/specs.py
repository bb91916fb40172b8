"""The measure, tables and figure of a study's `tests`."""

from typing import Annotated, ClassVar, Literal

from syntaxlab.models.pretrained.specs import legal_words
from syntaxlab.spec.abilities import PRETRAINED
from syntaxlab.spec.artifacts import ArtifactSpec
from syntaxlab.spec.base import Cost, Measure, RunSpec
from syntaxlab.spec.settings import UNSTORED, Derived

#: How a test's text becomes a model's tokens. `tokenising.py` explains each way.
Tokenising = Literal["spaces", "words", "characters"]


class NamedTest(Measure):
    """A measure of a trained model's accuracy or loss on each item of one test set.

    The test set is one that the user's configuration names under the key `tests`.
    """

    name = "tests"
    target = "syntaxlab.measures.test_sets.of_run:measure"
    tasks: ClassVar = {"membership", "next_token", "transduction"}
    on_request = True

    #: Under the results folder: a test file's parsed contents, or a data set's examples.
    path: Annotated[str, Derived()]
    is_drawn: Annotated[bool, Derived()] = False  # the test is the test split of a data set
    has_truth: Annotated[bool, Derived()] = False  # its next-token distributions are known
    tokenising: Annotated[Tokenising, Derived()] = "spaces"
    word_order: Annotated[str, Derived()] = "normal"  # that a file's sentences are put in
    #: The tokens in a training example, for a model that was trained on windows of a corpus.
    window: Annotated[int | None, Derived()] = None

    strings: Annotated[int, Derived(), UNSTORED] = 0
    mean_length: Annotated[int, Derived(), UNSTORED] = 0
    oracle_seconds: Annotated[float, Derived(), UNSTORED] = 0.0

    def loaded_targets(self, run: RunSpec) -> list[str]:
        return []  # the code that draws a test is in its data set's hash, which `path` holds

    def cost(self, run: RunSpec) -> Cost:
        tokens = self.strings * self.mean_length
        scoring = run.verdict_seconds(self.strings, self.mean_length)
        scoring += 2e-8 * tokens * run.task.alphabet * run.task.by_position
        memory = 200 + run.task.cost().megabytes + 2e-4 * tokens
        return Cost(0.5 + scoring + self.oracle_seconds, memory)


class PretrainedTest(NamedTest):
    """A measure of a pretrained model's accuracy or loss on each item of one test set."""

    name = "tests"
    target = "syntaxlab.measures.test_sets.of_pretrained:measure"
    needs: ClassVar = {PRETRAINED}
    takes_pretrained = True

    alphabet: Annotated[int, Derived(), UNSTORED] = 0  # of the grammar that the test is drawn from

    def cost(self, run: RunSpec) -> Cost:
        assert run.model is not None
        passes = 0.8 + self.has_truth * legal_words(self.alphabet)  # prefixes are shared
        scoring = passes * self.strings * run.model.forward_seconds(self.mean_length)
        return Cost(0.5 + scoring + self.oracle_seconds, 2e-4 * self.strings * self.mean_length)


TABLES = {
    "tests": ArtifactSpec("syntaxlab.measures.test_sets.tables:tests", ("tests",)),
    "test_phenomena": ArtifactSpec("syntaxlab.measures.test_sets.tables:phenomena", ("tests",)),
    "test_items": ArtifactSpec("syntaxlab.measures.test_sets.tables:items", ("tests",)),
}
FIGURES = {"tests": ArtifactSpec("syntaxlab.measures.test_sets.figure:tests", ("tests",))}
