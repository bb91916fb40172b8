"""A language that a program defines: by its tokens, a membership test and a sampler."""

import functools
from collections.abc import Sequence
from random import Random
from types import ModuleType
from typing import Any

from syntaxlab.errors import InputError, in_short
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.depth import DepthTooCostly
from syntaxlab.grammar.language import AnyLanguage
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.sources.specs import Program


class NoDepth(DepthTooCostly):
    def __init__(self) -> None:
        InputError.__init__(self, "only the strings of a grammar have a depth.")


class ProgramLanguage(AnyLanguage):
    """As much of a `Language` as needs no grammar. Every sample is checked by `accepts`."""

    def __init__(self, definition: Any, name: str) -> None:
        self._definition, self._name = definition, name
        self.tokens = tuple(getattr(definition, "tokens", None) or definition.TOKENS)
        words = [
            token for token in self.tokens if isinstance(token, str) and token.split() == [token]
        ]
        if len(set(words)) < max(1, len(self.tokens)):
            raise InputError(f"{name}: its tokens must be distinct strings with no spaces.")
        self.has_next_tokens = hasattr(definition, "next_tokens")
        self._numbers = {token: number for number, token in enumerate(self.tokens)}
        self._some = functools.cache(lambda length: self._draw(length, Random(0)))

    def _call(self, function: str, shown: object, *arguments: Any) -> Any:
        try:
            return getattr(self._definition, function)(*arguments)
        except Exception as error:
            cause = f"{function}({shown!r:.80}) raised {in_short(error)}"
            raise InputError(f"{self._name}: {cause}") from error

    def _words(self, string: Sequence[int]) -> list[str]:
        return [self.tokens[number] for number in string]

    def accepts(self, string: Sequence[int]) -> bool:
        return bool(self._call("accepts", words := self._words(string), words))

    def _draw(self, length: int, random: Random) -> Tokens | None:
        if (words := self._call("sample", length, length, random)) is None:
            return None
        words = words.split() if isinstance(words, str) and " " in words else list(words)
        if strays := [word for word in words if word not in self._numbers]:
            fault = f"which has {strays[0]!r}, and that is not among its tokens"
        elif len(words) != length:
            fault = f"which has {len(words)} tokens. Give None for a length with no member"
        elif not self.accepts(string := tuple(self._numbers[word] for word in words)):
            fault = "which accepts() rejects"
        else:
            return string
        raise InputError(f"{self._name}: sample({length}) gave {words!r:.80}, {fault}.")

    def has_length(self, length: int) -> bool:
        return length >= 0 and self._some(length) is not None

    def sample(self, length: int, random: Random, evenly: float = 0.0) -> Tokens:
        if (string := self._draw(length, random)) is None:
            raise InputError(f"no string of length {length} exists in the language.")
        return string

    def sample_flat(self, length: int, random: Random) -> Tokens:
        return self.sample(length, random)

    def has_depth(self, length: int, depth: int) -> bool:
        raise NoDepth

    def legal_next(self, prefix: Sequence[int]) -> list[bool]:
        """For each token, and then for the end."""
        following = set(self._call("next_tokens", words := self._words(prefix), words))
        return [*(token in following for token in self.tokens), self.accepts(prefix)]


def from_text(text: str, name: str) -> ProgramLanguage:
    module = ModuleType("language")
    try:
        exec(compile(text, name, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise InputError(f"{name}: {in_short(error)}") from error
    if lacking := {"accepts", "sample"} - vars(module).keys():
        raise InputError(f"{name}: a language needs the function {min(lacking)}.")
    if not {"tokens", "TOKENS"} & vars(module).keys():
        raise InputError(f'{name}: a language needs its alphabet, as in TOKENS = ["a", "b"].')
    return ProgramLanguage(module, name)


def language(source: Program) -> ProgramLanguage:
    if source.text:
        return from_text(source.text, source.label or "the language")
    return ProgramLanguage(LANGUAGES[source.known], source.known)
