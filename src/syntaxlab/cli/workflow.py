"""The command `syntaxlab run`, which hands over to Snakemake."""

import os
import sys

import typer

from syntaxlab.schedule.launch import snakemake


def run(context: typer.Context) -> None:
    """Run the workflow in this folder. It takes Snakemake's arguments."""
    os.execve(sys.executable, *snakemake(context.args))
