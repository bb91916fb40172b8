"""A pretrained model's tokenizer, and how its subword tokens line up with words."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.grammar.cfg import Tokens

BOUNDARY, ENDING = 0, 1  # the indices of `Subwords.classes`


class Encoded(NamedTuple):
    """A text as subword tokens, with no start token or end token."""

    tokens: Tokens
    owners: np.ndarray  # [token]: the index of the word that each token belongs to
    words: int

    def last_tokens(self) -> np.ndarray:
        """Return the index of the token with which each word is complete."""
        return np.searchsorted(self.owners, range(self.words), side="right") - 1


class Subwords:
    """A tokenizer of `transformers`, which reads even the name of a special token as plain text."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.end = tokenizer.eos_token_id  # or None, if it has no end token
        #: Where a model has no start token, the end of one document starts the next.
        self.start = self.end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self.tokens_of = functools.lru_cache(1 << 16)(lambda text: self.encode([text])[0].tokens)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Tokenise each text whole, and assign each token to a word.

        The space between two words belongs to the later one. A token that spans several words
        belongs to the first of them.
        """
        found = self._tokenizer(
            list(texts),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        encoded = []
        for text, ids, spans in zip(texts, found.input_ids, found.offset_mapping, strict=True):
            ends = [word.end() for word in re.finditer(r"\S+", text)]
            owners = np.searchsorted(ends[:-1], [start for start, _ in spans], side="right")
            encoded.append(Encoded(tuple(ids), owners, len(ends)))
        return encoded

    def is_unknown(self, word: str) -> bool:
        return not (tokens := self.tokens_of(word)) or self._tokenizer.unk_token_id in tokens

    def after(self, separator: str, word: str) -> Tokens:
        """Return a word's tokens after a space, after a line break, or for "" at a text's start."""
        if not separator:
            return self.tokens_of(word)
        before = self.tokens_of(word + separator.strip(" "))
        return self.tokens_of(word + separator + word)[len(before) :]

    @functools.cached_property
    def _added_text(self) -> list[str]:
        """The text that each token adds when it follows a word, including any space before it."""
        decode = self._tokenizer.backend_tokenizer.decode_batch
        singles = [[token] for token in range(len(self._tokenizer))]
        word = self.tokens_of(next(filter(str.isalnum, map(str.strip, decode(singles))), "a"))
        (before,) = decode([list(word)], skip_special_tokens=False)
        texts = decode([[*word, *token] for token in singles], skip_special_tokens=False)
        return [text[len(before) :] for text in texts]

    @functools.cached_property
    def ends(self) -> frozenset[int]:
        """The tokens that end a sentence: the end token, and those that begin with a line break."""
        breaks = {k for k, text in enumerate(self._added_text) if re.match(r" *[\r\n]", text)}
        return frozenset(breaks if self.end is None else {*breaks, self.end})

    @functools.cached_property
    def boundaries(self) -> frozenset[int]:
        """The tokens that show that a word is over: the `ends`, and those that start with space."""
        return self.ends | {k for k, text in enumerate(self._added_text) if text[:1].isspace()}

    @property
    def classes(self) -> tuple[frozenset[int], frozenset[int]]:
        return self.boundaries, self.ends

    def require_boundaries(self, encoded: Encoded) -> None:
        """Raise `NotApplicable` unless each word after the first begins with a boundary token."""
        firsts = np.flatnonzero(np.diff(encoded.owners)) + 1
        is_marked = all(encoded.tokens[k] in self.boundaries for k in firsts)
        if encoded.words and not (is_marked and len(set(encoded.owners)) == encoded.words):
            raise NotApplicable(
                "the tokenizer does not begin a token at each word, so a word has no probability"
            )


def load_subwords(folder: Path) -> Subwords:
    """Load the tokenizer in a model's folder, or raise `InputError` if it has no usable one."""
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False
        )
    except Exception as error:  # the library `tokenizers` raises plain exceptions
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"its tokenizer cannot be loaded: {cause:.200}") from None
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1 or not tokenizer.is_fast:
        raise InputError("it has no tokenizer.json. Save its tokenizer in the same folder.")
    return Subwords(tokenizer)
