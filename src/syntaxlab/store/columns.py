"""Keeps the column names of settings from colliding.

A user's model or a measure may give a setting any name, even `width` or `seed`. Inside the workflow
such a name therefore has a prefix. A published table drops the prefix, unless the plain name is
taken.
"""

from collections.abc import Iterable

from syntaxlab.store import Record

OF_MODEL, OF_MEASURE = "model.", "measure."
#: The prefix of a run's setting in a table whose measure has a column of the same name.
OF_RUN = "run_"


def published_names(names: Iterable[str]) -> dict[str, str]:
    """Return a mapping from each internal column name to its name in the result tables.

    Internally, a model's settings have the prefix `model.` and a measurement's have `measure.`. The
    prefix is dropped, so `model.width` becomes `width`, or `model_width` if `width` is taken. Names
    are given out first to columns with no prefix, then to the model's, and then to the
    measurement's.
    """
    names = list(names)
    published = {name: name for name in names if not name.startswith((OF_MODEL, OF_MEASURE))}
    for prefix in OF_MODEL, OF_MEASURE:
        for name in (name for name in names if name.startswith(prefix)):
            plain = name.removeprefix(prefix)
            while plain in published.values():
                plain = prefix.replace(".", "_") + plain
            published[name] = plain
    return published


def in_words(coordinates: Record) -> str:
    """Return a run's settings as text for messages, such as "source dyck1, model nca, seed 0"."""
    names = published_names(coordinates)
    return ", ".join(f"{names[k]} {v}" for k, v in coordinates.items() if k != "run")
