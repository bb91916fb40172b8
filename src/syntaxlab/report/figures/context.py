"""What the drawing helpers know about the figure that is being drawn, without being passed it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Drawing:
    """The config's choices for one figure, and the notices that its caption must end with."""

    width: float | None = None  # in inches. If it is None, the figure takes the width it needs.
    models: Sequence[str] = ()  # every model in the config, so that each keeps its colour
    has_own_colours: bool = False  # the user's style gives a cycle of colours
    notices: list[str] = field(default_factory=list)


_CURRENT: ContextVar[Drawing] = ContextVar("drawing")


def current() -> Drawing:
    """Return the choices for the figure that is being drawn, or the defaults outside a job."""
    return _CURRENT.get(Drawing())


@contextmanager
def drawing(choices: Drawing) -> Iterator[Drawing]:
    """Make `choices` current within the block."""
    token = _CURRENT.set(choices)
    try:
        yield choices
    finally:
        _CURRENT.reset(token)


def notice(sentence: str) -> None:
    """Add a sentence to the end of the caption, once."""
    if sentence not in (notices := current().notices):
        notices.append(sentence)


def at_most(most: int, items: Sequence[Item], what: str) -> list[Item]:
    """Return the first `most` items, and make the caption say so if there are more.

    `what` names the items in the plural, such as "panels".
    """
    if len(items) > most:
        notice(f"Only the first {most} of {len(items)} {what} are shown.")
    return list(items[:most])
