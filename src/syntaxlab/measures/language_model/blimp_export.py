"""A grammar's generated minimal pairs, as records in the format of BLiMP."""

from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random
from typing import Any

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.measures.language_model.twins import Swaps
from syntaxlab.tasks.next_token.sampler import Sentences, usual_cap

DRAWS_FOR_A_PAIR, FEWEST_DRAWS = 20, 2000  # how many members are searched before giving up


def _distinct(strings: Iterable[Tokens]) -> Iterator[Tokens]:
    """Yield each string the first time that it occurs."""
    seen: set[Tokens] = set()
    for string in strings:
        if string not in seen:
            seen.add(string)
            yield string


def blimp_pairs(
    language: Language, name: str, count: int, max_length: int | None, random: Random
) -> list[dict[str, Any]]:
    """Return up to `count` minimal pairs of a legal and an illegal string, as BLiMP records.

    The two strings differ in one token. The legal ones are sampled from the grammar, with at most
    `max_length` tokens. `name` fills BLiMP's field `UID`.
    """
    draw, swaps = (
        Sentences(language, max_length or usual_cap(language), False, random),
        Swaps(language),
    )
    members = _distinct(draw() for _ in range(max(FEWEST_DRAWS, DRAWS_FOR_A_PAIR * count)))
    pairs = islice((pair for member in members for pair in swaps.twins(member, random)), count)
    records = [
        {
            "sentence_good": language.grammar.decode(pair.member),
            "sentence_bad": language.grammar.decode(pair.twin),
            "field": "syntax",
            "linguistics_term": pair.kind,
            "UID": name,
            "simple_LM_method": True,
            "one_prefix_method": False,
            "two_prefix_method": False,
            "lexically_identical": False,
            "pairID": str(number),
            "window": pair.window,
        }
        for number, pair in enumerate(pairs)
    ]
    if not records:
        raise InputError(
            "no minimal pair was found. In this language, a change of one token either gives "
            "another member or makes a trigram that no member has."
        )
    return records
