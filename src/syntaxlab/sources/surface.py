"""The surface statistics of any language: exact for a grammar, and otherwise from a sample."""

import functools
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.surface import Surface, spanned

#: A language with no grammar is represented by `EACH` members of every length up to `LONGEST`.
LONGEST, EACH = 64, 30


class SeenSurface(Surface):
    """A language's legal bigrams and the linear equations that its token counts obey.

    Both are estimated from a sample of its strings. The base class `Surface` derives them exactly
    from a grammar, and also finds brackets, operators and interchangeable tokens. This class finds
    none of those three.
    """

    def __init__(self, members: Sequence[Tokens], tokens: int) -> None:
        self.edge, self.accepts_empty, self.classes = tokens, () in members, np.arange(tokens)
        self.openers, self.closers, self.brackets, self.operators = [], [], [], []
        self._members = members

    @functools.cached_property
    def bigrams(self) -> np.ndarray:
        legal = np.zeros((self.edge + 1,) * 2, bool)
        for string in self._members:
            legal[*np.transpose(list(pairwise((self.edge, *string, self.edge))))] = True
        return legal

    @functools.cached_property
    def _count_space(self) -> tuple[np.ndarray, np.ndarray]:
        some = self._members[:: 1 + len(self._members) * self.edge // 10**7]
        counts = np.array([np.bincount(np.array(s, int), minlength=self.edge) for s in some])
        return counts[0], spanned(counts - counts[0])


@functools.lru_cache(maxsize=8)
def surface_of(language: Any) -> Surface:
    """Return a language's surface statistics, such as which bigrams its strings may contain.

    They are exact if the language has a grammar, and are otherwise estimated from sample strings.
    """
    if isinstance(language, Language):
        return Surface(language)
    random, lengths = Random(0), filter(language.has_length, range(LONGEST + 1))
    members = [language.sample(length, random) for length in lengths for _ in range(EACH)]
    return SeenSurface(members, len(language.tokens))
