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
SHIPPED = "nca_both"  # the recipe whose models are committed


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
    print(
        ", ".join(
            f"{count} {outcome}" for outcome, count in table["outcome"].value_counts().items()
        )
    )
    raise typer.Exit(int((table["outcome"] == DIFFERS).any()))


def _copy(results: Path, config: Path, to: Path) -> None:
    """Tables and PNG figures. PDFs and the page are left out, to keep the repository small."""
    for path in (*results.glob("tables/*.parquet"), *results.glob("figures/*.png")):
        (target := to / path.relative_to(results)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    shutil.copyfile(config, to / config.name)


def reference() -> None:
    """Run config.yaml and tradeoff.yaml, and replace results/reference with what they give."""
    from syntaxlab.api import load_table
    from syntaxlab.report.comparison import summary_page

    for arguments in [], ["--configfile", TRADEOFF]:
        command, environment = snakemake(arguments)
        if code := subprocess.run(command, env=environment, check=False).returncode:
            raise typer.Exit(code)
    main, tradeoff, fresh = (
        Path("results"),
        Path("results/tradeoff"),
        REFERENCE.with_name(".reference"),
    )
    shutil.rmtree(fresh, ignore_errors=True)
    _copy(main, HOME / "config.yaml", fresh)
    _copy(tradeoff, HOME / TRADEOFF, fresh / "tradeoff")
    runs = load_table("runs", tradeoff)
    for run in runs[runs["model"] == SHIPPED].itertuples():
        (folder := fresh / f"models/seed{run.seed}").mkdir(parents=True, exist_ok=True)
        shutil.copyfile(tradeoff / run.run / "weights.parquet", folder / "weights.parquet")
    (fresh / "README.md").write_text(summary_page(fresh), encoding="utf-8")
    shutil.rmtree(REFERENCE, ignore_errors=True)
    fresh.rename(REFERENCE)
