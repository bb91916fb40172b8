"""The language of any source that has a grammar."""

import functools

from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.spec.base import Source
from syntaxlab.usercode.loading import load


@functools.lru_cache(maxsize=8)
def language_of(source: Source) -> Language:
    language: Language = load(source.target)(source)
    return language


def member_length(language: Language, length: int) -> int:
    if (found := language.nearest_length(length)) is None:
        raise InputError(
            f"the language has no string of about {length} tokens. Set sentence_length."
        )
    return found
