"""Hashes of code. Each covers a target's name, and every file that importing it may run."""

import functools
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from syntaxlab.numerics.digests import digest
from syntaxlab.spec.user import UserCode
from syntaxlab.usercode.python_source import deciding_text, imports

PACKAGE = Path(__file__).parents[1]
#: These files affect no result, except through the values of specs, which are hashed anyway.
_UNHASHED = (
    "__init__.py", "spec/", "errors.py", "store/atomic.py", "store/attempts.py",
    "store/provenance.py", "training/progress.py", "usercode/opened_files.py",
)  # fmt: skip


def _is_hashed(file: str) -> bool:
    return not file.startswith(_UNHASHED) and not file.endswith(("/specs.py", "/registry.py"))


def _package_files() -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and the bytes of each source file that running syntaxlab may need."""
    for path in sorted(PACKAGE.rglob("*")):
        name = path.relative_to(PACKAGE)
        if path.suffix in (".py", ".cfg", ".html", ".css", ".js") and "bundled" not in name.parts:
            yield name.as_posix(), path.read_bytes()


def _modules_in(source: str, package: list[str]) -> Iterator[str]:
    """Yield the names of the syntaxlab modules that the Python code `source` imports.

    Relative imports are resolved against `package`, the parts of the enclosing package's name.
    """
    for level, parts in imports(source):
        name = [*(package[: len(package) + 1 - level] if level else []), *parts]
        if name[:1] == ["syntaxlab"]:
            yield ".".join(name)


class Code:
    """A snapshot of syntaxlab's source files, whose hashes show when a result is out of date.

    The files are read once, so jobs run exactly the code that was hashed.

    `pinned` holds hashes to use in place of the current ones, so that editing the code does not
    cause results to be recomputed. They come from the previous invocation if the config sets
    `pin_code`. Otherwise `pinned` is empty.
    """

    def __init__(self, pinned: Mapping[str, str]) -> None:
        self.files, self.pinned = dict(_package_files()), dict(pinned)
        self.hashes: dict[str, str] = {}  # all that were asked for, which a later plan may pin
        self.drifted: set[str] = set()  # targets that were edited, but keep their pinned hash
        self.current, self.of_user = functools.cache(self._current), functools.cache(self._of_user)

    @functools.cached_property
    def version(self) -> str:
        """Return a hash of all the package's source files, to name the copy that jobs run from."""
        return digest({name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()})

    def reached(self, modules: Iterable[str]) -> dict[str, str]:
        """Return, by path, the source of each package file that importing `modules` may run.

        Text that cannot affect a result, such as comments and docstrings, is removed, so that the
        rest can be hashed. Files that never affect a result are left out.
        """
        found, waiting = {}, list(modules)
        while waiting:
            _, *parts = waiting.pop().split(".")
            packages = ["/".join([*parts[:n], "__init__.py"]) for n in range(len(parts) + 1)]
            for name in *packages, "/".join(parts) + ".py":
                if name in self.files and name not in found and _is_hashed(name):
                    source = self.files[name].decode().replace("\r\n", "\n")
                    found[name] = deciding_text(source)
                    waiting += _modules_in(source, ["syntaxlab", *name.split("/")[:-1]])
        return found

    def _current(self, *targets: str) -> str:
        """Hash the present code of `targets` (each 'module:name') and of all that they import.

        Hashes kept from an earlier invocation by the setting `pin_code` are ignored.
        """
        return digest([targets, self.reached(target.partition(":")[0] for target in targets)])

    def _pin(self, name: str, current: str) -> str:
        """Return the hash to use for the code called `name`, given its `current` hash.

        The config's setting `pin_code` keeps the hashes of an earlier invocation, so that edits
        cause no recomputation. Return the kept hash if there is one, and otherwise `current`. The
        result is recorded in `hashes`. If it is not `current`, the edited code is listed in
        `drifted`.
        """
        self.hashes[name] = self.pinned.get(name, current)
        if self.hashes[name] != current:
            self.drifted.add(name.partition(" with ")[0])
        return self.hashes[name]

    def of(self, target: str, *with_it: str) -> str:
        """Return a hash of the code of `target` (a 'module:name') and of all that it imports.

        `with_it` names further code, in the same form, to include. If the setting `pin_code` kept
        an earlier hash for the same names, that hash is returned.
        """
        name = " with ".join([target, *with_it])
        return self._pin(name, self.current(target, *with_it))

    def _of_user(self, user: UserCode, *with_it: str) -> str:
        """Return a hash of a user's own Python code and of the syntaxlab code that it imports.

        `with_it` names further code to include, each as 'module:name'. Renaming the user's file
        does not change the computed hash.
        """
        texts = {"" if n == user.file else n: deciding_text(s) for n, s in user.sources.items()}
        modules = [module for s in user.sources.values() for module in _modules_in(s, [])]
        if modules and any("load_" in text for text in texts.values()):
            modules.append("syntaxlab.api")  # the package imports it on first use
        current = digest([user.name, texts, self.reached(modules), self.current(*with_it)])
        name = " with ".join([f"./{os.path.relpath(user.path)}:{user.name}", *with_it])
        return self._pin(name, current)
