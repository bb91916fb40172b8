"""A user's own model or measure, read without running it."""

import ast
from dataclasses import dataclass
from pathlib import Path

from syntaxlab.errors import InputError, suggestion
from syntaxlab.plan.hashing import Code, digest, essence, imported
from syntaxlab.plan.inputs import Inputs
from syntaxlab.textfile import read_text

#: Arguments that the workflow supplies to whatever asks for them.
SUPPLIED = {"self", "vocabulary", "outputs", "context", "task", "branching", "run"}


@dataclass(frozen=True)
class UserCode:
    target: str  # in the copy that jobs read
    name: str
    hash: str
    parameters: frozenset[str]
    required: frozenset[str]


def _source(path: Path) -> str:
    source = read_text(path)
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    return source


def _with_neighbours(path: Path) -> dict[str, str]:
    """The file, and the modules in or below its folder that it imports."""
    sources, waiting = {}, [path.name]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = _source(path.parent / name)
            for module in imported(sources[name]):
                parts = [] if module.partition(".")[0] == "syntaxlab" else module.split(".")
                stems = ["/".join(parts[: n + 1]) for n in range(len(parts))]
                files = [stem + ending for stem in stems for ending in (".py", "/__init__.py")]
                waiting += [file for file in files if (path.parent / file).is_file()]
    return sources


def _arguments(tree: ast.Module, name: str) -> ast.arguments | None:
    """Of a function, or of a class's constructor, its own or inherited within the file."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return node.args
        if isinstance(node, ast.ClassDef) and node.name == name:
            bases = [base.id for base in node.bases if isinstance(base, ast.Name)]
            inherited = [_arguments(tree, base) for base in bases if base != name]
            found = [_arguments(ast.Module(node.body, []), "__init__"), *inherited]
            return next(filter(None, found), None)
    return None


def read_user_code(path: Path, name: str, code: Code, inputs: Inputs) -> UserCode:
    sources = _with_neighbours(path)
    tree = ast.parse(sources[path.name])
    defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    if name not in defined:
        raise InputError(f"{path} defines no class or function {name}.{suggestion(name, defined)}")
    optional: dict[str, bool] = {}
    if arguments := _arguments(tree, name):
        first_default = len(arguments.args) - len(arguments.defaults)
        optional = {a.arg: k >= first_default for k, a in enumerate(arguments.args)}
        optional |= {
            a.arg: d is not None
            for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        }
    key = digest(sources)
    copies = {file: inputs.add_text(key, file, source) for file, source in sources.items()}
    modules = sorted({module for source in sources.values() for module in imported(source)})
    ours = [code.closure_hash(module) for module in modules if module.startswith("syntaxlab.")]
    current = digest([name, sorted(map(essence, sources.values())), ours])
    return UserCode(
        target=f"{copies[path.name]}:{name}",
        name=name,
        hash=code.pin(f"{path.name}:{name}", current),
        parameters=frozenset(optional) - SUPPLIED,
        required=frozenset(argument for argument in optional if not optional[argument]) - SUPPLIED,
    )
