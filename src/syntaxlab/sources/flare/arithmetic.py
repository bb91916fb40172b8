"""FLaRe's languages of true equations between binary numbers.

Each number is written with its lowest bit first, and may have trailing zeros.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from random import Random


def _bits(number: int, size: int) -> list[str]:
    """Return the lowest `size` bits of the number as tokens, lowest first."""
    return [str(number >> k & 1) for k in range(size)]


class Equation:
    """The language of true equations between binary numbers for one operation, as in x + y = z.

    `signs` holds the character that follows each operand, such as "+=" for addition. `result` is
    the function that computes the operation. When a string is sampled, the fraction of its bits
    that each number gets is drawn from a Dirichlet distribution with the parameters `shares`.
    """

    def __init__(self, signs: str, result: Callable[..., int], shares: tuple[int, ...]) -> None:
        self.signs, self.result, self.shares, self.tokens = signs, result, shares, "01" + signs
        self._form = re.compile("".join(f"([01]+){re.escape(sign)}" for sign in signs) + "([01]*)")

    def _result_and_answer(self, string: list[str]) -> tuple[int, str] | None:
        """Return the true result of the operation, and the bits that the string has after "=".
        Return None if the string is malformed or has not reached "=".
        """
        if not (match := self._form.fullmatch("".join(string))):
            return None
        *operands, given = match.groups()
        return self.result(*(int(bits[::-1], 2) for bits in operands)), given

    def accepts(self, string: list[str]) -> bool:
        result, given = self._result_and_answer(string) or (0, "")
        return bool(given) and int(given[::-1], 2) == result

    def next_tokens(self, prefix: list[str]) -> str:
        if due := self._result_and_answer(prefix):
            return str(due[0] >> len(due[1]) & 1)
        passed = sum(token in self.signs for token in prefix)
        return "01" + self.signs[passed] * (bool(prefix) and prefix[-1] in "01")

    def _operand(self, others: list[int], size: int, room: int, random: Random) -> int:
        """Draw the next operand uniformly, so that the equation's result fits in `room` bits.

        The operand has at most `size` bits. `others` holds the operands that come before it. Any
        later operand is taken to be 0 when the result is computed.
        """
        low, high = 0, 1 << size
        while high - low > 1:
            middle = (low + high) // 2
            values = [*others, middle, 0][: len(self.signs)]
            low, high = (low, middle) if self.result(*values) >> room else (middle, high)
        return random.randint(0, low)

    def sample(self, length: int, random: Random) -> list[str] | None:
        if (spare := length - len(self.signs) - len(self.shares)) < 0:
            return None
        weights = [random.gammavariate(share, 1) for share in self.shares]
        extra = Counter(random.choices(range(len(weights)), weights, k=spare))
        *sizes, room = (1 + extra[k] for k in range(len(weights)))
        values: list[int] = []
        for size in sizes:
            values.append(self._operand(values, size, room, random))
        operands = random.sample(list(map(_bits, values, sizes)), len(sizes))
        question = [
            token
            for bits, sign in zip(operands, self.signs, strict=True)
            for token in (*bits, sign)
        ]
        return question + _bits(self.result(*values), room)


LANGUAGES = {
    "binary_addition": Equation("+=", lambda x, y: x + y, (1, 1, 1)),
    "binary_multiplication": Equation("×=", lambda x, y: x * y, (1, 1, 2)),
    "compute_sqrt": Equation("=", math.isqrt, (2, 1)),
}
