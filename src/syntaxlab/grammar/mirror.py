"""The mirror image of a grammar, which gives each string's reversal the string's probability."""

import functools
from dataclasses import replace

from syntaxlab.grammar.language import Language
from syntaxlab.grammar.withholding import Withholding


@functools.lru_cache(maxsize=4)
def mirrored(language: Language) -> Language:
    """Return the language whose rules all have their right sides reversed."""
    rules = (rule._replace(right=rule.right[::-1]) for rule in language.grammar.rules)
    return Language(replace(language.grammar, rules=tuple(rules)))


def _mirrored_name(name: str) -> str:
    words = name.split(" ")  # a left side, and perhaps an arrow and a right side
    return " ".join([*words[:2], *reversed(words[2:])])


def mirrored_limits(limits: Withholding) -> Withholding:
    """Return `limits` with the right side of each rule that they name reversed.

    The limits restrict a grammar's strings by depth and by the rules used, and the result applies
    to the grammar whose rules are all reversed. Reversal changes no string's depth.
    """
    return replace(
        limits,
        without_rules=tuple(map(_mirrored_name, limits.without_rules)),
        using_rules=tuple(map(_mirrored_name, limits.using_rules)),
    )
