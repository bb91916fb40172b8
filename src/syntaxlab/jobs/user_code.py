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
    """Record which files a user's own Python code reads while the `with` block computes a result.

    The user's modules are loaded afresh, so that files read on import are recorded too. The record
    is stored in the results folder `root` under `key`, the hash that identifies the result. If the
    result's `settings` define a language by a program, the cache of loaded languages is also
    cleared.
    """
    forget_user_modules()
    if (source := settings.get("source", {})).get("kind") == "program" and source["text"]:
        from syntaxlab.sources.languages import language_of  # which is slow to import

        language_of.cache_clear()
    with recording(root, key), seeded_globals(0):
        yield
