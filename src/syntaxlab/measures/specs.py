"""Base classes and settings that the specs of several families of measures share."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from syntaxlab.spec.base import Measure
from syntaxlab.spec.settings import SampleSize, Text, setting

Axes = Mapping[str, tuple[Any, ...]]
Strings = Annotated[int, SampleSize(), setting("Strings to measure on", ge=1, le=100_000)]
OfEachClass = Annotated[int, SampleSize(), setting("Strings of each class", ge=1, le=100_000)]
Example = Annotated[Text | None, setting("The string to show, if not a long training string")]


class OfMembership(Measure):
    tasks: ClassVar = {"membership"}
