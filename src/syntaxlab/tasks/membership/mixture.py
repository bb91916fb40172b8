"""The setting `negatives`: which kinds of illegal string to draw, and in what shares.

Its value names kinds or families of kinds, joined by `+`. In `random + edited` they are taken in
turn, and a repeated name gets a larger share. In `0.9 near + 0.1 paper` each is drawn by its share.
"""

import functools
import re
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate

from syntaxlab.errors import InputError, suggestion

#: These keep a member's length and every token's count, and have only legal bigrams.
REARRANGED = "moved", "crossed", "swapped"
#: A family lists kinds, which are taken in turn. `docs/own-grammar.md` describes each kind.
FAMILIES = {
    "hard": (*["disguised"] * 3, "substitution", *["disguised"] * 3, "indel"),
    "paper": ("random", "brackets", "doubled", "missing"),
    "near": ("substitution", "unbalanced", "indel", "unbalanced"),
    "rearranged": REARRANGED,
}
_IN_FAMILIES = dict.fromkeys(kind for kinds in FAMILIES.values() for kind in kinds)
KINDS = *_IN_FAMILIES, "stray", "inserted", "edited"


@dataclass(frozen=True)
class Mixture:
    """A weighted choice among groups of corruptions (ways of making a legal string illegal).

    For each illegal string, one group is drawn at random by its weight. The corruptions within a
    group take turns to make the strings.
    """

    groups: tuple[tuple[str, ...], ...]
    bounds: tuple[float, ...]  # the cumulative shares of all groups but the last

    def kinds(self, draw: float) -> tuple[str, ...]:
        """Return the group of corruption names that `draw`, a uniform number in [0, 1), selects."""
        return self.groups[bisect(self.bounds, draw)]


def _term(text: str) -> tuple[float | None, tuple[str, ...]]:
    """Parse one term of the setting `negatives` into (share, names of corruptions).

    A corruption is a way of making a legal string illegal. The term '0.9 near' asks that 90% of
    illegal strings be made by the family of corruptions named `near`. A term may also name a single
    corruption. The share is None if the term has no number.
    """
    found = re.fullmatch(r"\s*(?:(\d*\.?\d+(?:e-\d+)?)\s+)?(\w+)\s*", text)
    names = [*FAMILIES, *KINDS]
    if not found or found[2] not in names:
        hint = suggestion(text.strip(), names) or f" Choose from {', '.join(names)}."
        raise InputError(
            "kinds of negative joined by +, such as 'random + edited' or '0.9 near + 0.1 paper'."
            + hint.rstrip(".")
        )
    return float(found[1]) if found[1] else None, FAMILIES.get(found[2], (found[2],))


@functools.cache
def read_mixture(text: str) -> Mixture:
    """Parse the setting `negatives`, which says what kinds of illegal string to draw and how often.

    For example, '0.9 indel + 0.1 random' asks for 90% strings with one token inserted or deleted,
    and 10% random strings. Invalid text raises `InputError`.
    """
    shares, groups = zip(*map(_term, text.split("+")), strict=True)
    if all(share is None for share in shares):
        return Mixture((tuple(kind for group in groups for kind in group),), ())
    if None in shares or abs(sum(shares) - 1) > 0.011:
        raise InputError("a share for every kind or for none, and shares that add up to 1")
    return Mixture(groups, tuple(accumulate(shares[:-1])))


def tidied(text: str) -> str:
    """Validate the setting `negatives` (such as 'random+edited'), and normalise its spacing."""
    read_mixture(text)
    return " + ".join(" ".join(term.split()) for term in text.split("+"))
