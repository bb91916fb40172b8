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
    """Make users' Python modules load afresh in the `with` block, and record the files they read.

    A module that stayed loaded would not open its files again, so they would go unrecorded. The
    record is stored in the results folder `root` under `key`, the hash of the result that the block
    makes. `settings` are that result's settings.
    """
    forget_user_modules()
    if (source := settings.get("source", {})).get("kind") == "program" and source["text"]:
        from syntaxlab.sources.languages import language_of  # which is slow to import

        language_of.cache_clear()
    with recording(root, key), seeded_globals(0):
        yield
