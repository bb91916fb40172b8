"""The Python interface. `docs/python.md` describes it."""

import functools
import logging
import math
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar import files
from syntaxlab.grammar.cfg import Grammar
from syntaxlab.grammar.derivations import Derivation, Derivations
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.oracle import ANY_LENGTH, Oracle
from syntaxlab.grammar.sampling import MAX_LENGTH
from syntaxlab.grammar.trees import Parser
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.readers.textfile import read_text
from syntaxlab.sources import generated
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.sources.pair_samples import BUILTIN_PAIRS, pair_sampler
from syntaxlab.store.home import bundled

if TYPE_CHECKING:
    import pandas as pd

    from syntaxlab.measures.test_sets.sentences import Scored
    from syntaxlab.training.run import Run

String = str | Sequence[str]  # tokens separated by spaces, or one by one
_opened: list[Path] = []  # the results folders that `load_table` has read


def words(string: String) -> list[str]:
    """Return a string's tokens in Unicode's form NFC. Text is split at white space."""
    parts = string.split() if isinstance(string, str) else string
    return [unicodedata.normalize("NFC", part) for part in parts]


class TextGrammar:
    """A language whose methods take and return strings as text, as `load_grammar` gives it.

    A string is either text with spaces between its tokens, or a sequence of tokens. A language that
    is defined by a program has no grammar, and supports only `accepts` and `sample`.
    """

    def __init__(self, language: Any, name: str = "grammar") -> None:
        self._name = name
        self._language, self.tokens = language, language.tokens
        self._numbers = {token: number for number, token in enumerate(self.tokens)}

    @property
    def _parsed(self) -> Language:
        """Return the `Language`, or raise `InputError` if the language has no grammar."""
        if not isinstance(self._language, Language):
            raise InputError("this language has no grammar, so it can only accept and sample.")
        return self._language

    @property
    def _grammar(self) -> Grammar:
        return self._parsed.grammar

    @property
    def nonterminals(self) -> tuple[str, ...]:
        return tuple(map(str, self._grammar.nonterminals))

    def _encode(self, string: String) -> tuple[int, ...]:
        """Return the string's token numbers, or raise `InputError` for an unknown token."""
        try:
            return tuple(self._numbers[word] for word in words(string))
        except KeyError as error:
            raise InputError(f"the token {error} is not in the grammar's alphabet.") from None

    def _in_alphabet(self, string: String) -> bool:
        return self._numbers.keys() >= set(words(string))

    def accepts(self, string: String) -> bool:
        """Return whether the string is in the language. One with an unknown token is not."""
        return self._in_alphabet(string) and self._language.accepts(self._encode(string))

    def chart(self, string: String) -> np.ndarray:
        """Return the CKY chart [non-terminal, i, j], in the order of `nonterminals`.

        An entry says whether the non-terminal derives tokens i to j, inclusive.
        """
        return self._parsed.chart(self._encode(string))

    def depth(self, string: String) -> int:
        """Return how many centre-embeddings are nested in the string's shallowest parse.

        The string must be in the language.
        """
        return self._parsed.depth(self._encode(string))

    embedding_depth = depth

    @functools.cached_property
    def _oracle(self) -> Oracle:
        return Oracle(self._grammar)

    @functools.cached_property
    def _parser(self) -> Parser:
        return Parser(self._grammar, self._oracle)

    def log_probability(self, string: String) -> float:
        """Return the natural log of the string's probability, or -inf for a non-member.

        Use this for long strings, whose probability is too small for a float.
        """
        return (
            self._oracle.log_probability(self._encode(string))
            if self._in_alphabet(string)
            else -math.inf
        )

    def probability(self, string: String) -> float:
        """Return the total probability of the string's parses, which is 0 for a non-member.

        If the grammar's derivations can go on forever, the probabilities of all strings sum to less
        than 1. The result is not renormalised to make up for that.
        """
        return math.exp(self.log_probability(string))

    def next_token(self, prefix: String, max_length: int | None = None) -> dict[str | None, float]:
        """Return the probability of each token that may follow `prefix`, with None for the end.

        The probabilities are conditioned on the string being finite, and on its having at most
        `max_length` tokens if that is given. Raise `InputError` if no such member has this prefix.
        """
        string, lengths, within = self._encode(prefix), ANY_LENGTH, ""
        if max_length is not None:
            if max_length < len(string):
                raise InputError(f"the prefix has more than max_length = {max_length} tokens.")
            lengths = self._oracle.weighing(np.ones(max_length + 1))
            within = f" of at most {max_length} tokens"
        logs = self._oracle.next_tokens(string, lengths)[-1]
        if np.isnan(logs).any():
            raise InputError(f"no member{within} begins with {' '.join(words(prefix))!r:.80}.")
        pairs = zip([*self.tokens, None], logs.tolist(), strict=True)
        return {token: math.exp(log) for token, log in pairs if log > -math.inf}

    def parse(self, string: String) -> str:
        """Return the string's most probable parse, as text that `nltk.Tree.fromstring` reads."""
        if (tree := self._parser.parse(self._encode(string))) is None:
            raise InputError(f"{' '.join(words(string))!r:.80} is not in the language.")
        return tree

    @functools.cached_property
    def _derivations(self) -> Derivations:
        return Derivations(self._grammar)

    def _draw(
        self, length: int | None, count: int, seed: int, longest: int
    ) -> Iterator[Derivation]:
        """Yield `count` random derivations of strings that have exactly `length` tokens.

        If `length` is None, the strings may have any number of tokens up to `longest`.
        """
        random, abandoned = scalar_rng(seed, "sample"), 0
        for _ in range(count):
            if length is None:
                derivation, longer = self._derivations.draw(random, longest)
                abandoned += longer
                yield derivation
            else:
                yield self._derivations.draw_of_length(random, length)
        if abandoned:
            message = "warning: %d of %d draws had over %d tokens, and were drawn again."
            logging.getLogger(__name__).warning(message, abandoned, abandoned + count, longest)

    def sample(
        self,
        length: int | None = None,
        count: int = 1,
        seed: int = 0,
        *,
        trees: bool = False,
        max_length: int = MAX_LENGTH,
    ) -> list[str]:
        """Return `count` random strings of the language, drawn with the grammar's probabilities.

        Each has exactly `length` tokens if that is set, and otherwise at most `max_length`. With
        `trees`, return each string's derivation instead, as text that `nltk.Tree.fromstring` reads.
        """
        if isinstance(self._language, Language):
            drawn = self._draw(length, count, seed, max_length)
            return [each.tree if trees else " ".join(each.words) for each in drawn]
        if trees or length is None:
            raise InputError("this language has no grammar, so it needs a length and has no trees.")
        random = scalar_rng(seed, "sample")
        strings = (self._language.sample(length, random) for _ in range(count))
        return [" ".join(self.tokens[number] for number in string) for string in strings]

    def pairs(
        self, count: int = 1000, seed: int = 0, *, max_length: int | None = None
    ) -> list[dict[str, Any]]:
        """Generate minimal pairs, each as a record with BLiMP's keys, such as `sentence_good`.

        The bad sentence differs from the good one in one token. It is not in the language, although
        each of its trigrams occurs in some sentence that is. A small language may give fewer than
        `count` pairs, with a warning.
        """
        from syntaxlab.measures.language_model.blimp_export import blimp_pairs

        pairs = blimp_pairs(self._parsed, self._name, count, max_length, scalar_rng(seed, "pairs"))
        if len(pairs) < count:
            logging.getLogger(__name__).warning("warning: only %d pairs were found.", len(pairs))
        return pairs


