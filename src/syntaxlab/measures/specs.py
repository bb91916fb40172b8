"""Base classes and settings that the specs of several families of measures share."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from syntaxlab.spec.base import Measure
from syntaxlab.spec.settings import SampleSize, Text, setting

Axes = Mapping[str, tuple[Any, ...]]
Strings = Annotated[
    int, SampleSize(), setting("The number of strings to measure on.", ge=1, le=100_000)
]
OfEachClass = Annotated[
    int,
    SampleSize(),
    setting("The number of legal test strings, and also of illegal ones.", ge=1, le=100_000),
]
Example = Annotated[
    Text | None,
    setting(
        "The string to show. By default it is a nested member as long as the longest in training."
    ),
]


class OfMembership(Measure):
    """The base of measures for recognisers: models trained to say whether a string is legal."""

    tasks: ClassVar = {"membership"}
