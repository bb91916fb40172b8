"""The three tables of Wei 2026 and its locality score, with the paper's values beside ours."""

import numpy as np
import pandas as pd

from syntaxlab.report import published
from syntaxlab.report.results import Results
from syntaxlab.report.tables.accuracy import accuracy_of, failures_to_converge


def start_alignment(results: Results, scope: str = "strings") -> pd.DataFrame:
    """The trained model's r between channel 0 and the start symbol."""
    frame = results["alignment"]
    trained = frame[(frame["scope"] == scope) & frame["untrained"].isna()]
    return trained[trained["is_start"] & (trained["channel"] == 0)]


def _with_r(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    if results.get("alignment").empty:
        return frame.assign(r=np.nan, r_low=np.nan, r_high=np.nan)
    r = start_alignment(results).rename(columns={"low": "r_low", "high": "r_high"})
    keys = [name for name in ("study", "run", "at") if name in frame and name in r]
    r = r[[*keys, "r", "r_low", "r_high"]].drop_duplicates(keys)
    return frame.merge(r, how="left", on=keys)


def _accuracy(strings: pd.DataFrame) -> dict[str, float]:
    return dict(zip(("accuracy", "low", "high", "strings"), accuracy_of(strings), strict=True))


def languages(results: Results) -> pd.DataFrame:
    """Table 1."""
    names = {"low": "variance_low", "high": "variance_high", "n": "strings"}
    return _with_r(results["variance"].rename(columns=names), results).assign(
        paper_variance=lambda rows: rows["source"].map(published.GRID_VARIANCE),
        paper_r=lambda rows: rows["source"].map(published.ALIGNMENT),
    )


def robustness(results: Results) -> pd.DataFrame:
    """Table 2: a row for each run, at the tested length nearest 500."""
    strings, rows = results["length"], []
    for where, mine in results.each(strings, without=["length"]):
        nearest = min(mine["length"].unique(), key=lambda length: abs(length - 500))
        rows.append(where | {"length": nearest} | _accuracy(mine[mine["length"] == nearest]))
    keys, runs = ["study", "run"], results.runs.rename(columns={"test_accuracy": "in_distribution"})
    runs = runs[[*keys, "kind", "parameters", "in_distribution"]].drop_duplicates(keys)
    frame = pd.DataFrame(rows).merge(runs, on=keys)
    as_in_paper = (frame["source"] == "arithmetic") & (frame.pop("kind") == "nca")
    widths = frame.get("width", pd.Series(np.nan, frame.index)).where(as_in_paper)
    paper = widths.map(published.IN_DISTRIBUTION).astype(float)
    return _with_r(frame, results).assign(
        paper_in_distribution=paper, paper_accuracy=np.where(paper.notna(), 1.0, np.nan)
    )


def interventions(results: Results) -> pd.DataFrame:
    """Table 3."""
    rows, condition = [], ("intervention", "amount", "applied_at")
    for where, strings in results.each(results["interventions"], *condition):
        paper = published.intervention_accuracy(where["intervention"], where["amount"])
        rest = {
            "extra_iterations": strings["extra_iterations"].mean(),
            "not_converged": failures_to_converge(strings).value,
            "paper_accuracy": paper if where["source"] == "arithmetic" else np.nan,
        }
        rows.append(where | _accuracy(strings) | rest)
    return pd.DataFrame(rows)


def locality_score(cells: pd.DataFrame) -> float:
    """The attention-weighted mean distance from query to key, over the length."""
    distance = (cells["weight"] * (cells["query"] - cells["key"]).abs()).sum()
    return float(distance / (cells["query"].max() + 1) ** 2)


def locality(results: Results) -> pd.DataFrame:
    maps = results.each(results["attention"], "probe", "string", "layer")
    return pd.DataFrame([where | {"locality": locality_score(cells)} for where, cells in maps])
