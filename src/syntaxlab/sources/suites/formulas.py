"""SyntaxGym's prediction formulas, such as `(6;%match%) < (6;%mismatch%)`.

A formula is parsed into a tree, and is never run as code. This is its grammar, in which a group
may have round or square brackets:

    formula     = conjunction {"|" conjunction}
    conjunction = comparison {"&" comparison}
    comparison  = sum [("<" | ">" | "=") sum]
    sum         = atom {("+" | "-") atom}
    atom        = "(" (integer | "*") ";%" condition "%)" | ["-"] number | group
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, NoReturn

import numpy as np

from syntaxlab.errors import InputError

#: Scores that differ by no more than this are tied. Rounding in float32 can part equal scores.
TIE = 1e-4
#: SyntaxGym's absolute and relative tolerances for `=`.
_ABSOLUTE, _RELATIVE = 1e-3, 1e-5
_MOST_SYMBOLS = 200
_SYMBOL = re.compile(
    r"\(\s*(?P<region>\d{1,9}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)|\S"
)
_LOGIC, _COMPARISONS, _ARITHMETIC = ("|", "&"), ("<", ">", "="), ("+", "-")
_LOOSEST_FIRST = ("|",), ("&",), _COMPARISONS, _ARITHMETIC
_CLOSING = {"(": ")", "[": "]"}


class Region(NamedTuple):
    """A term of a SyntaxGym formula: the surprisal of one numbered region in one condition.

    If `number` is None, it stands for the surprisal of that condition's whole sentence.
    """

    condition: str
    number: int | None


class Operation(NamedTuple):
    operator: str
    left: "Formula"
    right: "Formula"


Formula = Operation | Region | float
#: By condition and then by region, a surprisal in bits, or an array of them.
Surprisals = Mapping[str, Mapping[int, float | np.ndarray]]


def _is_truth_value(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator not in _ARITHMETIC


class _Parser:
    """A recursive-descent parser of one SyntaxGym prediction, such as `(6;%a%) < (6;%b%)`."""

    def __init__(self, text: str) -> None:
        self._text, self._symbols = text, list(_SYMBOL.finditer(text))
        if len(self._symbols) > _MOST_SYMBOLS:
            raise InputError(f"the formula has over {_MOST_SYMBOLS} symbols.")

    @property
    def _next(self) -> str:
        return self._symbols[0][0] if self._symbols else ""

    def _expected(self, what: str) -> NoReturn:
        where = f"{self._text[self._symbols[0].start() :][:30]!r}" if self._symbols else "its end"
        raise InputError(f"the formula needs {what} at {where}.")

    def _atom(self) -> Formula:
        if closing := _CLOSING.get(self._next):
            self._symbols.pop(0)
            inner = self._expression()
            if self._next != closing:
                self._expected(repr(closing))
            self._symbols.pop(0)
            return inner
        if self._next == "-":
            self._symbols.pop(0)
            return self._operation("-", 0.0, self._atom())
        if not self._symbols or not (self._symbols[0]["region"] or self._symbols[0]["number"]):
            self._expected("a number or a region such as (6;%match%)")
        symbol = self._symbols.pop(0)
        if symbol["number"]:
            return float(symbol["number"])
        number = None if symbol["region"] == "*" else int(symbol["region"])
        return Region(symbol["condition"], number)

    def _operation(self, operator: str, left: Formula, right: Formula) -> Operation:
        if any(_is_truth_value(side) != (operator in _LOGIC) for side in (left, right)):
            operand = "a comparison" if operator in _LOGIC else "a surprisal or a number"
            raise InputError(f"the formula needs {operand} on each side of {operator!r}.")
        return Operation(operator, left, right)

    def _expression(self, level: int = 0) -> Formula:
        """Parse a left-associative expression at a precedence `level`, where 0 is the lowest."""
        if level == len(_LOOSEST_FIRST):
            return self._atom()
        left = self._expression(level + 1)
        while self._next in _LOOSEST_FIRST[level]:
            left = self._operation(self._symbols.pop(0)[0], left, self._expression(level + 1))
        return left

    def whole(self) -> Formula:
        formula = self._expression()
        if self._symbols:
            self._expected("an operator")
        if not _is_truth_value(formula):
            self._expected("a comparison with <, > or =")
        return formula


def parse_formula(text: str) -> Formula:
    """Parse a SyntaxGym prediction formula, or raise an `InputError` that says what is wrong."""
    try:
        return _Parser(text).whole()
    except RecursionError:
        raise InputError("the formula's brackets are nested too deeply.") from None


def _parts(formula: Formula) -> Iterator[Formula]:
    yield formula
    if isinstance(formula, Operation):
        yield from _parts(formula.left)
        yield from _parts(formula.right)


def regions_in(formula: Formula) -> list[Region]:
    return [part for part in _parts(formula) if isinstance(part, Region)]


def evaluate(formula: Formula, surprisals: Surprisals) -> np.ndarray:
    """Return the value of a SyntaxGym formula, given the surprisals by condition and region.

    Arrays are handled elementwise. Values within `TIE` of each other satisfy neither `<` nor `>`.
    """
    if isinstance(formula, float):
        return np.asarray(formula)
    if isinstance(formula, Region):
        regions = surprisals[formula.condition]
        whole = formula.number is None
        return np.asarray(sum(regions.values()) if whole else regions[formula.number or 0])
    left, right = evaluate(formula.left, surprisals), evaluate(formula.right, surprisals)
    with np.errstate(invalid="ignore"):  # both sides may be infinite
        match formula.operator:
            case "+":
                value = left + right
            case "-":
                value = left - right
            case "<":
                value = right - left > TIE
            case ">":
                value = left - right > TIE
            case "=":
                value = np.isclose(left, right, rtol=_RELATIVE, atol=_ABSOLUTE)
            case "&":
                value = left & right
            case _:
                value = left | right
    return np.asarray(value)


def has_tie(formula: Formula, surprisals: Surprisals) -> bool:
    """Return whether the two sides of any `<` or `>` in the formula are tied."""
    return any(
        np.isclose(evaluate(part.left, surprisals), evaluate(part.right, surprisals), 0, TIE)
        for part in _parts(formula)
        if isinstance(part, Operation) and part.operator in ("<", ">")
    )
