"""The task `next_token` on each source that has it."""

import functools
from random import Random
from typing import Annotated, ClassVar, Literal, Self

from syntaxlab.errors import InputError
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Corpus, Rhm
from syntaxlab.spec.abilities import CHART, POSITION_LOGITS, SAMPLE, TEXT, TREE
from syntaxlab.spec.base import Cost, Size, Source
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, setting
from syntaxlab.tasks.next_token.sampler import Sentences, usual_cap
from syntaxlab.tasks.specs import IN_ARRAYS, ONE_BY_ONE, HeldOut, Sampled, tokens_cost


class NextToken(Sampled):
    members = "syntaxlab.tasks.next_token.from_language:members"
    objective = "syntaxlab.tasks.next_token.objective:Prediction"
    recipe = Recipe(lr=0.01, warmup=50, decay=True, batch=128)

    P: Size = "fresh"
    held_out: HeldOut = 2000
    even_lengths: Annotated[bool, Derived()] = False  # every length is equally likely

    def counted(self, recipe: Recipe) -> Self:
        return self.resolved(recipe)


@functools.cache
def _sentences(source: Source, longest: int, even_lengths: bool) -> Sentences:
    sentences = Sentences(language_of(source), longest, even_lengths, Random(0))
    if sentences.has_truth:
        sentences.truth(sentences())
    return sentences


class LanguageNextToken(NextToken):
    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_language:of_language"
    needs: ClassVar = {SAMPLE, POSITION_LOGITS}

    max_length: Annotated[
        Length | None,
        setting("For `next_token`: 64, or more for a grammar whose strings are mostly longer"),
    ] = None
    sampler: Annotated[
        Literal["recursive", "by_length"] | None,
        setting("For `next_token`: `recursive` for a grammar, or `by_length`, every length alike"),
    ] = None

    def longest_example(self) -> int:
        return self.max_length or 0

    @property
    def usual_length(self) -> int:
        shares = _sentences(self.source, self.longest, self.even_lengths).shares
        return min(self.longest, round(2 * shares @ range(len(shares))))

    def resolved(self, recipe: Recipe | None) -> Self:
        has_grammar = CHART in self.source.offers
        if self.sampler == "recursive" and not has_grammar:
            raise InputError("sampler: recursive needs a grammar.")
        sampler = self.sampler or ("recursive" if has_grammar else "by_length")
        longest = self.max_length or (usual_cap(language_of(self.source)) if has_grammar else 64)
        task = super().resolved(recipe)
        return task.replace(
            sampler=sampler, max_length=longest, even_lengths=sampler == "by_length"
        )

    def check(self) -> None:
        _sentences(self.source, self.longest, self.even_lengths)
        super().check()

    def cost(self) -> Cost:
        return tokens_cost((self.size + 2 * self.held_out) * self.usual_length, ONE_BY_ONE / 2)


class RhmNextToken(NextToken):
    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_rhm:of_rhm"
    needs: ClassVar = {TREE, POSITION_LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Rhm, Derived(), UNSTORED]

    def longest_example(self) -> int:
        return shape_of(self.source).length


class CorpusNextToken(NextToken):
    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_corpus:of_corpus"
    needs: ClassVar = {TEXT, POSITION_LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Corpus, Derived(), UNSTORED]
    max_length: Annotated[Length, setting("For a corpus: the tokens in a window")] = 64
    unit: Annotated[
        Literal["character", "word"], setting("A token of a corpus: a `character` or a `word`")
    ] = "character"
    max_vocabulary: Annotated[
        int, setting("All but so many of the commonest words are `<unk>`", ge=2, le=32_000)
    ] = 4000
    once: Annotated[bool, Derived()] = False  # P is only a limit, and no window is read twice

    def counted(self, recipe: Recipe) -> Self:
        return super().counted(recipe).replace(once=self.P == "fresh")

    def longest_example(self) -> int:
        return self.max_length

    @property
    def alphabet(self) -> int:
        return self.max_vocabulary if self.unit == "word" else super().alphabet

    def check(self) -> None:
        if self.source.size < 10 * self.longest:
            raise InputError("it is shorter than ten windows. Lower max_length.")
        super().check()
