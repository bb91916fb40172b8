"""The `syntaxlab` command. Each subcommand delays its heavy imports, so that all start quickly."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from syntaxlab.cli import (
    housekeeping,
    models,
    reference,
    results,
    starting,
    strings,
    tools,
    workflow,
)
from syntaxlab.errors import InputError, in_short
from syntaxlab.numerics.garbage import relax_gc

app = typer.Typer(
    help="Study how neural networks acquire grammar.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)(workflow.run)
for command in (
    starting.init, starting.schema, results.report, results.export,
    strings.accepts, strings.sample, strings.probability, strings.next_token, strings.parse,
    strings.pairs,
    models.predict, models.score, models.show, tools.correlations, tools.fetch, tools.bench,
    housekeeping.status, housekeeping.prune, reference.compare, reference.reference,
    reference.redraw,
):  # fmt: skip
    app.command()(command)
app.command("list")(starting.list_parts)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("syntaxlab", version("syntaxlab"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Declare the options that come before any subcommand."""


def main() -> None:
    """Run the command line. Bad input or a file error prints a short message and exits with 2."""
    relax_gc()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as files are read, whatever the locale
    logging.basicConfig(format="%(message)s")
    logging.getLogger("syntaxlab").setLevel(logging.INFO)
    try:
        app()
    except BrokenPipeError:
        os._exit(1)
    except (InputError, OSError) as error:
        print(f"error: {in_short(error)}", file=sys.stderr)
        sys.exit(2)
