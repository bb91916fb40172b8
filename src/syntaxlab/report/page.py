"""Build the report: one self-contained HTML page with the figures, tables, claims and settings."""

import base64
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from syntaxlab.report.export import number
from syntaxlab.report.gaps import differing_test_sets, failures, without_verdict
from syntaxlab.report.results import Results
from syntaxlab.store import Record
from syntaxlab.store.atomic import replacing
from syntaxlab.store.parquet import read_table
from syntaxlab.store.summary import FINISHED

MOST_ROWS = 100
_PAPER_STRINGS = 200


def intervals(frame: pd.DataFrame, value: str) -> list[str]:
    """Return each row's `value`, `low` and `high` as text, such as '0.5 [0.4, 0.6]'."""
    rows = frame[[value, "low", "high"]].itertuples(index=False)
    return [
        "–" if pd.isna(mid) else f"{number(mid)} [{number(low)}, {number(high)}]"
        for mid, low, high in rows
    ]


def _figure(folder: Path, figure: Record, command: Record) -> Record:
    """Return what the HTML template needs to show a figure: image, caption and rebuild command.

    The image is read from `folder`. `command` gives the results folder and command-line arguments.
    """
    path, target = folder / f"{figure['name']}.png", f"{command['results']}/{figure['name']}.png"
    with Image.open(path) as image:
        about = {"caption": image.info["Description"], "width": round(image.width / 1.5)}
    return {
        **figure,
        **about,
        "title": figure["name"].removeprefix("figures/"),
        "data": base64.b64encode(path.read_bytes()).decode(),
        "command": shlex.join(["syntaxlab", "run", target, *command["arguments"]]),
    }


def _excerpt(frame: pd.DataFrame, studies: list[str] | None = None) -> Record:
    """Return a table's first rows as text, leaving out empty columns and shortening long cells.

    If `studies` is given, only their rows are shown.
    """
    if studies and "study" in frame:
        frame = frame[frame["study"].isin(studies)]
    shown = frame.drop(columns="run", errors="ignore").dropna(axis=1, how="all").head(MOST_ROWS)
    texts = shown.astype(object).map(lambda x: number(x) if pd.api.types.is_scalar(x) else str(x))
    cells = [[t if len(t) <= 80 else t[:79] + "…" for t in row] for row in texts.to_numpy()]
    return {"columns": list(shown.columns), "rows": cells, "total": len(frame)}


def _figure_of(claim: Any, figures: list[Record]) -> str | None:
    """Return the title of the figure that best illustrates a paper's claim, or None.

    The figure must show a study that tests the claim, and preferably reads the claim's measure.
    """
    studies = set(claim.study.split(", "))
    showing = [each for each in figures if studies & set(each["studies"])]
    best = max(showing, key=lambda f: (not f["whole"], claim.measure in f["reads"]), default=None)
    return best["title"] if best else None


def _scaled_down(results: Results, claims: pd.DataFrame) -> list[str]:
    """Return a note for each study that uses fewer test strings than the paper Wei 2026 did.

    A note lists the string lengths that fall short, with the number of strings tested at each. Only
    the studies named in `claims`, the table of the replicated papers' claims, are checked.
    """
    if "accepted" not in (strings := results.get("length")):  # it is absent, or a user's
        return []
    strings = strings[strings["study"].isin(claims["study"])]
    counts = strings.groupby(["study", "length", "run"]).size().groupby(["study", "length"]).min()
    few = counts[counts < _PAPER_STRINGS].groupby("study")
    return [
        f"{study}: " + ", ".join(f"{n} at length {length}" for (_, length), n in rows.items())
        for study, rows in few
    ]


def _leading(figures: list[Record]) -> list[Record]:
    """Return the figures that open the report: each study's first, and any that the user defined.

    Return an empty list for a report that replicates published papers, since such a report opens
    with the papers' claims.
    """
    if any(each["whole"] for each in figures):
        return []
    first = {study: each["name"] for each in reversed(figures) for study in each["studies"]}
    return [each for each in figures if each["own"] or each["name"] in first.values()]


def page(results: Results, contents: Mapping[str, Any], folder: Path | None = None) -> str:
    """Return the report as HTML.

    `contents` lists its tables, figures, notes and settings. The files of the tables and figures
    are read from `folder`, which defaults to the results folder.
    """
    folder, runs = folder or results.root, results.runs
    tables = {
        name.removeprefix("tables/"): read_table(folder / f"{name}.parquet")[0].to_pandas()
        for name in sorted(contents["tables"])
    }
    figures = [_figure(folder, figure, contents["command"]) for figure in contents["figures"]]
    claims, leading = tables["claims"], _leading(figures)
    claims = claims[claims["paper"].isin(claims.loc[claims["study"] != "", "paper"])]
    claims = claims[(claims["study"] != "") | (not leading)]
    skipped = Counter(
        f"Study {entry['study']}, {entry['measure']}: {entry['reason']}."
        for entry in results.skipped()
    )
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = number
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        leading=[
            (each, [_excerpt(tables[name], each["studies"]) for name in each["tables"][:1]])
            for each in leading
        ],
        figures=[each for each in figures if each not in leading],
        claims=claims.assign(figure=[_figure_of(row, figures) for row in claims.itertuples()]),
        findings=tables["findings"],
        tables={name: _excerpt(frame) for name, frame in tables.items()},
        **{
            name: contents[name]
            for name in ("studies", "papers", "full_run", "warnings", "read_as")
        },
        notes=[*contents["notes"], *without_verdict(results), *differing_test_sets(results)],
        failed=failures(results),
        under_way=results.under_way,
        runs_done=(
            int(runs["status"].isin(FINISHED).sum()) if len(runs) else 0,
            len(runs),
        ),
        skipped=list(skipped),
        scaled_down=_scaled_down(results, claims),
        diverged=sorted(set(runs.loc[runs["status"] == "diverged", "run"])) if len(runs) else [],
    )


def write(
    make: Callable[[], str], results: Results, files: list[Path], metadata: Mapping[str, Any]
) -> None:
    """Write the HTML that `make` returns to the first of `files`."""
    with replacing(files[0]) as partial:
        partial.write_text(make(), encoding="utf-8")
