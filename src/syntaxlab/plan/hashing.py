"""Hashes of settings and of code."""

import ast
import functools
import hashlib
import io
import json
import tokenize
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
#: These shape no result. The store's format version stands in for it.
_UNHASHED = ("plan", "jobs", "cli", "store", "errors")
_DOCUMENTED = ast.Module, ast.ClassDef, ast.FunctionDef


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@functools.cache
def essence(source: str) -> str:
    """The source without comments, docstrings or blank lines, which may be edited freely.

    It is text and not a syntax tree, because trees differ between versions of Python.
    """
    lines = source.split("\n")
    in_strings: set[int] = set()
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]].rstrip()
    nodes = list(ast.walk(ast.parse(source)))
    for node in nodes:
        if isinstance(node, ast.Constant | ast.JoinedStr):
            in_strings.update(range(node.lineno, (node.end_lineno or 0) - 1))
    for node in nodes:
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node):
            text = node.body[0]
            first, last = text.lineno - 1, (text.end_lineno or 0) - 1
            if not lines[first][: text.col_offset].strip() and lines[last].endswith(("'", '"')):
                lines[first : last + 1] = [""] * (last + 1 - first)
                in_strings -= set(range(first, last + 1))
    return "\n".join(line for k, line in enumerate(lines) if line.strip() or k in in_strings)


@functools.cache
def imported(source: str) -> list[str]:
    """The dotted names that a module's imports may refer to."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


def _package_files() -> Iterator[tuple[str, bytes]]:
    for path in sorted(PACKAGE.rglob("*")):
        name = path.relative_to(PACKAGE)
        if path.suffix in (".py", ".cfg", ".html") and "bundled" not in name.parts:
            yield name.as_posix(), path.read_bytes()


class Code:
    """The package's files, read once: what is hashed is exactly what the jobs will run."""

    def __init__(self, pinned: Mapping[str, str] | None = None) -> None:
        self.files = dict(_package_files())
        self.pinned = dict(pinned or {})
        self.hashes: dict[str, str] = {}  # of all that results are named by, for a later pin
        self.drifted: set[str] = set()  # pinned, though edited since
        self.closure_hash = functools.cache(self._closure_hash)

    @functools.cached_property
    def version(self) -> str:
        return digest({name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()})

    def _closure_hash(self, module: str) -> str:
        found, waiting = {}, [module]
        while waiting:
            package, *parts = waiting.pop().split(".")
            name = "/".join(parts) + ".py"
            ours = package == "syntaxlab" and name in self.files
            if ours and name not in found and parts[0] not in _UNHASHED:
                source = self.files[name].decode().replace("\r\n", "\n")
                found[name] = essence(source)
                waiting += imported(source)
        return digest(found)

    def pin(self, name: str, current: str) -> str:
        """`current`, or the hash that `name` had in the last plan if code is pinned."""
        self.hashes[name] = self.pinned.get(name, current)
        if self.hashes[name] != current:
            self.drifted.add(name)
        return self.hashes[name]

    def hash(self, target: str) -> str:
        """Of a 'module:name' and all that it imports within the package."""
        return self.pin(target, self.closure_hash(target.partition(":")[0]))
