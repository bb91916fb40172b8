"""CKY parsing: a fast chart whose rows are bit sets, and the textbook version as its reference."""

from collections.abc import Sequence

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.normal import NormalForm
from syntaxlab.numerics.jit import jit

MAX_LENGTH = 4096
MAX_BYTES = 1 << 30


@jit
def _fill(
    string: np.ndarray,
    lexical: tuple[np.ndarray, np.ndarray],
    binary: tuple[np.ndarray, np.ndarray],
    ends: np.ndarray,
) -> None:
    """Fill the CKY chart `ends`, so that bit j of ends[i, A] is set if A derives tokens i to j.

    Rows are filled from the last start i to the first. Within a row, the spans that end at k are
    complete once all shorter ones have been extended. For each rule A -> B C where B derives tokens
    i to k, A then gets every end that C has from k + 1.
    """
    (words, word_starts), (rules, rule_starts) = lexical, binary
    length, symbols, blocks = ends.shape
    reached = np.zeros(blocks, np.int64)  # the ends that any symbol has in this row
    for i in range(length - 1, -1, -1):
        reached[:] = 0
        reached[i >> 6] = 1 << (i & 63)
        for r in range(word_starts[string[i]], word_starts[string[i] + 1]):
            ends[i, words[r, 0], i >> 6] |= 1 << (i & 63)
        for k in range(i, length - 1):
            if not reached[k >> 6] >> (k & 63) & 1:
                continue
            for b in range(symbols):
                if ends[i, b, k >> 6] >> (k & 63) & 1:
                    for r in range(rule_starts[b], rule_starts[b + 1]):
                        for block in range(k >> 6, blocks):
                            further = ends[k + 1, rules[r, 2], block]
                            ends[i, rules[r, 0], block] |= further
                            reached[block] |= further


def _bit_chart(form: NormalForm, string: Sequence[int]) -> np.ndarray:
    """Return the CKY chart of a non-empty string, as bit sets [start, symbol, 64-bit word].

    Raise `InputError` if the string is too long to parse.
    """
    shape = len(string), form.symbols, (len(string) + 63) // 64
    if len(string) > MAX_LENGTH or shape[0] * shape[1] * shape[2] * 8 > MAX_BYTES:
        raise InputError(
            f"a string of {len(string)} tokens is too long to parse. "
            f"The limits are {MAX_LENGTH} tokens and a chart of 1 GiB."
        )
    if min(string) < 0 or max(string) >= form.tokens:
        raise IndexError(f"token numbers must lie in [0, {form.tokens})")
    ends = np.zeros(shape, np.int64)
    _fill(np.array(string, np.int64), form.by_token, form.by_left_child, ends)
    return ends


def accepts(form: NormalForm, string: Sequence[int]) -> bool:
    """Return whether the grammar derives the string."""
    if not len(string):
        return form.accepts_empty
    return bool(_bit_chart(form, string)[0, 0, -1] >> (len(string) - 1) % 64 & 1)


def chart(form: NormalForm, string: Sequence[int]) -> np.ndarray:
    """Return the CKY chart [symbol, i, j]: whether the symbol derives tokens i to j, inclusive."""
    if not len(string):
        return np.zeros((form.symbols, 0, 0), bool)
    bits = np.unpackbits(_bit_chart(form, string).view(np.uint8), axis=2, bitorder="little")
    return bits[:, :, : len(string)].transpose(1, 0, 2).astype(bool)


def inside(form: NormalForm, string: Sequence[int]) -> np.ndarray:
    """Return the inside weights [symbol, i, j] of tokens i to j, by the textbook's slow loops."""
    length = len(string)
    weights = np.zeros((form.symbols, length, length))
    for (head, token), weight in zip(form.lexical, form.lexical_weights, strict=True):
        for i in range(length):
            weights[head, i, i] += weight * (string[i] == token)
    for span in range(1, length):
        for i in range(length - span):
            j = i + span
            for (a, b, c), weight in zip(form.binary, form.binary_weights, strict=True):
                weights[a, i, j] += weight * weights[b, i, i:j] @ weights[c, i + 1 : j + 1, j]
    return weights
