"""DeepMind's tasks that count, move or copy the tokens of a string."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

BITS, DIGITS = ("0", "1"), ("0", "1", "2", "3", "4")
_MOVES = {"left": -1, "stay": 0, "right": 1}


@dataclass(frozen=True)
class OnAnyString:
    """A task whose input is a uniformly random string over `inputs`."""

    inputs: Sequence[str]
    transduce: Callable[[list[str]], list[str]]
    output_length: Callable[[int], int]
    only_in_outputs: Sequence[str] = ()

    @property
    def tokens(self) -> tuple[str, ...]:
        return *self.inputs, *self.only_in_outputs

    def sample(self, length: int, random: Random) -> list[str]:
        return random.choices(self.inputs, k=length)


def _parity(bits: list[str]) -> list[str]:
    return [BITS[bits.count("1") % 2]]


def _parity_of_changes(bits: list[str]) -> list[str]:
    """Return 0 if the pairs 01 and 10 are even in number, as they are if the two ends are equal."""
    return [BITS[bits[0] != bits[-1]]]


def _place_on_cycle(moves: list[str]) -> list[str]:
    """Return where the moves end on a cycle of five places, starting from place 0."""
    return [DIGITS[sum(_MOVES[move] for move in moves) % len(DIGITS)]]


def _odds_first(bits: list[str]) -> list[str]:
    """Return the tokens at odd positions and then the others, counting positions from 0."""
    return bits[1::2] + bits[::2]


class StackManipulation:
    """The input is a stack, from its bottom, and then actions. The output is the stack afterwards.

    The output is listed from the top. Popping an empty stack does nothing.
    """

    actions = "pop", "push0", "push1"
    tokens = *BITS, *actions

    def sample(self, length: int, random: Random) -> list[str]:
        height = random.randint(1, max(1, length - 1))
        return random.choices(BITS, k=height) + random.choices(self.actions, k=length - height)

    def transduce(self, string: list[str]) -> list[str]:
        stack: list[str] = []
        for token in string:
            if token == "pop":
                del stack[-1:]
            else:
                stack.append(token.removeprefix("push"))
        return stack[::-1]


class MissingDuplicate:
    """The input is a string of bits written twice, with one bit hidden. The output is that bit.

    The token `?` hides the bit, and `_` ends an input of odd length.
    """

    tokens = *BITS, "?", "_"

    def sample(self, length: int, random: Random) -> list[str] | None:
        if length < 2:
            return None
        doubled = 2 * random.choices(BITS, k=length // 2)
        doubled[random.randrange(len(doubled))] = "?"
        return doubled + ["_"] * (length % 2)

    def transduce(self, string: list[str]) -> list[str]:
        half = len(string) // 2
        return [string[(string.index("?") + half) % (2 * half)]]

    def output_length(self, length: int) -> int:
        return 1


TASKS = {
    "parity_check": OnAnyString(BITS, _parity, lambda n: 1),
    "even_pairs": OnAnyString(BITS, _parity_of_changes, lambda n: 1),
    "cycle_navigation": OnAnyString(tuple(_MOVES), _place_on_cycle, lambda n: 1, DIGITS),
    "reverse_string": OnAnyString(BITS, lambda bits: bits[::-1], lambda n: n),
    "stack_manipulation": StackManipulation(),
    "duplicate_string": OnAnyString(BITS, lambda bits: 2 * bits, lambda n: 2 * n),
    "missing_duplicate_string": MissingDuplicate(),
    "odds_first": OnAnyString(BITS, _odds_first, lambda n: n),
    "bucket_sort": OnAnyString(DIGITS, sorted, lambda n: n),
}
