"""Reading a user's model, measure or figure from its source code, without running it."""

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

#: By the config's section: the arguments that the workflow supplies, which are not settings.
SUPPLIED: dict[str, set[str]] = {
    "models": {"vocabulary", "tokens", "outputs", "context", "task", "branching"},
    "measures": {"run"},
    "figures": set(),
}
#: Base classes that are known to have none of the methods that give a model an ability.
_PLAIN_BASES = {"Module", "Sequential", "object", "ABC"}
Definition = ast.FunctionDef | ast.ClassDef


def _checked_source(path: Path) -> str:
    """Return the text of a Python file, or raise `InputError` at its first syntax error."""
    source = read_text(path)
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    return source


def with_imports(entry: Path) -> dict[str, str]:
    """Return the text of a file and of the user's files that it imports, with `entry` first.

    The keys are paths from the nearest folder that holds them all.
    """
    entry = Path(os.path.abspath(entry))
    sources, folders, waiting = {}, [entry.parent], [entry]
    while waiting:
        if (path := waiting.pop()) in sources:
            continue
        sources[path] = _checked_source(Path(os.path.relpath(path)))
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
    """Yield the names of a class and its ancestors, or of a function and all that it calls.

    `defined` holds the syntax trees of the user's classes and functions by name. Names in `seen`
    are not followed, and each name that is yielded is added to it.
    """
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


def _abilities(name: str, defined: dict[str, Definition]) -> tuple[set[Ability], set[Ability]]:
    """Infer the capabilities of a user's model, such as exposing attention, from its methods.

    `defined` holds the syntax trees of the user's classes and functions, including the model
    `name`. Return the capabilities that the code shows, and those that cannot be ruled out, as when
    the model has an unknown base class.
    """
    built_in = {spec.target.rpartition(":")[2]: spec.offers for spec in MODELS.values()}
    shown: set[Ability] = set()
    shows_all = isinstance(defined[name], ast.ClassDef)  # a function may return anything
    for each in _lineage(name, defined, set()):
        shown |= {METHODS[method] for method in _methods(defined.get(each)) if method in METHODS}
        if each not in defined:
            shown |= built_in.get(each, set()) & {*METHODS.values()}
            shows_all &= each in built_in or each in _PLAIN_BASES
    return shown, set() if shows_all else {*METHODS.values()} - shown


def _has_default(name: str, defined: dict[str, Definition]) -> dict[str, bool]:
    """Return whether each argument of a function, or of a class's constructor, has a default."""
    constructors = (
        _methods(defined.get(each)).get("__init__") for each in _lineage(name, defined, set())
    )
    node = defined[name]
    function = node if isinstance(node, ast.FunctionDef) else next(filter(None, constructors), None)
    if not function:
        return {}
    arguments = function.args
    places = [*arguments.posonlyargs, *arguments.args]
    places = places if function is node else places[1:]  # a constructor is given the object first
    first_default = len(places) - len(arguments.defaults)
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    by_place = {each.arg: k >= first_default for k, each in enumerate(places)}
    return by_place | {each.arg: default is not None for each, default in keywords}


def _definitions(source: str) -> dict[str, Definition]:
    """Return the classes and functions at the top level of a file, by name."""
    return {node.name: node for node in ast.parse(source).body if isinstance(node, Definition)}


def _all_classes(source: str) -> dict[str, Definition]:
    """Return the classes of a file by name, including those defined inside functions."""
    nodes = ast.walk(ast.parse(source))
    return {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}


def read_user_code(path: Path, name: str, section: str, inputs: Inputs) -> UserCode:
    """Return the arguments and capabilities of a user's class or function, without running it.

    The class or function is called `name` in the Python file at `path`. Its capabilities, such as
    exposing attention weights, are inferred from its methods. `section` is the config section that
    uses it: `models`, `measures` or `figures`.

    The file and the user's files that it imports are registered in `inputs`, to be copied for
    workflow jobs.
    """
    sources = with_imports(path)
    file = next(iter(sources))
    if name not in (own := _definitions(sources[file])):
        raise InputError(f"{path} defines no class or function {name}.{suggestion(name, own)}")
    defined: dict[str, Definition] = {}
    for find in _all_classes, _definitions:
        for source in reversed(sources.values()):  # so that the file's own names win
            defined |= find(source)
    shown, assumed = _abilities(name, defined)
    supplied = SUPPLIED[section]
    key, optional = digest(sources), _has_default(name, defined)
    copies = {each: inputs.add_text(key, each, source) for each, source in sources.items()}
    return UserCode(
        path=path,
        name=name,
        target=f"{copies[file]}:{name}",
        file=file,
        sources=sources,
        parameters=frozenset(optional) - supplied,
        required=frozenset(argument for argument in optional if not optional[argument]) - supplied,
        abilities=frozenset(shown),
        assumed_abilities=frozenset(assumed),
        has_fit=any("fit" in _methods(defined.get(c)) for c in _lineage(name, defined, set())),
    )
