"""`sweep()`, which runs a config from Python with the same workflow as the command line."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from syntaxlab.api import load_table
from syntaxlab.config.document import read_document
from syntaxlab.errors import InputError
from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule.launch import snakemake
from syntaxlab.store.atomic import replacing
from syntaxlab.store.home import HOME, bundled

if TYPE_CHECKING:
    import pandas as pd


def _as_json(value: object) -> object:
    """Return a range, set, path or array as a value that JSON can hold."""
    if isinstance(value, range | set):
        return list(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"a config cannot hold {value!r:.60}. Name a model as 'file.py:Class'.")


def _run(arguments: list[str], quiet: bool) -> None:
    """Run Snakemake with these arguments, and raise `RuntimeError` if it fails.

    Unless `quiet` is set, its progress is printed from this process, so that a notebook shows it.
    """
    command, environment = snakemake(arguments)
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    lines = []
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            for line in process.stdout or []:
                lines.append(line)
                if not quiet and re.match(r"Estimated|note:|warning:|progress:|Made ", line):
                    print(line, end="")
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        errors = [line for line in lines if line.startswith(("error:", "  log:"))]
        raise RuntimeError("the sweep failed.\n" + "".join(errors or lines[-20:]))


def sweep(
    config: Mapping[str, Any] | str | Path, cores: int | None = None, quiet: bool = False
) -> dict[str, "pd.DataFrame"]:
    """Run the experiments that a config describes, and return the results tables by name.

    `config` is a mapping or the path of a YAML file, and is merged over the default config. If it
    defines a new study (a named experiment) and does not list the studies to run under `run`, only
    its own studies are run. `quiet` turns off the progress messages.
    """
    with tempfile.TemporaryDirectory() as scratch:
        path = (
            Path(scratch, "config") if isinstance(config, Mapping) else Path(bundled(str(config)))
        )
        if isinstance(config, Mapping):
            text = json.dumps(config, default=_as_json, ensure_ascii=False)
            path.write_text(text, "utf-8")
        own = read_document([path])
        studies = [name for name, study in own.mapping(("studies",)).items() if study is not None]
        new = any("source" in own.mapping(("studies", name)) for name in studies)
        chosen = {"run": studies} if new and "run" not in own.values else {}
        document = read_document([HOME / "config.yaml", path], chosen)
    if isinstance(config, Mapping):
        document.places = dict.fromkeys(document.places, "the config")
    plan = build_plan(document)
    if isinstance(config, Mapping):  # kept, so that the report's commands work
        with replacing(path := plan.root / "configs" / f"{digest(text)}.yaml") as partial:
            partial.write_text(text, "utf-8")
    arguments = [f"--configfile={path}", *[f"--cores={cores}"] * bool(cores)]
    _run([*arguments, *["--config", f"run={studies}"] * bool(chosen)], quiet)
    names = (name.partition("/")[2] for name in plan.publications if name.startswith("tables/"))
    return {name: load_table(name, plan.root) for name in names}
