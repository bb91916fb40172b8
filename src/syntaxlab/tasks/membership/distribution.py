"""The plain values that say how a recogniser's training strings are drawn."""

from dataclasses import dataclass, fields
from typing import Self


@dataclass(frozen=True)
class StringDistribution:
    """The settings for sampling the legal and illegal strings on which a recogniser is trained.

    They cover lengths, nesting depths, withheld rules and kinds of illegal string. Each field is
    the config setting of the same name, which `docs/settings.md` explains.
    """

    max_length: int
    min_length: int = 1
    max_depth: int | None = None
    nesting: float = 0.15
    deep: float = 0.0
    deep_length: int | None = None
    sampler: str = "by_length"
    negatives: str = "hard"
    min_depth: int = 0
    without_rules: tuple[str, ...] = ()
    using_rules: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: object) -> Self:
        """Build the string-sampling settings from the attributes of the same names on `task`."""
        return cls(**{field.name: getattr(task, field.name) for field in fields(cls)})
