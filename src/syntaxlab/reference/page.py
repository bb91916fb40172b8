"""Write a reference run's claims, findings and figures as a Markdown page."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from PIL import Image

from syntaxlab.reference import from_tables
from syntaxlab.reference.redrawing import has_only_tables, unpacked_file
from syntaxlab.reference.rows import ROWS, read_measurements
from syntaxlab.report.export import markdown, markdown_text
from syntaxlab.report.page import intervals
from syntaxlab.store.frozen import OUTPUTS, read_records
from syntaxlab.store.parquet import read_metadata, read_table


def _provenance(rows: Path) -> pd.DataFrame:
    """Return a row for each commit and processor, with the studies that it has measurements in."""
    by_file = {unpacked_file(each): each for each in read_measurements(rows)}
    made = pd.DataFrame(
        [
            (name.rpartition("/")[0], by_file[file].commit, by_file[file].processor)
            for name, outputs in read_records(rows / OUTPUTS).items()
            for file, *_ in outputs
        ],
        columns=["studies", "commit", "processor"],
    )
    by_origin = made.drop_duplicates().groupby(["commit", "processor"], sort=False, as_index=False)
    return by_origin.agg(", ".join)[made.columns]


def _origin(folder: Path) -> Iterator[str]:
    """Yield the blocks of Markdown that say what made these results, and which are missing."""
    only_tables = has_only_tables(folder)
    kept_in = "tables" if only_tables else ROWS
    yield (
        f"`syntaxlab reference` wrote this page from the measurements in `{kept_in}/`, which were "
        "made by the commits below. All intervals are 95% confidence intervals."
    )
    yield markdown(from_tables.provenance(folder) if only_tables else _provenance(folder / ROWS))
    if not only_tables and (unfinished := read_metadata(folder / ROWS / OUTPUTS)["unfinished"]):
        yield (
            "**This run is not complete.** The following studies have not been run in full, and "
            f"nothing on this page uses them: {markdown_text(', '.join(unfinished))}."
        )


def _paragraphs(folder: Path, config: str) -> Iterator[str]:
    """Yield the blocks of Markdown for the README of the reference results in `folder`.

    `config` is the name of the config that produced them.
    """
    claims = read_table(folder / "tables/claims.parquet")[0].to_pandas()
    claims = claims.assign(ours=lambda rows: intervals(rows, "measured"))
    yield f"# Reference run of {config}"
    yield from _origin(folder)
    if parts := [path.parent.name for path in sorted(folder.glob("*/README.md"))]:
        links = ", ".join(f"[{name}]({name}/README.md)" for name in parts)
        yield f"The other reference results are {links}."
    for paper, rows in claims.groupby("paper", sort=False):
        if (rows["verdict"] != "not run").any():
            yield f"## Claims: {paper}"
            yield markdown(rows[["claim", "paper_value", "ours", "n", "verdict", "reason", "rule"]])
    if len(findings := read_table(folder / "tables/findings.parquet")[0].to_pandas()):
        findings["mean"] = intervals(findings, "mean")
        yield "## Beyond the papers"
        yield markdown(findings.drop(columns=["low", "high"]))
    yield "## Figures"
    for path in sorted((folder / "figures").rglob("*.png")):
        name = path.relative_to(folder).as_posix()
        yield f"### {name.removeprefix('figures/').removesuffix('.png')}"
        yield f"![{path.stem}]({name})"
        with Image.open(path) as image:
            yield markdown_text(image.info["Description"])


def summary_page(folder: Path, config: str) -> str:
    """Return a Markdown page of the claims, findings and figures of the results in `folder`.

    `config` is the name of the config that produced them, for the title.
    """
    return "\n\n".join(text.rstrip() for text in _paragraphs(folder, config)) + "\n"
