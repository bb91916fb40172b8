"""The part of a grammar's language that is left when some depths or rules are withheld.

`max_depth` and `without_rules` keep a string if some parse obeys them, and `min_depth` and
`using_rules` keep it only if every parse does. So a limit and its opposite share no string.

A derived grammar holds the parses that obey all the limits, with their original weights. A string
that it gives is then rejected if another of its parses breaks `min_depth` or `using_rules`, which
can happen only in an ambiguous grammar.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields, replace
from random import Random
from typing import Any, NamedTuple, Self

from syntaxlab.errors import InputError
from syntaxlab.grammar import chart
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, Tokens, productive
from syntaxlab.grammar.depth import unmarked
from syntaxlab.grammar.language import ATTEMPTS, Language
from syntaxlab.grammar.normal import normal_form
from syntaxlab.grammar.sampling import Sampler
from syntaxlab.grammar.standard import format_rule

MOST_REJECTIONS = 20_000
AMBIGUITY_TRIALS = 1000  # strings of each of two kinds that are searched for a second parse
SHORT_LENGTHS = 12  # how many of the shortest lengths the second kind has


@dataclass(frozen=True)
class Withholding:
    """Limits on which of a grammar's strings are used, by nesting depth and by the rules they need.

    Each field holds the config setting of the same name. A rule is written as "S -> 'a' S", and a
    non-terminal stands for all its rules.
    """

    min_depth: int = 0
    max_depth: int | None = None
    without_rules: tuple[str, ...] = ()
    using_rules: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: object) -> Self:
        """Build the limits on nesting depth and on grammar rules from the attributes of `settings`.

        Each field, such as `max_depth`, is copied from the attribute of the same name. A field that
        `settings` lacks keeps its default, which sets no limit.
        """
        names = (field.name for field in fields(cls))
        return cls(**{name: getattr(settings, name) for name in names if hasattr(settings, name)})

    def __bool__(self) -> bool:
        return self != Withholding()

    def __str__(self) -> str:
        values = ((f.name, getattr(self, f.name), f.default) for f in fields(self))
        given = ((name, value) for name, value, default in values if value != default)
        return " and ".join(f"{k}: {list(v) if isinstance(v, tuple) else v}" for k, v in given)


class _Tracked(NamedTuple):
    """A non-terminal marked with whether its subtree must use, or avoid, a given set of rules."""

    symbol: Symbol
    uses: bool


def _is_named(rule: Rule, names: Collection[str]) -> bool:
    """Return whether `names` lists this rule or its left side, ignoring depth annotations."""
    if not names or (left := unmarked(rule.left)) is None:
        return False
    return str(left) in names or format_rule(left, tuple(map(unmarked, rule.right))) in names


def _without(grammar: Grammar, names: Collection[str]) -> Grammar:
    """Return the grammar of the parses that use none of the named rules."""
    kept = productive([rule for rule in grammar.rules if not _is_named(rule, names)])
    return replace(grammar, rules=tuple(kept))


def _using(grammar: Grammar, names: Collection[str]) -> Grammar:
    """Return a grammar that keeps only the parses that use at least one of the rules in `names`.

    Each new rule fixes which child is the first to use such a rule, so no parse is counted twice.
    """
    rules = list(grammar.rules)
    for rule in grammar.rules:
        left, right, weight = rule
        if _is_named(rule, names):
            rules.append(Rule(_Tracked(left, True), right, weight))
            continue
        avoiding = tuple(s if isinstance(s, Terminal) else _Tracked(s, False) for s in right)
        rules.append(Rule(_Tracked(left, False), avoiding, weight))
        for k, child in enumerate(right):
            if not isinstance(child, Terminal):
                body = (*avoiding[:k], _Tracked(child, True), *right[k + 1 :])
                rules.append(Rule(_Tracked(left, True), body, weight))
    return Grammar(_Tracked(grammar.start, True), tuple(productive(rules)), grammar.tokens)


def _reachable_part(grammar: Grammar) -> Grammar:
    """Return the grammar without the rules that its start symbol cannot reach."""
    unreached = defaultdict(list)
    for rule in grammar.rules:
        unreached[rule.left].append(rule)
    rules = unreached.pop(grammar.start, [])
    for rule in rules:  # the list grows as it is read
        rules += [below for child in rule.right for below in unreached.pop(child, [])]
    return replace(grammar, rules=tuple(rules))


def _obeying_rules(grammar: Grammar, limits: Withholding) -> Grammar:
    """Return a grammar that keeps only the parses that obey the limits on rules.

    Such a parse uses none of `limits.without_rules`, and at least one of `limits.using_rules` if
    any are given.
    """
    kept = _without(grammar, set(limits.without_rules))
    return _reachable_part(_using(kept, set(limits.using_rules)) if limits.using_rules else kept)


class Sublanguage(Language):
    """The strings of the language `full` that obey limits on nesting depth and on the rules used.

    Its `grammar` generates only the parses that obey them. Depth is measured as in the full
    grammar.
    """

    def __init__(self, full: Language, limits: Withholding) -> None:
        grammar, least, most = full.grammar, limits.min_depth, limits.max_depth
        if least or most is not None:
            grammar = full.nesting.between(least, most)
        super().__init__(_obeying_rules(grammar, limits))
        if not self.grammar.rules:
            raise InputError(f"the grammar has no string with {limits}.")
        self.full, self.limits, self.nesting = full, limits, full.nesting
        forbidden = [full.nesting.between(0, least - 1)] if least else []
        forbidden += [_without(full.grammar, set(limits.using_rules))] if limits.using_rules else []
        #: A string that one of these derives is rejected, as it does not need the depth or rules.
        self._forbidden = [normal_form(each) for each in forbidden if each.rules]
        self._has_length = functools.cache(self._can_draw)
        self.never_rejects = functools.cache(self._never_rejects)

    def is_rejected(self, string: Sequence[int]) -> bool:
        """Return whether the string must be excluded because one of its parses is too simple.

        A parse is too simple if it nests less deeply than `limits.min_depth`, or if
        `limits.using_rules` lists rules and it uses none of them.
        """
        return any(chart.accepts(form, string) for form in self._forbidden)

    def accepts(self, string: Sequence[int]) -> bool:
        return super().accepts(string) and not self.is_rejected(string)

    def propose(self, length: int, random: Random, evenly: float = 0.0) -> Tokens:
        """Draw a candidate string that has a parse within the limits on depth and rules.

        The caller must still reject it if another of its parses breaks them. `evenly` is the
        probability that a choice of rule ignores the weights.
        """
        return self._sampler.sample(length, random, evenly)

    def first_accepted(self, propose: Callable[[], Tokens | None]) -> Tokens:
        """Call `propose` until it gives a string that this language does not reject, and return it.

        A string is rejected if it has a parse that is too shallow or uses no required rule. None is
        skipped too, and too many failures raise `InputError`.
        """
        for _ in range(MOST_REJECTIONS):
            if (string := propose()) is not None and not self.is_rejected(string):
                return string
        raise InputError(
            f"no string with {self.limits} was found. The grammar is ambiguous, and each of "
            f"{MOST_REJECTIONS:,} strings also had a parse that is shallower or avoids those rules."
        )

    def _are_common(self, propose: Callable[[Random], Tokens | None]) -> bool:
        """Return whether rejection sampling from `propose` accepts often enough to be usable."""
        random, found = Random(0), 0
        for _ in range(3 * ATTEMPTS):
            if (string := propose(random)) is None:
                return False
            if (found := found + (not self.is_rejected(string))) == 3:
                return True
        return False

    def _can_draw(self, length: int) -> bool:
        if not self._sampler.has_length(length):
            return False
        return not self._forbidden or self._are_common(functools.partial(self.propose, length))

    def has_length(self, length: int) -> bool:
        return self._has_length(length)

    def sample(self, length: int, random: Random, evenly: float = 0.0) -> Tokens:
        return self.first_accepted(lambda: self.propose(length, random, evenly))

    def _never_rejects(self, longest: int) -> bool:
        """Return whether a random search finds no string that sampling would have to reject.

        `grammar` generates the parses that obey the limits on nesting depth and on rules used. An
        ambiguous string is still rejected if another of its parses breaks those limits. If that
        never happens, `grammar` gives the exact distribution of the samples.

        Ambiguity is undecidable, so this only tries random strings: typical ones of up to `longest`
        tokens, and short ones drawn without regard to the rules' weights.
        """
        lengths = [n for n in range(longest + 1) if self._sampler.has_length(n)]
        if not self._forbidden or not any(lengths):
            return True
        random, usual = Random(0), super().up_to(longest)
        for k in range(AMBIGUITY_TRIALS):
            length = lengths[k % min(len(lengths), SHORT_LENGTHS)]
            if any(map(self.is_rejected, [self.propose(length, random, 1.0), usual(random)])):
                return False
        return True

    def _restrict(self, depth: int, exact: bool) -> Sampler | None:
        least, most = max(self.limits.min_depth, depth * exact), self.limits.max_depth
        grammar = self.nesting.between(least, depth if most is None else min(depth, most))
        return Sampler(normal_form(_obeying_rules(grammar, self.limits)))

    def _has_depth(self, length: int, depth: int) -> bool:
        return self._are_common(functools.partial(super().sample_at_depth, length, depth))

    def sample_at_depth(
        self, length: int, depth: int, random: Random, evenly: float = 0.0
    ) -> Tokens | None:
        if not self.has_depth(length, depth):
            return None
        propose = functools.partial(super().sample_at_depth, length, depth, random, evenly)
        return self.first_accepted(propose)

    def up_to(self, length: int, depth: int | None = None) -> Callable[[Random], Tokens]:
        propose = super().up_to(length, depth)
        return lambda random: self.first_accepted(lambda: propose(random))

    def sample_flat(self, length: int, random: Random) -> Tokens:
        propose = functools.partial(super().sample_flat, length, random)
        return self.first_accepted(propose)


@functools.lru_cache(maxsize=16)
def withheld(language: Any, limits: Withholding) -> Any:
    """Return the language restricted to the strings that obey `limits` on depth and on rules used.

    If no limit is set, the language itself is returned.
    """
    if not limits:
        return language
    if not isinstance(language, Language):
        raise InputError(f"{limits} needs a grammar, and this language is a program.")
    return Sublanguage(language, limits)
