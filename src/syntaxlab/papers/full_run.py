"""The stored verdicts of the run at Wei's full sample sizes, to show beside a smaller run's."""

from syntaxlab.store.home import HOME, REFERENCE
from syntaxlab.store.parquet import read_table


def verdicts() -> dict[str, list[str]]:
    """Return [verdict, reason] by claim, from the stored full-size replication of Wei 2026.

    The result is empty if that replication's table of claims is not on disk.
    """
    if not (path := HOME / REFERENCE / "wei2026/tables/claims.parquet").exists():
        return {}
    rows = read_table(path)[0].to_pylist()
    return {row["claim"]: [row["verdict"], row["reason"]] for row in rows if row["study"]}
