"""Config files, merged into one mapping that remembers where each key came from.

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
from syntaxlab.store.home import bundled

Key = tuple[str, ...]
MAX_NODES = 200_000
#: By section: what an entry is called, and the key that makes it a new entry and not an amendment.
_DEFINING_KEYS = {
    "studies": ("study", "source"),
    "models": ("model", "kind"),
    "measures": ("measure", "kind"),
    "figures": ("figure", "kind"),
}


@dataclass
class Document:
    """The config files merged into one nested mapping, with the file and line that set each key."""

    values: dict[str, Any] = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)  # such as 'a.yaml, line 3'
    folders: dict[Key, Path] = field(default_factory=dict)  # of the file that set the key
    notices: list[str] = field(default_factory=list)  # about entries that were replaced
    arguments: list[str] = field(default_factory=list)  # that give `syntaxlab run` this config
    _nodes: int = 0

    def refuse(self, key: Key, cause: str) -> NoReturn:
        """Raise an `InputError` that names the key, and the file and line that set it."""
        known = next((key[:n] for n in range(len(key), 0, -1) if key[:n] in self.places), None)
        place = self.places[known] if known else "the config"
        raise InputError(f"{place}: {'.'.join(key)}: {cause}")

    @contextmanager
    def blaming(self, key: Key) -> Iterator[None]:
        """Add this key, with its file and line, to any `InputError` that the block raises."""
        try:
            yield
        except InputError as error:
            self.refuse(key, str(error))

    def mapping(self, key: Key, known: Iterable[str] | None = None) -> dict[str, Any]:
        """Return the mapping at the path `key` in the config, or {} if there is none.

        If `known` is given, raise `InputError` for any key of the mapping that is not in it.
        """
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
        """Return the path of the file `name`, which the config mentions at `key`.

        It is looked for in the working folder, then beside the config file that set `key`, and then
        among the files that come with the package.
        """
        path = Path(name).expanduser()
        beside = self.folders.get(key, Path()) / path
        candidates = path, beside, Path(bundled(name))
        return next((each for each in candidates if each.exists()), path)

    def _read(self, node: yaml.Node, key: Key, path: Path) -> Any:
        """Return a YAML node as lists, dicts and text, and note the line of each of its keys."""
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

    def _merge(self, overlay: dict[str, Any]) -> None:
        """Merge the settings in `overlay` over the config that has been read so far.

        An experiment, model or other named entry normally keeps any earlier settings that `overlay`
        does not change. But if `overlay` gives the key that defines the entry (`source` for its
        data, or `kind` for its code), the earlier entry of that name is discarded.
        """
        for section, (noun, defining) in _DEFINING_KEYS.items():
            earlier, entries = self.values.get(section), overlay.get(section)
            if not (isinstance(earlier, dict) and isinstance(entries, dict)):
                continue
            for name, entry in entries.items():
                if isinstance(entry, dict) and entry.get(defining) and earlier.get(name):
                    earlier[name] = None
                    self.notices.append(
                        f"The {noun} {name} gives its own {defining}, so it replaces the earlier "
                        f"{noun} of that name and takes none of its settings."
                    )
        _overlay(self.values, overlay)

    def add_file(self, path: Path) -> None:
        """Read a YAML file, and merge it over the values so far."""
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
            self._merge(self._read(node, (), path))

    def add_values(self, values: Mapping[str, Any], place: str) -> None:
        """Merge `values` over the config so far. Error messages name `place` as their origin."""

        def mark(mapping: Mapping[str, Any], key: Key) -> dict[str, Any]:
            marked = {}
            for name, value in mapping.items():
                self.places[inner := (*key, str(name))] = place
                marked[str(name)] = mark(value, inner) if isinstance(value, Mapping) else value
            return marked

        self._merge(mark(values, ()))


def _overlay(base: dict[str, Any], over: dict[str, Any]) -> None:
    """Update `base` from `over`. Mappings are merged, and any other value is replaced."""
    for name, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(name), dict):
            _overlay(base[name], value)
        else:
            base[name] = value


def read_document(files: Iterable[Path], overrides: Mapping[str, Any] | None = None) -> Document:
    """Read and merge config files, so that later files override earlier ones.

    The first file is the default config. `overrides` holds the values of the command line's
    `--config`, which override all the files.
    """
    document = Document()
    for number, path in enumerate(files):
        document.add_file(path)
        document.arguments += ["--configfile", str(path)] * bool(number)
    if overrides:
        document.arguments += ["--config", *(f"{key}={value}" for key, value in overrides.items())]
    document.add_values(overrides or {}, "--config")
    return document
