"""The error that users see without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A mistake in a user's file or settings. The message names the place and the cause."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """' Did you mean X?' where one of `known` is close to `word`, and '' otherwise."""
    by_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(str(word).lower(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]!r}?" if close else ""


class NotApplicable(Exception):
    """A measure, table or figure has nothing to work on. The message, a reason, is reported."""
