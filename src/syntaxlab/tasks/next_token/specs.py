"""The settings of the task `next_token`, for each kind of source."""

import functools
from pathlib import Path
from random import Random
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator

from syntaxlab.errors import InputError
from syntaxlab.grammar.withholding import Withholding, withheld
from syntaxlab.readers.textfile import stream_text
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Corpus, Rhm, SentenceFile
from syntaxlab.sources.word_order import NORMAL, checked_order, has_sentences
from syntaxlab.spec.abilities import CHART, POSITION_LOGITS, SAMPLE, SENTENCES, TEXT, TREE
from syntaxlab.spec.base import Cost, ExampleCount, Size, Source, Task
from syntaxlab.spec.recipe import LARGEST_AUTO_BATCH, Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Length, setting
from syntaxlab.tasks.next_token.sampler import Sentences, oracle_of, usual_cap
from syntaxlab.tasks.next_token.windows import PARTS, window_starts
from syntaxlab.tasks.specs import (
    IN_ARRAYS,
    ONE_BY_ONE,
    HeldOut,
    OnCorpus,
    OnListedStrings,
    Sampled,
    Withholds,
    tokens_cost,
)

USUAL_WINDOW, SHORTEST_WINDOW = 64, 2  # tokens

MaxVocabulary = Annotated[
    int,
    setting(
        "For `next_token` on words or sentences: the largest size of the vocabulary. It holds the "
        "commonest words that occur at least twice in the training text, and `<unk>` for all "
        "others.",
        ge=2,
        le=32_000,
    ),
]


class LanguageModelling(Task):
    """The base class of next-token prediction tasks, with their loss and training defaults."""

    recipe = Recipe(lr=0.01, warmup=50, decay=True, batch=128)

    @property
    def objective(self) -> str:
        return "syntaxlab.tasks.next_token.objective:Prediction"


class Reorders(Task):
    """A base class for language-modelling tasks that can reverse or shuffle a sentence's words."""

    word_order: Annotated[
        str,
        AfterValidator(checked_order),
        setting(
            "For `next_token`: the [order of each sentence's words](withholding.md#word-order). It "
            "is `normal`, `reversed`, `shuffled`, or `shuffled_within_3` for windows of 3 words."
        ),
    ] = NORMAL

    @property
    def is_reordered(self) -> bool:
        return self.word_order != NORMAL


class NextToken(LanguageModelling, Sampled):
    """The base class of next-token prediction tasks on a grammar or a corpus.

    These tasks sample their own validation and test examples, `held_out` of each.
    """

    members = "syntaxlab.tasks.next_token.from_language:members"

    P: Size = "fresh"
    held_out: HeldOut = 2000
    even_lengths: Annotated[bool, Derived()] = False  # every length is equally likely

    def validation_seconds(self) -> float:
        return self.oracle_seconds(min(200, self.held_out))  # found once, for the KL in the log


@functools.cache
def _checked_sampler(
    source: Source, longest: int, even_lengths: bool, limits: Withholding
) -> Sentences:
    """Return a cached sampler of strings of up to `longest` tokens from the language of `source`.

    `limits` gives the grammar rules and nesting depths to leave out, and `even_lengths` makes all
    lengths equally likely. One string is drawn as a test, so that impossible settings raise an
    error before any job runs.
    """
    sentences = Sentences(withheld(language_of(source), limits), longest, even_lengths, Random(0))
    string = sentences()
    if CHART in source.offers:
        oracle_of(sentences.language).next_tokens(string, sentences.weights)
    return sentences


class LanguageNextToken(NextToken, Withholds, Reorders):
    """Language modelling on strings from a grammar, or from a language defined in Python."""

    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_language:of_language"
    needs: ClassVar = {SAMPLE, POSITION_LOGITS}

    max_length: Annotated[
        Length | None,
        setting(
            "For `next_token` on a language: the most tokens in a string. By default it is 64, or "
            "up to 1,024 for a grammar whose strings are mostly longer."
        ),
    ] = None
    sampler: Annotated[
        Literal["recursive", "by_length"] | None,
        setting(
            "For `next_token` on a language: how strings are drawn. `recursive`, the default for a "
            "grammar, follows the rules' probabilities. `by_length` makes all lengths equally "
            "likely."
        ),
    ] = None

    def longest_example(self) -> int:
        return self.max_length or 0

    def _sampler(self) -> Sentences:
        return _checked_sampler(self.source, self.longest, self.even_lengths, Withholding.of(self))

    @property
    def grammar_rules(self) -> int:
        return len(self._sampler().language.form.binary) if CHART in self.source.offers else 0

    @property
    def usual_length(self) -> int:
        shares = self._sampler().shares
        return min(self.longest, round(2 * shares @ range(len(shares))))

    def resolved(self, recipe: Recipe | None) -> Self:
        has_grammar = CHART in self.source.offers
        if self.sampler == "recursive" and not has_grammar:
            raise InputError("sampler: recursive needs a grammar.")
        sampler = self.sampler or ("recursive" if has_grammar else "by_length")
        task = super().resolved(recipe)
        language = withheld(language_of(self.source), Withholding.of(task))
        longest = self.max_length or (usual_cap(language) if has_grammar else 64)
        return task.replace(
            sampler=sampler, max_length=longest, even_lengths=sampler == "by_length"
        )

    def check(self) -> None:
        self._sampler()
        super().check()

    def cost(self) -> Cost:
        strings = self.size + 2 * self.held_out
        seconds, megabytes = tokens_cost(strings * self.usual_length, ONE_BY_ONE / 2)
        return Cost(seconds + self.sampling_seconds(strings), megabytes)


