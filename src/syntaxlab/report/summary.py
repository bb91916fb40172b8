"""Write a reference run's claims, findings and figures as a Markdown page."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from PIL import Image

from syntaxlab.report.export import markdown, markdown_text
from syntaxlab.report.page import intervals
from syntaxlab.store.parquet import read_table


def _paragraphs(folder: Path, config: str) -> Iterator[str]:
    """Yield the blocks of Markdown for the README of the reference results in `folder`.

    `config` is the name of the config that produced them.
    """
    claims = read_table(folder / "tables/claims.parquet")[0].to_pandas()
    claims = claims.assign(ours=lambda rows: intervals(rows, "measured"))
    yield f"# Reference run of {config}"
    yield "Written by `syntaxlab reference`. Intervals are at 95%."
    made = pd.DataFrame(json.loads((folder / "made.json").read_text()))
    yield markdown(made.assign(studies=made["studies"].str.join(", ")))
    if parts := [path.parent.name for path in sorted(folder.glob("*/tables"))]:
        yield "Presets: " + ", ".join(f"[{name}]({name}/README.md)" for name in parts) + "."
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
