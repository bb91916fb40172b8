"""The stored verdicts of the runs at the papers' full sizes, to show beside a smaller run's."""

from syntaxlab.papers.published import PAPERS
from syntaxlab.store.home import HOME, REFERENCE
from syntaxlab.store.parquet import read_table


def verdicts() -> dict[str, list[str]]:
    """Return [verdict, reason] for each claim that its paper's full-size run has tested.

    A paper is left out if that run's table of claims is not on disk.
    """
    paths = (HOME / REFERENCE / paper / "tables/claims.parquet" for paper in PAPERS)
    rows = (row for path in paths if path.exists() for row in read_table(path)[0].to_pylist())
    return {row["claim"]: [row["verdict"], row["reason"]] for row in rows if row["study"]}