class RhmNextToken(NextToken):
    """Language modelling on sentences drawn from a Random Hierarchy Model."""

    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_rhm:of_rhm"
    needs: ClassVar = {TREE, POSITION_LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Rhm, Derived(), UNSTORED]

    def longest_example(self) -> int:
        return shape_of(self.source).length


@functools.cache
def _is_prose(path: Path) -> bool:
    """Return whether most of the opening text of the corpus at `path` is in multi-word sentences.

    Only such a corpus has a word order that can be reversed or shuffled.
    """
    return has_sentences(next(stream_text(path)))


class CorpusNextToken(NextToken, OnCorpus, Reorders):
    """Language modelling on windows of a corpus, by characters or by words."""

    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_corpus:of_corpus"
    needs: ClassVar = {TEXT, POSITION_LOGITS}
    seconds_a_token = IN_ARRAYS

    source: Annotated[Corpus, Derived(), UNSTORED]
    P: Annotated[
        ExampleCount,
        setting(
            "For `next_token` on a corpus: the number of training windows. `all` is every window "
            "of the text. `auto` is the same, up to steps × batch. `fresh` reads those windows "
            "once each, and stops when they end."
        ),
    ] = "auto"
    max_length: Annotated[
        Length | None,
        setting(
            "For `next_token` on a corpus: the number of tokens in a window. By default it is 64, "
            "or a tenth of a very short text."
        ),
    ] = None
    unit: Annotated[
        Literal["character", "word"],
        setting("For `next_token` on a corpus: whether a token is a `character` or a `word`"),
    ] = "character"
    max_vocabulary: MaxVocabulary = 4000

    @property
    def by_word(self) -> bool:
        return self.unit == "word"

    @property
    def alphabet(self) -> int:
        return self.max_vocabulary if self.by_word else super().alphabet

    def longest_example(self) -> int:
        if self.max_length or self.P == 0:  # a study with no model cuts no windows
            return self.max_length or USUAL_WINDOW
        return max(SHORTEST_WINDOW, min(USUAL_WINDOW, self.text_length() // PARTS))

    def available_examples(self) -> int:
        length = self.longest_example()
        remedy = "Lower max_length." if length > SHORTEST_WINDOW else "Use a longer text."
        self.require_tokens(PARTS * length, remedy)
        return len(window_starts(self.text_length(), length)["train"])

    def resolved(self, recipe: Recipe | None) -> Self:
        task = super().resolved(recipe).replace(max_length=self.longest_example())
        if self.P != "auto" or not recipe:
            return task
        batch = LARGEST_AUTO_BATCH if recipe.batch == "auto" else recipe.batch
        return task.replace(P=min(task.size, recipe.steps * batch))

    def check(self) -> None:
        if self.is_reordered and self.source.original and not _is_prose(self.source.original):
            raise InputError(
                f"word_order: {self.word_order} moves words within sentences, and most of this "
                "text has no spaces between words or no ends of sentences. Put one sentence on "
                "each line, and set `read_as: sentences`."
            )
        super().check()

    def cost(self) -> Cost:
        seconds, megabytes = super().cost()
        moved = self.source.size * self.is_reordered
        return Cost(seconds + 6e-7 * moved, megabytes + 8e-6 * moved)


class SentenceNextToken(LanguageModelling, OnListedStrings, Reorders):
    """Language modelling on a user's file of sentences, with one whole sentence in each example."""

    name = "next_token"
    target = "syntaxlab.tasks.next_token.from_sentences:of_sentences"
    needs: ClassVar = {SENTENCES, POSITION_LOGITS}
    example_noun = "sentence"

    source: Annotated[SentenceFile, Derived(), UNSTORED]
    P: Annotated[
        ExampleCount,
        setting(
            "For `next_token` on sentences: the number of training sentences. `all` is the whole "
            "training split. `fresh` reads each sentence once, and stops when they end."
        ),
    ] = "all"
    max_length: Annotated[
        Length | None,
        setting(
            "For `next_token` on sentences: longer sentences are left out of training and "
            "validation, and are still tested. By default there is no limit."
        ),
    ] = None
    max_vocabulary: MaxVocabulary = 4000

    @property
    def alphabet(self) -> int:
        return min(self.max_vocabulary, self.source.alphabet + 1)

    def longest_example(self) -> int:
        """Return the length of the longest sentence in any split, since a model reads them all."""
        return max(max(lengths) for lengths in self.source.lengths.values())

    @property
    def usual_length(self) -> int:
        counts = self.source.lengths["train"]
        mean = sum(length * count for length, count in counts.items()) / sum(counts.values())
        return min(self.max_length or self.longest, round(2 * mean) + 1)
