"""Models, measures and figures are named by strings, and imported only where they are needed.

Each copy of a user's files is a package of its own, in which `import sizes` means its own
`sizes.py`. So two users' models never share a module, whatever their files are called.
"""

import builtins
import functools
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from syntaxlab.numerics.digests import digest

#: A user's file never hides one of these.
RESERVED = {"syntaxlab", *sys.stdlib_module_names}


def is_users(target: str) -> bool:
    return target.rpartition(":")[0].endswith(".py")


def _loader(home: Path, package: str) -> type[SourceFileLoader]:
    """For files whose plain imports look in `home` first. `package` is its module's name."""

    def look_up(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence = (), level: int = 0
    ) -> ModuleType:
        first = name.partition(".")[0]
        beside = home / f"{first}.py"
        ours = (home / first).is_dir() or (
            beside.is_file() and str(beside) != (globals or {}).get("__file__")
        )
        if level or first in RESERVED or not ours:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{package}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{package}.{first}"]

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": look_up}
            super().exec_module(module)

        def set_data(self, *arguments: Any, **options: Any) -> None:
            """No bytecode is left among the results."""

    return Loader


@functools.cache
def _users_module(root: Path, file: Path) -> ModuleType:
    """`file` is inputs/<hash>/…, under `root`."""
    path, copy, top = root / file, root.joinpath(*file.parts[:2]), f"user_{digest(str(root))}"
    package = ".".join([top, *file.parts[1:-1]])
    loader = _loader(path.parent, package)
    sys.modules.setdefault(top, module_from_spec(ModuleSpec(top, None, is_package=True)))
    sys.modules[top].__path__ = [str(copy.parent)]
    for folder in copy.parent, copy, *filter(Path.is_dir, copy.rglob("*")):
        sys.path_importer_cache[str(folder)] = FileFinder(str(folder), (loader, [".py"]))
    parent = importlib.import_module(package)
    if path.name == "__init__.py":
        return parent
    if (name := f"{package}.{path.stem.replace('.', '_')}") not in sys.modules:
        spec = spec_from_file_location(name, path, loader=loader(name, str(path)))
        assert spec is not None and spec.loader is not None
        sys.modules[name] = module = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def load(target: str, root: Path = Path()) -> Any:
    """'package.module:name', or 'path/file.py:name' with the path taken from `root`."""
    where, _, name = target.rpartition(":")
    if is_users(target):
        return getattr(_users_module(root.resolve(), Path(where)), name)
    return getattr(importlib.import_module(where), name)


def call(
    function: Callable[..., Any], offered: Mapping[str, Any], settings: Mapping[str, Any]
) -> Any:
    """Call with all of `settings`, and those of `offered` that the function asks for by name."""
    asked = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in asked}, **settings)
