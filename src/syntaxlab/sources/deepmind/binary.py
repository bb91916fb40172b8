"""DeepMind's tasks of arithmetic on positive binary numbers."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from syntaxlab.sources.deepmind.strings import BITS


def _bits(number: int, width: int = 1) -> list[str]:
    """Return at least `width` bits of a number, the most significant first."""
    return list(f"{number:0{width}b}")


def _number(bits: list[str]) -> int:
    return int("".join(bits), 2)


def _positive(width: int, random: Random) -> list[str]:
    """Draw `width` bits that are not all 0."""
    return _bits(random.randrange(1, 2**width), width)


@dataclass(frozen=True)
class BinaryOperation:
    """The input is two numbers with `sign` between them, and the output is the operation's result.

    Each number has its least significant bit first, and the result has no zeros at its end.
    """

    sign: str
    operation: Callable[[int, int], int]

    @property
    def tokens(self) -> tuple[str, ...]:
        return *BITS, self.sign

    def sample(self, length: int, random: Random) -> list[str] | None:
        if length < 3:
            return None
        width = random.randint(1, length - 2)
        return [*_positive(width, random), self.sign, *_positive(length - 1 - width, random)]

    def transduce(self, string: list[str]) -> list[str]:
        cut = string.index(self.sign)
        left, right = (_number(bits[::-1]) for bits in (string[:cut], string[cut + 1 :]))
        return _bits(self.operation(left, right))[::-1]


class SquareRoot:
    """The output is the integer part of the input's square root, in half as many bits.

    Both have their most significant bit first.
    """

    tokens = BITS

    def sample(self, length: int, random: Random) -> list[str]:
        return _positive(length, random)

    def transduce(self, string: list[str]) -> list[str]:
        return _bits(math.isqrt(_number(string)), self.output_length(len(string)))

    def output_length(self, length: int) -> int:
        return (length + 1) // 2


TASKS = {
    "binary_addition": BinaryOperation("+", operator.add),
    "binary_multiplication": BinaryOperation("*", operator.mul),
    "compute_sqrt": SquareRoot(),
}
