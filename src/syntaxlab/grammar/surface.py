"""The surface statistics of a language, which can be checked without parsing.

They are its legal bigrams, the equations that its token counts obey, and the tokens that act as
brackets or operators.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from syntaxlab.grammar.cfg import Symbol, Terminal
from syntaxlab.grammar.language import Language


def spanned(vectors: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis, as rows, of the space that the rows of `vectors` span."""
    _, scales, directions = np.linalg.svd(vectors, full_matrices=False)
    return np.asarray(directions[scales > 1e-8])


class Surface:
    """The properties of a language that need no parsing to check, derived exactly from its grammar.

    They are its legal bigrams, the linear equations that its token counts obey, and the tokens that
    act as brackets or operators.
    """

    def __init__(self, language: Language) -> None:
        self.grammar, self.form = language.grammar, language.form
        self.accepts_empty = self.form.accepts_empty
        self.edge = len(self.grammar.tokens)  # stands for the start and the end of a string

    @cached_property
    def _reachable(self) -> np.ndarray:
        """Return a mask of the symbols of the normal form that the start symbol can reach."""
        used = np.arange(self.form.symbols) == 0
        while not used[children := self.form.binary[used[self.form.binary[:, 0]], 1:]].all():
            used[children] = True
        return used

    def _edge_classes(self, child: int) -> np.ndarray:
        """Return a mask [symbol, token class] of the tokens that begin or end a symbol's strings.

        Pass `child` = 1 to get the first tokens, or 2 to get the last. A token class is a set of
        tokens that can replace each other anywhere.
        """
        ends = np.zeros((self.form.symbols, self.classes.max() + 1), bool)
        heads, tokens = self.form.lexical[self._reachable[self.form.lexical[:, 0]]].T
        ends[heads, self.classes[tokens]] = True
        known = -1
        while known < (known := ends.sum()):
            np.logical_or.at(ends, self.form.binary[:, 0], ends[self.form.binary[:, child]])
        return ends

    @cached_property
    def bigrams(self) -> np.ndarray:
        """Return a mask [a, b] of whether token b directly follows token a in some legal string.

        The last row is for the start of the string, and the last column for its end.
        """
        first, last = self._edge_classes(1), self._edge_classes(2)
        _, left, right = self.form.binary[self._reachable[self.form.binary[:, 0]]].T
        legal = np.zeros((first.shape[1] + 1,) * 2, bool)
        legal[:-1, :-1] = last[left].T.astype(np.float32) @ first[right].astype(np.float32) > 0
        legal[-1, :-1], legal[:-1, -1], legal[-1, -1] = first[0], last[0], self.accepts_empty
        return legal[np.ix_(*[[*self.classes, -1]] * 2)]

    def bigrams_fit(self, string: Sequence[int]) -> bool:
        """Return whether each bigram, with the string's start and end, is in some legal string."""
        legal = self.bigrams
        return all(legal[a, b] for a, b in pairwise((self.edge, *string, self.edge)))

    @cached_property
    def classes(self) -> np.ndarray:
        """Return a class number for each token.

        Tokens of one class can replace each other anywhere.
        """
        heads = np.zeros((self.edge, self.form.symbols), bool)
        heads[*self.form.lexical.T[::-1]] = self._reachable[self.form.lexical[:, 0]]
        return np.unique(np.packbits(heads, axis=1), axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def _count_space(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the smallest affine space that contains the token counts of every legal string.

        The result is a point in that space and an orthonormal basis of its directions. Tokens that
        can replace each other anywhere are counted together, as one coordinate.
        """
        binary = self.form.binary[self._reachable[self.form.binary[:, 0]]]
        heads, tokens = self.form.lexical[self._reachable[self.form.lexical[:, 0]]].T
        heads, tokens = np.unique([heads, self.classes[tokens]], axis=1)
        one_hot = np.eye(self.classes.max() + 1)
        example = np.full((self.form.symbols, len(one_hot)), np.nan)
        example[heads] = one_hot[tokens]
        while True:
            sums = example[binary[:, 1]] + example[binary[:, 2]]
            new = np.isnan(example[binary[:, 0], 0]) & ~np.isnan(sums[:, 0])
            if not new.any():
                break
            example[binary[new, 0]] = sums[new]
        changes = np.vstack([sums - example[binary[:, 0]], one_hot[tokens] - example[heads]])
        return example[0], spanned(changes)

    def counts_fit(self, string: Sequence[int]) -> bool:
        """Return whether the token counts obey each linear equation true of all legal strings.

        An example is that there are as many opening brackets as closing ones.
        """
        if not len(string):
            return self.accepts_empty
        point, basis = self._count_space
        offset = np.bincount(self.classes[list(string)], minlength=len(point)) - point
        return bool(np.abs(offset - basis.T @ (basis @ offset)).max() < 1e-6)

    @cached_property
    def _enclosing(self) -> set[tuple[Symbol, Symbol]]:
        """Return the pairs of tokens that have only non-terminals between them in some rule."""
        found = set()
        for _, right, _ in self.grammar.rules:
            places = [k for k, symbol in enumerate(right) if isinstance(symbol, Terminal)]
            found |= {(right[a], right[b]) for a, b in pairwise(places) if b - a > 1}
        return found

    @cached_property
    def openers(self) -> list[int]:
        """Return the tokens that act as opening brackets, as '(' does in S -> '(' S ')'."""
        return self._numbers({opener for opener, _ in self._enclosing})

    @cached_property
    def closers(self) -> list[int]:
        """Return the tokens that act as closing brackets, as ')' does in S -> '(' S ')'."""
        return self._numbers({closer for _, closer in self._enclosing})

    @cached_property
    def brackets(self) -> list[int]:
        return sorted({*self.openers, *self.closers})

    @cached_property
    def operators(self) -> list[int]:
        """Return the tokens, brackets aside, that follow a non-terminal in the middle of a rule."""
        found = {
            symbol
            for rule in self.grammar.rules
            for before, symbol in pairwise(rule.right[:-1])
            if not isinstance(before, Terminal)
        }
        return [number for number in self._numbers(found) if number not in self.brackets]

    def _numbers(self, symbols: set) -> list[int]:
        """Return the token numbers of the terminals among `symbols`, in increasing order."""
        return [
            number for token, number in self.grammar.numbers.items() if Terminal(token) in symbols
        ]
