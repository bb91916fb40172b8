"""The errors that users see as a short message, without a traceback."""

import difflib
import errno
from collections.abc import Iterable


class InputError(ValueError):
    """A mistake in a user's file or settings. The message names the place and the cause."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """Return " Did you mean 'X'?" if a name X in `known` is close to `word`, and otherwise ""."""
    by_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(str(word).lower(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]!r}?" if close else ""


_REMEDIES = {
    errno.ENOSPC: " The disk is full. Free some space, and run again.",
    errno.EDQUOT: " Free some space, and run again.",
}


def in_short(error: Exception) -> str:
    """Return a short message for the error, with advice if the disk or a quota is full."""
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}.{_REMEDIES.get(error.errno or 0, '')}"
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


class NotApplicable(Exception):
    """The signal that a measure, table or figure does not apply, and so is skipped.

    Its message gives the reason, which is reported to the user.
    """
