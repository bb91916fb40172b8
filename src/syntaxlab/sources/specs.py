"""The kinds of source that strings can come from, with their settings."""

import functools
import tempfile
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from syntaxlab.errors import InputError
from syntaxlab.sources import corpus
from syntaxlab.sources.corpora import PACKAGED
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.sources.words import count_words
from syntaxlab.spec.abilities import (
    CHART,
    LABELS,
    PAIRS,
    QUESTIONS,
    SAMPLE,
    SENTENCES,
    TEXT,
    TRANSDUCER,
    TREE,
)
from syntaxlab.spec.base import Source
from syntaxlab.spec.settings import UNSTORED, Derived, Seed, declared, setting
from syntaxlab.store import Record

Symbols = Annotated[int, Field(ge=2, le=2**15)]
Level = Annotated[int, Field(ge=1, le=12)]


class Grammar(Source):
    """A context-free grammar, whether built in or read from a file or a treebank."""

    name = "grammar"
    target = "syntaxlab.sources.grammars:language"
    offers: ClassVar = {SAMPLE, CHART}

    text: Annotated[str, Derived()]  # in standard form

    @property
    def alphabet(self) -> int:
        return self.text.count(" ", self.text.rfind("%tokens "))

    def described(self) -> str:
        rules = sum(line.endswith("]") for line in self.text.split("\n"))
        start = self.text.split(maxsplit=2)[1]
        return (
            f"a grammar of {rules:,} rules over {self.alphabet:,} tokens, which starts at {start}"
        )


class Program(Source):
    """A language that a Python program defines by a membership test and a sampler."""

    name = "program"
    target = "syntaxlab.sources.generated:language"
    offers: ClassVar = {SAMPLE}

    text: Annotated[str, Derived()] = ""  # of a user's file
    known: Annotated[str, Derived()] = ""  # or else the built-in one's name
    tokens: Annotated[int, Derived(), UNSTORED] = 0
    has_next_tokens: Annotated[bool, Derived(), UNSTORED] = True

    @property
    def alphabet(self) -> int:
        return self.tokens

    @property
    def knows_continuations(self) -> bool:
        return self.has_next_tokens


class Rhm(Source):
    """The Random Hierarchy Model of Cagnetta & Wyart 2024."""

    name = "rhm"
    target = "syntaxlab.sources.hierarchy:language"
    offers: ClassVar = {TREE, CHART}
    default_task = "last_token"

    L: Annotated[Level, setting("The number of levels in the hierarchy.")] = 3
    s: Annotated[int, setting("The number of children of each symbol.", ge=2, le=64)] = 2
    v: Annotated[
        Symbols, setting("The number of symbols on each level, which is also the number of tokens.")
    ] = 16
    m: Annotated[int, setting("The number of rules for each symbol.", ge=1, le=2**20)] = 4
    n_c: Annotated[
        Symbols | None,
        setting(
            "The number of root symbols, which are the classes of the task `root`. By default "
            "it is `v`."
        ),
    ] = None
    zipf: Annotated[
        float,
        setting(
            "The Zipf exponent a. If it is above 0, rule k on the level `zipf_level` has the "
            "weight k^−(1+a), and sentences are drawn with replacement.",
            ge=0,
            le=20,
        ),
    ] = 0.0
    zipf_level: Annotated[
        Level, setting("The level whose rules are Zipfian. Level 1 gives the tokens.")
    ] = 1
    grammar_seed: Annotated[Seed, setting("The seed from which the grammar's rules are drawn.")] = 0

    @property
    def alphabet(self) -> int:
        return self.v

    def check(self) -> None:
        if self.zipf_level > shape_of(self).L:
            raise InputError(f"zipf_level = {self.zipf_level} is above L = {self.L}.")


class Corpus(Source):
    """A text file, which a task reads by characters or by words."""

    name = "corpus"
    target = "syntaxlab.sources.corpus:Corpus"
    offers: ClassVar = {TEXT}
    default_task = "last_token"

    path: Annotated[str, Derived()]  # of its copy, under the results folder
    #: The file that planning reads, before the copy exists. A packaged text has none.
    original: Annotated[Path | None, Derived(), UNSTORED] = None
    size: Annotated[int, Derived(), UNSTORED] = 0  # in characters
    characters: Annotated[int, Derived(), UNSTORED] = 0  # distinct ones

    @property
    def alphabet(self) -> int:
        return self.characters

    def described(self) -> str:
        return f"a corpus of {self.size:,} characters, {self.characters:,} of them distinct"


