"""Build the Snakemake command behind `syntaxlab run`, which works from any folder."""

import json
import os
import sys
from collections.abc import Sequence

from syntaxlab.errors import InputError
from syntaxlab.schedule import ORIGIN, OVERLAYS
from syntaxlab.store.home import HOME, bundled

MOST_THREADS = 256  # the most that a config may give a run


def _split_overlays(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split command-line arguments into the files given by `--configfile`, and all the others.

    Snakemake itself would keep only the last `--configfile`, and would mistake a target that
    follows it for another config file.
    """
    overlays: list[str] = []
    unread, others = list(arguments), []
    while unread:
        flag, equals, value = (argument := unread.pop(0)).partition("=")
        if flag not in ("--configfile", "--configfiles"):
            others.append(argument)
        elif not (equals or unread):
            raise InputError("--configfile needs the name of a file.")
        else:
            overlays.append(value if equals else unread.pop(0))
            while unread and unread[0].endswith((".yaml", ".yml", ".json")):
                overlays.append(unread.pop(0))
    return list(map(bundled, overlays)), list(map(bundled, others))


def _default_cores(arguments: list[str]) -> list[str]:
    """Return the `--cores` argument to add for Snakemake: all local cores, or many on a cluster.

    The number for a cluster is high enough that no job's threads are capped.
    """
    hints = "--profile", "--workflow-profile", "--executor", "-e"
    if "SNAKEMAKE_PROFILE" not in os.environ and not any(a.startswith(hints) for a in arguments):
        return ["--cores", "all"]
    from snakemake.cli import parse_args

    _, parsed = parse_args(arguments)
    local = parsed.executor in (None, "local", "dryrun", "touch")
    return [] if parsed.cores else ["--cores", "all" if local else str(MOST_THREADS)]


def snakemake(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Return the command and the environment that run the workflow with these arguments.

    Config files are passed in the environment, because Snakemake explains mistakes in them badly.
    With a user's own Snakefile, which may read `config`, they are passed as arguments instead.
    """
    overlays, others = _split_overlays(arguments)
    if any(argument.partition("=")[0] in ("--snakefile", "-s") for argument in others):
        overlays, others = [], [*others, *["--configfile"] * bool(overlays), *overlays]
    else:
        others = ["--snakefile", str(HOME / "Snakefile"), *others]
    command = [sys.executable, "-m", "syntaxlab.schedule", *_default_cores(others), *others]
    return command, {**os.environ, OVERLAYS: json.dumps(overlays), ORIGIN: os.getcwd()}
