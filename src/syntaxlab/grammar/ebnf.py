"""The reader of BNF and EBNF, in the usual dialects. Alternatives are equally likely."""

import re
import string
import sys

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.assembly import check_size, choose_start, from_counts
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal
from syntaxlab.grammar.ebnf_lexer import CHARACTER_CODE, Lexeme, lex
from syntaxlab.grammar.spelling import names_empty_string

MAX_NESTING = 50
MAX_RANGE = 256  # characters in a range such as [a-z]
MAX_COUNT = 100  # in a counted repeat such as "a"{2,3}
Body = tuple[Symbol, ...]  # the right side of one rule

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CAPITALS = r"[A-Z][A-Z0-9_]*"
_ELLIPSES = ("..", "...", "…")
_ESCAPE = r"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)"
_CHARACTER = rf"{CHARACTER_CODE}|{_ESCAPE}|."
_WHITESPACE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def _is_character_class(inside: str) -> bool:
    """Return whether the text inside square brackets is a character class, such as a-z or +-.

    In a grammar file, brackets may instead hold an optional symbol, as in [sign], or a rule's
    weight, as in [1].
    """
    plain = re.sub(rf"{CHARACTER_CODE}|{_ESCAPE}", "_", inside)
    has_range = re.search(r"(?<!\w\w)\w-\w(?!\w\w[^-])", plain)
    has_letter = re.search(r"[^\W\d_]", plain)
    return bool(has_range) or not (has_letter or plain in ("0", "1"))


