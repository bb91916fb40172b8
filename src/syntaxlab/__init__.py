"""How neural networks acquire grammar. `__all__` is public, and every module is private."""

from typing import TYPE_CHECKING, Any

__all__ = [
    "InputError",
    "NotApplicable",
    "load_grammar",
    "load_run",
    "load_table",
    "sample_pairs",
    "score",
    "surprisals",
    "sweep",
]

if TYPE_CHECKING:
    from syntaxlab.api import load_grammar, load_run, load_table, sample_pairs, score, surprisals
    from syntaxlab.cli.sweeping import sweep
    from syntaxlab.errors import InputError, NotApplicable


def __getattr__(name: str) -> Any:
    """Import and return one of the package's public functions or classes on its first use.

    The import is delayed because every workflow job imports this package, and most jobs need none
    of these names.
    """
    if name not in __all__:
        raise AttributeError(f"module 'syntaxlab' has no attribute {name!r}")
    from importlib import import_module

    module = "cli.sweeping" if name == "sweep" else "api" if name.islower() else "errors"
    return getattr(import_module(f"syntaxlab.{module}"), name)
