"""Running a user's code so that its result does not depend on what the process did before."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from syntaxlab.store import Record
from syntaxlab.usercode.global_random import seeded_globals
from syntaxlab.usercode.loading import forget_user_modules
from syntaxlab.usercode.opened_files import recording


@contextmanager
def tracking_user_code(root: Path, key: str, settings: Record) -> Iterator[None]:
    """Load users' code afresh in the block, and record the files that it reads under `key`.

    A module that stayed loaded would not open its files again, so they would go unrecorded.
    `settings` are those of the unit or the figure that the block makes.
    """
    forget_user_modules()
    if (source := settings.get("source", {})).get("kind") == "program" and source["text"]:
        from syntaxlab.sources.languages import language_of  # which is slow to import

        language_of.cache_clear()
    with recording(root, key), seeded_globals(0):
        yield
