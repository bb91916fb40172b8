"""The figure `sweep`: a study's main score against the settings that it sweeps."""

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.report.figures.plots import plot_of_table
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.plots import derived_settings, is_numeric
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.store.columns import published_names

_RUNS = {"name": "runs", "target": "syntaxlab.report.tables.plain:runs", "measure": "summary"}
_SCORED_BY_LOSS = "next_token", "last_token"


def _main_score(runs: pd.DataFrame) -> str:
    """Return the column of the runs' main score: a language model's loss, or else the accuracy."""
    score = "test_loss" if runs["task"].isin(_SCORED_BY_LOSS).any() else "test_accuracy"
    has_no_test_set = runs[score].isna().all() and runs["validation_loss"].notna().any()
    return "validation_loss" if has_no_test_set else score


def _swept(results: Results) -> list[str]:
    """Return the swept settings. Numbers come first, and of those the ones with most values."""
    runs = results.runs
    places = ["study", "source", "model"]
    settings = results.keys(runs, [*places, "run", *seed_columns(runs)])
    counts = runs.groupby(places)[settings].nunique(dropna=False).max()
    swept = [name for name in settings if counts[name] > 1]
    derived = derived_settings(results)
    swept = [name for name in swept if name not in derived] or swept
    return sorted(swept, key=lambda name: (not is_numeric(runs[name]), -counts[name]))


def sweep(results: Results) -> Captioned:
    """Draw the main score against one swept setting, with lines and panels for any others."""
    runs = results.runs
    if not (swept := _swept(results)):
        raise NotApplicable("the study sweeps no setting")
    if len(swept) == 2 and runs["model"].nunique() > 1 and runs[swept].notna().all(axis=None):
        swept.append("model")
    names = published_names(runs)
    columns = dict(zip(("x", "hue", "panel"), [names[name] for name in swept], strict=False))
    table = _RUNS | {"studies": list(runs["study"].unique())}
    return plot_of_table(results, table, {**columns, "y": _main_score(runs)})
