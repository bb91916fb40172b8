"""The language of any source that generates strings."""

import functools

from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.spec.base import Source
from syntaxlab.usercode.loading import load


@functools.lru_cache(maxsize=8)
def language_of(source: Source) -> Language:
    """Return the language that a source of strings, such as a grammar, generates. It is cached."""
    language: Language = load(source.target)(source)
    return language


def member_length(language: Language, length: int) -> int:
    """Return the length nearest to `length` at which the language has a string.

    Raise `InputError` if there is no such length nearby.
    """
    if (found := language.nearest_length(length)) is None:
        raise InputError(
            f"the language has no string of about {length} tokens. Set sentence_length."
        )
    return found
