"""The claims of Cagnetta & Wyart 2024, and three questions that the paper leaves open."""

from collections.abc import Iterator

from syntaxlab.papers.cagnetta2024.claims import grouping, networks, questions, text, theory
from syntaxlab.papers.rules import Claim


def claims() -> Iterator[Claim]:
    """Yield every claim of Cagnetta & Wyart 2024."""
    for group in theory, networks, grouping, text, questions:
        yield from group.claims()
