"""A language that is defined by a program, which gives its tokens, `accepts` and `sample`."""

import functools
import sys
from collections.abc import Iterator, Sequence, Set
from random import Random
from types import ModuleType
from typing import Any

from syntaxlab.errors import InputError, in_short
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.depth import DepthTooCostly
from syntaxlab.grammar.language import AnyLanguage
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.sources.specs import Program
from syntaxlab.usercode import opened_files
from syntaxlab.usercode.global_random import seeded_globals, seeded_python
from syntaxlab.usercode.python_source import imports


class NoDepth(DepthTooCostly):
    """The error for asking about parse-tree depth in a language that has no grammar."""

    def __init__(self) -> None:
        InputError.__init__(self, "only the strings of a grammar have a depth.")


class ProgramLanguage(AnyLanguage):
    """A language that is defined by Python functions `accepts` and `sample`, with no grammar.

    It has those methods of `Language` that need no grammar, and checks every sample with `accepts`.
    """

    def __init__(self, definition: Any, name: str) -> None:
        self._definition, self._name = definition, name
        tokens = getattr(definition, "tokens", None) or definition.TOKENS
        # A set's order differs between processes, and every job must number the tokens alike.
        self.tokens = tuple(sorted(tokens, key=str) if isinstance(tokens, Set) else tokens)
        words = [
            token for token in self.tokens if isinstance(token, str) and token.split() == [token]
        ]
        if len(set(words)) < max(1, len(self.tokens)):
            raise InputError(f"{name}: its tokens must be distinct strings with no spaces.")
        self.has_next_tokens = hasattr(definition, "next_tokens")
        self._numbers = {token: number for number, token in enumerate(self.tokens)}
        self._example = functools.cache(lambda length: self._draw(length, Random(0)))

    def _call(self, function: str, shown: object, *arguments: Any) -> Any:
        """Call the named function of the program that defines this language, with `arguments`.

        If it raises, raise an `InputError` that shows the call as `function(shown)`.
        """
        try:
            return getattr(self._definition, function)(*arguments)
        except Exception as error:
            cause = f"{function}({shown!r:.80}) raised {in_short(error)}"
            raise InputError(f"{self._name}: {cause}") from error

    def _words(self, string: Sequence[int]) -> list[str]:
        return [self.tokens[number] for number in string]

    def accepts(self, string: Sequence[int]) -> bool:
        return bool(self._call("accepts", words := self._words(string), words))

    def _sampled_words(self, length: int, random: Random) -> Any:
        """Call this language's own `sample` function, and return its result unchecked."""
        return self._call("sample", length, length, random)

    def _draw(self, length: int, random: Random) -> Tokens | None:
        """Draw a string of this length, or return None if the language has none.

        Raise `InputError` if the sampler's string has the wrong length or is not in the language.
        """
        if (words := self._sampled_words(length, random)) is None:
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
        return length >= 0 and self._example(length) is not None

    def sample(self, length: int, random: Random, evenly: float = 0.0) -> Tokens:
        if (string := self._draw(length, random)) is None:
            raise InputError(f"no string of length {length} exists in the language.")
        return string

    def sample_flat(self, length: int, random: Random) -> Tokens:
        return self.sample(length, random)

    def has_depth(self, length: int, depth: int) -> bool:
        raise NoDepth

    def legal_next(self, prefix: Sequence[int]) -> list[bool]:
        """Return a flag for each token of the alphabet that says whether it may follow the prefix.

        One more flag at the end says whether the prefix is itself a complete string of the
        language.
        """
        following = set(self._call("next_tokens", words := self._words(prefix), words))
        return [*(token in following for token in self.tokens), self.accepts(prefix)]


class UserLanguage(ProgramLanguage):
    """A language that is defined by a user's Python file.

    The global random generators are seeded for each sample, in case the user's code draws from them
    and not from the generator that it is passed.
    """

    def __init__(self, module: ModuleType, name: str, text: str) -> None:
        super().__init__(module, name)
        # Saving NumPy's state takes longer than most samples do, and only a library can reach it.
        libraries = {each.parts[0] for each in imports(text) if each.parts}
        self._seeded = seeded_globals if libraries - sys.stdlib_module_names else seeded_python

    def _sampled_words(self, length: int, random: Random) -> Any:
        with self._seeded(random.getrandbits(63)):
            words = super()._sampled_words(length, random)
            return list(words) if isinstance(words, Iterator) else words


def run_program(text: str, name: str, functions: Set[str]) -> ModuleType:
    """Run a user's program, which must define its alphabet and these functions."""
    module = ModuleType("language")
    try:
        code = compile(text, name, "exec", dont_inherit=True)
        opened_files.watch(module, text)
        with seeded_globals(0):  # the language itself must be the same in every process
            exec(code, vars(module))
    except Exception as error:
        raise InputError(f"{name}: {in_short(error)}") from error
    if lacking := functions - vars(module).keys():
        raise InputError(f"{name}: the program needs the function {min(lacking)}.")
    if not {"tokens", "TOKENS"} & vars(module).keys():
        raise InputError(f'{name}: the program needs its alphabet, as in TOKENS = ["a", "b"].')
    return module


def from_text(text: str, name: str) -> ProgramLanguage:
    """Run a user's program and return its language. Error messages call the program `name`."""
    return UserLanguage(run_program(text, name, {"accepts", "sample"}), name, text)


def language(source: Program) -> ProgramLanguage:
    """Return the formal language that a Python program defines by a membership test and a sampler.

    The program is the user's code in `source.text`. If that is empty, it is the built-in program
    named by `source.known`.
    """
    if source.text:
        return from_text(source.text, source.label or "the language")
    return ProgramLanguage(LANGUAGES[source.known], source.known)