def load_grammar(source: str | Path) -> TextGrammar:
    """Load a built-in language by name, or a grammar, treebank or Python language from a file."""
    source = bundled(source) if isinstance(source, str) else Path(bundled(str(source)))
    if (path := Path(source).expanduser()).suffix == ".py":
        return TextGrammar(generated.from_text(read_text(path), str(source)))
    if source in LANGUAGES and not path.is_file():
        return TextGrammar(generated.ProgramLanguage(LANGUAGES[str(source)], str(source)))
    if source in BUILTIN_PAIRS and not path.is_file():
        raise InputError(f"{source} maps inputs to outputs, so it can only be sampled and learned.")
    known = *LANGUAGES, *BUILTIN_PAIRS
    return TextGrammar(Language(files.load_grammar(source, also_known=known)), path.stem)


def sample_pairs(
    source: str | Path,
    length: int | None = None,
    count: int = 1,
    seed: int = 0,
    *,
    withheld: bool = False,
) -> list[tuple[str, str]]:
    """Return `count` random inputs with their outputs, from a built-in source or a Python file.

    Each input has `length` tokens if that is set. With `withheld`, `question_formation` gives the
    questions that training never has.
    """
    draw, random = pair_sampler(str(source), length, withheld), scalar_rng(seed, "sample")
    pairs = (draw(random) for _ in range(count))
    return [(" ".join(pair.tokens), " ".join(pair.output)) for pair in pairs]