@functools.cache
def corpus_length(source: Corpus, by_word: bool, drop_repeats: bool) -> int:
    """Return the corpus's length in characters, or in words if `by_word`.

    With `drop_repeats`, later copies of sentences and long passages are not counted.
    """
    if not (by_word or drop_repeats):
        return source.size
    with tempfile.TemporaryDirectory() as folder:
        if not (path := source.original):
            path = Path(folder, source.label)
            path.write_text(PACKAGED[source.label](), encoding="utf-8")
        text = corpus.Corpus(path, drop_repeats)
        return count_words(text) if by_word else text.size


class ListedStrings(Source):
    """The settings of a data source whose strings are listed in a user's file, and not generated.

    Each string belongs to the training, validation or test split.
    """

    noun: ClassVar[str]  # what messages call its strings

    path: Annotated[str, Derived()]
    #: For each split, how many strings have each length.
    lengths: Annotated[dict[str, dict[int, int]], Derived(), UNSTORED] = Field(default={})
    tokens: Annotated[int, Derived(), UNSTORED] = 0  # distinct ones

    @property
    def alphabet(self) -> int:
        return self.tokens

    def described(self) -> str:
        rows = {split: sum(counts.values()) for split, counts in self.lengths.items()}
        splits = ", ".join(f"{count:,} {split}" for split, count in rows.items())
        return f"{sum(rows.values()):,} {self.noun} over {self.tokens:,} tokens: {splits}"

    def count(self, split: str, max_length: int | None) -> int:
        """Return how many strings of a split have at most `max_length` tokens, if that is set."""
        counts = self.lengths[split].items()
        return sum(count for length, count in counts if not max_length or length <= max_length)


class Strings(ListedStrings):
    """A user's strings, each labelled legal or illegal."""

    name = "strings"
    target = "syntaxlab.tasks.membership.from_labelled:entries"
    offers: ClassVar = {LABELS}
    noun = "labelled strings"


class SentenceFile(ListedStrings):
    """A user's sentences, with their trees if they come from a treebank."""

    name = "sentences"
    target = "syntaxlab.sources.stored_sentences:stored_sentences"
    offers: ClassVar = {SENTENCES}
    default_task = "next_token"
    noun = "sentences"

    #: The kind of tree that the sentences have: `constituents`, `dependencies` or none.
    trees: Annotated[str | None, Derived(), UNSTORED] = None


class PairFile(ListedStrings):
    """A user's pairs of an input and an output. Its `lengths` are those of the inputs."""

    name = "pairs"
    target = "syntaxlab.sources.string_pairs:stored_pairs"
    offers: ClassVar = {PAIRS}
    default_task = "transduction"
    noun = "pairs of input and output"

    #: For each length of input outside the test split, the length of its longest output.
    longest_outputs: Annotated[dict[int, int], Derived(), UNSTORED] = Field(default={})


class DrawnPairs(Source):
    """The base class of sources that draw pairs of an input and an output."""

    default_task = "transduction"

    vocabulary: Annotated[tuple[str, ...], Derived(), UNSTORED] = ()

    @property
    def alphabet(self) -> int:
        return len(self.vocabulary)

    def described(self) -> str:
        return f"a program that maps inputs to outputs, over {self.alphabet:,} tokens"


class TransducerProgram(DrawnPairs):
    """A Python program that draws inputs and gives their outputs, as DeepMind's tasks do."""

    name = "transducer"
    target = "syntaxlab.sources.transducers:transducer"
    offers: ClassVar = {TRANSDUCER}

    text: Annotated[str, Derived()] = ""  # of a user's file
    known: Annotated[str, Derived()] = ""  # or else the built-in one's name
    has_output_length: Annotated[bool, Derived(), UNSTORED] = False


class QuestionFormation(DrawnPairs):
    """English sentences that are copied or turned into questions, after McCoy et al. 2020."""

    name = "question_formation"
    target = "syntaxlab.sources.questions:training_pair"
    offers: ClassVar = {QUESTIONS}


SOURCES = {kind.name: kind for kind in declared(globals(), Source)}


def stored_source(record: Record) -> Source:
    """Rebuild the settings of a source of strings from the dictionary that `Source.record` gave."""
    return SOURCES[record["kind"]](**{k: v for k, v in record.items() if k != "kind"})
