"""Tunes Python's garbage collector, in the processes that syntaxlab itself starts."""

import gc


def relax_gc() -> None:
    """Make the garbage collector run less often.

    By default it runs after every 700 new objects, which takes up to a third of the time of
    importing a large library.
    """
    gc.set_threshold(100_000)
