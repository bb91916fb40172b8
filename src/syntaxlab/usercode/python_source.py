"""What a Python file imports, and which parts of its text can affect a result."""

import ast
import functools
import io
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

_DOCUMENTED = ast.Module, ast.ClassDef, ast.FunctionDef
_LOGGING = "_log.debug(", "_log.info(", "_log.warning("


class Import(NamedTuple):
    """The name of an imported module."""

    level: int  # the number of leading dots, which is 0 for an absolute import
    parts: tuple[str, ...]  # the name, split at its dots


def _inert_statements(tree: ast.Module) -> Iterator[tuple[ast.stmt, str]]:
    """Yield (statement, replacement text) for each statement to simplify before hashing source.

    Docstrings, log calls and `TYPE_CHECKING` blocks are replaced by "", and `raise InputError(...)`
    loses its message. Editing these cannot change a computed result, so must not change the hash.
    """
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node):
            yield node.body[0], ""
        elif isinstance(node, ast.If) and not node.orelse:
            if isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
                yield node, ""
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            if ast.unparse(node.exc.func).endswith("InputError"):
                yield node, "raise InputError"
        elif isinstance(node, ast.Expr) and ast.unparse(node).startswith(_LOGGING):
            yield node, ""


@functools.cache
def deciding_text(source: str) -> str:
    """Return the parts of Python source that can affect a result, as text for hashing.

    Comments, docstrings, log calls, `InputError` messages, `TYPE_CHECKING` blocks and blank lines
    are removed. It is text and not a syntax tree, because trees differ between versions of Python.
    """
    lines, tree = source.split("\n"), ast.parse(source)
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]].rstrip()
    in_strings: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            in_strings.update(range(node.lineno, (node.end_lineno or 0) - 1))
    for node, stand_in in _inert_statements(tree):
        first, last = node.lineno - 1, (node.end_lineno or 0) - 1
        indent, rest = lines[first][: node.col_offset], lines[last].encode()[node.end_col_offset :]
        if not indent.strip() and not rest.strip():  # no other statement is on its lines
            lines[first : last + 1] = [indent + stand_in] + [""] * (last - first)
            in_strings -= set(range(first, last + 1))
    return "\n".join(line for k, line in enumerate(lines) if line.strip() or k in in_strings)


@functools.cache
def imports(source: str) -> list[Import]:
    """Return every module that this source may import when it runs, and the packages above it."""
    tree, found = ast.parse(source), []
    skipped = {inner for node, _ in _inert_statements(tree) for inner in ast.walk(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and node not in skipped:
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                parts = (*(module.split(".") if module else ()), *alias.name.split("."))
                found += [
                    Import(level, parts[:n]) for n in range(0 if level else 1, len(parts) + 1)
                ]
    return list(dict.fromkeys(found))
