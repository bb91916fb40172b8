"""FLaRe's regular languages, as deterministic finite automata."""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import add, mul, sub
from random import Random
from typing import Any

_DIGITS, _MOVES, _OPERATIONS = "01234", {">": 1, "<": -1, "=": 0}, {"+": add, "-": sub, "*": mul}
_DONE = "done"


@dataclass(frozen=True)
class Automaton:
    """A regular language given by a finite automaton. It samples uniformly at each length."""

    tokens: Sequence[str]
    start: Hashable
    step: Callable[[Any, str], Hashable]  # the next state, or None if the token cannot come next
    accepting: Callable[[Any], bool]

    @functools.cached_property
    def _moves(self) -> dict[Hashable, dict[str, Hashable]]:
        """Return the transition table: for each reachable state, the next state by token."""
        moves: dict[Hashable, dict[str, Hashable]] = {}
        waiting = [self.start]
        while waiting:
            if (state := waiting.pop()) not in moves:
                steps = ((token, self.step(state, token)) for token in self.tokens)
                moves[state] = {token: after for token, after in steps if after is not None}
                waiting += moves[state].values()
        return moves

    @functools.cached_property
    def _endings(self) -> list[dict[Hashable, int]]:
        """Return a list whose entry [n][state] counts the n-token paths from `state` to acceptance.

        At first the list has only the entry for n = 0. It is cached, and `sample` appends the
        entries for longer paths when it needs them.
        """
        return [{state: int(self.accepting(state)) for state in self._moves}]

    def _after(self, string: Sequence[str]) -> Hashable:
        """Return the state after reading the string, or None if no member begins with it."""
        state = self.start
        for token in string:
            state = self._moves.get(state, {}).get(token)
        return state

    def accepts(self, string: Sequence[str]) -> bool:
        return (state := self._after(string)) is not None and self.accepting(state)

    def next_tokens(self, prefix: Sequence[str]) -> Sequence[str]:
        return list(self._moves[self._after(prefix)])

    def sample(self, length: int, random: Random) -> list[str] | None:
        endings, state, string = self._endings, self.start, []
        while len(endings) <= length:
            fewer = endings[-1]
            endings.append({s: sum(fewer[t] for t in to.values()) for s, to in self._moves.items()})
        if not endings[length][state]:
            return None
        rank = random.randrange(endings[length][state])
        for left in reversed(range(length)):
            for token, after in self._moves[state].items():
                if rank < endings[left][after]:
                    string.append(token)
                    state = after
                    break
                rank -= endings[left][after]
        return string


def _navigate(place: Any, token: str) -> Hashable:
    """Return the next state of the automaton for `cycle_navigation`, or None for an illegal token.

    A string of that language is a series of moves on a cycle of five positions, and then the
    position reached. The state `place` is the current position.
    """
    if place == _DONE:
        return None
    return (
        (place + _MOVES[token]) % 5 if token in _MOVES else _DONE if token == str(place) else None
    )


def _calculate(state: Any, token: str) -> Hashable:
    """Return the next state of the automaton for `modular_arithmetic_simple`, or None to reject.

    The automaton evaluates an expression from left to right, modulo 5. A state is a pair (value so
    far, sign). The sign is the operator or "=" that was just read, or "" after a digit.
    """
    if state == _DONE or (token in _DIGITS) != bool(state[1]):
        return None
    value, sign = state
    if sign == "=":
        return _DONE if token == str(value) else None
    return (_OPERATIONS[sign](value, int(token)) % 5, "") if sign else (value, token)


def _nest(stack: str, token: str) -> Hashable:
    """Return the stack of open brackets after `token`, or None if the token is illegal there.

    This is the transition function of `dyck_2_3`, with two kinds of bracket and a depth up to 3.
    """
    if token[0] == "(":
        return stack + token[1] if len(stack) < 3 else None
    return stack[:-1] if stack.endswith(token[1]) else None


LANGUAGES = {
    "even_pairs": Automaton(
        "01", "", lambda ends, t: (ends[:1] or t) + t, lambda e: e[:1] == e[1:]
    ),
    "repeat_01": Automaton("01", 0, lambda n, t: 1 - n if t == str(n) else None, lambda n: not n),
    "flare_parity": Automaton("01", 0, lambda ones, t: ones ^ int(t), bool),
    "cycle_navigation": Automaton([*_MOVES, *_DIGITS], 0, _navigate, lambda s: s == _DONE),
    "modular_arithmetic_simple": Automaton(
        [*_DIGITS, *_OPERATIONS, "="], (0, "+"), _calculate, lambda state: state == _DONE
    ),
    "dyck_2_3": Automaton(["(0", ")0", "(1", ")1"], "", _nest, lambda stack: not stack),
    "first": Automaton("01", 0, lambda begun, t: 1 if begun or t == "1" else None, bool),
}
