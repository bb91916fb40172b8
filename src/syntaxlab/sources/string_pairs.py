"""Pairs of an input string and its output, and the form in which a plan stores a file of them."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel


class StringPair(NamedTuple):
    """An input's tokens with those of its output, and the split that a user's file puts it in."""

    tokens: tuple[str, ...]
    output: tuple[str, ...]
    split: str = "train"


class StringPairs(BaseModel):
    """The pairs of a user's file, in its order. Planning stores them as JSON for jobs to read."""

    pairs: list[StringPair]

    def texts(self) -> list[str]:
        return [" ".join(pair.tokens + pair.output) for pair in self.pairs]


def stored_pairs(path: Path) -> list[StringPair]:
    return StringPairs.model_validate_json(path.read_bytes()).pairs
