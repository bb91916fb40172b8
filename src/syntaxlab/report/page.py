"""Build the report: one HTML page that works offline, with all of the results and their meaning."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from syntaxlab.report.columns import MAIN_RESULT
from syntaxlab.report.export import number
from syntaxlab.report.gaps import differing_test_sets, without_verdict
from syntaxlab.report.results import Results
from syntaxlab.report.sections.claims import (
    VERDICTS,
    claims_in_words,
    is_replication,
    scaled_down,
    shown_claims,
)
from syntaxlab.report.sections.commands import Commands
from syntaxlab.report.sections.excerpts import excerpt
from syntaxlab.report.sections.failures import Progress
from syntaxlab.report.sections.figures import main_figures_first, shown_figure
from syntaxlab.report.sections.overview import overview
from syntaxlab.report.sections.ranking import main_results
from syntaxlab.store import Record
from syntaxlab.store.atomic import replacing
from syntaxlab.store.parquet import read_table

MOST_ROWS = 100


def intervals(frame: pd.DataFrame, value: str) -> list[str]:
    """Return each row's `value`, `low` and `high` as text, such as '0.5 [0.4, 0.6]'."""
    rows = frame[[value, "low", "high"]].itertuples(index=False)
    return [
        "–" if pd.isna(mid) else f"{number(mid)} [{number(low)}, {number(high)}]"
        for mid, low, high in rows
    ]


def _without_links(markdown: str) -> str:
    """Return a description without its links, which lead to pages of the manual."""
    return re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", markdown)


def _templates() -> jinja2.Environment:
    """Return the page's templates, which escape every value that they are given."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["number"] = number
    environment.filters["without_links"] = _without_links
    environment.filters["plain"] = lambda text: _without_links(text).replace("`", "")
    return environment


def _shown_table(root: Path, name: str, frame: pd.DataFrame, guide: Record) -> Record:
    """Return what the page needs to show a table. `root` is the results folder."""
    arguments = guide["columns"], guide["coordinates"], guide["keys"], MOST_ROWS
    return {
        "name": name,
        "about": guide["about"],
        "excerpt": excerpt(frame, *arguments),
        "is_stored": (root / f"tables/{name}.parquet").exists(),  # and so it can be exported
    }


def page(
    results: Results,
    contents: Mapping[str, Any],
    progress: Progress | None = None,
    folder: Path | None = None,
    errors: Mapping[str, str] | None = None,
) -> str:
    """Return the report as HTML.

    `contents` lists its tables, figures, notes and settings, and `progress` says which work failed.
    The files of the tables and figures are read from `folder`, which defaults to the results
    folder. `errors` says, by name, why some of them could not be made.
    """
    folder, errors, guides = folder or results.root, errors or {}, contents["guides"]
    tables, why_empty = {}, {}
    for name in sorted(guides):
        if error := errors.get(f"tables/{name}"):
            why_empty[name] = error
            continue
        table, metadata = read_table(folder / f"tables/{name}.parquet")
        if len(table):
            tables[name] = table.to_pandas()
        elif "skipped" in metadata:
            why_empty[name] = f"{metadata['skipped']}."
    claims = tables.pop("claims", pd.DataFrame(columns=["paper", "study"]))
    replicates = is_replication(claims, contents["figures"])
    entries = contents["figures"] if replicates else main_figures_first(contents["figures"])
    figures = [shown_figure(folder, each, guides, errors.get(each["name"])) for each in entries]
    if listed_claims := shown_claims(claims, figures, replicates):
        tables = dict(sorted({**tables, "claims": claims}.items()))
    papers = dict.fromkeys(claim["paper"] for claim in listed_claims if replicates)
    main = {
        name: list(main_results(results, name, tables, contents)) for name in contents["studies"]
    }
    runs = results.runs.reindex(columns=["run", "status"]).drop_duplicates("run")
    skipped = (f"Study {e['study']}, {e['measure']}: {e['reason']}." for e in results.skipped())
    copied = "studies", "papers", "full_run", "warnings", "read_as", "guides"
    template = _templates().get_template("page.html")
    return template.render(
        **{name: contents[name] for name in copied},
        overview=overview(contents["studies"], [contents["papers"][p]["title"] for p in papers]),
        commands=Commands(**contents["command"]),
        progress=progress or Progress(),
        under_way=results.under_way,
        is_partial=bool(results.missing() or errors),
        statuses=runs["status"].value_counts().to_dict(),
        main=main,
        main_guide=MAIN_RESULT,
        replicates=bool(papers),
        claims=listed_claims,
        claims_sentence=claims_in_words(listed_claims),
        verdicts=VERDICTS,
        figures=figures,
        findings=tables.get("findings", pd.DataFrame()),
        tables=[_shown_table(results.root, k, frame, guides[k]) for k, frame in tables.items()],
        why_empty=why_empty,
        notes=[*contents["notes"], *without_verdict(results), *differing_test_sets(results)],
        skipped=list(dict.fromkeys(skipped)),
        scaled_down=scaled_down(results, {claim["study"] for claim in listed_claims}),
        diverged=sorted(runs.loc[runs["status"] == "diverged", "run"]),
    )


def write(
    make: Callable[[], str], results: Results, files: list[Path], metadata: Mapping[str, Any]
) -> None:
    """Write the HTML that `make` returns to the first of `files`."""
    with replacing(files[0]) as partial:
        partial.write_text(make(), encoding="utf-8")
