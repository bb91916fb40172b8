"""A grammar as text in one standard form, which is all that jobs and hashes see of it.

Editing a file's comments or layout, or the code that reads such files, therefore reruns nothing.
"""

from collections import defaultdict

from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal

_QUOTES = "''", '""', "‘’", "“”"


def _spelled(symbol: Symbol) -> str:
    """Return a non-terminal's name, or a token between quote marks that it does not contain."""
    if not isinstance(symbol, Terminal):
        return str(symbol)
    return symbol.token.join(next(pair for pair in _QUOTES if pair[1] not in symbol.token))


def format_rule(left: Symbol, right: tuple[Symbol, ...]) -> str:
    """Return a rule without its weight, such as S -> 'a' S."""
    return " ".join([str(left), "->", *map(_spelled, right)])


def format_grammar(grammar: Grammar) -> str:
    """Return a grammar as text: its start symbol, a line for each rule, and its tokens in order."""
    lines = [f"%start {grammar.start}"]
    lines += [
        f"{format_rule(left, right)} [{weight:.12g}]" for left, right, weight in grammar.rules
    ]
    if grammar.tokens:
        alphabet = (_spelled(Terminal(token)) for token in grammar.tokens)
        lines.append(" ".join(["%tokens", *alphabet]))
    return "\n".join(lines) + "\n"


def _symbol(word: str) -> Symbol:
    return Terminal(word[1:-1]) if len(word) > 2 and word[0] + word[-1] in _QUOTES else word


def read_standard(text: str) -> Grammar:
    """Return the grammar that `format_grammar` wrote, with its tokens in their stored order.

    The text holds rounded probabilities, so they are scaled to sum to 1 again.
    """
    (_, start), *lines = (line.split(" ") for line in text.rstrip("\n").split("\n"))
    tokens = [word[1:-1] for word in lines.pop()[1:]] if lines[-1][0] == "%tokens" else []
    bodies = defaultdict(list)
    for left, _, *right, weight in lines:
        bodies[left].append((tuple(map(_symbol, right)), float(weight[1:-1])))
    rules = []
    for left, group in bodies.items():
        total = sum(weight for _, weight in group)
        rules += [Rule(left, right, weight / total) for right, weight in group]
    return Grammar(start, tuple(rules), tuple(tokens))
