"""The reader of grammars in NLTK's notation, which `docs/own-grammar.md` describes."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.assembly import build_grammar, check_size
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal
from syntaxlab.grammar.spelling import ARROW, names_empty_string

SUM_TOLERANCE = 0.05  # how far from 1 the probabilities of a non-terminal may sum

_LEXEME = re.compile(
    rf"""(?P<space>\s+) | (?P<comment>\#.*) | (?P<arrow>{ARROW}) | (?P<bar>\|)
    | (?P<terminal>'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”) | (?P<weight>\[[^\]]*\]) | (?P<backslash>\\)
    | (?P<name>(?:(?!{ARROW})[^\s'"‘“|\[\]\#\\])+) | (?P<stray>.)""",
    re.VERBOSE,
)
#: The first line of a grammar that NLTK has printed.
_HEADER = re.compile(r"^[ \t]*Grammar with \d+ productions \(start state = (\S+)\)[ \t]*$", re.M)
#: The left side and arrow of a rule as NLTK prints it. This matches the treebank tag in
#: `# -> '#'`, but neither the comment `# -> shows a rule` nor the features in `S[f=x] ->`.
_HEAD = re.compile(
    r"""\s*(\#(?= -> ['"]\S+\s*(?:$|[\[|]))|[^\s#|'"\[][^\s\[]*|''\S*)\s+->(?:\s|$)"""
)
_WORD = re.compile(r"(?<!\S)\S+")
_ESCAPED = re.compile(r"""'(?:[^'\\]|\\['\\]|\\x[0-9a-f]{2}|\\u[0-9a-f]{4})+'""")
_NUMBER = re.compile(r"[({<]?\d*[.,/]?\d+%?[)}>]?:?")  # a weight without its square brackets
_log = logging.getLogger(__name__)


class _Lexeme(NamedTuple):
    kind: str
    text: str
    line: int


@dataclass
class _Alternative:
    left: str
    line: int
    right: list[_Lexeme] = field(default_factory=list)
    weight: float | None = None


def _lexemes(line: str, number: int, tags: set[str], printed: bool) -> Iterator[_Lexeme]:
    """Yield the lexemes of one line of a grammar file, whose line number is `number`.

    `tags` are non-terminals whose names contain punctuation, and each is read as one name.
    `printed` says that NLTK printed the file, so its tokens are written with Python's escapes.
    """
    at, last = 0, ""
    while at < len(line):
        word = _WORD.match(line, at)
        may_be_comment = last == "weight" or not (last or _HEAD.match(line))
        if word and word[0] in tags and not (word[0] == "#" and may_be_comment):
            last, text, at = "name", word[0], word.end()
        elif printed and (quoted := _ESCAPED.match(line, at)):
            token = quoted[0][1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape")
            last, text, at = "terminal", f"'{token}'", quoted.end()
        else:
            found = _LEXEME.match(line, at)
            assert found is not None
            text, at = found[0], found.end()
            if found.lastgroup in ("space", "comment"):
                continue
            last = str(found.lastgroup)
        yield _Lexeme(last, text, number)


def _tags(lines: list[str]) -> set[str]:
    """Return the non-terminals of a grammar file whose names hold reserved characters.

    Such names are usually treebank tags, such as #, '' or NP|<DT-JJ>.
    """
    heads = {head[1] for line in lines if (head := _HEAD.match(line))}
    return {head for head in heads if re.search(r"""[|#'"\[\]\\]|->""", head)}


def _statements(text: str, printed: bool) -> Iterator[list[_Lexeme]]:
    """Yield the lexemes of each rule or directive in the text of a grammar file.

    A final backslash or a leading | joins two lines. `printed` says that NLTK printed the file, so
    that its tokens use Python's escapes.
    """
    statement: list[_Lexeme] = []
    continued, tags = False, _tags(lines := text.split("\n"))
    for number, line in enumerate(lines, 1):
        found = list(_lexemes(line, number, tags, printed))
        if not found:
            continue
        if statement and not continued and found[0].kind != "bar":
            yield statement
            statement = []
        continued = found[-1].kind == "backslash"
        statement += found[:-1] if continued else found
    if statement:
        yield statement


def _advice_on_undefined(name: str, defined: Collection[str]) -> str:
    as_token = f" If it is a token, write '{name}'."
    if _NUMBER.fullmatch(name):
        return f" A weight goes in square brackets, as in [0.25].{as_token}"
    if set(name) & set("(){}*+?"):
        return f" Groups and repeats need a file whose name ends in .ebnf.{as_token}"
    return suggestion(name, defined) or as_token


class _Reader:
    """A reader that collects the rules and directives of a grammar file, and builds its grammar."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.alternatives: list[_Alternative] = []
        self.start: _Lexeme | None = None
        self.declared: list[str] = []

    def refuse(self, line: int, cause: str) -> NoReturn:
        raise InputError(f"{self.name}, line {line}: {cause}")

    def statement(self, lexemes: list[_Lexeme]) -> None:
        for lexeme in lexemes:
            if lexeme.kind in ("stray", "backslash"):
                fault = "never closed" if lexeme.text in "'\"‘“[" else "out of place"
                self.refuse(lexeme.line, f"{lexeme.text} is {fault}.")
            if lexeme.kind == "weight" and re.search(r"[=?]|^\[[+-][^\W\d]", lexeme.text):
                self.refuse(lexeme.line, "feature grammars are not supported.")
            if lexeme.kind == "terminal" and re.search(r"\s", lexeme.text):
                self.refuse(lexeme.line, f"the token {lexeme.text} holds a space. Write it as two.")
        head, *rest = lexemes
        kinds = [lexeme.kind for lexeme in rest]
        if head.text == "%start" and kinds == ["name"]:
            self.start = rest[0]
        elif head.text == "%tokens" and set(kinds) == {"terminal"}:
            self.declared += [lexeme.text[1:-1] for lexeme in rest if lexeme.text[1:-1]]
        elif head.text.startswith("%"):
            self.refuse(head.line, "the directives are `%start NAME` and `%tokens 'a' 'b'`.")
        elif head.kind == "name" and kinds[:1] == ["arrow"]:
            self.rule(head, rest[1:])
        elif "arrow" in kinds and (head.kind == "weight" or _NUMBER.fullmatch(head.text)):
            self.refuse(
                head.line,
                f"the weight {head.text.rstrip(':')} comes before its rule. Write it after, as in "
                "S -> 'a' S [0.25], or end the file's name in .gr.",
            )
        else:
            self.refuse(head.line, "expected one non-terminal and an arrow, as in S -> 'a' S.")

    def rule(self, head: _Lexeme, body: list[_Lexeme]) -> None:
        self.alternatives.append(current := _Alternative(head.text, head.line))
        for lexeme in body:
            if lexeme.kind == "bar":
                self.alternatives.append(current := _Alternative(head.text, lexeme.line))
            elif lexeme.kind == "arrow":
                self.refuse(lexeme.line, "the rule has two arrows. Give each rule its own line.")
            elif current.weight is not None:
                self.refuse(lexeme.line, f"{lexeme.text} follows a probability. Is a | missing?")
            elif lexeme.kind == "weight":
                current.weight = self.probability(lexeme)
            elif lexeme.kind == "terminal" and len(lexeme.text) == 2:
                _log.warning("%s, line %d: reading '' as the empty string.", self.name, lexeme.line)
            else:
                current.right.append(lexeme)

    def probability(self, lexeme: _Lexeme) -> float:
        numerator, _, denominator = lexeme.text[1:-1].replace(",", ".").partition("/")
        try:
            value = float(numerator) / float(denominator or 1)
        except (ValueError, ZeroDivisionError):
            value = -1.0
        if not 0 <= value <= 1:
            self.refuse(lexeme.line, f"{lexeme.text} is not a probability from 0 to 1.")
        return value

    def symbols(self, alternative: _Alternative, defined: dict[str, list]) -> Iterator[Symbol]:
        for kind, text, line in alternative.right:
            if kind == "terminal":
                yield Terminal(text[1:-1])
            elif text in defined:
                yield text
            elif not names_empty_string(text, alone=len(alternative.right) == 1):
                self.refuse(line, f"{text} has no rule.{_advice_on_undefined(text, defined)}")

    def weights(self, group: list[_Alternative]) -> list[float]:
        """Return the probabilities of one non-terminal's alternatives, scaled to sum to exactly 1.

        They are equal if the grammar file gives none.
        """
        given = [alternative.weight for alternative in group if alternative.weight is not None]
        left, line = group[0].left, group[0].line
        if not given:
            return [1 / len(group)] * len(group)
        if len(given) < len(group):
            self.refuse(line, f"only some alternatives of {left} have a probability.")
        if abs(sum(given) - 1) > SUM_TOLERANCE + 1e-9:
            self.refuse(line, f"the probabilities of {left} sum to {sum(given):g}, not 1.")
        return [weight / sum(given) for weight in given]

    def grammar(self) -> Grammar:
        if not self.alternatives:
            raise InputError(f"{self.name}: the file holds no rule.")
        groups = defaultdict(list)
        for alternative in self.alternatives:
            groups[alternative.left].append(alternative)
        size = sum(1 + len(alternative.right) for alternative in self.alternatives)
        check_size(self.name, len(groups), size)
        start = self.start or _Lexeme("name", self.alternatives[0].left, self.alternatives[0].line)
        if start.text not in groups:
            self.refuse(start.line, f"{start.text} has no rule.{suggestion(start.text, groups)}")
        rules = [
            Rule(left, tuple(self.symbols(alternative, groups)), weight)
            for left, group in groups.items()
            for alternative, weight in zip(group, self.weights(group), strict=True)
        ]
        place = f"{self.name}, line {groups[start.text][0].line}"
        return build_grammar(place, start.text, rules, self.declared)


def parse_grammar(text: str, name: str = "grammar") -> Grammar:
    """Return the grammar that `text` writes in NLTK's notation. `name` is for error messages."""
    reader, text = _Reader(name), unicodedata.normalize("NFC", text)
    text, printed = _HEADER.subn(r"%start \1", re.sub(r"^([ \t]*%)[ \t]+", r"\1", text, flags=re.M))
    for statement in _statements(text, bool(printed)):
        reader.statement(statement)
    return reader.grammar()
