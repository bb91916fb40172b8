"""The settings of the task `last_token`, for each kind of source."""

from typing import Annotated, ClassVar, Literal, Self

from syntaxlab.errors import InputError
from syntaxlab.sources.corpus import MAX_VOCABULARY
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.sources.languages import language_of, member_length
from syntaxlab.sources.specs import Corpus, Rhm
from syntaxlab.spec.abilities import LOGITS, SAMPLE, TEXT, TREE
from syntaxlab.spec.base import ExampleCount
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, setting
from syntaxlab.tasks.last_token.positions import MAX_CONTEXT, SHORTEST_TEXT, count_targets
from syntaxlab.tasks.specs import EARLY_STOP, IN_ARRAYS, OnCorpus, OnRhm, Sampled

USUAL_WINDOWS = 4096


class LastToken(Sampled):
    """The base settings for predicting a sequence's last token from the tokens before it."""

    recipe = EARLY_STOP

    t: Annotated[
        Length | None,
        setting(
            "For `last_token` on a language: the number of tokens of context. By default it is the "
            "whole sentence before its last token."
        ),
    ] = None

    def longest_example(self) -> int:
        return self.t or 0

    def most_context(self) -> int:
        """Return the greatest number of context tokens that can precede the token to predict."""
        raise NotImplementedError

    def resolved(self, recipe: Recipe | None) -> Self:
        most = self.most_context()
        if self.t and self.t > most:
            raise InputError(f"t = {self.t} is too long: the context has at most {most} tokens.")
        return super().resolved(recipe).replace(t=self.t or most)


class GrammarLastToken(LastToken):
    """The task of predicting the last token of sentences of one fixed length.

    The sentences come from a grammar, or from a language defined in Python code.
    """

    name = "last_token"
    target = "syntaxlab.tasks.last_token.from_language:last_token"
    needs: ClassVar = {SAMPLE, LOGITS}

    sentence_length: Annotated[
        int,
        setting(
            "For `last_token` on a grammar or a program: the length of the sentences", ge=2, le=4096
        ),
    ] = 16

    def most_context(self) -> int:
        if (length := member_length(language_of(self.source), self.sentence_length)) < 2:
            raise InputError("the language's strings have only one token, so there is no context.")
        return length - 1


class RhmLastToken(LastToken, OnRhm):
    """Predicting the last token of a Random Hierarchy Model's sentences."""

    name = "last_token"
    target = "syntaxlab.tasks.last_token.from_rhm:last_token"
    needs: ClassVar = {TREE, LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Rhm, Derived(), UNSTORED]

    def most_context(self) -> int:
        return shape_of(self.source).length - 1


class CorpusLastToken(LastToken, OnCorpus):
    """The task of predicting a character or a word of a corpus from the `t` tokens before it."""

    name = "last_token"
    target = "syntaxlab.tasks.last_token.from_corpus:last_token"
    needs: ClassVar = {TEXT, LOGITS}

    source: Annotated[Corpus, Derived(), UNSTORED]
    P: Annotated[
        ExampleCount,
        setting(
            "For `last_token` on a corpus: the number of training windows. `auto` is 4,096, or all "
            "that a smaller text holds. `fresh` reads up to steps × batch windows, each once."
        ),
    ] = "auto"
    t: Annotated[
        Length | None,
        setting("For `last_token` on a corpus: the number of tokens of context, at most 64"),
    ] = 15
    unit: Annotated[
        Literal["character", "word"],
        setting("For `last_token` on a corpus: whether a token is a `character` or a `word`"),
    ] = "character"
    max_vocabulary: Annotated[
        int,
        setting(
            "For `last_token` on words: the largest size of the vocabulary. It holds the commonest "
            "words that occur at least twice in the whole text, and `<unk>` for all others.",
            ge=2,
            le=MAX_VOCABULARY,
        ),
    ] = 2000

    @property
    def by_word(self) -> bool:
        return self.unit == "word"

    @property
    def alphabet(self) -> int:
        return self.max_vocabulary if self.by_word else super().alphabet

    def most_context(self) -> int:
        return MAX_CONTEXT

    def available_examples(self) -> int:
        self.require_tokens(SHORTEST_TEXT, "Use a longer text.")
        return count_targets(self.text_length(), "train")

    def resolved(self, recipe: Recipe | None) -> Self:
        task = super().resolved(recipe)
        return task.replace(P=min(task.size, USUAL_WINDOWS)) if self.P == "auto" else task
