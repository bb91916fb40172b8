"""The command that runs the workflow from any folder."""

import json
import os
import sys
from collections.abc import Sequence

from syntaxlab.errors import InputError
from syntaxlab.schedule import ORIGIN, OVERLAYS
from syntaxlab.store.home import HOME, bundled

MOST_THREADS = 256  # that a config may give a run


def _overlays(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files of every --configfile (Snakemake would keep only the last), and the rest."""
    overlays: list[str] = []
    rest, waiting = list(arguments), []
    while rest:
        flag, equals, value = (argument := rest.pop(0)).partition("=")
        if flag not in ("--configfile", "--configfiles"):
            waiting.append(argument)
        elif not (equals or rest):
            raise InputError("--configfile needs the name of a file.")
        else:
            overlays.append(value if equals else rest.pop(0))
            while rest and rest[0].endswith((".yaml", ".yml", ".json")):
                overlays.append(rest.pop(0))
    return list(map(bundled, overlays)), list(map(bundled, waiting))


def _cores(arguments: list[str]) -> list[str]:
    """All of this machine's, unless a profile names them. On a cluster they must cap no job."""
    hints = "--profile", "--workflow-profile", "--executor", "-e"
    if "SNAKEMAKE_PROFILE" not in os.environ and not any(a.startswith(hints) for a in arguments):
        return ["--cores", "all"]
    from snakemake.cli import parse_args

    _, parsed = parse_args(arguments)
    local = parsed.executor in (None, "local", "dryrun", "touch")
    return [] if parsed.cores else ["--cores", "all" if local else str(MOST_THREADS)]


def snakemake(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command and its environment. Overlays bypass Snakemake, which explains mistakes badly."""
    overlays, rest = _overlays(arguments)
    rest = ["--snakefile", str(HOME / "Snakefile"), *rest]
    command = [sys.executable, "-m", "syntaxlab.schedule", *_cores(rest), *rest]
    return command, {**os.environ, OVERLAYS: json.dumps(overlays), ORIGIN: os.getcwd()}
