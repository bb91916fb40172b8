"""The verdicts of the committed run at Wei's full counts, to show beside a smaller run's."""

from syntaxlab.store.home import HOME, REFERENCE
from syntaxlab.store.parquet import read_table


def verdicts() -> dict[str, list[str]]:
    """By claim: the verdict and its reason."""
    if not (path := HOME / REFERENCE / "wei2026/tables/claims.parquet").exists():
        return {}
    rows = read_table(path)[0].to_pylist()
    return {row["claim"]: [row["verdict"], row["reason"]] for row in rows if row["study"]}
