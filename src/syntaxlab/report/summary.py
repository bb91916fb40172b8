"""The reference run as a Markdown page, which a visitor reads with no program."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
from PIL import Image

from syntaxlab.report.page import intervals, number
from syntaxlab.store.parquet import read_table


def _escaped(text: str) -> str:
    return text.replace("|", r"\|").replace("*", r"\*")


def _table(frame: pd.DataFrame) -> str:
    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(_escaped(number(cell)) for cell in cells) + " |"

    rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    return "\n".join(map(line, rows))


def _paragraphs(folder: Path) -> Iterator[str]:
    table, metadata = read_table(folder / "tables/claims.parquet")
    claims = table.to_pandas().assign(ours=lambda rows: intervals(rows, "measured"))
    yield "# Reference run"
    yield f"Written by `syntaxlab reference`. Processor: {metadata['cpu']}. Intervals are at 95%."
    for paper, rows in claims.groupby("paper", sort=False):
        yield f"## Claims: {paper}"
        yield _table(rows[["claim", "paper_value", "ours", "n", "verdict", "rule"]])
    for title, part in ("Beyond the papers", folder), ("The trade-off study", folder / "tradeoff"):
        if part.is_dir():
            findings = read_table(part / "tables/findings.parquet")[0].to_pandas()
            findings["mean"] = intervals(findings, "mean")
            yield f"## {title}"
            yield _table(findings.drop(columns=["low", "high"]))
    yield "## Figures"
    for path in sorted(folder.rglob("*.png")):
        name = path.relative_to(folder).as_posix()
        yield f"### {name.replace('figures/', '').removesuffix('.png')}"
        yield f"![{path.stem}]({name})"
        with Image.open(path) as image:
            yield _escaped(image.info["Description"])


def summary_page(folder: Path) -> str:
    return "\n\n".join(_paragraphs(folder)) + "\n"
