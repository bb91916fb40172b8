"""What a test file holds once it is parsed. Planning stores this as JSON, and jobs read it back."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter


class Strings(BaseModel):
    """The strings of a user's test file, with optional labels: 1 if in the language, and else 0."""

    form: Literal["strings"] = "strings"
    strings: list[tuple[str, ...]]
    labels: list[int] | None = None
    #: The whole of a plain text file, for a model that was trained on windows of a corpus.
    running_text: str | None = None

    def texts(self) -> list[str]:
        return [" ".join(string) for string in self.strings]


class Pair(NamedTuple):
    """A grammatical and an ungrammatical sentence, as they were written."""

    good: str
    bad: str
    phenomenon: str | None


class Pairs(BaseModel):
    """Minimal pairs, such as one paradigm of BLiMP."""

    form: Literal["pairs"] = "pairs"
    pairs: list[Pair]

    def texts(self) -> list[str]:
        return [text for pair in self.pairs for text in (pair.good, pair.bad)]


Regions = dict[int, str]  # the text of each region of a sentence, by its number and in order


class Suite(BaseModel):
    """A SyntaxGym suite. Each item has a sentence for each condition, which is cut into regions."""

    form: Literal["suite"] = "suite"
    phenomenon: str | None
    predictions: list[str]  # formulas over the regions' surprisals
    items: list[dict[str, Regions]]

    def texts(self) -> list[str]:
        return [sentence_of(regions) for item in self.items for regions in item.values()]


def sentence_of(regions: Regions) -> str:
    """Return a SyntaxGym sentence as text, by joining its non-empty regions with spaces."""
    return " ".join(filter(None, regions.values()))


Contents = Strings | Pairs | Suite


def contents_from_json(text: str) -> Contents:
    """Rebuild a test file's strings, minimal pairs or SyntaxGym suite from their saved JSON."""
    adapter: TypeAdapter[Contents] = TypeAdapter(Annotated[Contents, Field(discriminator="form")])
    return adapter.validate_json(text)
