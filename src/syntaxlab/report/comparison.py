"""A run beside the reference run, and the reference run as a page that needs no program."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from syntaxlab.report.page import number
from syntaxlab.store.parquet import read_table

AGREES, DIFFERS, NOT_COMPARED = "agree", "DIFFER", "not compared"


def _intervals(frame: pd.DataFrame, value: str) -> list[str]:
    rows = frame[[value, "low", "high"]].itertuples(index=False)
    return [
        "–" if pd.isna(mid) else f"{number(mid)} [{number(low)}, {number(high)}]"
        for mid, low, high in rows
    ]


def compare_claims(yours: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Two measurements agree if their intervals overlap. An exact value gets 1% of slack."""
    ours, theirs = (frame.set_index("claim") for frame in (yours, reference))
    ours = ours.reindex(theirs.index)
    slack = 0.01 * theirs["measured"].abs() * (theirs["low"] == theirs["high"])
    overlap = (ours["low"] <= theirs["high"] + slack) & (theirs["low"] - slack <= ours["high"])
    missing = ours["measured"].isna() | theirs["measured"].isna()
    return pd.DataFrame(
        {
            "claim": theirs.index,
            "outcome": np.where(missing, NOT_COMPARED, np.where(overlap, AGREES, DIFFERS)),
            "yours": _intervals(ours, "measured"),
            "reference": _intervals(theirs, "measured"),
        }
    )


def _markdown(frame: pd.DataFrame) -> list[str]:
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    return [
        "| "
        + " | ".join(number(cell).replace("|", r"\|").replace("*", r"\*") for cell in row)
        + " |"
        for row in rows
    ]


def summary_page(folder: Path) -> str:
    table, metadata = read_table(folder / "tables/claims.parquet")
    claims = table.to_pandas().pipe(lambda rows: rows.assign(ours=_intervals(rows, "measured")))
    lines = [
        "# Reference run",
        "",
        f"Written by `syntaxlab reference`, from a run on: {metadata['cpu']}. "
        "Intervals are at 95%.",
    ]
    for paper, rows in claims.groupby("paper", sort=False):
        lines += [
            "",
            f"## Claims: {paper}",
            "",
            *_markdown(rows[["claim", "paper_value", "ours", "n", "verdict", "rule"]]),
        ]
    for part in filter(Path.is_dir, (folder, folder / "tradeoff")):
        findings = read_table(part / "tables/findings.parquet")[0].to_pandas()
        findings["mean"] = _intervals(findings, "mean")
        title = "Beyond the papers" if part == folder else "The trade-off study"
        lines += ["", f"## {title}", "", *_markdown(findings.drop(columns=["low", "high"]))]
    lines += ["", "## Figures"]
    for path in sorted(folder.rglob("*.png")):
        with Image.open(path) as image:
            caption = image.info["Description"].replace("*", r"\*")
        lines += [
            "",
            f"### {path.stem}",
            "",
            f"![{path.stem}]({path.relative_to(folder).as_posix()})",
            "",
            caption,
        ]
    return "\n".join(lines) + "\n"
