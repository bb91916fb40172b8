"""Commands that compare results with the committed reference results, and that refresh those."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from syntaxlab.errors import InputError
from syntaxlab.reference.parts import DEFAULT, PARTS, part_named
from syntaxlab.store.home import REFERENCE


def compare(
    results: Annotated[Path, Argument(help="A results folder.")] = Path("results"),
    reference: Annotated[Path, Option(help="The folder to compare it with.")] = REFERENCE,
) -> None:
    """Compare your measurement of each of the papers' claims with that of the reference results.

    Each claim is printed with both values. The exit status is 1 if the intervals of any claim do
    not overlap.
    """
    from syntaxlab.api import load_table
    from syntaxlab.report.comparison import DIFFERS, compare_claims

    table = compare_claims(load_table("claims", results), load_table("claims", reference))
    for row in table.itertuples():
        print(f"{row.outcome:13} {row.yours:28} {row.reference:28} {row.claim}")
    counts = table["outcome"].value_counts()
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    raise typer.Exit(int((table["outcome"] == DIFFERS).any()))


def reference(
    parts: Annotated[
        list[str] | None,
        Argument(help=f"Any of {', '.join(PARTS)}. The default is `default tradeoff`."),
    ] = None,
    tradeoff: Annotated[bool, Option(help="With no parts named, refresh tradeoff too.")] = True,
    study: Annotated[
        list[str] | None,
        Option(help="Run this study, even if it has stored rows, and no other. May be repeated."),
    ] = None,
    results: Annotated[
        Path | None,
        Option("--from", help="Run nothing, and take what has finished in this results folder."),
    ] = None,
    run: Annotated[bool, Option(help="With --no-run, only redraw from the stored rows.")] = True,
    forget: Annotated[
        bool, Option("--forget", help="Delete stored rows that the config no longer plans.")
    ] = False,
) -> None:
    """Run the studies that the project's own results in results/reference lack, and redraw them.

    These reference results are kept in Git, for users to compare their results with. They have one
    part for config.yaml and one for each of several presets. A part keeps its measured rows, so it
    can be run a few studies at a time.
    """
    from syntaxlab.reference.refreshing import refresh

    if results and study:
        raise InputError("--from takes every study that has finished, so leave out --study.")
    for part in list(map(part_named, parts or [DEFAULT, "tradeoff"][: 1 + tradeoff])):
        if status := refresh(part, study or [], results, run, forget):
            raise typer.Exit(status)


def redraw(
    part: Annotated[str, Argument(help=f"One of {', '.join(PARTS)}.")],
    names: Annotated[
        list[str] | None, Argument(help="The tables and figures to make. By default, all.")
    ] = None,
    output: Annotated[Path, Option(help="The folder to write to.")] = Path("results/redrawn"),
) -> None:
    """Make a reference run's tables and figures from its committed rows, and print their paths.

    This trains nothing, and needs no corpus or pretrained model.
    """
    from syntaxlab.reference import redrawing

    for path in redrawing.redraw(part_named(part).folder, output / part, names or []):
        print(path)
