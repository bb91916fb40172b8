"""Models, measures and figures are named by strings, and imported only where they are needed."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any


def load(target: str, root: Path = Path()) -> Any:
    """'package.module:name', or 'path/file.py:name' with the path taken from `root`."""
    where, _, name = target.rpartition(":")
    if not where.endswith(".py"):
        return getattr(importlib.import_module(where), name)
    path = (root / where).resolve()
    key = f"syntaxlab_user_{path.parent.name}_{path.stem}"
    if key not in sys.modules:
        spec = spec_from_file_location(key, path)
        assert spec is not None and spec.loader is not None
        sys.path.append(str(path.parent))  # so that the file can import its neighbours
        sys.modules[key] = module = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[key]
            raise
    return getattr(sys.modules[key], name)


def call(
    function: Callable[..., Any], offered: Mapping[str, Any], settings: Mapping[str, Any]
) -> Any:
    """Call with all of `settings`, and those of `offered` that the function asks for by name."""
    asked = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in asked}, **settings)
