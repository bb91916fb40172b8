"""A weighted Earley parser, for probabilities, next tokens and best parses (Stolcke 1995).

It reads a string from left to right, with a grammar in Chomsky normal form. It works in logarithms,
so that no analysis of a long prefix underflows. It keeps three tables:

- inside[i, A] is the weight with which A derives the tokens from i to the present position.
- outside[k, A] is the weight of all ways to derive the first k tokens, then A, and then any finite
  string.
- fit[k, A, m] is the mean, over those ways, of the weight given to the whole string's length if A
  ends at position m. It is not a logarithm, and is kept only if lengths have weights.
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.numerics.jit import jit

NEVER = -np.inf


class Rules(NamedTuple):
    """A grammar in normal form as arrays for the compiled parser. All weights are logarithms."""

    binary: np.ndarray  # [rules, (A, B, C)], sorted by B
    binary_weights: np.ndarray
    starts: np.ndarray  # where each B's rules begin
    lexical: np.ndarray  # [rules, (A, token, the number that it matches in an input string)]
    lexical_weights: np.ndarray
    corners: np.ndarray  # [chains, (A, B)]: B is a left corner of A, so A derives B and then more
    corner_weights: np.ndarray
    halting: np.ndarray  # [symbol]: the total weight of its non-empty strings
    empty: float  # the weight of the empty string
    tokens: int


class Lengths(NamedTuple):
    """Factors that reweight a grammar's distribution over strings according to their length.

    Both arrays are empty if no length is reweighted.
    """

    weights: np.ndarray  # [m]: the factor on the weight of each string of m tokens
    shares: np.ndarray  # [symbol, length, longest first]: that length's share of `Rules.halting`


@jit
def _log_add(a: float, b: float) -> float:
    """Return log(exp(a) + exp(b))."""
    high, low = max(a, b), min(a, b)
    return high if low == NEVER else float(high + np.log1p(np.exp(low - high)))


@jit
def _add_scaled(total: np.ndarray, scale: float, part: np.ndarray) -> None:
    """Add `scale * part` to `total`, in place. `part` may be the longer of the two."""
    for n in range(len(total)):
        total[n] += scale * part[n]


@jit
def _predict(rules: Rules, outside: np.ndarray) -> None:
    """Do Earley's prediction step, updating `outside` in place.

    `outside` holds the log weight with which each non-terminal is expected at this position. Each
    passes weight on to its left corners, the non-terminals that can begin it.
    """
    awaited = outside.copy()
    for n in range(len(rules.corners)):
        a, b = rules.corners[n, 0], rules.corners[n, 1]
        if awaited[a] > NEVER:
            outside[b] = _log_add(outside[b], awaited[a] + rules.corner_weights[n])


@jit
def _predict_fit(
    rules: Rules, shares: np.ndarray, outside: np.ndarray, fit: np.ndarray, k: int
) -> None:
    """Pass length factors down from non-terminals to their left children, updating `fit` in place.

    This is part of Earley's prediction step after `k` tokens, when each string's weight is
    multiplied by a factor that depends on its length. fit[A, m] is the expected factor, given that
    the non-terminal A starts here and ends at position m.

    For a rule A -> B C, B ends earlier than A by the length of C. So B's row of `fit` gains A's
    row, convolved with the distribution of C's length. `shares` holds each non-terminal's
    distribution of lengths, and `outside` holds the log weight with which each is predicted here.
    """
    heads, lefts, rights = rules.binary.T
    live = np.flatnonzero(outside[heads] > NEVER)
    through = rules.binary_weights[live] + outside[heads[live]] + rules.halting[rights[live]]
    scales, last = np.exp(through - outside[lefts[live]]), fit.shape[1] - 1
    for end in range(last, k + 1, -1):
        for n, r in enumerate(live):
            if fit[heads[r], end] > 0:
                scale = scales[n] * fit[heads[r], end]
                lengths = shares[rights[r], last - end + k + 1 :]
                _add_scaled(fit[lefts[r], k + 1 : end], scale, lengths)


@jit
def _add_next_tokens(
    rules: Rules, outside: np.ndarray, fit: np.ndarray, k: int, out: np.ndarray
) -> None:
    """Add to out[token] the weight of all strings that continue a prefix with that token.

    The sum is taken in log space. The prefix has `k` tokens, and `outside` holds the log weight
    with which the Earley parser predicts each non-terminal after it.

    `fit` is empty unless each string's weight is multiplied by a factor that depends on its length.
    fit[A, m] is then the expected factor, given that non-terminal A ends at position m.
    """
    for r in range(len(rules.lexical)):
        a, token = rules.lexical[r, 0], rules.lexical[r, 1]
        if outside[a] > NEVER and k + 1 != fit.shape[1]:
            length = np.log(fit[a, k + 1]) if fit.size else 0.0
            out[token] = _log_add(out[token], outside[a] + rules.lexical_weights[r] + length)


@jit
def sweep(
    rules: Rules, lengths: Lengths, string: np.ndarray, best: bool
) -> tuple[np.ndarray, list]:
    """Run the Earley parser over `string`, and return next-token log weights and parsed spans.

    Entry [k, token] of the array is the log weight of all strings that begin with the first k
    tokens and then that token. The last column is for the string that ends after those k tokens.
    `lengths` reweights strings by their length.

    The list of spans is empty unless `best` asks for the best parse. It then holds (rule, index of
    left child, index of right child) for the best derivation of each span, with -1 for the children
    of a single token. If the string is in the language, the last span is the whole string.
    """
    size, symbols, ends = len(string), len(rules.halting), len(lengths.weights)
    ahead = np.full((size + 1, rules.tokens + 1), NEVER)
    outside, inside = np.full((size + 1, symbols), NEVER), np.full((size, symbols), NEVER)
    fit, reached = np.zeros((size + 1, symbols, ends)), np.zeros(size, np.bool_)
    how = np.zeros((size * best, symbols, 3), np.int64)
    spans, latest = [(0, 0, 0)][:0], np.zeros(symbols, np.int64)
    waiting = [(0, 0, 0, 0.0, 0, 0)][:0]  # for C after A -> B: i, A, C, weight, rule, B's span
    first_waiting = np.zeros(size + 2, np.int64)  # at each position
    outside[0, 0], ahead[0, -1] = 0, rules.empty
    for k in range(size + 1):
        for r in range(len(rules.lexical) if k else 0):
            a = rules.lexical[r, 0]
            if rules.lexical[r, 2] == string[k - 1] and outside[k - 1, a] > NEVER:
                inside[k - 1, a] = _log_add(inside[k - 1, a], rules.lexical_weights[r])
                reached[k - 1] = True
                if best:
                    how[k - 1, a] = r, -1, -1
        for j in range(k - 1, -1, -1):
            if not reached[j]:
                continue
            for b in range(symbols - 1, -1, -1):
                if inside[j, b] == NEVER:
                    continue
                if best:
                    latest[b] = len(spans)
                    spans.append((how[j, b, 0], how[j, b, 1], how[j, b, 2]))
                for r in range(rules.starts[b], rules.starts[b + 1]):
                    a, c = rules.binary[r, 0], rules.binary[r, 2]
                    if outside[j, a] > NEVER:
                        weight = rules.binary_weights[r] + inside[j, b]
                        waiting.append((j, a, c, weight, r, latest[b]))
                        outside[k, c] = _log_add(outside[k, c], outside[j, a] + weight)
            for n in range(first_waiting[j], first_waiting[j + 1]):
                i, a, c, weight, r, left = waiting[n]
                if inside[j, c] > NEVER:
                    weight += inside[j, c]
                    reached[i] = True
                    if not best:
                        inside[i, a] = _log_add(inside[i, a], weight)
                    elif weight > inside[i, a]:
                        inside[i, a], how[i, a] = weight, (r, left, latest[c])
            if j == 0:
                ahead[k, -1] = inside[0, 0]
            inside[j], reached[j] = NEVER, False
        first_waiting[k + 1] = len(waiting)
        _predict(rules, outside[k])
        if ends:
            if k == 0:
                fit[0, 0] = lengths.weights * np.exp(-outside[0, 0])
            for i, a, c, weight, _, _ in waiting[first_waiting[k] :]:
                _add_scaled(fit[k, c], np.exp(outside[i, a] + weight - outside[k, c]), fit[i, a])
            _predict_fit(rules, lengths.shares, outside[k], fit[k], k)
            ahead[k, -1] += np.log(lengths.weights[k])
        _add_next_tokens(rules, outside[k], fit[k], k, ahead[k])
    return ahead, spans
