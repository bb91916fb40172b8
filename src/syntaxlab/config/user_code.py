"""A user's own model or measure, read without running it."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path

from syntaxlab.config.inputs import Inputs
from syntaxlab.errors import InputError, suggestion
from syntaxlab.models.specs import MODELS
from syntaxlab.numerics.digests import digest
from syntaxlab.readers.textfile import read_text
from syntaxlab.spec.abilities import METHODS, Ability
from syntaxlab.spec.user import UserCode
from syntaxlab.usercode.loading import RESERVED
from syntaxlab.usercode.python_source import imports

#: Arguments that the workflow supplies to whatever asks for them.
SUPPLIED = {"self", "vocabulary", "outputs", "context", "task", "branching", "run"}
Definition = ast.FunctionDef | ast.ClassDef


def _source(path: Path) -> str:
    source = read_text(path)
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    return source


def with_imports(entry: Path) -> dict[str, str]:
    """The file and the user's files that it imports, by path from the folder above them all."""
    entry = Path(os.path.abspath(entry))
    sources, folders, waiting = {}, [entry.parent], [entry]
    while waiting:
        if (path := waiting.pop()) in sources:
            continue
        sources[path] = _source(Path(os.path.relpath(path)))
        for level, parts in imports(sources[path]):
            if level:
                folders.append(path.parents[min(level, len(path.parents)) - 1])
            elif parts[0] in RESERVED:
                continue
            module = (folders[-1] if level else entry.parent).joinpath(*parts)
            files = [module / "__init__.py", *([Path(f"{module}.py")] if parts else [])]
            waiting += filter(Path.is_file, files)
    top = os.path.commonpath(folders)
    return {path.relative_to(top).as_posix(): source for path, source in sources.items()}


def _lineage(name: str, defined: dict[str, Definition], seen: set[str]) -> Iterator[str]:
    """A class and its bases; or a function and all that it calls."""
    seen.add(name)
    yield name
    if isinstance(node := defined.get(name), ast.ClassDef):
        related = node.bases
    else:
        related = [each.func for each in ast.walk(node or ast.Pass()) if isinstance(each, ast.Call)]
    for other in (ast.unparse(each).rpartition(".")[2] for each in related):
        if other not in seen:
            yield from _lineage(other, defined, seen)


def _methods(node: Definition | None) -> dict[str, ast.FunctionDef]:
    body = node.body if isinstance(node, ast.ClassDef) else []
    return {each.name: each for each in body if isinstance(each, ast.FunctionDef)}


def _abilities(name: str, defined: dict[str, Definition]) -> Iterator[Ability]:
    built_in = {spec.target.rpartition(":")[2]: spec.offers for spec in MODELS.values()}
    for each in _lineage(name, defined, set()):
        yield from (METHODS[method] for method in _methods(defined.get(each)) if method in METHODS)
        if each not in defined:
            yield from built_in.get(each, set()) & {*METHODS.values()}


def _optional(name: str, defined: dict[str, Definition]) -> dict[str, bool]:
    """For each argument of a function or a class's constructor: whether it has a default."""
    constructors = (
        _methods(defined.get(each)).get("__init__") for each in _lineage(name, defined, set())
    )
    node = defined[name]
    function = node if isinstance(node, ast.FunctionDef) else next(filter(None, constructors), None)
    if not function:
        return {}
    arguments = function.args
    first_default = len(arguments.args) - len(arguments.defaults)
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    by_place = {each.arg: k >= first_default for k, each in enumerate(arguments.args)}
    return by_place | {each.arg: default is not None for each, default in keywords}


def _definitions(source: str) -> dict[str, Definition]:
    return {node.name: node for node in ast.parse(source).body if isinstance(node, Definition)}


def read_user_code(path: Path, name: str, inputs: Inputs) -> UserCode:
    sources = with_imports(path)
    file = next(iter(sources))
    if name not in (own := _definitions(sources[file])):
        raise InputError(f"{path} defines no class or function {name}.{suggestion(name, own)}")
    defined = {k: v for source in sources.values() for k, v in _definitions(source).items()} | own
    key, optional = digest(sources), _optional(name, defined)
    copies = {each: inputs.add_text(key, each, source) for each, source in sources.items()}
    return UserCode(
        path=path,
        name=name,
        target=f"{copies[file]}:{name}",
        file=file,
        sources=sources,
        parameters=frozenset(optional) - SUPPLIED,
        required=frozenset(argument for argument in optional if not optional[argument]) - SUPPLIED,
        abilities=frozenset(_abilities(name, defined)),
    )
