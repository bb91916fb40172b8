"""The reader of tables of weighted rules. A symbol that is no rule's left side is a token."""

import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple, NoReturn

from syntaxlab.errors import InputError
from syntaxlab.grammar.assembly import choose_start, from_counts
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal
from syntaxlab.grammar.spelling import ARROW, EPSILON, may_name_empty_string
from syntaxlab.readers.sheets import Table, read_tables
from syntaxlab.readers.textfile import read_text

COLUMNS = {
    "weight": ("weight", "probability", "prob", "p", "count"),
    "left": ("left", "lhs", "left side", "head", "parent"),
    "right": ("right", "rhs", "right side", "body", "children"),
}
_MORE_OF_RIGHT_SIDE = re.compile(rf"(?:{'|'.join(COLUMNS['right'])})[ _.]?(\d+)", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # a weight whose mark may separate thousands
_COMMENT = re.compile(r"(?<!\S)(?:#|//)(?=\s*\S)")


class _Row(NamedTuple):
    place: str  # its file and line
    weight: str
    left: str
    right: str

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.place}: {cause}")


def _rows_under_header(table: Table) -> list[_Row]:
    """Return the weight, left side and right side of each rule in a table that has a header.

    A right side may continue in the columns right2, right3 and so on.
    """
    weight, left, right = (table.names.index(role) for role in COLUMNS)
    numbered = enumerate(map(_MORE_OF_RIGHT_SIDE.fullmatch, table.names))
    more = [k for _, k in sorted((int(name[1]), k) for k, name in numbered if name)]
    right_sides = zip(*(table.column(k) for k in [right, *more]), strict=True)
    cells = zip(table.places, table.column(weight), table.column(left), right_sides, strict=True)
    rows = [_Row(at, str(w), str(a), " ".join(map(str, b))) for at, w, a, b in cells]
    defined = {row.left.strip() for row in rows}
    if (after := max([right, *more]) + 1) < len(table.names) and after not in (weight, left):
        for row, cell in zip(rows, table.column(after, checked=False), strict=True):
            if (word := str(cell).strip()) and (word in defined or not table.names[after]):
                row.refuse(f"{word!r:.40} may continue the right side. Put that in one cell.")
    return rows


def _without_comments(rows: list[_Row]) -> list[_Row]:
    """Return the rules with any trailing # or // comment cut from their right sides.

    Raise `InputError` where the comment could equally be read as symbols of the grammar.
    """
    parts = [_COMMENT.split(row.right, maxsplit=1) for row in rows]
    symbols = {row.left for row in rows} | {word for kept, *_ in parts for word in kept.split()}
    for row, (kept, *comment) in zip(rows, parts, strict=True):
        if comment and (not kept.strip() or symbols >= set(comment[0].split())):
            row.refuse(
                f"{row.right[len(kept) :]!r:.40} may be a comment or part of the rule. "
                "Put the token in quotes, or give the comment its own line."
            )
        if len(words := kept.split()) > 1 and (
            tight := next((word for word in words[:-1] if re.match(r"\w+#\w*$", word)), None)
        ):
            row.refuse(f"{tight} may be a token or the start of a comment. Put a space before #.")
    return [row._replace(right=kept) for row, (kept, *_) in zip(rows, parts, strict=True)]


