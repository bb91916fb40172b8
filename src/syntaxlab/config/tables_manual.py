"""The reference of tables and columns in docs/tables.md, generated from the tables' guides.

`python -m syntaxlab.config.tables_manual docs/tables.md` rewrites that page.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from syntaxlab.config.artifacts import TABLES
from syntaxlab.config.columns import FAMILIES
from syntaxlab.config.manual import markdown
from syntaxlab.report.columns import COORDINATES, FIGURE_NUMBERS, MAIN_RESULT
from syntaxlab.spec.guides import TableGuide

#: Everything after this line of the page is generated.
MARKER = "<!-- generated -->"


def _columns_table(meanings: Mapping[str, str]) -> str:
    return markdown([["Column", "Meaning"], *([f"`{k}`", text] for k, text in meanings.items())])


def _when_made(name: str) -> str:
    """Return a sentence that says when a table is made, unless its measure alone decides that."""
    if name not in TABLES or TABLES[name].general:
        return ""
    if TABLES[name].whole:
        return " It is made if any study names it in `makes`, and then covers every study."
    return " It covers only the studies that name it in `makes`."


def _section(heading: str, guide: TableGuide, more: str = "") -> str:
    return f"{heading}\n\n{guide.about}{more}\n\n{_columns_table(guide.columns)}"


def _blocks() -> Iterator[str]:
    yield "## Columns that tables share"
    yield _columns_table(COORDINATES)
    for family, guides in FAMILIES.items():
        yield f"## {family}"
        for name, guide in guides.items():
            yield _section(f"### `{name}`", guide, _when_made(name))
    yield _section("## The numbers of a figure", FIGURE_NUMBERS)
    yield _section("## The report's main results", MAIN_RESULT)


def refreshed(page: str) -> str:
    """Return the Markdown text `page` with all that follows its `MARKER` generated afresh."""
    return "\n\n".join([page.partition(MARKER)[0] + MARKER, *_blocks()]) + "\n"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
