"""Finds which substrings of a string occur in some member of a language."""

from collections.abc import Sequence

import numpy as np

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Grammar, Rule, Terminal
from syntaxlab.grammar.chart import accepts, chart
from syntaxlab.grammar.normal import NormalForm, normal_form

MAX_SIZE = 2_000_000  # symbols times rules
_WHOLE, _SUFFIX, _PREFIX, _INFIX = range(4)  # a bit for each side on which tokens may be missing


def _partial_rules(a: object, b: object, c: object) -> list[Rule]:
    """Return rules that derive the whole strings, suffixes, prefixes and infixes of `a -> b c`.

    Each new symbol pairs `a`, `b` or `c` with a part: whole, suffix, prefix or infix. For example,
    (a, prefix) derives the prefixes of the strings that `a` derives. The weights are arbitrary,
    since the rules serve only to test membership.
    """
    bodies = [(part, ((b, part & _SUFFIX), (c, part & _PREFIX))) for part in range(4)]
    alone = [(_SUFFIX, c), (_PREFIX, b), (_INFIX, b), (_INFIX, c)]
    return [
        *(Rule((a, part), body, 1e-9) for part, body in bodies),
        *(Rule((a, part), ((child, part),), 1e-9) for part, child in alone),
    ]


class Infixes:
    """A recogniser for the substrings of a language's members.

    The start and the end of a string count as tokens of their own.
    """

    def __init__(self, form: NormalForm) -> None:
        if form.symbols * (len(form.binary) + len(form.lexical)) > MAX_SIZE:
            raise NotApplicable("the grammar is too large to search for illegal substrings")
        self._start, self._end = form.tokens, form.tokens + 1
        rules = [*_partial_rules("marked", "start", "rest"), *_partial_rules("rest", 0, "end")]
        rules += _partial_rules("marked", "start", "end") if form.accepts_empty else []
        for binary in form.binary.tolist():
            rules += _partial_rules(*binary)
        for a, token in *form.lexical.tolist(), ("start", self._start), ("end", self._end):
            rules += [Rule((a, part), (Terminal(str(token)),), 1e-9) for part in range(4)]
        tokens = tuple(map(str, range(form.tokens + 2)))
        self._form = normal_form(Grammar(("marked", _INFIX), tuple(rules), tokens))

    def marked(self, string: Sequence[int]) -> tuple[int, ...]:
        """Return the string between a start token and an end token."""
        return self._start, *string, self._end

    def occurs(self, stretch: Sequence[int]) -> bool:
        """Return whether the tokens `stretch` occur consecutively in some string of the language.

        They may include the start and end tokens that `marked` adds, which match only a string's
        ends.
        """
        return accepts(self._form, stretch)

    def shortest_illegal(self, string: Sequence[int]) -> int | None:
        """Return the length of the shortest substring of `string` that no legal string contains.

        Strings are first given a start token and an end token, which count towards that length.
        Return None if `string` is itself legal.
        """
        legal = chart(self._form, self.marked(string))[0]
        first, last = np.nonzero(np.triu(~legal))
        return int((last - first).min()) + 1 if len(first) else None
