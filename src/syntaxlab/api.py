"""The Python interface. `docs/python.md` describes it."""

import functools
import math
import unicodedata
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar import files
from syntaxlab.grammar.cfg import Grammar
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.oracle import ANY_LENGTH, Oracle
from syntaxlab.grammar.trees import Parser
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.readers.textfile import read_text
from syntaxlab.sources import generated
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.store.home import bundled

if TYPE_CHECKING:
    import pandas as pd

    from syntaxlab.training.run import Run

String = str | Sequence[str]  # tokens separated by spaces, or one by one
_opened: list[Path] = []  # the results folders that `load_table` has read


def words(string: String) -> list[str]:
    parts = string.split() if isinstance(string, str) else string
    return [unicodedata.normalize("NFC", part) for part in parts]


class TextGrammar:
    """A language that takes and gives strings as text. With no grammar, it accepts and samples."""

    def __init__(self, language: Any) -> None:
        self._language, self.tokens = language, language.tokens
        self._numbers = {token: number for number, token in enumerate(self.tokens)}

    @property
    def _parsed(self) -> Language:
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
        try:
            return tuple(self._numbers[word] for word in words(string))
        except KeyError as error:
            raise InputError(f"the token {error} is not in the grammar's alphabet.") from None

    def _has(self, string: String) -> bool:
        return self._numbers.keys() >= set(words(string))

    def accepts(self, string: String) -> bool:
        return self._has(string) and self._language.accepts(self._encode(string))

    def chart(self, string: String) -> np.ndarray:
        """[non-terminal, i, j]: whether it derives tokens i to j, both included."""
        return self._parsed.chart(self._encode(string))

    def depth(self, string: String) -> int:
        """Return the levels of centre-embedding in a member's shallowest parse."""
        return self._parsed.depth(self._encode(string))

    embedding_depth = depth

    @functools.cached_property
    def _oracle(self) -> Oracle:
        return Oracle(self._grammar)

    @functools.cached_property
    def _parser(self) -> Parser:
        return Parser(self._grammar, self._oracle)

    def log_probability(self, string: String) -> float:
        """In nats. A long string's probability is too small for a float, and this is not."""
        return (
            self._oracle.log_probability(self._encode(string)) if self._has(string) else -math.inf
        )

    def probability(self, string: String) -> float:
        """The sum over its parses, not conditioned on halting. 0 for a non-member."""
        return math.exp(self.log_probability(string))

    def next_token(self, prefix: String, max_length: int | None = None) -> dict[str | None, float]:
        """The probability of each token that may follow, with None for the end.

        It is given that the expansion halts, and within `max_length` tokens if that is set.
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
        """The likeliest tree, as text that `nltk.Tree.fromstring` reads."""
        if (tree := self._parser.parse(self._encode(string))) is None:
            raise InputError(f"{' '.join(words(string))!r:.80} is not in the language.")
        return tree

    def sample(self, length: int, count: int = 1, seed: int = 0) -> list[str]:
        """Members of exactly this length, with the grammar's probabilities given that length."""
        random = scalar_rng(seed, "sample")
        strings = (self._language.sample(length, random) for _ in range(count))
        return [" ".join(self.tokens[number] for number in string) for string in strings]


def load_grammar(source: str | Path) -> TextGrammar:
    """A built-in language by name; or a grammar, a treebank or a Python language, by its file."""
    source = bundled(source) if isinstance(source, str) else Path(bundled(str(source)))
    if (path := Path(source).expanduser()).suffix == ".py":
        return TextGrammar(generated.from_text(read_text(path), str(source)))
    if source in LANGUAGES and not path.is_file():
        return TextGrammar(generated.ProgramLanguage(LANGUAGES[str(source)], str(source)))
    return TextGrammar(Language(files.load_grammar(source, also_known=LANGUAGES)))


def load_table(name: str, results: str | Path = "results") -> "pd.DataFrame":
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
    """The column `run` of a table starts from that table's results folder."""
    if folder.exists() or folder.parent != Path("runs"):
        return folder
    roots = *reversed(_opened), Path("results"), *sorted(Path("results").glob("*/"))
    return next((root / folder for root in roots if (root / folder).is_dir()), folder)


def load_run(
    folder: str | Path,
    at: int | None = None,
    device: str = "cpu",
    results: str | Path | None = None,
) -> "Run":
    """A run, from its folder or a table's `run`; with `at`, as saved at that training step."""
    from syntaxlab.training.run import Run

    return Run(Path(results, folder) if results else _find_run(Path(folder)), at, device)