class _Parser:
    """A recursive-descent parser that rewrites groups and repeats as plain rules."""

    def __init__(self, text: str, name: str) -> None:
        self.name, self.lexemes, self.at = name, lex(text, name), 0
        self.lexemes += [Lexeme("end", "the end of the file", text.rstrip().count("\n") + 1)] * 2
        self.defined = {
            self.lexemes[k].name for k in range(len(self.lexemes) - 1) if self._begins_rule(k)
        }
        # Capitals mark a lexer's tokens, unless the start symbol is in capitals too.
        self.capitals_are_tokens = not re.fullmatch(_CAPITALS, self.lexemes[0].text)
        self.has_semicolons = any(each[:2] == ("mark", ";") for each in self.lexemes)
        self.rules: list[Rule] = []
        self.left = ""  # the left side of the rule that is being read
        self.groups = self.size_of_groups = 0

    @property
    def next(self) -> Lexeme:
        return self.lexemes[self.at]

    def _error(self, cause: str, where: Lexeme | None = None) -> InputError:
        return InputError(f"{self.name}, line {(where or self.next).line}: {cause}")

    def _begins_rule(self, at: int) -> bool:
        return self.lexemes[at].kind == "name" and self.lexemes[at + 1].kind == "arrow"

    def _sees(self, *marks: str) -> bool:
        return self.next.kind == "mark" and self.next.text in marks

    def _advance(self) -> Lexeme:
        self.at += 1
        return self.lexemes[self.at - 1]

    def _take(self, *marks: str) -> Lexeme | None:
        """Consume and return the next lexeme if it is one of `marks`."""
        return self._advance() if self._sees(*marks) else None

    def _group(self, bodies: list[Body], repeats: bool = False) -> Body:
        """Return a sequence of symbols that derives any one of the alternatives in `bodies`.

        With `repeats`, it derives zero or more of them in a row. A new non-terminal and its rules
        are added to the grammar if needed.
        """
        if len(bodies) == 1 and len(bodies[0]) <= MAX_COUNT and not repeats:
            return bodies[0]
        self.groups += 1
        self.size_of_groups += sum(map(len, bodies))
        check_size(self.name, self.groups, self.size_of_groups)
        name = f"{self.left}.{self.groups}"
        if repeats:  # The empty rule weighs as much as the others, so half the repeats stop.
            self.rules += [Rule(name, (*body, name)) for body in bodies]
            self.rules.append(Rule(name, (), len(bodies)))
        else:
            self.rules += [Rule(name, body) for body in bodies]
        return (name,)

    def _character(self, written: str, where: Lexeme) -> str:
        """Return the character that is written as itself, as an escape or as a code."""
        if len(written) == 1:
            return written
        if len(written) > 2 and (code := int(written[2:], 16)) <= sys.maxunicode:
            if (character := chr(code)).isprintable() or character.isspace():
                return character
        elif not written[1].isalnum() or written[1] in _WHITESPACE_ESCAPES:
            return _WHITESPACE_ESCAPES.get(written[1], written[1])
        raise self._error(
            f"the escape {written} is not supported. Write the character itself.", where
        )

    def _literal(self, lexeme: Lexeme) -> str:
        """Return the text that a quoted token or a character code stands for."""
        if lexeme.kind == "code":
            return self._character(lexeme.text, lexeme)
        text = lexeme.text[1:-1]
        if re.fullmatch(r"\\(?!x[0-9A-Fa-f]{2})[A-Za-z]{2,}", text):  # a command of TeX
            return text
        return re.sub(_ESCAPE, lambda escape: self._character(escape[0], lexeme), text)

    def _token(self, text: str, where: Lexeme) -> Body:
        if text != "".join(text.split()):
            raise self._error(
                f"the token {text!r} holds a space. Spaces only separate tokens.", where
            )
        return (Terminal(text),) if text else ()

    def _range(self, first: str, last: str, where: Lexeme) -> list[Body]:
        if not (len(first) == len(last) == 1 and 0 <= ord(last) - ord(first) < MAX_RANGE):
            raise self._error(
                f"a range must list from 1 to {MAX_RANGE} characters, in rising order.", where
            )
        return [self._token(chr(code), where) for code in range(ord(first), ord(last) + 1)]

    def _name(self, lexeme: Lexeme, alone: bool) -> Body:
        if (name := lexeme.name) in self.defined:
            return (name,)
        if names_empty_string(name, alone):
            return ()
        if name.isdigit() and self._sees("*"):
            raise self._error(
                f'the repeat {name}* is not supported. Write a count as in "a"{{2,3}}.'
            )
        hint = suggestion(name, self.defined)
        if not hint and self.capitals_are_tokens and re.fullmatch(_CAPITALS, lexeme.text):
            return (Terminal(name),)  # a token of a lexer, such as NUMBER
        raise self._error(
            f"{name} has no rule.{hint or ' If it is a token, put it in quotes.'}", lexeme
        )

    def _brackets(self, lexeme: Lexeme, depth: int) -> Body:
        """Parse square brackets with no space or quote inside, and return equivalent symbols.

        The brackets hold a character class, such as [0-9], or an optional name, such as [sign].
        `depth` counts the brackets that enclose them.
        """
        inside = lexeme.text[1:-1]
        parts = lex(inside, self.name)
        names = {part.name for part in parts if part.kind == "name"}
        if names and names <= self.defined:
            rest = [*parts, Lexeme("mark", "]", 0)]  # which are parsed next, as an option
            self.lexemes[self.at : self.at] = [p._replace(line=lexeme.line, gap="") for p in rest]
            return self._enclosed(lexeme._replace(text="["), depth)
        if inside.startswith("^"):
            raise self._error(
                f"{lexeme.text} is not supported. List the characters to allow.", lexeme
            )
        if not _is_character_class(inside):
            raise self._error(
                f"{lexeme.text} may be a class of characters, or an optional name with no rule. "
                'Write a class as ("a" | "b"), and an optional token as "ab"?.',
                lexeme,
            )
        bodies = []
        for first, last in re.findall(rf"({_CHARACTER})(?:-({_CHARACTER}))?", inside):
            low, high = (self._character(end, lexeme) for end in (first, last or first))
            bodies += self._range(low, high, lexeme)
        return self._group(list(dict.fromkeys(bodies)))

    def _enclosed(self, opener: Lexeme, depth: int) -> Body:
        """Read a (group), an [option] or a {repeat}, after its opening bracket."""
        if depth > MAX_NESTING:
            raise self._error(f"brackets are nested more than {MAX_NESTING} deep.", opener)
        bodies = self._alternatives(depth + 1)
        if not self._take(_CLOSERS[opener.text]):
            raise self._error(f"{opener.text} is never closed.", opener)
        group = self._group(bodies, repeats=opener.text == "{")
        return self._group([group, ()]) if opener.text == "[" else group

    def _primary(self, depth: int, first: bool) -> Body:
        """Read one EBNF name, token or bracketed group, and return its part of a plain rule.

        A group of alternatives becomes a new non-terminal. `depth` counts the brackets around the
        item. `first` says whether it begins an alternative, since a name that fills a whole
        alternative may mean the empty string.
        """
        lexeme = self._advance()
        if lexeme.kind == "name":
            return self._name(lexeme, alone=first and self._ends_sequence())
        if lexeme.kind == "brackets":
            return self._brackets(lexeme, depth)
        if lexeme.kind == "bare":
            return self._token(lexeme.text, lexeme)
        if lexeme.kind in ("quoted", "code"):
            if not self._take(*_ELLIPSES):
                return self._token(self._literal(lexeme), lexeme)
            last = self._literal(self._advance()) if self.next.kind == lexeme.kind else ""
            return self._group(self._range(self._literal(lexeme), last, lexeme))
        if lexeme.text not in _CLOSERS:
            cause = f"{lexeme.text} is not supported here. If it is a token, put it in quotes."
            raise self._error(cause, lexeme)
        return self._enclosed(lexeme, depth)

    def _counted(self, part: Body, count: Lexeme) -> Body:
        """Return `part` repeated as often as a count such as {2}, {2,3} or {2,} allows."""
        low, comma, high = count.text[1:-1].replace(" ", "").partition(",")
        if "," in high or not int(low or 0) <= int(high or low) <= MAX_COUNT:
            raise self._error(
                f"{count.text} must be a count or a rising range up to {MAX_COUNT}.", count
            )
        if comma and not high:
            return self._group([part * int(low)]) + self._group([part], repeats=True)
        return self._group([part * n for n in range(int(low or 0), int(high or low) + 1)])

    def _repeated(self, part: Body) -> Body:
        """Read any *, +, ? or {n,m} after `part`, and return symbols for the repeated part."""
        while self.next.kind == "count" or self._sees("*", "+", "?"):
            operator = self._advance()
            if (
                operator.text == "*"
                and operator.gap
                and not (self.next.gap or self._ends_sequence())
            ):
                raise self._error(
                    "* stands before what it repeats, as in ABNF. Put it after.", operator
                )
            if operator.kind == "count":
                part = self._counted(part, operator)
            elif operator.text == "?":
                part = self._group([part, ()])
            else:
                any_number = self._group([part], repeats=True)
                part = part + any_number if operator.text == "+" else any_number
        return part

    def _ends_sequence(self) -> bool:
        return self.next.kind == "end" or self._begins_rule(self.at) or self._sees(*"|)]};.")

    def _sequence(self, depth: int) -> Body:
        body: list[Symbol] = []
        while not self._ends_sequence():
            body += self._repeated(self._primary(depth, first=not body))
            self._take(",")
        return tuple(body)

    def _elided(self, before: list[Body], ellipsis: Lexeme, depth: int) -> list[Body]:
        """Expand the ellipsis in a list such as 0 | 1 | ... | 9, and return 2 to 9 as alternatives.

        `before` holds the alternatives read so far, and `depth` counts the enclosing brackets.
        """
        last = self._sequence(depth) if self._take("|") else ()
        for alphabet in (string.digits, string.ascii_lowercase, string.ascii_uppercase):
            bodies: list[Body] = [(Terminal(character),) for character in alphabet]
            if before[-1] in bodies and last in bodies:
                low, high = bodies.index(before[-1]), bodies.index(last)
                skips = before[-2:-1] != bodies[low - 1 : low] and before[-2:][0] in bodies[:low]
                if low < high and not skips:
                    return bodies[low + 1 : high + 1]
        raise self._error(
            f"{ellipsis.text} can stand only for consecutive digits or letters, as in "
            "0 | 1 | ... | 9. Write the alternatives out.",
            ellipsis,
        )

    def _alternatives(self, depth: int) -> list[Body]:
        bodies = [self._sequence(depth)]
        while self._take("|"):
            if ellipsis := self._take(*_ELLIPSES):
                bodies += self._elided(bodies, ellipsis, depth)
            else:
                bodies.append(self._sequence(depth))
        return bodies

    def _rule(self) -> None:
        left, arrow = self._advance(), self._advance()
        self.left = left.name
        # A bar on the line below the arrow usually just opens a column of alternatives.
        # In Yacc, or after a comment that says so, it follows an empty alternative.
        is_yacc = arrow.text == ":" and self.has_semicolons
        said_empty = re.search("empty|epsilon|nothing|ε", self.next.gap, re.IGNORECASE)
        if self.next.opens_line and not (is_yacc or said_empty):
            self._take("|")
        before_groups = len(self.rules)
        rules = [Rule(self.left, body) for body in self._alternatives(0)]
        self.rules[before_groups:before_groups] = rules
        if not self._take(";", ".") and self._begins_rule(self.at) and not self.next.opens_line:
            raise self._error("the rule has two arrows. Give each rule its own line.")

    def grammar(self) -> Grammar:
        while self.next.kind != "end" or not self.rules:
            if not self._begins_rule(self.at):
                raise self._error(f"expected a name and ::= before {self.next.text}.")
            self._rule()
        return from_counts(self.name, choose_start(self.name, self.rules), self.rules)


def parse_ebnf(text: str, name: str) -> Grammar:
    """Return the grammar that `text` writes in BNF or EBNF. `name` is for error messages."""
    return _Parser(text, name).grammar()
