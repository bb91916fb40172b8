"""The committed reference run: comparing with it, and refreshing it."""

import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from syntaxlab.cli.workflow import HOME, snakemake

REFERENCE = Path("results/reference")
TRADEOFF = "workflow/presets/tradeoff.yaml"


def compare(
    results: Annotated[Path, Argument(help="A results folder.")] = Path("results"),
    reference: Annotated[Path, Option(help="The folder to compare it with.")] = REFERENCE,
) -> None:
    """Compare a run's claims with the reference run's. Exits with 1 if any differ."""
    from syntaxlab.api import load_table
    from syntaxlab.report.comparison import DIFFERS, compare_claims

    table = compare_claims(load_table("claims", results), load_table("claims", reference))
    for row in table.itertuples():
        print(f"{row.outcome:13} {row.yours:28} {row.reference:28} {row.claim}")
    counts = table["outcome"].value_counts()
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    raise typer.Exit(int((table["outcome"] == DIFFERS).any()))


def _refresh(overlay: str | None, results: Path, to: Path, study: str, name: str) -> None:
    """Run a config, and keep its tables, its PNG figures, itself, and one study's weights."""
    from syntaxlab.api import load_table

    command, environment = snakemake(["--configfile", overlay] if overlay else [])
    if code := subprocess.run(command, env=environment, check=False).returncode:
        raise typer.Exit(code)
    config = HOME / (overlay or "config.yaml")
    copies = {to / config.name: config}
    for folder, pattern in ("tables", "*.parquet"), ("figures", "*.png"):
        shutil.rmtree(to / folder, ignore_errors=True)
        copies |= {to / folder / path.name: path for path in (results / folder).glob(pattern)}
    runs = load_table("runs", results)
    for run in runs[runs["study"] == study].itertuples():
        model = REFERENCE / "models" / name.format(seed=run.seed)
        copies[model / "weights.parquet"] = results / run.run / "weights.parquet"
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def reference(
    tradeoff: Annotated[bool, Option(help="Refresh the part from tradeoff.yaml too.")] = True,
) -> None:
    """Run config.yaml and tradeoff.yaml, and replace results/reference with what they give."""
    from syntaxlab.report.summary import summary_page

    _refresh(None, Path("results"), REFERENCE, study="main", name="paper")
    if tradeoff:
        results, to = Path("results/tradeoff"), REFERENCE / "tradeoff"
        _refresh(TRADEOFF, results, to, study="both_nested", name="seed{seed}")
    (REFERENCE / "README.md").write_text(summary_page(REFERENCE), encoding="utf-8")
