"""How a table explains its columns. The report and docs/tables.md both show these texts.

The texts are Markdown. A column that holds a setting needs none, since its spec describes it.
"""

from collections.abc import Mapping
from typing import NamedTuple


class TableGuide(NamedTuple):
    """What the rows of a table are, and what each of its own columns means."""

    about: str  # a sentence or two that say what one row is
    columns: Mapping[str, str]
    keys: tuple[str, ...] = ()  # those of its own columns that tell a run's rows apart


def interval(of: str, method: str = "") -> dict[str, str]:
    """Return the meanings of `low` and `high`, which bound a 95% interval of the quantity `of`.

    `method` is a sentence that says how the interval is computed.
    """
    return {
        name: f"The {end} end of the 95% interval of {of}. {method}".strip()
        for name, end in (("low", "lower"), ("high", "upper"))
    }


WILSON = "It is Wilson's score interval."
BOOTSTRAP = "It is a percentile bootstrap that resamples whole strings."
OVER_STRINGS = "It treats whole strings as the independent samples."
