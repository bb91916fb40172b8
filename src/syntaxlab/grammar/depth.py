"""The depth of centre-embedding, where a centre-embedding is A ⇒ uAv with neither u nor v empty.

A parse's depth is the longest chain of nested centre-embeddings of like non-terminals. Two
non-terminals are alike if each derives the other and they lie equally far below the start symbol. A
plural noun phrase within a singular one thus counts as one level, although their names differ.

To bound the depth, each symbol is annotated with the embeddings on its path from the root. The
result is an ordinary grammar with the same weights, so the usual parser and sampler work on it.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import reduce
from itertools import chain, product
from operator import or_
from typing import NamedTuple

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, grounded, productive
from syntaxlab.grammar.halting import recursion_classes

MAX_RULES = 30_000
LEFT, RIGHT, _BOTH = 1, 2, 3  # the sides on which tokens have appeared
#: The embeddings on a path from the root. Each entry holds a class of like non-terminals, how often
#: it has embedded itself, and the sides on which tokens have appeared since it last did.
Counts = frozenset[tuple[Symbol, int, int]]


class DepthTooCostly(InputError):
    """The error for a grammar that needs too many rules to restrict it to a depth."""

    def __init__(self) -> None:
        super().__init__(f"bounding this grammar's depth takes over {MAX_RULES:,} rules.")


class _Marked(NamedTuple):
    """A non-terminal annotated with the centre-embeddings above it in the parse tree.

    Such symbols make up a grammar whose depth of centre-embedding is restricted.
    """

    symbol: Symbol
    empty: bool  # whether it derives only ε, as opposed to only non-empty strings
    counts: Counts
    cap: int  # the greatest depth allowed
    exact: bool  # some path below must reach the cap
    may_exceed: bool = False  # once the cap is reached, there is no limit


def unmarked(symbol: Symbol) -> Symbol:
    """Return a grammar symbol without the annotation that tracks its centre-embedding depth.

    Return None for a start symbol that was added when the grammar's depth was restricted.
    """
    return symbol.symbol if isinstance(symbol, _Marked) else symbol


def _descendants(rules: dict[Symbol, list[Rule]]) -> dict[Symbol, list[int]]:
    """Return, for each non-terminal A, four bit sets of the non-terminals B such that A ⇒ uBv.

    The four sets are for these cases, in order: u and v are both empty, only u is non-empty, only v
    is non-empty, and both are non-empty. Bit n stands for the nth key of `rules`.
    """
    bit = {symbol: 1 << n for n, symbol in enumerate(rules)}
    parents: dict[Symbol, set[tuple[Symbol, int]]] = defaultdict(set)
    for left, right, _ in chain(*rules.values()):
        for k, child in enumerate(right):
            parents[child].add((left, (k > 0) * LEFT | (k < len(right) - 1) * RIGHT))
    below, changed = {symbol: [0] * 4 for symbol in rules}, deque(rules)
    while changed:
        child = changed.popleft()
        for parent, added in parents[child]:
            before = list(below[parent])
            for sides, bits in (0, bit[child]), *enumerate(below[child]):
                below[parent][sides | added] |= bits
            if below[parent] != before and parent not in changed:
                changed.append(parent)
    return below


def _likeness_classes(start: Symbol, rules: dict[Symbol, list[Rule]]) -> dict[Symbol, Symbol]:
    """Group the non-terminals that count as one category when centre-embeddings are counted.

    Return a key for each non-terminal. Two have the same key if each derives the other, and the
    shortest derivations from the start symbol reach both in the same number of steps.
    """
    steps, waiting = {start: 0}, deque([start])
    while waiting:
        parent = waiting.popleft()
        for child in chain(*(rule.right for rule in rules[parent])):
            if child in rules and child not in steps:
                steps[child] = steps[parent] + 1
                waiting.append(child)
    classes = enumerate(recursion_classes(list(chain(*rules.values()))))
    return {symbol: (n, steps.get(symbol)) for n, symbols in classes for symbol in symbols}


class Nesting:
    """An analysis of a grammar's centre-embeddings, which can restrict the grammar to a depth."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._rules: dict[Symbol, list[Rule]] = defaultdict(list)
        for rule in productive(grammar.rules):
            self._rules[rule.left].append(rule)
        self._nullable = grounded(grammar.rules, terminals=False)
        below, symbols = _descendants(self._rules), list(enumerate(self._rules))
        #: The non-terminals that may embed themselves.
        self.pivots = {symbol for n, symbol in symbols if below[symbol][_BOTH] >> n & 1}
        self._class_of = _likeness_classes(grammar.start, self._rules)
        anywhere = {symbol: reduce(or_, bits) for symbol, bits in below.items()}
        pivots = [(n, self._class_of[symbol]) for n, symbol in symbols if symbol in self.pivots]
        self._ahead = {a: {b for n, b in pivots if bits >> n & 1} for a, bits in anywhere.items()}

    def descend(self, above: Counts, symbol: Symbol, sides: int) -> dict[Symbol, tuple[int, int]]:
        """Return the counts of centre-embeddings on the path from a parse's root down to `symbol`.

        There is one count for each category, a group of non-terminals such as singular and plural
        noun phrases. A count rises when its category recurs with new tokens on both sides. So the
        result maps each category to its count and to a bit mask of the sides, left and right, that
        have gained tokens so far towards the next rise.

        `above` holds the same data for the parent of `symbol`. `sides` is a bit mask of the sides
        on which `symbol` has siblings that derive tokens.
        """
        counts = {name: (count, seen | sides) for name, count, seen in above}
        if symbol in self.pivots:
            count, seen = counts.get(name := self._class_of[symbol], (0, 0))
            counts[name] = (count + 1, 0) if seen == _BOTH else (count, seen)
        return counts

    def _enter(self, parent: _Marked, symbol: Symbol, empty: bool, sides: int) -> _Marked | None:
        """Return `symbol`, a child of `parent`, annotated with the centre-embeddings above it.

        `parent` carries limits on the depth, which is the number of nested centre-embeddings.
        Return None if the child would exceed the maximum, or could never reach the minimum.

        `empty` says that the child derives the empty string. `sides` is a bit mask of the sides,
        left and right, on which its siblings derive tokens.
        """
        counts, exact = self.descend(parent.counts, symbol, sides), parent.exact
        if symbol in self.pivots:
            exact = exact and counts[self._class_of[symbol]][0] < parent.cap
        if parent.may_exceed and not exact:
            return _Marked(symbol, empty, frozenset(), 0, exact=False, may_exceed=True)
        if any(count > parent.cap for count, _ in counts.values()):
            return None
        ahead = self._ahead[symbol]
        if exact and not ahead:
            return None
        kept = frozenset((name, *state) for name, state in counts.items() if name in ahead)
        return _Marked(symbol, empty, kept, parent.cap if ahead else 0, exact, parent.may_exceed)

    def _bodies(
        self, node: _Marked, right: tuple[Symbol, ...]
    ) -> Iterator[tuple[Symbol | None, ...]]:
        """Yield each way to annotate a rule's right side with counts of centre-embeddings.

        `node` is the rule's annotated left side. It may demand that some child reach a given number
        of nested centre-embeddings. The ways then differ in which child is the first to do so, so
        that no parse is counted twice. They also differ in which children derive the empty string.
        A way that contains None is impossible, and should be discarded.
        """
        if sum(symbol in self._nullable for symbol in right) > 12:
            raise DepthTooCostly
        loose = node._replace(exact=False)
        shallow = loose._replace(cap=node.cap - 1, may_exceed=False)
        for gone in product(*([False, True] if s in self._nullable else [False] for s in right)):
            if all(gone) != node.empty:
                continue
            for first in range(len(right)) if node.exact else [-1]:
                body: list[Symbol | None] = []
                for k, symbol in enumerate(right):
                    if isinstance(symbol, Terminal):
                        body.append(None if k == first else symbol)
                    else:
                        sides = (not all(gone[:k])) * LEFT | (not all(gone[k + 1 :])) * RIGHT
                        parent = shallow if k < first else node if k == first else loose
                        body.append(self._enter(parent, symbol, gone[k], sides))
                yield tuple(body)

    def _marked_rules(self, start: _Marked) -> dict[Symbol, list[Rule]]:
        """Return the rules of every symbol that `start` can reach, in a depth-restricted grammar.

        Each symbol is a non-terminal annotated with the centre-embeddings above it. Raise
        `DepthTooCostly` if there are more than `MAX_RULES` rules. The search is breadth first, so
        that it finds this out before the annotations grow large.
        """
        rules: dict[Symbol, list[Rule]] = {start: []}
        waiting, count = deque([start]), 0
        while waiting:
            node = waiting.popleft()
            for _, right, weight in self._rules[node.symbol]:
                bodies = (body for body in self._bodies(node, right) if None not in body)
                rules[node] += (Rule(node, body, weight) for body in bodies)
            if (count := count + len(rules[node])) > MAX_RULES:
                raise DepthTooCostly
            for child in chain(*(rule.right for rule in rules[node])):
                if isinstance(child, _Marked) and child not in rules:
                    rules[child] = []
                    waiting.append(child)
        return rules

    def restrict(self, depth: int, exact: bool) -> Grammar:
        """Return the grammar restricted to parses with at most `depth` nested centre-embeddings.

        With `exact`, only parses with exactly that depth are kept. The empty string is left out.
        """
        return self._below(_Marked(None, False, frozenset(), depth, exact and depth > 0))

    def between(self, least: int, most: int | None) -> Grammar:
        """Return the grammar restricted to parses with `least` to `most` nested centre-embeddings.

        Both limits are inclusive, and `most` is None for no upper limit. The empty string counts as
        having no centre-embeddings.
        """
        top = _Marked(None, False, frozenset(), least, exact=least > 0, may_exceed=most is None)
        if most is None:
            roots = [top]
        elif least:
            roots = [top._replace(cap=depth) for depth in range(least, most + 1)]
        else:
            roots = [top._replace(cap=most)]
        rules: dict[Symbol, list[Rule]] = {top: []}
        for root in roots if least else [*roots, roots[0]._replace(empty=True)]:
            part, known = self._below(root), set(rules)
            rules[top].append(Rule(top, (part.start,)))
            for rule in part.rules:
                if rule.left not in known:
                    rules.setdefault(rule.left, []).append(rule)
            if sum(map(len, rules.values())) > MAX_RULES:
                raise DepthTooCostly
        return Grammar(top, tuple(productive(list(chain(*rules.values())))), self.grammar.tokens)

    def _below(self, root: _Marked) -> Grammar:
        """Return the grammar restricted to the depths of centre-embedding that `root` allows.

        `root` is a placeholder parent of the start symbol, which carries the limits on depth.
        """
        start = self._enter(root, self.grammar.start, root.empty, 0)
        unlisted = self._marked_rules(start) if start else {}
        rules, stack = [], [unlisted.pop(start)] if start else []
        while stack:  # depth first: the order of the rules decides what a seed draws
            for rule in stack.pop():
                rules.append(rule)
                stack += [unlisted.pop(child) for child in rule.right if child in unlisted]
        return Grammar(start, tuple(productive(rules)), self.grammar.tokens)
