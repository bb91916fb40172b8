"""Makes illegal strings by damaging legal ones. The language checks that each is really illegal."""

import functools
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.sources.surface import surface_of
from syntaxlab.tasks.membership.mixture import REARRANGED

#: Corruptions tried in turn on one legal string, so that illegal strings keep the same lengths.
_DISGUISES = "disguised", "unbalanced", "substitution"
ATTEMPTS = 200
ROUNDS = 30  # retries of corruptions that only reorder tokens, which often fail on short strings
WINDOW = 5  # the most tokens that `unbalanced` rewrites in one place


class NoNegatives(InputError):
    """Raised where no illegal string can be found, as when every string is legal."""

    def __init__(self) -> None:
        super().__init__(
            "no illegal string was found. If every string is legal, "
            "add a token to the alphabet with a line such as: %tokens 'x'"
        )


class NoRearrangements(InputError):
    """Raised when no illegal string of the requested kind can be made by reordering a legal one.

    The reordered string must be illegal although each of its bigrams occurs in some legal string.
    """

    def __init__(self) -> None:
        super().__init__(
            "no illegal string was found that has a member's tokens and only legal bigrams."
        )


class Negatives:
    """A sampler of illegal strings, which it makes by corrupting strings of the language.

    Each kind of corruption is a method, which takes a legal string and returns a candidate that may
    still be legal, or () if it cannot make one. If `longest` is given, a candidate is rejected when
    the corruption takes it beyond that many tokens. `quick` saves time on large training sets: it
    makes fewer attempts to find illegal strings whose token counts and bigrams look legal.
    """

    def __init__(
        self, language: Language, random: Random, longest: int | None = None, quick: bool = False
    ) -> None:
        self._attempts_at_disguise = ATTEMPTS // 4 if quick else ATTEMPTS
        self.surface, self.rng, self.longest = surface_of(language), random, longest
        self.alphabet = range(len(language.tokens))
        self._accepts = functools.lru_cache(1 << 16)(language.accepts)
        self._walks = functools.lru_cache(1 << 10)(self._count_walks)
        self._failures: dict[tuple[str, int], float] = {}

    def _place(self, string: Tokens, wanted: Sequence[int]) -> int:
        """Return a random position in `string` that holds one of the tokens in `wanted`.

        If the string has none of those tokens, return any random position.
        """
        places = [k for k, token in enumerate(string) if token in wanted]
        return self.rng.choice(places or range(len(string)))

    def _insert(self, string: Tokens, tokens: Sequence[int]) -> Tokens:
        k = self.rng.randint(0, len(string))
        return (*string[:k], self.rng.choice(tokens), *string[k:])

    def _delete(self, string: Tokens, wanted: Sequence[int]) -> Tokens:
        k = self._place(string, wanted)
        return string[:k] + string[k + 1 :]

    def random(self, string: Tokens) -> Tokens:
        """Return a string of uniformly random tokens.

        Its length is uniform from 1 to `self.longest`, or equals that of `string` if there is no
        limit.
        """
        length = self.rng.randint(1, self.longest) if self.longest else len(string)
        return tuple(self.rng.choices(self.alphabet, k=length))

    def brackets(self, string: Tokens) -> Tokens:
        """Return the string with a bracket inserted or deleted.

        In a language with no brackets, any token is inserted.
        """
        brackets = self.surface.brackets
        if self.rng.random() < 0.5 and any(token in brackets for token in string):
            return self._delete(string, brackets)
        return self._insert(string, brackets or self.alphabet)

    def doubled(self, string: Tokens) -> Tokens:
        """Return the string with a random operator (such as +) inserted before an existing one.

        If the string has no operator, a random token is repeated instead.
        """
        operators = self.surface.operators
        k = self._place(string, operators)
        extra = self.rng.choice(operators) if string[k] in operators else string[k]
        return (*string[:k], extra, *string[k:])

    def missing(self, string: Tokens) -> Tokens:
        """Return the string with one operator (such as +) deleted, or else any one token."""
        return self._delete(string, self.surface.operators)

    def substitution(self, string: Tokens) -> Tokens:
        k = self._place(string, ())
        return (*string[:k], self.rng.choice(self.alphabet), *string[k + 1 :])

    def indel(self, string: Tokens) -> Tokens:
        """Return the string with one token inserted or deleted."""
        if self.rng.random() < 0.5:
            return self._insert(string, self.alphabet)
        return self._delete(string, ())

    def edited(self, string: Tokens) -> Tokens:
        """Return the string after one or more random insertions, deletions or substitutions.

        The number of edits is geometric, as in FLaRe (the Formal Language Recognition benchmark).
        """
        string = self.rng.choice([self.substitution, self.indel, self.indel])(string)
        return self.edited(string) if string and self.rng.random() < 0.5 else string

    def _count_walks(self, before: int, steps: int, after: int) -> list[float]:
        """Count the ways to fill a gap of `steps` + 1 tokens between tokens `before` and `after`.

        Every bigram so formed must occur in the language. Entry k of the result is the number of
        fillings whose first token has an id of at most k. The entries serve as cumulative weights
        for sampling that first token.
        """
        legal = self.surface.bigrams
        ways = legal[:-1, after].astype(float)
        for _ in range(steps):
            ways = np.einsum("ab,b->a", legal[:-1, :-1], ways)  # which makes no copy in floats
        return list(np.cumsum(legal[before, :-1] * ways).tolist())

    def unbalanced(self, string: Tokens) -> Tokens:
        """Return the string with one or two short spans randomly rewritten, or () on failure.

        Every new bigram is one that occurs in the language, but brackets may no longer balance.
        """
        tokens = [self.surface.edge, *string, self.surface.edge]
        for _ in range(self.rng.randint(1, 2)):
            size = self.rng.randint(1, min(WINDOW, len(string)))
            end = self.rng.randint(size + 1, len(string) + 1)
            for k in range(end - size, end):
                walks = self._walks(tokens[k - 1], end - k - 1, tokens[end])
                if not walks[-1]:  # a bigram that no sampled member had
                    return ()
                (tokens[k],) = self.rng.choices(self.alphabet, cum_weights=walks)
        return tuple(tokens[1:-1])

    @functools.cached_property
    def _legal(self) -> list[list[bool]]:
        return list(self.surface.bigrams.tolist())

    def _fit_in(self, string: Tokens, token: int) -> Tokens:
        """Insert `token` at a random place where it forms legal bigrams with both neighbours.

        Return the new string, or () if there is no such place.
        """
        legal, edge = self._legal, self.surface.edge
        gaps = enumerate(pairwise((edge, *string, edge)))
        if not (places := [k for k, (a, b) in gaps if legal[a][token] and legal[token][b]]):
            return ()
        k = self.rng.choice(places)
        return (*string[:k], token, *string[k:])

    def _if_smooth(self, string: Tokens) -> Tokens:
        """Return the string if all its bigrams are legal, and () otherwise."""
        return string if self.surface.bigrams_fit(string) else ()

    def stray(self, string: Tokens) -> Tokens:
        """Insert a random bracket where it forms legal bigrams with both of its neighbours.

        Return the new string, or () if there is no such place. In a language with no brackets, any
        token is inserted.
        """
        return self._fit_in(string, self.rng.choice(self.surface.brackets or self.alphabet))

    def inserted(self, string: Tokens) -> Tokens:
        """Insert two random brackets, each where it forms legal bigrams, or return () on failure.

        Inserting two keeps the parity of the length, so parity cannot reveal that the string is
        illegal.
        """
        return (once := self.stray(string)) and self.stray(once)

    def moved(self, string: Tokens) -> Tokens:
        """Return the string with one bracket moved, or any token if it has no bracket."""
        k = self._place(string, self.surface.brackets)
        return self._if_smooth(self._fit_in(string[:k] + string[k + 1 :], string[k]))

    def _exchange(self, string: Tokens, places: Sequence[int]) -> Tokens:
        """Return the string with two different tokens exchanged, both at positions in `places`."""
        tokens, a = list(string), self.rng.choice(places or [0])
        if not (others := [b for b in places if string[b] != string[a]]):
            return ()
        b = self.rng.choice(others)
        tokens[a], tokens[b] = string[b], string[a]
        return self._if_smooth(tuple(tokens))

    def crossed(self, string: Tokens) -> Tokens:
        """Return the string with two different closing brackets exchanged."""
        openers, closers = self.surface.openers, self.surface.closers
        pairs = enumerate(pairwise(string), 1)
        return self._exchange(
            string, [k for k, (a, b) in pairs if b in closers and a not in openers]
        )

    def swapped(self, string: Tokens) -> Tokens:
        """Return the string with any two different tokens exchanged."""
        return self._exchange(string, range(len(string)))

    def disguised(self, string: Tokens) -> Tokens:
        """Return a corrupted string whose length, token counts and bigrams all look legal.

        Return () if this attempt gives no such string.
        """
        candidate = getattr(self, self.rng.choice([*REARRANGED, *["unbalanced"] * 5]))(string)
        classes = self.surface.classes
        changed = candidate and (classes[list(candidate)] != classes[list(string)]).any()
        return candidate if changed and self.surface.counts_fit(candidate) else ()

    def _try(self, kind: str, member: Callable[[], Tokens], length: int = -1) -> Tokens | None:
        """Return an illegal string made by corrupting a legal one, or None if all attempts fail.

        `member` samples legal strings, and `kind` names the method that corrupts them. A `kind`
        that has returned None three times and has never succeeded returns None at once from then
        on. If `length` is given, those failures are counted separately for each string length.
        """
        attempts = ATTEMPTS * (10 if kind in REARRANGED else 1)  # few moves spoil a deep string
        attempts = self._attempts_at_disguise if kind == "disguised" else attempts
        for attempt in range(attempts if self._failures.get((kind, length), 0) < 3 else 0):
            if attempt % 20 == 0:  # keep to one member for a while, so that lengths stay matched
                source = member()
            string = getattr(self, kind)(source or self._insert(source, self.alphabet))
            fits = len(string) <= (self.longest or len(string)) or len(source) > (self.longest or 0)
            if string and fits and not self._accepts(string):
                self._failures[kind, length] = -np.inf
                return tuple(string)
        self._failures[kind, length] = self._failures.get((kind, length), 0) + 1
        return None

    def _make(self, kind: str, member: Callable[[], Tokens]) -> tuple[Tokens, str] | None:
        """Corrupt a legal string from `member()`, and return (illegal string, corruption's name).

        `kind` names the corruption to apply. The kind "disguised" seeks a string whose token counts
        and bigrams look legal, and simpler corruptions are tried if it finds none. Return None if
        no illegal string is found.
        """
        if kind != "disguised":
            return (string, kind) if (string := self._try(kind, member)) else None
        source = member()
        for each in _DISGUISES:
            if string := self._try(each, lambda: source, len(source)):
                return string, each
        return None

    def draw(
        self, kinds: Sequence[str], turn: int, member: Callable[[], Tokens]
    ) -> tuple[Tokens, str]:
        """Return an illegal string, and the name of the corruption that made it.

        `member` samples the legal strings to corrupt. The corruptions in `kinds` are tried in
        rotation, starting at index `turn`. If all fail, a string of random tokens is tried, and
        `NoNegatives` is raised if that fails too.

        If every corruption in `kinds` only reorders tokens, failure raises `NoRearrangements`
        instead. Random strings are not used then, as their token counts would give them away.
        """
        strict = set(kinds) <= set(REARRANGED)
        last_resort = [*kinds] * ROUNDS if strict else ["random"]
        for kind in (*kinds[turn % len(kinds) :], *kinds, *last_resort):
            if drawn := self._make(kind, member):
                return drawn
        raise NoRearrangements if strict else NoNegatives
