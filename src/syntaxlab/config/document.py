"""Config files as one mapping that remembers where each key came from.

Scalars stay text until their setting's type is known. So `1e-3`, `010` and `no` mean what they
seem to, and `--config` values, which Snakemake gives as text, are read the same way.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import yaml

from syntaxlab.errors import InputError, suggestion
from syntaxlab.readers.textfile import read_text

Key = tuple[str, ...]
MAX_NODES = 200_000


@dataclass
class Document:
    values: dict[str, Any] = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    folders: dict[Key, Path] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)  # that give `syntaxlab run` this config
    _nodes: int = 0

    def refuse(self, key: Key, cause: str) -> NoReturn:
        known = next((key[:n] for n in range(len(key), 0, -1) if key[:n] in self.places), None)
        place = self.places[known] if known else "the config"
        raise InputError(f"{place}: {'.'.join(key)}: {cause}")

    @contextmanager
    def blaming(self, key: Key) -> Iterator[None]:
        """Say which file, line and key an error in the block came from."""
        try:
            yield
        except InputError as error:
            self.refuse(key, str(error))

    def mapping(self, key: Key, known: Iterable[str] | None = None) -> dict[str, Any]:
        """The mapping at `key`, whose keys must be among `known`. A missing one is empty."""
        value: Any = self.values
        for part in key:
            value = (value or {}).get(part)
        if not isinstance(value or {}, dict):
            self.refuse(key, "expected a mapping, such as {name: value}.")
        for name in value or {}:
            if known is not None and name not in known:
                self.refuse((*key, name), f"unknown key.{suggestion(name, known)}")
        return dict(value or {})

    def locate(self, key: Key, name: str) -> Path:
        """A file that a setting names: from the working folder, or else beside its config file."""
        path = Path(name).expanduser()
        beside = self.folders.get(key, Path()) / path
        return beside if beside.exists() and not path.exists() else path

    def _read(self, node: yaml.Node, key: Key, path: Path) -> Any:
        self._nodes += 1
        if self._nodes > MAX_NODES or len(key) > 8:
            raise InputError(
                f"{path}: too large or too deeply nested, once its aliases are expanded."
            )
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._read(item, (*key, "item"), path) for item in node.value]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name, value in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            place = f"{path}, line {name.start_mark.line + 1}"
            if name.value == "<<":
                parts = value.value if isinstance(value, yaml.SequenceNode) else [value]
                for part in reversed(parts):
                    if not isinstance(part, yaml.MappingNode) or part is node:
                        raise InputError(f"{place}: << needs another mapping.")
                    merged |= self._read(part, key, path)
            elif not isinstance(name, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a plain name.")
            elif name.value in own:
                raise InputError(f"{place}: {'.'.join((*key, name.value))}: the key appears twice.")
            else:
                inner = (*key, name.value)
                self.places[inner], self.folders[inner] = place, path.parent
                own[name.value] = self._read(value, inner, path)
        return merged | own

    def add_file(self, path: Path) -> None:
        try:
            node = yaml.compose(text := read_text(path), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            cause = error.problem
            if "\xa0" in text:
                first = text.partition("\xa0")[0].count("\n") + 1
                cause = f"{cause}. Line {first} has a no-break space, which YAML takes for a letter"
            raise InputError(f"{path}, line {line}: not valid YAML: {cause}.") from None
        except (yaml.YAMLError, RecursionError):
            raise InputError(f"{path}: not valid YAML.") from None
        if node is not None and not isinstance(node, yaml.MappingNode):
            raise InputError(f"{path}: expected settings such as `seeds: [0, 1]`.")
        if node is not None:
            _overlay(self.values, self._read(node, (), path))

    def add_values(self, values: Mapping[str, Any], place: str) -> None:
        def mark(mapping: Mapping[str, Any], key: Key) -> dict[str, Any]:
            marked = {}
            for name, value in mapping.items():
                self.places[inner := (*key, str(name))] = place
                marked[str(name)] = mark(value, inner) if isinstance(value, Mapping) else value
            return marked

        _overlay(self.values, mark(values, ()))


def _overlay(base: dict[str, Any], over: dict[str, Any]) -> None:
    """Mappings merge, and everything else replaces."""
    for name, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(name), dict):
            _overlay(base[name], value)
        else:
            base[name] = value


def read_document(files: Iterable[Path], overrides: Mapping[str, Any] | None = None) -> Document:
    document = Document()
    for number, path in enumerate(files):
        document.add_file(path)
        document.arguments += ["--configfile", str(path)] * bool(number)
    if overrides:
        document.arguments += ["--config", *(f"{key}={value}" for key, value in overrides.items())]
    document.add_values(overrides or {}, "--config")
    return document
