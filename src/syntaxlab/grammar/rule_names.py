"""Finding the rules that a user names in a config, such as "RC -> 'that' NP V" or "RC"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.cfg import Grammar, Symbol, Terminal
from syntaxlab.grammar.spelling import ARROW, names_empty_string
from syntaxlab.grammar.standard import format_rule

_LEXEME = re.compile(
    r"""(?P<token>'[^']+'|"[^"]+"|‘[^’]+’|“[^”]+”) | (?P<ignored>\[[\d.,/e-]+\]|''|"")
    | \| | [^'"‘“|\[]+ | .""",
    re.VERBOSE,
)


def _bare(word: str, names: set[str]) -> str:
    """Strip BNF's angle brackets from a word, unless the grammar's `names` include them."""
    return word[1:-1] if word not in names and word == f"<{word[1:-1]}>" else word


def _right_sides(text: str, names: set[str], grammar: Grammar) -> Iterator[tuple[Symbol, ...]]:
    """Parse the right side of a rule that a user wrote, and yield each alternative's symbols.

    `names` are the grammar's non-terminals. Weights are ignored, and tokens need no quotes.
    """
    right: list[Symbol] = []
    for word in (_bare(word, names) for word in text.split()):
        if word in names:  # a treebank's tag may hold any mark
            right.append(word)
            continue
        for lexeme in _LEXEME.finditer(word):
            if (part := lexeme[0]) == "|":
                yield tuple(right)
                right = []
            elif lexeme["token"]:
                right.append(Terminal(part[1:-1]))
            elif part not in names and part in grammar.numbers:
                right.append(Terminal(part))
            elif part in names or not (lexeme["ignored"] or names_empty_string(part, alone=True)):
                right.append(part)
    yield tuple(right)


def _standard_names(text: str, grammar: Grammar) -> Iterator[str]:
    """Yield the standard spelling of the non-terminal or the rules that a user's `text` names.

    "S -> a | b" gives "S -> 'a'" and "S -> 'b'". A name that the grammar lacks raises `InputError`.
    """
    names = set(map(str, grammar.nonterminals))
    head, *body = re.split(ARROW, unicodedata.normalize("NFC", text), maxsplit=1)
    if (left := _bare(head.strip(), names)) not in names:
        hint = suggestion(left, names) or " Give a non-terminal, or a rule such as \"S -> 'a' S\"."
        raise InputError(f"the grammar has no non-terminal {left!r:.60}.{hint}")
    if not body:
        yield left
        return
    known = [format_rule(left, rule.right) for rule in grammar.rules if rule.left == left]
    for right in _right_sides(body[0], names, grammar):
        if (rule := format_rule(left, right)) not in known:
            hint = suggestion(rule, known) or f" One of its rules is {known[0]}."
            raise InputError(f"the grammar has no rule {rule:.80}.{hint}")
        yield rule


def standard_rule_names(written: Iterable[str], grammar: Grammar) -> tuple[str, ...]:
    """Return the non-terminals and rules that a user has `written`, respelled and sorted.

    The spelling is as in "S -> 'a' S". Raise `InputError`, with a suggestion, for a name that the
    grammar does not have.
    """
    return tuple(sorted({name for text in written for name in _standard_names(text, grammar)}))
