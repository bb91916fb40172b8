"""Importing a model, measure or figure from its target, a string such as 'module:name'.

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
from syntaxlab.usercode import opened_files
from syntaxlab.usercode.global_random import seeded_globals

#: Importing one of these names never gives a user's file, even if there is one of that name.
RESERVED = {"syntaxlab", *sys.stdlib_module_names}
_top_packages: set[str] = set()  # which hold the users' modules that are loaded


def is_users(target: str) -> bool:
    """Return whether an import path names a user's file, as in 'net.py:Net', not a module."""
    return target.rpartition(":")[0].endswith(".py")


def _loader(home: Path, package: str) -> type[SourceFileLoader]:
    """Return a loader class for a user's Python files, whose imports look first in `home`.

    A module found there is imported as a submodule of `package`.
    """

    def import_nearby(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence = (), level: int = 0
    ) -> ModuleType:
        first = name.partition(".")[0]
        beside = home / f"{first}.py"
        is_nearby = (home / first).is_dir() or (
            beside.is_file() and str(beside) != (globals or {}).get("__file__")
        )
        if level or first in RESERVED or not is_nearby:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{package}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{package}.{first}"]

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_nearby}
            opened_files.watch(module, self.get_source(self.name) or "")
            with seeded_globals(0):  # what it draws on import must be the same in every process
                super().exec_module(module)

        def set_data(self, *arguments: Any, **options: Any) -> None:
            """Write nothing, so that no bytecode is left in the results folder."""

    return Loader


@functools.cache
def _users_module(root: Path, file: Path) -> ModuleType:
    """Import a user's Python file from its copy in the results folder `root`.

    `file` is the copy's relative path, of the form inputs/<hash>/….
    """
    path, copy, top = root / file, root.joinpath(*file.parts[:2]), f"user_{digest(str(root))}"
    package = ".".join([top, *file.parts[1:-1]])
    loader = _loader(path.parent, package)
    _top_packages.add(top)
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


def forget_user_modules() -> None:
    """Unload all modules imported from users' files, so that the next `load` runs them again."""
    if _top_packages:
        for name in [name for name in sys.modules if name.partition(".")[0] in _top_packages]:
            del sys.modules[name]
    _top_packages.clear()
    _users_module.cache_clear()


def load(target: str, root: Path = Path()) -> Any:
    """Return the object named by 'package.module:name', or by 'path/file.py:name' under `root`."""
    where, _, name = target.rpartition(":")
    if is_users(target):
        return getattr(_users_module(root.resolve(), Path(where)), name)
    return getattr(importlib.import_module(where), name)


def call(
    function: Callable[..., Any], offered: Mapping[str, Any], settings: Mapping[str, Any]
) -> Any:
    """Call `function` with keyword arguments, and return its result.

    It gets every entry of `settings`, and each entry of `offered` for which it has a parameter.
    """
    if opened_files.is_watched(function):
        opened_files.note_named_files(dict(settings))
    asked = inspect.signature(function).parameters
    wanted = {name: value for name, value in offered.items() if name in asked}
    return function(**{**wanted, **settings})
