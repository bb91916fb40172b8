"""The stored verdicts of the run at Wei's full sample sizes, to show beside a smaller run's."""

from syntaxlab.store.home import HOME, REFERENCE
from syntaxlab.store.parquet import read_table


def verdicts() -> dict[str, list[str]]:
    """Return the stored verdict and reason for each claim, or nothing if that run is absent."""
    if not (path := HOME / REFERENCE / "wei2026/tables/claims.parquet").exists():
        return {}
    rows = read_table(path)[0].to_pylist()
    return {row["claim"]: [row["verdict"], row["reason"]] for row in rows if row["study"]}