def load_table(name: str, results: str | Path = "results") -> "pd.DataFrame":
    """Return the table of this name from a results folder, as a pandas DataFrame.

    It warns if the table lacks results because their jobs failed.
    """
    from syntaxlab.store.parquet import read_table

    folder = Path(results) / "tables"
    if not (path := folder / f"{name}.parquet").exists():
        known = [path.stem for path in folder.glob("*.parquet")]
        raise InputError(
            f"{path}: no such table.{suggestion(name, known) or ' Run the workflow first.'}"
        )
    _opened.append(Path(results).resolve())
    table, metadata = read_table(path)
    if missing := metadata.get("missing"):
        cause = f"{path} lacks {len(missing)} results whose jobs failed, such as: {missing[0]}."
        warnings.warn(cause, stacklevel=2)
    return table.to_pandas()


def _find_run(folder: Path) -> Path:
    """Return the folder of a run (one trained model), given a path that may be relative.

    Results tables name a run as `runs/NAME`, relative to their results folder. Such a path is
    looked for in the results folders that `load_table` has read, latest first, and then in
    `./results` and its subfolders. The example model is found in an installed package too.
    """
    if folder.exists() or folder.parent != Path("runs"):
        return Path(bundled(str(folder)))
    roots = *reversed(_opened), Path("results"), *sorted(Path("results").glob("*/"))
    return next((root / folder for root in roots if (root / folder).is_dir()), folder)


def load_run(
    folder: str | Path,
    at: int | None = None,
    device: str = "cpu",
    results: str | Path | None = None,
) -> "Run":
    """Load a run (one trained model, with its settings) from its folder.

    `folder` may be a value from the column `run` of a results table, such as `runs/NAME`. It is
    then relative to the folder `results`, which is searched for if it is not given. `at` selects
    the checkpoint of that training step.
    """
    from syntaxlab.training.run import Run

    return Run(Path(results, folder) if results else _find_run(Path(folder)), at, device)


def _scored(
    model: "str | Path | Run",
    sentences: Iterable[str],
    by_word: bool,
    end: bool,
    start_token: bool,
    revision: str | None,
    device: str,
) -> list["Scored"]:
    """Return the words and log-probabilities of each sentence, for `score` and `surprisals`."""
    from syntaxlab.measures.test_sets.sentences import by_pretrained, by_run
    from syntaxlab.models.pretrained.finding import find_checkpoint
    from syntaxlab.models.pretrained.loading import load_model
    from syntaxlab.models.pretrained.specs import PREFIX, OnlyTests, pretrained_spec

    listed = [sentences] if isinstance(sentences, str) else sentences
    texts = [unicodedata.normalize("NFC", text) for text in listed]
    if isinstance(model, str) and model.startswith(PREFIX):
        name = model.removeprefix(PREFIX)
        kind = pretrained_spec(functools.partial(find_checkpoint, name, Path(name).expanduser()))
        spec = kind.of({"revision": revision, "start_token": start_token}).resolved(OnlyTests())
        return by_pretrained(load_model(spec.stored(), device), texts, by_word, end)
    if revision or not start_token:
        raise InputError(f"revision and start_token are settings of a model {PREFIX}NAME.")
    run = load_run(model, device=device) if isinstance(model, str | Path) else model
    return by_run(run, texts, end)


def score(
    model: "str | Path | Run",
    sentences: Iterable[str],
    *,
    end: bool = False,
    start_token: bool = True,
    revision: str | None = None,
    device: str = "cpu",
) -> list[float]:
    """Return each sentence's log-probability in nats, or NaN if the model cannot read it.

    `model` is "hf:NAME", a run's folder or a loaded run. The score is the plain sum over the
    model's tokens. With `end`, it also covers the end of the sentence.
    """
    scored = _scored(model, sentences, False, end, start_token, revision, device)
    return [float(each.logs.sum()) for each in scored]


def surprisals(
    model: "str | Path | Run",
    sentences: Iterable[str],
    *,
    end: bool = False,
    start_token: bool = True,
    revision: str | None = None,
    device: str = "cpu",
) -> "pd.DataFrame":
    """Return a table of each `word` and its `surprisal` in nats, by `sentence` and `position`.

    Both are counted from 1. A pretrained model's probability of a word covers the boundary after
    it. With `end`, each sentence has one more row, with an empty word, for its end.
    """
    import pandas as pd

    scored = _scored(model, sentences, True, end, start_token, revision, device)
    rows = (
        (number, position, word, -log)
        for number, each in enumerate(scored, 1)
        for position, (word, log) in enumerate(zip([*each.words, ""], each.logs, strict=False), 1)
    )
    return pd.DataFrame(rows, columns=["sentence", "position", "word", "surprisal"])
