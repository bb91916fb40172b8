"""The settings of the task `last_token`, for each kind of source."""

from typing import Annotated, ClassVar, Self

from syntaxlab.errors import InputError
from syntaxlab.sources import corpus
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.sources.languages import language_of, member_length
from syntaxlab.sources.specs import Corpus, Rhm
from syntaxlab.spec.abilities import LOGITS, SAMPLE, TEXT, TREE
from syntaxlab.spec.base import Cost
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, setting
from syntaxlab.tasks.specs import EARLY_STOP, IN_ARRAYS, OnRhm, Sampled

Context = Annotated[Length | None, setting("Tokens of context, if not the whole sentence")]


class LastToken(Sampled):
    recipe = EARLY_STOP

    t: Context = None

    def longest_example(self) -> int:
        return self.t or 0

    def most_context(self) -> int:
        raise NotImplementedError

    def resolved(self, recipe: Recipe | None) -> Self:
        most = self.most_context()
        if self.t and self.t > most:
            raise InputError(f"t = {self.t} is too long: the context has at most {most} tokens.")
        return super().resolved(recipe).replace(t=self.t or most)


class GrammarLastToken(LastToken):
    name = "last_token"
    target = "syntaxlab.tasks.last_token.from_language:last_token"
    needs: ClassVar = {SAMPLE, LOGITS}

    sentence_length: Annotated[int, setting("The length of its strings", ge=2, le=4096)] = 16

    def most_context(self) -> int:
        if (length := member_length(language_of(self.source), self.sentence_length)) < 2:
            raise InputError("its strings are too short to have a context.")
        return length - 1


class RhmLastToken(LastToken, OnRhm):
    name = "last_token"
    target = "syntaxlab.tasks.last_token.from_rhm:last_token"
    needs: ClassVar = {TREE, LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Rhm, Derived(), UNSTORED]

    def most_context(self) -> int:
        return shape_of(self.source).length - 1


class CorpusLastToken(LastToken):
    name = "last_token"
    target = "syntaxlab.tasks.last_token.from_corpus:last_token"
    needs: ClassVar = {TEXT, LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Corpus, Derived(), UNSTORED]
    t: Context = 15

    def most_context(self) -> int:
        return corpus.MAX_CONTEXT

    def check(self) -> None:
        if self.size > (most := corpus.room(self.source.size, "train")):
            raise InputError(f"P = {self.P} is too large: it has room for {most} training windows.")
        super().check()

    def cost(self) -> Cost:
        seconds, megabytes = super().cost()
        return Cost(seconds + 3e-8 * self.source.size, megabytes)
