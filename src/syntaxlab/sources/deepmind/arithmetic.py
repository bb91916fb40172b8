"""DeepMind's tasks of arithmetic modulo 5. The output of each is one digit."""

from collections.abc import Iterator, Sequence
from random import Random

from syntaxlab.sources.deepmind.strings import DIGITS

MODULUS = len(DIGITS)
OPERATORS = "+", "-", "*"


def _sum_of_products(tokens: Iterator[str]) -> int:
    """Evaluate the tokens modulo 5, up to their end or to a closing bracket that has no partner.

    Multiplication binds more tightly than addition. A minus sign may also come before an operand.
    """
    total, term, operand_is_due = 0, 1, True
    for token in tokens:
        if token == ")":
            break
        if token == "-" and operand_is_due:
            term = -term
        elif token in ("+", "-"):
            total, term = total + term, -1 if token == "-" else 1
        elif token != "*":
            term = term * (_sum_of_products(tokens) if token == "(" else int(token)) % MODULUS
        operand_is_due = token in OPERATORS
    return (total + term) % MODULUS


def _value(expression: Sequence[str]) -> str:
    return DIGITS[_sum_of_products(iter(expression))]


def _bracketed(length: int, operators: Sequence[str], random: Random) -> list[str]:
    """Draw an expression of `length` tokens, in which each binary operation is in brackets.

    An expression of under five tokens is d, - d, ( d ) or ( - d ), for a digit d.
    """
    if length < 5:
        signed = ["-"] * (length % 2 == 0) + [random.choice(DIGITS)]
        return signed if length < 3 else ["(", *signed, ")"]
    left_length = random.randint(1, length - 4)
    left, right = (
        _bracketed(n, operators, random) for n in (left_length, length - 3 - left_length)
    )
    return ["(", *left, random.choice(operators), *right, ")"]


class _Evaluation:
    """The base of tasks whose output is the value of their input."""

    def transduce(self, string: list[str]) -> list[str]:
        return [_value(string)]

    def output_length(self, length: int) -> int:
        return 1


class WithoutBrackets(_Evaluation):
    """The input is digits with an operator between each two, so its length is odd."""

    tokens = *DIGITS, *OPERATORS

    def sample(self, length: int, random: Random) -> list[str] | None:
        if length % 2 == 0:
            return None
        return [random.choice(OPERATORS if k % 2 else DIGITS) for k in range(length)]


class WithBrackets(_Evaluation):
    """The input is a nested expression."""

    tokens = *DIGITS, *OPERATORS, "(", ")"

    def sample(self, length: int, random: Random) -> list[str]:
        return _bracketed(length, OPERATORS, random)


class SolveEquation(_Evaluation):
    """The input is an equation such as ( x + 2 ) = 1, and the output is the value of x.

    There is no multiplication, so that the solution is unique.
    """

    tokens = *DIGITS, "+", "-", "(", ")", "x", "="

    def sample(self, length: int, random: Random) -> list[str] | None:
        if length < 3:
            return None
        left = _bracketed(length - 2, ("+", "-"), random)
        right, start = _value(left), random.randrange(len(left))
        from_start = (*range(start, len(left)), *range(start))
        left[next(k for k in from_start if left[k] in DIGITS)] = "x"
        return [*left, "=", right]

    def transduce(self, string: list[str]) -> list[str]:
        *left, _, right = string
        return [d for d in DIGITS if _value([d if t == "x" else t for t in left]) == right]


TASKS = {
    "modular_arithmetic": WithoutBrackets(),
    "modular_arithmetic_brackets": WithBrackets(),
    "solve_equation": SolveEquation(),
}
