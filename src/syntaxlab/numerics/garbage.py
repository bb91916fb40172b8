"""Python's cycle collector, in processes that are syntaxlab's own."""

import gc


def relax_gc() -> None:
    """At the default of every 700 objects, it is up to a third of a large library's import."""
    gc.set_threshold(100_000)
