"""A grammar as text in one standard form, so that comments and layout do not count as edits."""

from syntaxlab.grammar.cfg import Grammar, Symbol, Terminal


def _spelled(symbol: Symbol) -> str:
    if not isinstance(symbol, Terminal):
        return str(symbol)
    opening, closing = next(q for q in ("''", '""', "‘’", "“”") if q[1] not in symbol.token)
    return opening + symbol.token + closing


def format_grammar(grammar: Grammar) -> str:
    lines = [f"%start {grammar.start}"]
    lines += [
        " ".join([str(left), "->", *map(_spelled, right), f"[{weight:.12g}]"])
        for left, right, weight in grammar.rules
    ]
    if grammar.tokens:
        alphabet = (_spelled(Terminal(token)) for token in grammar.tokens)
        lines.append(" ".join(["%tokens", *alphabet]))
    return "\n".join(lines) + "\n"
