"""The steps that turn the rules of any notation into a `Grammar` within the size limits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, grounded

MAX_SIZE = 100_000  # symbols, summed over all rules
MAX_NONTERMINALS = 3000


def check_size(name: str, nonterminals: int, size: int) -> None:
    if size > MAX_SIZE or nonterminals > MAX_NONTERMINALS:
        raise InputError(
            f"{name}: the grammar has {nonterminals} non-terminals and {size} symbols in its "
            f"rules. The limits are {MAX_NONTERMINALS} and {MAX_SIZE}."
        )


def _reachable(start: Symbol, rules: Iterable[Rule]) -> set[Symbol]:
    children: dict[Symbol, set[Symbol]] = defaultdict(set)
    for rule in rules:
        children[rule.left].update(rule.right)
    found, waiting = {start}, [start]
    while waiting:
        new = children[waiting.pop()] - found
        found |= new
        waiting += new
    return found


def unreachable(grammar: Grammar) -> list[str]:
    """Return the non-terminals whose rules no derivation from the start symbol can use."""
    reached = _reachable(grammar.start, grammar.rules)
    names = [str(symbol) for symbol in grammar.nonterminals if symbol not in reached]
    # The user never wrote a name such as `list.1`, which stands for a group in the rule `list`.
    return [name for name in names if name.rpartition(".")[0] not in names]


def choose_start(name: str, rules: Sequence[Rule]) -> Symbol:
    """Return the start symbol for a grammar file whose notation has no way to declare one.

    This is normally the first rule's left side. But a non-terminal called `root` or `start` is
    chosen if the first rule cannot lead to it. If those two symbols can each lead to the other,
    raise `InputError`, whose message calls the file `name`.
    """
    first = rules[0].left
    lefts = dict.fromkeys(rule.left for rule in rules)
    named = next((left for left in lefts if str(left).lower() in ("root", "start")), first)
    if named not in _reachable(first, rules):
        return named
    if named != first and first in _reachable(named, rules):
        raise InputError(
            f"{name}: the start symbol may be {first}, whose rule is first, or {named}. "
            f"Put the rule of {named} first, or give it another name."
        )
    return first


def build_grammar(
    place: str, start: Symbol, rules: list[Rule], declared: Sequence[str] = ()
) -> Grammar:
    """Return a grammar made from `rules`, whose weights are probabilities.

    Tokens are numbered in sorted order, or in the order of `declared` if that lists every token. A
    rule of probability 0 is dropped, but its tokens stay in the alphabet.

    Raise `InputError` if `start` derives no string. The message begins with `place`, the location
    of the start symbol in the user's file.
    """
    used = {s.token for rule in rules for s in rule.right if isinstance(s, Terminal)}
    tokens = dict.fromkeys(declared) if used <= set(declared) else sorted(used.union(declared))
    possible = tuple(rule for rule in rules if rule.weight > 0)
    if start not in grounded(possible):
        raise InputError(f"{place}: {start} derives no string.")
    return Grammar(start, possible, tuple(tokens))


def from_counts(name: str, start: Symbol, counted: Iterable[Rule]) -> Grammar:
    """Return the grammar of rules whose weights are counts. Repeats of a rule add up."""
    bodies: dict[Symbol, dict[tuple, float]] = defaultdict(lambda: defaultdict(float))
    for left, right, weight in counted:
        bodies[left][right] += weight
    check_size(name, len(bodies), sum(1 + len(r) for each in bodies.values() for r in each))
    totals = {left: sum(each.values()) for left, each in bodies.items()}
    if unweighted := next((left for left in totals if not totals[left]), None):
        raise InputError(f"{name}: every rule of {unweighted} has the weight 0.")
    rules = [Rule(a, b, n / totals[a]) for a, each in bodies.items() for b, n in each.items()]
    return build_grammar(name, start, rules)
