"""The lexemes of BNF and EBNF, in files that quote their tokens and in files that do not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syntaxlab.errors import InputError
from syntaxlab.grammar.spelling import ARROW, EPSILON, may_name_empty_string

CHARACTER_CODE = r"\#x[0-9A-Fa-f]{1,6}\b"  # as the W3C writes one
_ANGLED = r"<[^\W\d][\w .'-]*>"
_BLOCK_COMMENT = r"\(\*(?s:.*?)\*\) | /\*(?s:.*?)\*/"
#: What Lark writes that does not change the language: imports, ignored spaces, and ? before a rule.
_LARK_EXTRAS = r"""^%import\b.* | ^%ignore\s+(?:WS\w*|"[ ]") | ^[?!](?=\w+\s*:)"""
_RULE_NUMBER = r"^\[\d+\](?=\s)"  # as the W3C writes one
_WITH_QUOTES = re.compile(
    rf"""(?P<code>{CHARACTER_CODE})
    | (?P<skip>\\?\s+ | {_BLOCK_COMMENT} | (?:\#|//).* | {_RULE_NUMBER} | {_LARK_EXTRAS})
    | (?P<quoted>"(?:[^"\\\s]|\\\S)*"(?!") | '(?:[^'\\\s]|\\\S)*'(?!')
        | "[^"\n]*" | '[^'\n]*' | ‘[^’\n]*’ | “[^”\n]*”)
    | (?P<brackets>\[(?:\\\S|[^\[\]\s'"‘“<\\])+\]) | (?P<count>\{{[ ,]*\d[\d ,]*\}})
    | (?P<name>{_ANGLED} | \w+(?:-\w+)*) | (?P<arrow>{ARROW}|:=|=|:) | (?P<mark>\.\.\.?|.)""",
    re.VERBOSE | re.MULTILINE,
)
#: Everything that is not a <name>, an arrow or a bar is a bare token.
_WITHOUT_QUOTES = re.compile(
    rf"""(?P<skip>^[^\S\n]*(?:\#|//).* | ^;.* | \\?\n | [^\S\n]+ | {_BLOCK_COMMENT})
    | (?P<name>{_ANGLED} | [{"".join(EPSILON)}](?![^\s|])) | (?P<arrow>{ARROW}|:=)
    | (?P<quoted>(?:""|''|“”|‘’)(?![^\s|])) | (?P<mark>\| | (?:\.\.\.?|…)(?![^\s|]))
    | (?P<bare>(?:(?!{_ANGLED})[^\s|])+)""",
    re.VERBOSE | re.MULTILINE,
)
#: What a bare token may be instead of a token. Each pattern is matched from the token's first
#: character, against the rest of its line.
_OTHER_MEANINGS = {
    "an operator": r"\S*[\[\]{}]|\)[*+?]|\S*\w\)?[*+?](?![^\s|])|(?<=>)[*+?]",
    "the start of a comment": (
        r"(?:#|//|--|%)[^|<]*[^\W\d]{2}|;[^|<]*[^\W\d]{2} +\w|(?<=\s\s)(?:#|//|;) *\w|[/(]\*"
    ),
    "a range": r"\w(?:-|\.\.\.?|…)\w(?![^\s|])",
    "a weight": r"\(\d*\.\d+\)",
    "a character code": r"[#%\\][xu][0-9A-Fa-f]{2}",
    "a non-terminal": r"<\S*\w\S*>",
}


class Lexeme(NamedTuple):
    """One unit of a grammar file's text, such as a name, an arrow or a quoted token."""

    kind: str  # the name of a group in the patterns above
    text: str
    line: int
    gap: str = "\n"  # the spaces and comments between the previous lexeme and this one

    @property
    def opens_line(self) -> bool:
        return "\n" in self.gap

    @property
    def name(self) -> str:
        """Return this lexeme's text as a non-terminal's name: <noun phrase> gives noun_phrase."""
        return "_".join(self.text.strip("<>").split())


def _tokens_are_bare(text: str) -> bool:
    """Return whether the file writes <names> in angle brackets and puts no token in quotes."""
    comments_and_empty_quotes = rf"""^\s*(?:\#|//|;).* | {_BLOCK_COMMENT} | (?<![^\s|])(""|'')"""
    rules = re.sub(comments_and_empty_quotes, "", text, flags=re.VERBOSE | re.MULTILINE)
    quoted = re.search(r"""".+"|'\S+'|(?<!\w)'.+'(?!\w)|“[^”]|‘[^’]""", rules)
    return bool(re.match(rf"\s*{_ANGLED}", rules)) and not quoted


def _scan(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[Lexeme, int]]:
    """Yield each lexeme with its offset in `text`."""
    line, gap = 1, "\n"
    for found in pattern.finditer(text):
        if found.lastgroup == "skip":
            gap += found[0].replace("\\\n", " ")
        else:
            yield Lexeme(str(found.lastgroup), found[0], line, gap), found.start()
            gap = ""
        line += found[0].count("\n")


def _ambiguous(name: str, lexeme: Lexeme, meaning: str) -> InputError:
    """Return the error for an unquoted lexeme that may be a token or may mean something else."""
    return InputError(
        f"{name}, line {lexeme.line}: {lexeme.text} may be a token or {meaning}. "
        "Put every token of the file in quotes."
    )


def _right_sides(lexemes: list[Lexeme]) -> Iterator[list[list[Lexeme]]]:
    """Yield each rule's right side, split at "|", for a BNF file whose terminals are unquoted."""
    arrows = [k for k, lexeme in enumerate(lexemes) if lexeme.kind == "arrow"]
    for arrow, next_arrow in zip(arrows, [*arrows[1:], len(lexemes) + 1], strict=False):
        alternatives: list[list[Lexeme]] = [[]]
        for lexeme in lexemes[arrow + 1 : next_arrow - 1]:
            if lexeme.text == "|":
                alternatives.append([])
            else:
                alternatives[-1].append(lexeme)
        yield alternatives


def _check_right_sides(name: str, lexemes: list[Lexeme]) -> None:
    """Raise `InputError` if an unquoted terminal in the file `name` may be meant as EBNF syntax.

    Examples are a word for the empty string, a parenthesis that groups alternatives, and a ";" that
    ends every rule.
    """
    right_sides = list(_right_sides(lexemes))
    for alternatives in right_sides:
        for k, symbols in enumerate(alternatives):
            bare = [symbol for symbol in symbols if symbol.kind == "bare"]
            if len(symbols) == len(bare) == 1 and may_name_empty_string(bare[0].text):
                raise _ambiguous(name, bare[0], "the empty string, which is written ε")
            written = "".join(symbol.text for symbol in bare)
            closed_later = any(")" in s.text for later in alternatives[k + 1 :] for s in later)
            if written.count("(") > written.count(")") and closed_later:
                opener = next(symbol for symbol in bare if "(" in symbol.text)
                raise _ambiguous(name, opener, "the start of a group")
    ends = [alternatives[-1][-1] for alternatives in right_sides if alternatives[-1]]
    if ends and any(all(end.text.endswith(mark) for end in ends) for mark in ";."):
        raise _ambiguous(name, ends[0]._replace(text=ends[0].text[-1]), "the end of a rule")


def _lex_bare(text: str, name: str) -> list[Lexeme]:
    """Split the text of a BNF file whose terminals are unquoted into lexemes.

    Raise `InputError` for a lexeme that could be either a terminal or part of the notation. `name`
    is the file's name, for error messages.
    """
    lexemes: list[Lexeme] = []
    for lexeme, offset in _scan(text, _WITHOUT_QUOTES):
        previous = lexemes[-1] if lexemes else lexeme
        follows_left_side = previous.kind == "name" and previous.opens_line
        if lexeme.kind == "arrow" and lexeme.text != "::=" and not follows_left_side:
            lexeme = lexeme._replace(kind="bare")  # as in <statement> ::= <name> := <value>
        if lexeme.kind == "bare":
            if lexeme.gap.endswith("\n") and previous.kind not in ("mark", "arrow"):
                raise _ambiguous(name, lexeme, "text between two rules")
            line_end = text.index("\n", offset)
            for meaning, pattern in _OTHER_MEANINGS.items():
                if re.compile(pattern).match(text, offset, line_end):
                    raise _ambiguous(name, lexeme, meaning)
        lexemes.append(lexeme)
    _check_right_sides(name, lexemes)
    return lexemes


def lex(text: str, name: str) -> list[Lexeme]:
    """Split the text of a BNF or EBNF file into lexemes, and drop its spaces and comments.

    `name` is the file's name, for error messages.
    """
    if _tokens_are_bare(text):
        return _lex_bare(text + "\n", name)
    return [lexeme for lexeme, _ in _scan(text, _WITH_QUOTES)]
