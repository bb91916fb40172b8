"""The Random Hierarchy Model: a grammar of fixed depth with random, unambiguous rules.

Level 0 holds the tokens and level L the root. A symbol of level l has m rules, each of which gives
s symbols of level l - 1.
"""

from dataclasses import dataclass

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal
from syntaxlab.numerics.rng import array_rng

MAX_TOKENS = 4096
MAX_RULES = 1 << 20


@dataclass(frozen=True)
class Shape:
    """The sizes of a Random Hierarchy Model, in the notation of Cagnetta & Wyart 2024.

    It has L levels of rules, s symbols on each right side, v symbols in each level, and m rules for
    each symbol.
    """

    L: int
    s: int
    v: int
    m: int
    n_c: int | None = None  # root symbols, where there are fewer than v

    def __post_init__(self) -> None:
        if self.L > 12 or self.s**self.L > MAX_TOKENS:
            raise InputError(
                f"L = {self.L} and s = {self.s} give sentences of over {MAX_TOKENS} tokens."
            )
        if self.m > self.v ** (self.s - 1):
            raise InputError(
                f"m = {self.m} is above v^(s-1) = {self.v ** (self.s - 1)}, "
                "so rules would be ambiguous."
            )
        if self.roots > self.v:
            raise InputError(f"n_c = {self.n_c} is above v = {self.v}.")
        if self.v * self.m > MAX_RULES or self.v > 1 << 15 or self.v**self.s >= 1 << 63:
            raise InputError(
                f"v = {self.v} and m = {self.m} are past the limits: v·m ≤ 2^20, v ≤ 2^15, "
                "v^s < 2^63."
            )

    @property
    def roots(self) -> int:
        """Return the number of root symbols, which are the labels when sentences are classified."""
        return self.n_c or self.v

    @property
    def length(self) -> int:
        """Return the number of tokens in every sentence, s^L."""
        return int(self.s**self.L)

    @property
    def choices(self) -> int:
        """Return the number of rules that are applied in deriving one sentence."""
        return (self.length - 1) // (self.s - 1)

    @property
    def sentences(self) -> int:
        """Return the number of distinct sentences."""
        return int(self.roots * self.m**self.choices)


@dataclass(frozen=True, eq=False)
class RHM:
    """One grammar drawn from the Random Hierarchy Model: its rules and their probabilities."""

    shape: Shape
    rules: dict[int, np.ndarray]  # by level: [symbol, m, s]
    probabilities: dict[int, np.ndarray]  # by level: [m]

    def choose(self, level: int, size: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
        """Choose random rules for symbols at this level of the tree, as an array of shape `size`.

        Each entry is the index of one of a symbol's rules, drawn with that rule's probability.
        """
        bounds = self.probabilities[level].cumsum()[:-1]
        chosen = np.searchsorted(bounds, random.random(size, np.float32), side="right")
        return chosen.astype(np.min_scalar_type(self.shape.m))

    def expand(self, level: int, symbols: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Rewrite each symbol of this tree level by its `chosen` rule, and return the children.

        `symbols` and `chosen` are [trees, width]. The result is [trees, width · children per rule].
        """
        count, across = symbols.shape
        return self.rules[level][symbols, chosen].reshape(count, across * self.shape.s)

    def rule_of(self, level: int, symbols: np.ndarray, children: np.ndarray) -> np.ndarray:
        """Return the index of the rule that rewrites each symbol of this level as its children.

        `symbols` and the result are [count], and `children` is [count, children per rule].
        """
        return np.asarray((self.rules[level][symbols] == children[:, None]).all(2).argmax(1))

    def descend(
        self, level: int, symbols: np.ndarray, random: np.random.Generator
    ) -> list[np.ndarray]:
        """Draw a subtree below each of `symbols`, and return the subtrees' symbols by level.

        `symbols` is [trees, width], and belongs to `level`. The result has an array of one row per
        tree for each level, from 0 (the tokens) up to `level`.
        """
        tree = [symbols]
        for at in range(level, 0, -1):
            tree.append(self.expand(at, tree[-1], self.choose(at, tree[-1].shape, random)))
        return tree[::-1]

    def sample(self, count: int, random: np.random.Generator) -> list[np.ndarray]:
        """Draw `count` whole trees with replacement, and return their symbols by level.

        Entry 0 holds the sentences, as [count, sentence length], and the last entry holds the
        roots.
        """
        roots = random.integers(self.shape.roots, size=(count, 1), dtype=self.rules[1].dtype)
        return self.descend(self.shape.L, roots, random)

    def numbered(self, numbers: np.ndarray) -> list[np.ndarray]:
        """Return the trees that have these indices in an enumeration of all the grammar's trees.

        Each number below `shape.sentences` stands for a different tree. The result has an array of
        symbols for each level, with the sentences first.
        """
        numbers, roots = np.divmod(numbers, self.shape.roots)
        tree = [roots[:, None].astype(self.rules[1].dtype)]
        for level in range(self.shape.L, 0, -1):
            chosen = np.empty(tree[-1].shape, np.min_scalar_type(self.shape.m))
            for k in range(chosen.shape[1]):
                numbers, chosen[:, k] = np.divmod(numbers, self.shape.m)
            tree.append(self.expand(level, tree[-1], chosen))
        return tree[::-1]

    def to_grammar(self) -> Grammar:
        """Return a `Grammar` with the same distribution. Symbol k of level l is named `Ll_k`."""

        def name(level: int, symbol: int) -> Symbol:
            return f"L{level}_{symbol}" if level else Terminal(str(symbol))

        top, roots = self.shape.L, self.shape.roots
        rules = [Rule("S", (name(top, root),), 1 / roots) for root in range(roots)]
        for level in range(top, 0, -1):
            for symbol, bodies in enumerate(self.rules[level]):
                for body, weight in zip(bodies, self.probabilities[level], strict=True):
                    right = tuple(name(level - 1, child) for child in body)
                    rules.append(Rule(name(level, symbol), right, float(weight)))
        return Grammar("S", tuple(rules), tuple(map(str, range(self.shape.v))))


def draw_rhm(shape: Shape, seed: int, zipf: float = 0.0, zipf_level: int = 1) -> RHM:
    """Draw the rules of a Random Hierarchy Model from this seed.

    A symbol's rules are equally likely by default. If `zipf` is not 0, the k-th rule of each symbol
    at level `zipf_level` has a probability proportional to k^-(1 + zipf).
    """
    rules, probabilities = {}, {}
    for level in range(1, shape.L + 1):
        symbols = shape.roots if level == shape.L else shape.v
        random = array_rng(seed, "rules", level)
        codes = random.choice(shape.v**shape.s, symbols * shape.m, replace=False)
        digits = codes[:, None] // shape.v ** np.arange(shape.s) % shape.v
        rules[level] = digits.reshape(symbols, shape.m, shape.s).astype(np.min_scalar_type(shape.v))
        weights = np.arange(1.0, shape.m + 1) ** -(1 + zipf if zipf and level == zipf_level else 0)
        probabilities[level] = weights / weights.sum()
    return RHM(shape, rules, probabilities)
