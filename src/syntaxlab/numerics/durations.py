"""Formats durations for messages."""


def in_words(seconds: float) -> str:
    """Return a duration as rounded text, such as "45 s", "12 min" or "2.5 h"."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{round(seconds / 3600, 1):g} h"