def _rows_without_header(path: Path) -> list[_Row]:
    """Read the rules of a .gr file, whose lines each give a weight, a left side and a right side.

    Numbers in further tab-separated columns are ignored.
    """
    rows, further = [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith(("#", "//")):
            continue
        line = re.sub(rf"^(\s*\S+\s+\S+?)(\s*)({ARROW})\s*(?=\S)", _set_arrow_apart, line)
        cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
        weight, left, right, *rest = *(cells if len(cells) > 2 else line.split(None, 2)), "", ""
        rows.append(_Row(f"{path}, line {number}", weight.removesuffix(":"), left, right))
        if re.fullmatch(r"[^\t]*\w *\t\s*\d+", right.strip()):
            rows[-1].refuse(
                "the number after the tab may be a token or a further column. Replace the tab "
                "with a space, or put tabs after the weight and the left side too."
            )
        further.append("" if _COMMENT.search(right) else _COMMENT.split(" ".join(rest))[0].strip())
    has_spaces = any(" " in row.right for row in rows)
    for row, extra in zip(rows, further, strict=True):
        if extra and not (has_spaces and re.fullmatch(r"[\d ,]+", extra)):
            row.refuse(
                f"{extra!r:.40} follows a tab, and may continue the right side. "
                "Put spaces between its symbols, and # before a comment."
            )
    return _without_comments(rows)


def _set_arrow_apart(head: re.Match[str]) -> str:
    """Return the matched start of a rule with its arrow spaced out: "1 S->" gives "1 S -> "."""
    return f"{head[1]}{head[2] or ' '}{head[3]} "


def _without_arrows(rows: list[_Row]) -> list[_Row]:
    """Return the rules without the arrow that begins their right sides, if they all have one.

    Raise `InputError` if only some do, since the arrow might then be a token.
    """
    arrows = [re.match(rf"\s*(?:{ARROW}|=>|:=|=|:)(?!\S)", row.right) for row in rows]
    if all(arrows):
        return [row._replace(right="".join(row.right.split(None, 1)[1:])) for row in rows]
    for row in rows:
        if arrow := re.match(rf"\s*({ARROW})\s+\S", row.right):
            row.refuse(
                f"only some rules have an arrow. If {arrow[1]} is a token, put it in quotes."
            )
    return rows


def _weights(rows: list[_Row]) -> list[float]:
    """Parse each rule's weight as a number.

    The decimal mark that the other weights use decides whether 1,200 means 1200 or 1.2.
    """
    texts = [row.weight.strip() for row in rows]
    decimal_marks = {m for t in texts if not _GROUPED.fullmatch(t) for m in ".," if m in t}
    weights = []
    for row, text in zip(rows, texts, strict=True):
        if _GROUPED.fullmatch(text):
            if len(decimal_marks) == 1 and text[-4] not in decimal_marks:
                text = text[:-4] + text[-3:]
            elif text[-4] == "," and decimal_marks != {","}:
                whole, fraction = text.split(",")
                row.refuse(
                    f"the weight {text} may be {whole}{fraction} or {whole}.{fraction}. Write one."
                )
        numerator, _, denominator = text.replace(",", ".").partition("/")
        try:
            weights.append(float(numerator) / float(denominator or 1))
        except (ValueError, ZeroDivisionError):
            weights.append(math.nan)
        if not 0 <= weights[-1] < math.inf:
            row.refuse(f"expected a weight of 0 or more, and found {text!r:.40}.")
    return weights


def _is_quoted(word: str) -> bool:
    return len(word) > 2 and word[0] + word[-1] in ("''", '""', "‘’", "“”")


def _looks_like_name(word: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][A-Z0-9_-]+", word))


def _misspelt_names(rows: list[_Row], tokens: set[str]) -> dict[str, str]:
    """Map each token that looks like a misspelt non-terminal to that non-terminal.

    A token looks misspelt if it differs from a non-terminal only in case or by a final full stop.
    It is not reported if that non-terminal's own rules use it, as in `If -> if Test`.
    """

    def folded(word: str) -> str:
        return unicodedata.normalize("NFKC", word).casefold().removesuffix(".")

    names = {folded(row.left): row.left for row in rows if len(folded(row.left)) > 1}
    own = {word for row in rows for word in row.right.split() if folded(word) == folded(row.left)}
    return {token: names[folded(token)] for token in tokens - own if folded(token) in names}


def _check_tokens(rows: list[_Row], defined: set[str]) -> None:
    """Raise `InputError` for an unquoted word in a rule that may not be meant as a token.

    It may be notation, such as | or "epsilon", or a non-terminal that is misspelt or has no rule.
    `defined` holds the non-terminals that have rules.
    """
    tokens = {word for row in rows for word in row.right.split()} - defined
    capitals_are_rare = 2 * sum(map(_looks_like_name, tokens)) <= len(tokens)
    names_are_angled = rows[0].left.startswith("<")
    misspelt = _misspelt_names(rows, tokens)
    for row in rows:
        if phrase := re.search(r"""(?<!\S)(["'])\w[^"']*\s[^"']*\w\1(?!\S)""", row.right):
            row.refuse(f"the token {phrase[0]} holds a space. Write it as two.")
        words = row.right.split()
        for word in filter(tokens.__contains__, words):
            if len(words) == 1 and (word == "''" or may_name_empty_string(word)):
                meaning = "the empty string, which is written ε"
            elif len(words) > 1 and word == "|":
                meaning = "a bar between alternatives, which each need a row"
            elif word in misspelt and len(words) > 1:
                meaning = f"the non-terminal {misspelt[word]}"
            elif (names_are_angled and re.fullmatch("<.+>", word)) or (
                capitals_are_rare and _looks_like_name(word) and defined.intersection(words)
            ):
                meaning = "a non-terminal with no rule"
            else:
                continue
            row.refuse(f"{word} may be a token or {meaning}. If it is a token, put it in quotes.")


def _right_side(row: _Row, defined: set[str]) -> tuple[Symbol, ...]:
    words = [word for word in row.right.split() if word not in (*EPSILON, '""')]
    if words == [row.left]:  # a treebank's punctuation, whose tag is the token itself
        return (row.left if row.left.isalnum() else Terminal(row.left),)
    return tuple(
        word if word in defined else Terminal(word[1:-1] if _is_quoted(word) else word)
        for word in words
    )


def read_rule_table(path: Path) -> Grammar:
    """Read a grammar from a table whose rows each give a rule's weight, left side and right side.

    The file is either a table with a header, or a plain-text .gr file with none.
    """
    tables = read_tables(path, COLUMNS, list(COLUMNS))
    if len(tables) > 1:
        raise InputError(f"{path}: {len(tables)} sheets hold rules. Keep them in one.")
    rows = _rows_under_header(tables[0]) if tables else _rows_without_header(path)
    if not rows:
        raise InputError(f"{path}: the file holds no rule.")
    rows = [_Row(*(unicodedata.normalize("NFC", cell).strip() for cell in row)) for row in rows]
    weights, rows = _weights(rows), _without_arrows(rows)
    for row in rows:
        if len(row.left.split()) != 1:
            row.refuse(f"expected one non-terminal on the left, and found {row.left!r:.40}.")
    _check_tokens(rows, defined := {row.left for row in rows})
    rules = [
        Rule(row.left, _right_side(row, defined), weight)
        for row, weight in zip(rows, weights, strict=True)
    ]
    start = "ROOT" if "ROOT" in defined else choose_start(str(path), rules)
    return from_counts(str(path), start, rules)
