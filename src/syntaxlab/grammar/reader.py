"""Grammar files, in NLTK's notation as people type it. `docs/own-grammar.md` describes it."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, grounded
from syntaxlab.textfile import read_text

MAX_BYTES = 1_000_000
MAX_SIZE = 20_000  # symbols, over all rules
MAX_NONTERMINALS = 500
SUM_TOLERANCE = 0.05

_ARROW = r"-{1,2}>|→|⟶|::="
_LEXEME = re.compile(
    rf"""(?P<space>\s+) | (?P<comment>\#.*) | (?P<arrow>{_ARROW}) | (?P<bar>\|)
    | (?P<terminal>'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”) | (?P<weight>\[[^\]]*\]) | (?P<more>\\)
    | (?P<name>(?:(?!{_ARROW})[^\s'"‘“|\[\]\#\\])+) | (?P<stray>.)""",
    re.VERBOSE,
)
_EPSILON = ("ε", "ϵ")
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


def _statements(text: str) -> Iterator[list[_Lexeme]]:
    """A statement goes on after a backslash, and into a line that starts with a bar."""
    statement: list[_Lexeme] = []
    continued = False
    for number, line in enumerate(text.split("\n"), 1):
        found = [_Lexeme(str(m.lastgroup), m.group(), number) for m in _LEXEME.finditer(line)]
        found = [lexeme for lexeme in found if lexeme.kind not in ("space", "comment")]
        if not found:
            continue
        if statement and not continued and found[0].kind != "bar":
            yield statement
            statement = []
        continued = found[-1].kind == "more"
        statement += found[:-1] if continued else found
    if statement:
        yield statement


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.alternatives: list[_Alternative] = []
        self.start: _Lexeme | None = None
        self.declared: list[str] = []

    def refuse(self, line: int, cause: str) -> NoReturn:
        raise InputError(f"{self.name}, line {line}: {cause}")

    def statement(self, lexemes: list[_Lexeme]) -> None:
        for lexeme in lexemes:
            if lexeme.kind in ("stray", "more"):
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
        else:
            self.refuse(head.line, "expected one non-terminal and an arrow, as in S -> 'a' S.")

    def rule(self, head: _Lexeme, body: list[_Lexeme]) -> None:
        self.alternatives.append(current := _Alternative(head.text, head.line))
        for lexeme in body:
            if lexeme.kind == "bar":
                self.alternatives.append(current := _Alternative(head.text, lexeme.line))
            elif lexeme.kind == "arrow":
                self.refuse(lexeme.line, "a second arrow. Give each rule a line of its own.")
            elif current.weight is not None:
                self.refuse(lexeme.line, f"{lexeme.text} follows a probability. Is a | missing?")
            elif lexeme.kind == "weight":
                current.weight = self.probability(lexeme)
            elif lexeme.kind == "terminal" and len(lexeme.text) == 2:
                _log.warning("%s, line %d: reading '' as the empty string.", self.name, lexeme.line)
            else:
                current.right.append(lexeme)

    def probability(self, lexeme: _Lexeme) -> float:
        above, _, below = lexeme.text[1:-1].replace(",", ".").partition("/")
        try:
            value = float(above) / float(below or 1)
        except (ValueError, ZeroDivisionError):
            value = 0.0
        if not 0 < value <= 1:
            self.refuse(lexeme.line, f"{lexeme.text} is not a probability above 0 and at most 1.")
        return value

    def symbols(self, alternative: _Alternative, defined: dict[str, list]) -> Iterator[Symbol]:
        for kind, text, line in alternative.right:
            if kind == "terminal":
                yield Terminal(text[1:-1])
            elif text in defined:
                yield text
            elif text not in _EPSILON:
                hint = suggestion(text, defined) or f" If it is a token, write '{text}'."
                self.refuse(line, f"{text} has no rule.{hint}")

    def weights(self, group: list[_Alternative]) -> list[float]:
        """Probabilities that sum to exactly 1; equal ones where the file gives none."""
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
            raise InputError(f"{self.name}: holds no rule.")
        groups = defaultdict(list)
        for alternative in self.alternatives:
            groups[alternative.left].append(alternative)
        size = sum(1 + len(alternative.right) for alternative in self.alternatives)
        if size > MAX_SIZE or len(groups) > MAX_NONTERMINALS:
            raise InputError(
                f"{self.name}: {len(groups)} non-terminals and {size} symbols in its rules. "
                f"The limits are {MAX_NONTERMINALS} and {MAX_SIZE}."
            )
        start = self.start or _Lexeme("name", self.alternatives[0].left, self.alternatives[0].line)
        if start.text not in groups:
            self.refuse(start.line, f"{start.text} has no rule.{suggestion(start.text, groups)}")
        rules = tuple(
            Rule(left, tuple(self.symbols(alternative, groups)), weight)
            for left, group in groups.items()
            for alternative, weight in zip(group, self.weights(group), strict=True)
        )
        if start.text not in grounded(rules):
            self.refuse(groups[start.text][0].line, f"{start.text} derives no string.")
        used = [s.token for rule in rules for s in rule.right if isinstance(s, Terminal)]
        return Grammar(start.text, rules, tuple(dict.fromkeys([*used, *self.declared])))


def parse_grammar(text: str, name: str = "grammar") -> Grammar:
    reader = _Reader(name)
    for statement in _statements(unicodedata.normalize("NFC", text)):
        reader.statement(statement)
    return reader.grammar()


def grammar_text(source: str | Path) -> str:
    """The text of a built-in language or of a file."""
    if isinstance(source, str) and (text := builtin_text(source)) is not None:
        return text
    path = Path(source).expanduser()
    if not path.exists():
        names = builtin_names()
        hint = suggestion(source, names) or f" The built-ins are {', '.join(names)}."
        raise InputError(f"{source}: no such file or built-in grammar.{hint}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{source}: a grammar file may have at most {MAX_BYTES:,} bytes.")
    return read_text(path)


def load_grammar(source: str | Path) -> Grammar:
    """A built-in language by name (`arithmetic`, `dyck2`, …), or a CFG or PCFG file."""
    return parse_grammar(grammar_text(source), str(source))
