"""Tables of weighted rules. A symbol that is no rule's left side is a token."""

import math
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.grammar.assembly import from_counts
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal
from syntaxlab.readers.textfile import read_text

COLUMNS = {
    "weight": ("weight", "probability", "prob", "p", "count"),
    "left": ("left", "lhs", "left side", "head", "parent"),
    "right": ("right", "rhs", "right side", "body", "children"),
}
Row = tuple[int, str, str, str]  # a line's number, and its cells in the order of `COLUMNS`


def _bare_rows(path: Path) -> list[Row]:
    """With no header. Any further column, such as a switch of word order, is not read."""
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            tabbed = line.strip().count("\t") > 1
            cells = [c for c in line.split("\t") if c.strip()] if tabbed else line.split(None, 2)
            weight, left, right, *_ = *cells, "", ""
            rows.append((number, weight, left, right.partition(" # ")[0]))
    return rows


def _weight(place: str, text: str) -> float:
    try:
        if 0 <= (weight := float(text.replace(",", "."))) < math.inf:
            return weight
    except ValueError:
        pass
    raise InputError(f"{place}: expected a weight of 0 or more, and found {text!r:.40}.")


def read_rule_table(path: Path) -> Grammar:
    from syntaxlab.readers.sheets import read_sheet

    sheet = read_sheet(path, COLUMNS, list(COLUMNS))
    rows = _bare_rows(path) if sheet is None else list(sheet[list(COLUMNS)].map(str).itertuples())
    if not rows:
        raise InputError(f"{path}: holds no rule.")
    defined, rules = {left.strip() for _, _, left, _ in rows}, []

    def symbol(word: str) -> Symbol:
        quoted = len(word) > 2 and word[0] == word[-1] in "'\""
        return word if word in defined else Terminal(word[1:-1] if quoted else word)

    for number, weight, left, right in rows:
        value = _weight(place := f"{path}, line {number}", weight.strip())
        if len(left.split()) != 1:
            raise InputError(f"{place}: expected one non-terminal, and found {left!r:.40}.")
        words = (word for word in right.split() if word != "ε")
        rules.append(Rule(left.strip(), tuple(map(symbol, words)), value))
    return from_counts(str(path), "ROOT" if "ROOT" in defined else rules[0].left, rules)
