"""Work out the config from what Snakemake was given, whether or not the Snakefile is the user's."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from syntaxlab.config.document import Document, read_document
from syntaxlab.errors import InputError
from syntaxlab.readers.textfile import read_text
from syntaxlab.schedule import ORIGIN, OVERLAYS
from syntaxlab.store import Record

#: A file in the working folder that remembers the config that last ran there.
LAST_CONFIG = Path(".snakemake/syntaxlab.json")


class ConfigLayers(NamedTuple):
    """The user's changes to the default config: files to merge in order, then single values."""

    overlays: list[Path]
    values: Record

    def read(self, defaults: Path) -> Document:
        """Return the config made by merging these files and values over the file `defaults`."""
        return read_document([Path(os.path.relpath(defaults)), *self.overlays], self.values)

    def as_snakemake_reads(self, *defaults: Path) -> dict[str, Any]:
        """Return the merged config with YAML's own types, as a Snakefile's `config` holds it."""
        from snakemake.utils import update_config

        merged: dict[str, Any] = {}
        for path in *defaults, *self.overlays:
            try:
                update_config(merged, yaml.safe_load(read_text(path)) or {})
            except (yaml.YAMLError, ValueError) as error:  # such as a bare `=`, or an invalid date
                cause = " ".join(str(error).split())
                raise InputError(f"{path}: a value needs quotes around it: {cause}") from None
        update_config(merged, self.values)
        return merged


def _launcher_overlays() -> list[Path]:
    """Return the config files that were given to `syntaxlab run`, which passes them by environment.

    Relative paths are resolved against the folder in which that command was run.
    """
    origin = Path(os.environ.get(ORIGIN, ""))
    names = json.loads(os.environ.get(OVERLAYS, "[]"))
    return [origin / name if (origin / name).exists() else Path(name) for name in names]


def _as_plain_values(values: Record) -> dict[str, Any]:
    """Return a copy in which any value that JSON cannot hold, such as a path, has become text."""
    return json.loads(json.dumps(dict(values), default=str))


def config_layers(workflow: Any, config: Record) -> ConfigLayers:
    """Return the config files and individual overrides from which Snakemake built `config`.

    The caller can then read the files again, and so give line numbers in error messages. If a
    user's Snakefile imports syntaxlab's as a module and passes its own dict as the config, the
    result has no files, and that dict as its overrides.
    """
    settings = workflow.config_settings
    of_command, values = list(settings.configfiles), _as_plain_values(settings.config)
    declared = [Path(name) for name in workflow.configfiles[len(of_command) :]] if config else []
    loaded = ConfigLayers([*declared, *of_command], settings.config).as_snakemake_reads()
    if config and not loaded.keys() <= config.keys():
        return ConfigLayers([], _as_plain_values(config))
    set_in_code = {k: v for k, v in config.items() if k not in loaded or loaded[k] != v}
    files = *declared, *_launcher_overlays(), *of_command
    overlays = [Path(os.path.relpath(path)) for path in files]
    return ConfigLayers(overlays, values | _as_plain_values(set_in_code))


def remember(layers: ConfigLayers) -> None:
    """Record these config files and values as the config that last ran in the working folder."""
    LAST_CONFIG.parent.mkdir(exist_ok=True)
    LAST_CONFIG.write_text(json.dumps(layers, default=str), encoding="utf-8")


def last_config() -> ConfigLayers:
    """Return the config that last ran in the working folder, or the default if none has."""
    if not LAST_CONFIG.exists():
        return ConfigLayers([], {})
    overlays, values = json.loads(LAST_CONFIG.read_text(encoding="utf-8"))
    return ConfigLayers(list(map(Path, overlays)), values)
